"""These rows hold all job state. DBOS's tables can be lost, and are filled again from them."""

import sqlalchemy as sa

from playforms.db.tables import BigId, UtcTime, encrypted_column, id_column, metadata

ACTIVE = ("queued", "running", "approve")
ENDED = ("success", "warning", "failed", "aborted", "rejected", "abandoned")


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text) for name in names]


def _counters(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, default=0) for name in names]


def _json(*names: str) -> list[sa.Column[object]]:
    return [sa.Column(name, sa.JSON(none_as_null=True)) for name in names]


def _job_key() -> sa.Column[int]:
    return sa.Column("job_id", sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)


# What lists read comes first, so that SQLite need not step over the large values.
jobs = sa.Table(
    "jobs",
    metadata,
    id_column(),
    *_texts("form", "target", "status", "user", "user_type", "job_type", "runner"),
    sa.Column("start", UtcTime),
    sa.Column("end", UtcTime, index=True),
    sa.Column("parent_id", BigId, index=True),
    # `TYPE/NAME` of whoever answers for it: the launcher, or the owner of the schedule.
    sa.Column("owner", sa.Text),
    # The roles of its latest approval, as `approvals.approvers` writes them.
    sa.Column("approvers", sa.Text),
    *_json("approval", "decisions"),
    *_texts("step", "commit"),
    sa.Column("idempotency_key", sa.Text, index=True, unique=True),
    sa.Column("request_digest", sa.Text),
    sa.Column("schedule_id", BigId),
    sa.Column("abortable", sa.Boolean),
    sa.Column("abort_requested", sa.Boolean),
    sa.Column("aborted_by", sa.Text),
    # The form's limit on jobs at once, and whether this one is `waiting` or `held`.
    sa.Column("form_limit", sa.Integer),
    sa.Column("slot", sa.Text),
    # Set once it is handed to a queue; then the node that claimed it, and that claim's token.
    *_texts("queue", "workflow", "node", "claim"),
    sa.Column("awx_id", BigId),
    sa.Column("awx_url", sa.Text),
    *_counters("output_chunks", "output_lines", "output_size"),
    # How far the run's output and events are stored. They move with what they count.
    *_counters("read_output", "read_events"),
    # Safe to show: secrets are masked, and credentials are only named.
    *_json("upload_ids"),
    *_json("steps", "notifications", "credentials", "awx_artifacts", "extravars", "raw_form_data"),
    sa.Column("job_log", sa.Text),
    # A `Plan`: what the run needs. Emptied when the job ends.
    encrypted_column("launch"),
    # `Submission`: what a relaunch replays.
    encrypted_column("submission"),
    sa.Index("ix_jobs_by_status", "status", "id"),
    sa.Index("ix_jobs_by_owner", "owner", "id"),
    sa.Index("ix_jobs_by_user", "user", "id"),
    sa.Index("ix_jobs_by_form", "form", "id"),
    sa.Index("ix_jobs_by_form_and_status", "form", "status", "id"),
    sa.Index("ix_jobs_by_slot", "slot", "form", "id"),
    sqlite_autoincrement=True,
)

# For statements that run often, and so are built once.
THIS_JOB = jobs.c.id == sa.bindparam("job")
UPDATE_JOB = jobs.update().where(THIS_JOB)

job_output = sa.Table(
    "job_output",
    metadata,
    _job_key(),
    # The number of this chunk's first line, from 0.
    sa.Column("line", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("timestamp", UtcTime),
    sa.Column("output", sa.Text),
)

# One row for each task on each host.
job_results = sa.Table(
    "job_results",
    metadata,
    _job_key(),
    # Grows, with gaps.
    sa.Column("order", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("task_number", sa.Integer),
    *_texts("play", "task", "action", "host", "status", "message"),
    sa.Column("start", UtcTime),
    sa.Column("seconds", sa.Float),
)

schedules = sa.Table(
    "schedule",
    metadata,
    id_column(),
    sa.Column("name", sa.Text, unique=True),
    *_texts("form", "cron", "timezone"),
    sa.Column("one_time_run", sa.Boolean),
    sa.Column("run_at", UtcTime),
    sa.Column("paused", sa.Boolean),
    # Null while paused, and once a one-off has run.
    sa.Column("next_run", UtcTime, index=True),
    sa.Column("last_run", UtcTime),
    sa.Column("last_job_id", BigId),
    *_texts("status", "output", "owner"),
    # The owner's `Principal`. Null: it runs with the admin role.
    *_json("principal", "upload_ids"),
    # YAML text that is checked at each run, or else the `Submission` of a filled-in form.
    encrypted_column("extra_vars"),
    encrypted_column("submission"),
    sqlite_autoincrement=True,
)

stored_jobs = sa.Table(
    "stored_jobs",
    metadata,
    id_column(),
    # `username` is `TYPE/NAME`, and `form_data` is JSON text.
    *_texts("name", "description", "form_name", "username", "form_data"),
    sa.Column("created_at", UtcTime),
    sa.Column("expires_at", UtcTime),
    sa.UniqueConstraint("username", "form_name", "name"),
    sqlite_autoincrement=True,
)

# One row for each `serve` or `worker` process.
nodes = sa.Table(
    "nodes",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    *_texts("name", "role", "version", "state"),
    sa.Column("started_at", UtcTime),
    sa.Column("seen_at", UtcTime),
    sa.Column("capacity", sa.Integer),
    *_json("queues", "facts"),
    info={"transient": True},
)
