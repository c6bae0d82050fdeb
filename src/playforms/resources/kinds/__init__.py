"""Every kind of admin object, in the order in which a seed applies them."""

from playforms.resources.kinds.accounts import Group, User
from playforms.resources.kinds.appearance import AppName, Defaults, Icon, Label, Links, Logo
from playforms.resources.kinds.channel import Channel
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.database import NamedDatabase
from playforms.resources.kinds.general import General
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.kinds.notices import Announcement, Disclaimer
from playforms.resources.kinds.repository import Repository
from playforms.resources.kinds.runner import Runner
from playforms.resources.kinds.secret_store import SecretStore
from playforms.resources.kinds.ssh import Ssh
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.kinds.syslog import SyslogServer
from playforms.resources.record import Record

KINDS: tuple[type[Record], ...] = (
    SecretStore,
    Credential,
    NamedDatabase,
    Runner,
    SsoProvider,
    Repository,
    Label,
    SyslogServer,
    Channel,
    Ldap,
    General,
    Defaults,
    Logo,
    Icon,
    AppName,
    Links,
    Group,
    User,
    Announcement,
    Disclaimer,
    Ssh,
)
BY_SECTION = {kind.kind.section: kind for kind in KINDS}
