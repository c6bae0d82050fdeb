"""Evaluates a site's forms for one user. It needs no database, so `forms test` uses it too."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from playforms.auth.roles import Identity
from playforms.errors import Problem
from playforms.forms import extravars
from playforms.forms.cells import Filling
from playforms.forms.constants import constants, read_vars_files
from playforms.forms.definition import Form
from playforms.forms.drafts import Draft
from playforms.forms.evaluation import Evaluator, Surroundings
from playforms.forms.presenting import Presenter
from playforms.forms.settings import FormSettings
from playforms.forms.site import Site
from playforms.forms.sources.calls import Caller
from playforms.forms.sources.service import Sources
from playforms.forms.submission import Submission, refuse_errors, submission
from playforms.forms.view import Edit
from playforms.settings import Settings

log = logging.getLogger(__name__)

_SLOW_SOURCES_AT_ONCE = 1000


class Filler:
    def __init__(
        self,
        settings: Settings,
        own: FormSettings,
        sources: Sources,
        vars_folder: Callable[[], Path],
        find_upload: Callable[[Identity, str], dict[str, Any] | None],
    ) -> None:
        self._settings, self._own, self._sources = settings, own, sources
        self._vars_folder, self._find_upload = vars_folder, find_upload
        self._threads = ThreadPoolExecutor(_SLOW_SOURCES_AT_ONCE, "form source")
        self._logged: set[Problem] = set()
        self.mask = own.mask

    def variables(self, form: Form) -> dict[str, Any]:
        if not form.vars_files:
            return {}
        variables, problems = read_vars_files(form, self._vars_folder(), self._settings)
        for problem in set(problems) - self._logged:
            log.warning("The form '%s' goes without a vars file: %s", form.name, problem)
            self._logged.add(problem)
        return variables

    def fill(
        self,
        site: Site,
        form: Form,
        user: Identity,
        earlier: Draft,
        answers: Mapping[str, Any],
        edit: Edit | None = None,
        canned: Mapping[str, Any] | None = None,
    ) -> tuple[Filling, Draft]:
        around = Surroundings(
            self._sources,
            self._threads,
            Caller(user.username, user.allowed, earlier.locale, earlier.time_zone),
            constants(site.config, self.variables(form), site.repositories[form.name], user),
            self._settings.yaml_limits,
            self._own.form_max_rows,
            lambda upload_id: self._find_upload(user, upload_id),
            canned or {},
        )
        evaluator = Evaluator(around, earlier, answers, edit or Edit())
        return evaluator.run(site.blueprints[form.name]), evaluator.draft

    def submission(self, filling: Filling, draft: Draft) -> Submission:
        refuse_errors(filling)
        answers = Presenter(ZoneInfo(draft.time_zone), explains=False).all_answers(filling)
        return submission(filling, extravars.build(filling), answers, self.mask)
