"""The credentials of a run, read just before it starts."""

from typing import Any

from playforms.integrations.credentials import Credentials, as_extravar
from playforms.jobs.plan import Plan


class Logins:
    def __init__(self, credentials: Credentials, plan: Plan) -> None:
        run = plan.runs[0]
        named = {
            name: credentials.named(name)
            for name in {*run.credentials.values(), *run.logins.values()}
        }
        self.extravars: dict[str, Any] = {
            variable: as_extravar(named[name]) for variable, name in run.credentials.items()
        }
        self.ssh = named.get(run.logins.get("ansibleCredentials", ""))
        self.vault = named.get(run.logins.get("vaultCredentials", ""))
        own = (
            each for c in named.values() for each in (c.password, c.client_key, c.key_passphrase)
        )
        self.secrets = sorted({*plan.secrets, *own} - {""})
