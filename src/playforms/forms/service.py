import re
from collections.abc import Mapping
from typing import Any

from playforms.auth.roles import Identity
from playforms.forms.catalog import Catalog, Site
from playforms.forms.definition import Form
from playforms.forms.evaluation import evaluate
from playforms.forms.settings import FormSettings
from playforms.forms.submission import Submission, answers_from_extravars, submit
from playforms.forms.uploads import Uploads
from playforms.forms.view import OPTIONS_PER_PAGE, Edit, Evaluation, Options
from playforms.integrations.credentials import Credentials
from playforms.integrations.repositories import Repositories
from playforms.periodic import Periodic
from playforms.resources.store import Store
from playforms.settings import Settings


class Forms:
    """What the rest of the server sees of this package."""

    def __init__(
        self, settings: Settings, store: Store, repositories: Repositories, credentials: Credentials
    ) -> None:
        self.settings = FormSettings.load()
        self.catalog = Catalog(settings, self.settings, store.database, repositories)
        self.uploads = Uploads(
            store.database, settings.data_dir / "uploads", settings.upload_max_mb
        )
        self.mask = re.compile(self.settings.mask_extravars_regex, re.IGNORECASE)

    def site(self) -> Site:
        return self.catalog.site.get()

    def open(
        self,
        form: Form,
        user: Identity,
        *,
        prefill: Mapping[str, list[str]] | None = None,
        answers: Mapping[str, Any] | None = None,
        time_zone: str = "",
        locale: str = "",
    ) -> Evaluation:
        """Start a draft. `prefill` is the URL's parameters; `answers` are stored or relaunched."""
        raise NotImplementedError

    def evaluate(
        self,
        form: Form,
        user: Identity,
        answers: Mapping[str, Any],
        *,
        draft: str = "",
        edit: Edit | None = None,
        time_zone: str = "",
        locale: str = "",
    ) -> Evaluation:
        """Add `answers`, by path, to the draft's. Send only what the user has just changed.

        Text as HTML controls give it will do; a checkbox takes a boolean, "true" or "false"; a
        table or list takes all its rows, as a list or as YAML text. Earlier answers that depended
        on a changed one are dropped. Raises `DraftExpired` (409).
        """
        raise NotImplementedError

    def options(
        self,
        form: Form,
        user: Identity,
        draft: str,
        path: str,
        *,
        search: str = "",
        offset: int = 0,
        limit: int = OPTIONS_PER_PAGE,
    ) -> Options:
        raise NotImplementedError

    def submit(
        self,
        form: Form,
        user: Identity,
        answers: Mapping[str, Any] | None,
        *,
        extravars: Mapping[str, Any] | None = None,
        draft: str = "",
    ) -> Submission:
        """Check the answers, or with none the `extravars` that they would have produced."""
        if answers is None:
            answers = answers_from_extravars(form, extravars or {})
        return submit(form, evaluate(form, answers), self.mask)

    def tasks(self) -> list[Periodic]:
        return []

    def stop(self) -> None:
        return
