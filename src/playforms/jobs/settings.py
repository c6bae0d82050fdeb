from pydantic import Field

from playforms.settings import Duration, EnvSettings, Location


class JobSettings(EnvSettings):
    """Jobs"""

    ansible_path: Location | None = Field(None, description="Playbooks. Default: `playbooks/`.")
    ansible_playbook_command: str = Field(
        "", description="Runs playbooks. Default: the `ansible-playbook` installed with Playforms."
    )
    max_concurrent_jobs: int = Field(
        20, ge=0, description="Playbooks at once in this process. 0: it leaves them to workers."
    )
    runners: str = Field("", description="The `rte` runners that this process serves, by name.")
    drain_seconds: float = Field(25, ge=0, description="How long SIGTERM waits for playbooks.")
    node_timeout_seconds: float = Field(
        60, ge=2, description="Silence after which other processes take over this one's work."
    )
    job_output_max_mb: int = Field(
        1024, gt=0, description="Output kept of one run. Past it the job goes on; its end is kept."
    )
    job_retention_days: int = Field(0, ge=0, description="Days that ended jobs stay. 0: forever.")
    schedule_grace: Duration = Field(
        3600, description="How late a schedule may still run after an outage, such as `1h`."
    )
    awx_api_prefix: str = Field("", description="Such as `/api/v2`. Default: asked of each server.")
    awx_outage_limit: Duration = Field(
        86400, description="How long an AWX job is tracked while AWX does not answer, such as `1d`."
    )
    extravars_user_fields: str = Field(
        "all", description="`all`, `none`, or the keys to keep in `ansibleforms_user`."
    )
    regex_filter_job_output: str = Field(
        r"\[low\]", description="Tasks with such a name start folded."
    )
