"""AnsibleForms' environment variables that Playforms does not act on. None is ignored silently."""

import logging
import os

from playforms.errors import PlayformsError
from playforms.settings import Settings

log = logging.getLogger(__name__)

_NAMES = (
    "AF_ROLE", "ALLOW_ENV_EDIT",
    "DB_HOST", "DB_PASSWORD", "DB_PORT", "DB_USER", "ENABLE_BYPASS",
    "ENABLE_CONFIG_IN_DATABASE", "ENABLE_DB_QUERY_LOGGING", "ENABLE_FORMS_YAML_IN_DATABASE",
    "ENABLE_MCP", "FORCE_DOTENV", "FORMS_BACKUP_PATH", "GIT_CLONE_COMMAND", "GIT_PULL_COMMAND",
    "HOME_PATH", "LAUNCH_VALIDATION", "LOCK_PATH", "MCP_READ_ONLY", "MYSQLDUMP_COMMAND",
    "MYSQL_COMMAND", "OLD_BACKUP_DAYS", "PROCESS_MAX_BUFFER", "SHOW_DESIGNER", "UPLOAD_PATH",
    "WORKFLOWS_PATH",
)  # fmt: skip
_PREFIXES = ("LOG_COLOR_", "LOG_SYSLOG_", "YTT_")


def check(settings: Settings) -> None:
    if os.environ.get("DB_HOST") and not settings.database_url:
        raise PlayformsError(
            "DB_HOST is set, but Playforms does not keep its data in MySQL",
            "set DATABASE_URL to a PostgreSQL database, or unset DB_HOST to use SQLite",
        )
    if os.environ.get("USE_YTT") == "1":
        raise PlayformsError("USE_YTT=1 is not supported", "render the files with ytt beforehand")
    if names := sorted(n for n in os.environ if n in _NAMES or n.startswith(_PREFIXES)):
        log.warning("These variables of AnsibleForms have no effect here: %s", ", ".join(names))
