from pydantic import Field

from playforms.settings import EnvSettings, Location


class JobSettings(EnvSettings):
    """Jobs"""

    ansible_path: Location | None = Field(None, description="Playbooks. Default: `playbooks/`.")
    ansible_playbook_command: str = Field(
        "", description="Runs playbooks. Default: the `ansible-playbook` installed with Playforms."
    )
    max_concurrent_jobs: int = Field(20, gt=0, description="Runs at once in this process.")
