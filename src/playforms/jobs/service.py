import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playforms.auth.roles import Identity, Principal
from playforms.db.database import DatabaseFault
from playforms.errors import Unavailable
from playforms.forms.service import Forms
from playforms.integrations.credentials import Credentials
from playforms.integrations.notifications.service import Notifications
from playforms.integrations.repositories import Repositories
from playforms.jobs.actions import Actions
from playforms.jobs.engine import NOTIFICATION_QUEUE
from playforms.jobs.flow import Flow
from playforms.jobs.launching import Launcher
from playforms.jobs.ledger import Ledger
from playforms.jobs.nodes import Nodes
from playforms.jobs.notifying import Notifier
from playforms.jobs.plan import AWX_QUEUE, LOCAL_QUEUE, runner_queue
from playforms.jobs.planning import Planner, require_usable
from playforms.jobs.records import Records
from playforms.jobs.runners.awx import AwxRunner
from playforms.jobs.runners.playbook import PlaybookRunner
from playforms.jobs.schedules import Schedules
from playforms.jobs.settings import JobSettings
from playforms.jobs.stored import StoredAnswers
from playforms.jobs.upkeep import Upkeep
from playforms.jobs.worker import Worker
from playforms.periodic import Periodic
from playforms.resources.kinds.runner import Runner
from playforms.resources.store import Store
from playforms.settings import Settings, listed

log = logging.getLogger(__name__)

# These only wait for another server.
_AWX_JOBS_AT_ONCE = _NOTIFICATIONS_AT_ONCE = 200


class Jobs:
    """What the rest of the server sees of this package."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        repositories: Repositories,
        credentials: Credentials,
        notifications: Notifications,
        forms: Forms,
        identify: Callable[[Principal], Identity],
    ) -> None:
        self.settings = own = JobSettings.load()
        database, cipher, folder = store.database, store.cipher, settings.data_dir / "runs"
        self._store, self._ledger = store, (ledger := Ledger(database))
        self._notifier = notifier = Notifier(database, notifications)
        flow = Flow(cipher, notifier)
        planner = Planner(store, credentials, own.extravars_user_fields)
        self.signals, self.nodes = ledger.signals, Nodes(database, folder, own.node_timeout_seconds)
        self.launcher = Launcher(ledger, cipher, forms, planner, flow, notifier)
        self.actions = Actions(ledger, cipher, forms, flow, self.launcher, notifier)
        self.records = Records(database, forms, self.nodes)
        self.stored = StoredAnswers(database, forms)
        self.schedules = Schedules(
            settings, own.schedule_grace, store, forms, self.launcher, identify
        )
        self._awx = AwxRunner(own, store, credentials, forms.filler.mask)
        playbooks = PlaybookRunner(settings, own, store, repositories, credentials, forms.uploads)
        runners, capacity = (playbooks, self._awx), own.max_concurrent_jobs
        self._worker = Worker(ledger, cipher, flow, self.nodes, runners, folder, capacity)
        self._upkeep = Upkeep(ledger, flow, self.nodes, own.node_timeout_seconds)

    def start(self, role: str, runners: list[str], facts: Callable[[], dict[str, Any]]) -> None:
        """A worker that is given runners serves those alone. `facts` are shown on other nodes."""
        names = runners or listed(self.settings.runners)
        capacity = self.settings.max_concurrent_jobs
        queues = {runner_queue(name): self._capacity_of(name) for name in names}
        if role == "serve" or not names:
            queues |= {LOCAL_QUEUE: capacity, AWX_QUEUE: _AWX_JOBS_AT_ONCE}
            queues |= {NOTIFICATION_QUEUE: _NOTIFICATIONS_AT_ONCE}
        queues = {name: at_once for name, at_once in queues.items() if at_once}
        self.nodes.join(role, list(queues), capacity)
        self._upkeep.facts = facts
        self._upkeep.beat()
        self._worker.attach()
        engine = self._ledger.engine
        engine.start(self.nodes.own_id, queues, self._worker.run, self._notifier.deliver)
        self._upkeep.requeue()

    def node_tasks(self) -> list[Periodic]:
        """Those of a worker too."""
        return [
            Periodic("heartbeat", self.nodes.beat_seconds, self._upkeep.beat),
            Periodic("taking over", self.nodes.beat_seconds, self._upkeep.look_after_others),
        ]

    def tasks(self) -> list[Periodic]:
        days = self.settings.job_retention_days
        return [
            *self.node_tasks(),
            Periodic("schedules", 1, self.schedules.launch_due),
            Periodic("ended workflows", 60, self._ledger.engine.purge),
            Periodic("old jobs", 600, lambda: self.actions.purge(days), starts_early=True),
            Periodic("expired stored answers", 3600, self.stored.remove_expired),
        ]

    def drain(self) -> None:
        """Take no more work, and give the playbooks that run here time to end."""
        self._set_state("draining")
        self._worker.drain(0)
        self._ledger.engine.stop_taking_work()
        if left := self._worker.drain(self.settings.drain_seconds):
            log.warning("%d playbook(s) go on; the next start here attaches to them", left)

    def stop(self) -> None:
        self._set_state("stopped")

    def check_runner(self, runner: Runner) -> str:
        require_usable(runner, runner.type)
        if runner.type == "awx":
            awx = self._awx.connect(runner)
            awx.get(f"{awx.prefix}/job_templates/?page_size=1")
            return "AWX connection is OK"
        if not self.nodes.serves(runner_queue(runner.name)):
            raise Unavailable(
                f"No process serves it; start `playforms worker --runner {runner.name}`"
            )
        return "A worker serves this runner"

    def _capacity_of(self, name: str) -> int:
        runner, most = self._store.find(Runner, name), self.settings.max_concurrent_jobs
        return min(most, (runner and runner.record.rte_max_jobs) or most)

    def _set_state(self, state: str) -> None:
        self._upkeep.state = state
        with suppress(DatabaseFault):
            self._upkeep.beat()
