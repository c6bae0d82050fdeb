"""What a page's form sends, and what the page then says."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.datastructures import FormData

from playforms.api.access import Visit
from playforms.errors import Forbidden, PlayformsError
from playforms.web.errors import explain
from playforms.web.render import page


async def _read(request: Request) -> FormData:
    return await request.form()


# Name it after the access rule, so that nothing is read for a caller who is refused.
Posted = Annotated[FormData, Depends(_read)]


def word(form: FormData, name: str) -> str:
    return str(form.get(name, ""))


def attempt(visit: Visit, action: Callable[[], Response]) -> Response:
    """A failure is shown beside the form's button, and what was typed stays where it is."""
    try:
        return action()
    except Forbidden:
        # A refusal is audited where errors end up.
        raise
    except PlayformsError as error:
        return page(visit, "outcome.html", text=explain(visit, error), level="danger")
