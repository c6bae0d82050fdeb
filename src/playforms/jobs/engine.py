"""The one place that knows DBOS. A workflow's inputs are stored, so they hold no secret."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from playforms.db.database import Database, translated

if TYPE_CHECKING:
    from dbos import DBOSClient

NOTIFICATION_QUEUE = "notifications"
# DBOS strands workflows that were started under another version.
_VERSION = "1"
_POLL_SECONDS = 0.5
_RETRY_AFTER_SECONDS = (2, 10, 60, 300, 1800)
_UNENDED = ["ENQUEUED", "PENDING"]
_PURGED_AT_ONCE = 500


class Engine:
    def __init__(self, database: Database) -> None:
        self._url = database.url.render_as_string(hide_password=False)
        self._served: list[str] = []
        self._lock = threading.RLock()

    @cached_property
    def _client(self) -> "DBOSClient":
        from dbos import DBOSClient, DBOSPortableJSONSerializer

        serializer = DBOSPortableJSONSerializer()
        return DBOSClient(system_database_url=self._url, serializer=serializer, lazy=True)

    def start(
        self,
        node: str,
        queues: dict[str, int],
        run: Callable[[int], None],
        deliver: Callable[[dict[str, Any], bool], bool],
    ) -> None:
        """`queues` has the runs at once of each. `deliver` is told of its last try."""
        from dbos import DBOS, DBOSPortableJSONSerializer

        DBOS(
            config={
                "name": "playforms",
                "system_database_url": self._url,
                "application_version": _VERSION,
                "executor_id": node,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",
                "sys_db_pool_size": 5,
                "use_listen_notify": False,
            }
        )
        logging.getLogger("dbos").handlers.clear()
        logging.getLogger("dbos").propagate = True
        run_step = DBOS.step(name="run")(lambda job_id: run(job_id))
        deliver_step = DBOS.step(name="deliver")(lambda note, is_last: deliver(note, is_last))

        @DBOS.workflow(name="job")
        def job(job_id: int) -> None:
            run_step(job_id)
            # Its place in the queue is free once it has returned.
            threading.Timer(0.03, self.wake, [queues]).start()

        @DBOS.workflow(name="notification")
        def notification(note: dict[str, Any]) -> None:
            for pause in _RETRY_AFTER_SECONDS:
                if deliver_step(note, False):
                    return
                DBOS.sleep(pause)
            deliver_step(note, True)

        DBOS.listen_queues(list(queues))
        with translated():
            DBOS.launch()
            for name, at_once in queues.items():
                DBOS.register_queue(
                    name,
                    worker_concurrency=at_once,
                    polling_interval_sec=_POLL_SECONDS,
                    on_conflict="always_update",
                )
        self._served = list(queues)

    def enqueue(self, connection: sa.Connection, queue: str, argument: Any) -> str:
        """Commits or rolls back with the caller's transaction. Then call `wake`."""
        name = "notification" if queue == NOTIFICATION_QUEUE else "job"
        # Ids ascend, since SQLite orders by them the workflows of one second.
        workflow_id = f"{name}-{time.time_ns()}-{secrets.token_hex(4)}"
        self._client.enqueue_in_transaction(
            connection,
            {
                "workflow_name": name,
                "queue_name": queue,
                "workflow_id": workflow_id,
                "app_version": _VERSION,
            },
            argument,
        )
        return workflow_id

    def wake(self, queues: Iterable[str]) -> None:
        from dbos import DBOS

        with self._lock:
            for queue in set(queues).intersection(self._served):
                DBOS.wake_queue(queue)

    def unended(self, workflow_ids: list[str]) -> set[str]:
        return set(self._listed(workflow_ids=workflow_ids, status=_UNENDED))

    def take_over_from(self, node: str) -> None:
        from dbos import DBOS

        with self._lock, translated():
            if self._served:
                DBOS.recover_workflows([node])

    def purge(self) -> None:
        """Our rows hold all that is worth keeping of a workflow that has ended."""
        ended = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        while found := self._listed(status=ended, limit=_PURGED_AT_ONCE):
            with translated():
                self._client.delete_workflows(found)

    def stop_taking_work(self) -> None:
        """What runs goes on, and can still enqueue."""
        from dbos import DBOS

        with self._lock:
            was_serving, self._served = bool(self._served), []
        if was_serving:
            # It would complain of each run that ends without it.
            logging.getLogger("dbos").disabled = True
            DBOS.destroy()

    def _listed(self, **filters: Any) -> list[str]:
        with translated():
            found = self._client.list_workflows(load_input=False, load_output=False, **filters)
        return [each.workflow_id for each in found]
