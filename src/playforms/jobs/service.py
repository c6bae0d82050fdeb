import json
import logging
from typing import TYPE_CHECKING

from playforms.auth.roles import Identity
from playforms.db.tables import now
from playforms.errors import PlayformsError
from playforms.forms.service import Forms
from playforms.forms.submission import Submission
from playforms.integrations.credentials import Credentials
from playforms.integrations.repositories import Repositories
from playforms.jobs.launch import Launch, server_extravars
from playforms.jobs.output import append
from playforms.jobs.records import Records
from playforms.jobs.runners.playbook import PlaybookRunner
from playforms.jobs.settings import JobSettings
from playforms.jobs.tables import jobs
from playforms.periodic import Periodic
from playforms.resources.store import Store
from playforms.settings import Settings

if TYPE_CHECKING:
    from playforms.jobs.engine import Engine

log = logging.getLogger(__name__)


class Jobs:
    """What the rest of the server sees of this package."""

    _engine: "Engine"

    def __init__(
        self,
        settings: Settings,
        store: Store,
        repositories: Repositories,
        credentials: Credentials,
        forms: Forms,
    ) -> None:
        self.settings = JobSettings.load()
        self._database, self._cipher = store.database, store.cipher
        self._playbooks = PlaybookRunner(settings, self.settings, store, repositories, credentials)
        self.records = Records(store.database)

    def start(self) -> None:
        from playforms.jobs.engine import Engine

        self._engine = Engine(self._database, self._run, self.settings.max_concurrent_jobs)

    def tasks(self) -> list[Periodic]:
        return []

    def stop(self) -> None:
        self._engine.stop()

    def launch(self, submission: Submission, user: Identity, *, verbose: bool = False) -> int:
        added, form = server_extravars(submission, user, verbose=verbose), submission.form
        launch = Launch(submission.extravars | added, submission.credentials, submission.secrets)
        row = jobs.insert().values(
            form=form.name,
            target=form.name,
            job_type=form.type,
            status="queued",
            start=now(),
            user=user.username,
            user_type=user.principal.type,
            extravars=submission.masked_extravars | added,
            credentials=submission.credentials,
            raw_form_data=submission.answers,
            launch=self._cipher.encrypt(launch.to_json()),
        )
        with self._database.write() as connection:
            job_id: int = connection.execute(row.returning(jobs.c.id)).scalar_one()
            self._engine.enqueue(connection, job_id)
        self._engine.wake()
        return job_id

    def _run(self, job_id: int) -> None:
        # DBOS replays a step that was cut short, so only the first comer starts the playbook.
        claim = jobs.update().where(jobs.c.id == job_id, jobs.c.status == "queued")
        with self._database.write() as connection:
            sealed = connection.scalar(claim.values(status="running").returning(jobs.c.launch))
        if sealed is None:
            return self._end(job_id, "abandoned", "[ERROR]: The server stopped during this job")
        try:
            launch = Launch(**json.loads(self._cipher.decrypt(sealed)))
            code = self._playbooks.run(job_id, launch, lambda text: self._print(job_id, text))
        except (PlayformsError, OSError, ValueError) as error:
            return self._end(job_id, "failed", f"[ERROR]: {error}")
        if code:
            return self._end(job_id, "failed", f"[ERROR]: Playbook failed with status ({code})")
        return self._end(job_id, "success", "ok: [Playbook finished] with status (0)")

    def _print(self, job_id: int, text: str) -> None:
        with self._database.write() as connection:
            append(connection, job_id, text)

    def _end(self, job_id: int, status: str, last_line: str) -> None:
        end = jobs.update().where(jobs.c.id == job_id, jobs.c.status == "running")
        with self._database.write() as connection:
            if connection.execute(end.values(status=status, end=now(), launch="")).rowcount:
                append(connection, job_id, f"{last_line}\n")
        log.info("Job %d ended: %s", job_id, status)
