from fastapi import Response

from playforms.api.access import SignedIn
from playforms.api.envelopes import Id
from playforms.api.routers import page_router
from playforms.web.render import page, redirect

router = page_router()


@router.get("/stored")
def stored_list(call: SignedIn) -> Response:
    return page(call, "schedules/stored.html", stored=call.instance.jobs.stored.all(call.user))


@router.post("/stored/{stored_id}/delete")
def delete(call: SignedIn, stored_id: Id) -> Response:
    call.instance.jobs.stored.delete(call.user, stored_id)
    return redirect(call, "/stored")
