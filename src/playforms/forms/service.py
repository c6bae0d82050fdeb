import re
from collections.abc import Mapping
from typing import Any

from playforms.auth.roles import Identity
from playforms.forms.catalog import Catalog, Site
from playforms.forms.definition import Form
from playforms.forms.evaluation import evaluate
from playforms.forms.settings import FormSettings
from playforms.forms.submission import Submission, answers_from_extravars, submit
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
        self.mask = re.compile(self.settings.mask_extravars_regex, re.IGNORECASE)

    def site(self) -> Site:
        return self.catalog.site.get()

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
