"""The one place that knows DBOS. Workflows take ids alone, since their inputs are stored."""

from collections.abc import Callable

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

from playforms.db.database import Database

_QUEUE = "runs"
# DBOS strands workflows that were started under another version.
_VERSION = "1"


class Engine:
    def __init__(self, database: Database, run: Callable[[int], None], concurrency: int) -> None:
        url = database.url.render_as_string(hide_password=False)
        serializer = DBOSPortableJSONSerializer()
        DBOS(
            config={
                "name": "playforms",
                "system_database_url": url,
                "application_version": _VERSION,
                "serializer": serializer,
                "log_level": "WARNING",
            }
        )

        @DBOS.step(name="run")
        def run_step(job_id: int) -> None:
            run(job_id)

        @DBOS.workflow(name="job")
        def job_workflow(job_id: int) -> None:
            run_step(job_id)

        DBOS.launch()
        DBOS.register_queue(_QUEUE, worker_concurrency=concurrency)
        self._client = DBOSClient(system_database_url=url, serializer=serializer, lazy=True)

    def enqueue(self, connection: sa.Connection, job_id: int) -> None:
        """Commits or rolls back with the caller's transaction. Then call `wake`."""
        self._client.enqueue_in_transaction(
            connection,
            {
                "workflow_name": "job",
                "queue_name": _QUEUE,
                "workflow_id": f"job-{job_id:012}",
                "app_version": _VERSION,
            },
            job_id,
        )

    def wake(self) -> None:
        DBOS.wake_queue(_QUEUE)

    def stop(self) -> None:
        self._client.destroy()
        DBOS.destroy()
