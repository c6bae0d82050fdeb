from datetime import time

from pydantic import Field, SecretStr

from playforms.settings import EnvSettings, Location


class BackupSettings(EnvSettings):
    """Backups"""

    backup_path: Location | None = Field(None, description="Archives. Default: `backups/`.")
    nightly_backup_retention: int = Field(
        7, ge=0, description="Nightly backups to keep. 0: none are made."
    )
    nightly_backup_time: time = Field(time(0), description="When they are made, in `LOG_TZ`.")


class ImportSettings(EnvSettings):
    """Import from AnsibleForms"""

    ansibleforms_encryption_secret: SecretStr = Field(
        SecretStr(""), description="The `ENCRYPTION_SECRET` of AnsibleForms, if it had one."
    )
    mysql_pwd: SecretStr = Field(
        SecretStr(""), description="Password of its database. Unset: asked for on a terminal."
    )
