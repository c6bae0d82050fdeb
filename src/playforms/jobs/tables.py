import sqlalchemy as sa

from playforms.db.tables import BigId, UtcTime, encrypted_column, id_column, metadata

jobs = sa.Table(
    "jobs",
    metadata,
    id_column(),
    *(sa.Column(name, sa.Text) for name in ("form", "target", "user", "user_type", "job_type")),
    sa.Column("status", sa.Text, index=True),
    sa.Column("start", UtcTime),
    sa.Column("end", UtcTime),
    sa.Column("parent_id", BigId),
    # Safe to show: secrets are masked, and credentials are only named.
    *(sa.Column(name, sa.JSON) for name in ("extravars", "credentials", "raw_form_data")),
    # What the run needs, secrets included: a `Launch` as JSON.
    encrypted_column("launch"),
    sqlite_autoincrement=True,
)

job_output = sa.Table(
    "job_output",
    metadata,
    sa.Column("job_id", sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("order", sa.Integer, primary_key=True),
    sa.Column("output", sa.Text),
    sa.Column("timestamp", UtcTime),
)
