from pydantic import Field

from playforms.settings import EnvSettings, Location


class SourceSettings(EnvSettings):
    """Functions in forms"""

    rest_ignore_certs: str = Field(
        "", description="`1`: `fn.fnRest*` checks no certificate. Or the hosts to exempt."
    )
    rest_host_cas: str = Field("", description="`host=FILE,…`: certificates to trust per host.")
    rest_allowed_hosts: str = Field(
        "", description="Hosts that `fn.fnRest*` may call, with `*` as wildcard. Unset: any."
    )
    rest_denied_hosts: str = Field("", description="Hosts that it may not call.")
    form_file_folders: str = Field(
        "", description="Folders that file functions may read, besides `DATA_DIR` and the clones."
    )
    functions_path: Location | None = Field(
        None, description="Holds `custom.js`, `custom.py` and `custom.jq`. Default: `functions/`."
    )
