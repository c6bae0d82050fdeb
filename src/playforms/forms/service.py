import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from playforms.auth.roles import Identity
from playforms.cron import zone_named
from playforms.errors import Invalid, NotFound, suggest
from playforms.forms.catalog import Catalog
from playforms.forms.definition import Form
from playforms.forms.drafts import Draft, DraftExpired, Drafts
from playforms.forms.extravars import answers_from, build, check_given
from playforms.forms.filler import Filler
from playforms.forms.presenting import Presenter
from playforms.forms.settings import FormSettings
from playforms.forms.site import Site
from playforms.forms.sources.service import Sources
from playforms.forms.submission import Submission, submission
from playforms.forms.uploads import Uploads
from playforms.forms.view import OPTIONS_PER_PAGE, Edit, Evaluation, Options
from playforms.integrations.credentials import Credentials
from playforms.integrations.repositories import Repositories
from playforms.periodic import Periodic
from playforms.resources.store import Store
from playforms.settings import Settings

_LOCALE = re.compile(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{1,8}){0,6}")


class Forms:
    """What the rest of the server sees of this package."""

    def __init__(
        self, settings: Settings, store: Store, repositories: Repositories, credentials: Credentials
    ) -> None:
        own, database = FormSettings.load(), store.database
        self.catalog = Catalog(settings, own, database, repositories)
        self.uploads = Uploads(database, settings.data_dir / "uploads", settings.upload_max_mb)
        self.sources = Sources(settings, store, credentials)
        self.filler = Filler(
            settings, own, self.sources, self.catalog.vars_folder, self.uploads.find
        )
        self._drafts = Drafts(store, timedelta(seconds=own.form_draft_lifetime))
        self._time_zone = settings.log_tz.key

    def site(self) -> Site:
        return self.catalog.site.get()

    def evaluate(
        self,
        form: Form,
        user: Identity,
        answers: Mapping[str, Any],
        *,
        draft: str = "",
        edit: Edit | None = None,
        prefill: Mapping[str, list[str]] | None = None,
        time_zone: str = "",
        locale: str = "",
    ) -> Evaluation:
        """Add `answers`, by path, to the draft's; without a draft, start one.

        Text as HTML controls give it will do. Earlier answers that depended on a changed one are
        dropped. `prefill` is an address's parameters. Raises `DraftExpired`.
        """
        site = self.site()
        earlier = self._earlier(site, form, user, draft, time_zone, locale)
        earlier.prefill |= prefill or {}
        filling, kept = self.filler.fill(site, form, user, earlier, answers, edit)
        fingerprint = site.blueprints[form.name].fingerprint
        draft = self._drafts.save(kept, earlier, user.owner, fingerprint)
        presenter = Presenter(ZoneInfo(kept.time_zone), explains=user.may("showDebugButtons"))
        section, pages = presenter.section(filling.sheet), presenter.pages(filling)
        so_far = submission(filling, build(filling), {}, self.filler.mask)
        return Evaluation(
            form,
            draft,
            section,
            pages,
            presenter.fields,
            {cell.path: cell.errors for _, cell in filling.every_cell() if cell.errors},
            so_far.masked_extravars if user.may("showExtravars") else None,
            presenter.all_answers(filling),
            [view.diagnostic for view in presenter.fields.values() if view.diagnostic],
        )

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
        site = self.site()
        filling, _ = self.filler.fill(site, form, user, self._earlier(site, form, user, draft), {})
        cells = {cell.path: cell for _, cell in filling.every_cell()}
        is_hidden = any(c.field.hide and f"{path}/".startswith(f"{p}/") for p, c in cells.items())
        if is_hidden or not (cell := cells.get(path)) or not cell.choices:
            raise NotFound("The form shows no such field with options")
        return cell.choices.page(cell.selected, search, offset, limit)

    def submit(
        self,
        form: Form,
        user: Identity,
        answers: Mapping[str, Any] | None,
        *,
        extravars: Mapping[str, Any] | None = None,
        draft: str = "",
        time_zone: str = "",
    ) -> Submission:
        """Check the answers, or with none the `extravars` that they would have produced."""
        site = self.site()
        earlier = self._earlier(site, form, user, draft, time_zone)
        by_result = answers is None and not draft
        given = dict(answers or {})
        if by_result:
            given = answers_from(site.blueprints[form.name], extravars or {})
        if not draft:
            named = {path.partition("/")[0] for path in given}
            given |= {page.key: None for page in form.wizard if page.key not in named}
        filling, kept = self.filler.fill(site, form, user, earlier, given)
        checked = self.filler.submission(filling, kept)
        if by_result:
            check_given(filling, checked.extravars, extravars or {})
        return checked

    def require_known(self, form: Form, paths: Iterable[str]) -> None:
        known = [*(each.name for each in form.fields), *(page.key for page in form.wizard)]
        for path in paths:
            if path not in known and (name := path.partition("/")[0]) not in known:
                raise Invalid(f"The form has no field '{name}'", suggest(name, known) or None)

    def secret_keys(self, form_name: str) -> re.Pattern[str]:
        return self.site().secret_keys(form_name, self.filler.mask)

    def tasks(self) -> list[Periodic]:
        return [
            *self.sources.tasks(),
            Periodic("expired drafts", 60, self._drafts.remove_expired),
            Periodic("expired uploads", 600, self.uploads.remove_expired),
        ]

    def stop(self) -> None:
        self.sources.stop()

    def _earlier(
        self, site: Site, form: Form, user: Identity, draft: str, zone: str = "", locale: str = ""
    ) -> Draft:
        if form.name not in site.forms:
            raise DraftExpired
        if draft:
            return self._drafts.load(draft, user.owner, site.blueprints[form.name].fingerprint)
        zone = zone_named(zone or self._time_zone).key
        return Draft(zone, locale if _LOCALE.fullmatch(locale) else "en-US")
