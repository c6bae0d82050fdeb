from pydantic import Field, SecretStr

from playforms.settings import Duration, EnvSettings


class AuthSettings(EnvSettings):
    """Sign-in"""

    admin_username: str = Field("admin", description="The first account; always in `admins`.")
    admin_password: SecretStr = Field(
        SecretStr(""),
        description="Its first password. Required with PostgreSQL; generated with SQLite.",
    )
    reinit_admin: bool = Field(
        False, description="At each boot, unblock that account and reset its password."
    )
    access_token_secret: SecretStr = Field(
        SecretStr(""), description="Signs tokens. Default: derived from `ENCRYPTION_SECRET`."
    )
    access_token_expiration: Duration = Field(1800, description="Life of a token, such as `30m`.")
    access_token_refresh_expiration: Duration = Field(
        86400, description="Life of a refresh token and of a browser session, such as `24h`."
    )
    access_token_issuer: str = Field("playforms", description="The `iss` claim.")
    api_token_max_days: int = Field(90, gt=0, le=36500, description="Longest life of an API token.")
    auth_rate_limit: int = Field(
        120, ge=0, description="Sign-in requests a minute from one address. 0: no limit."
    )
    login_max_failures: int = Field(
        5, ge=0, description="Wrong passwords that lock a user name. 0: no limit."
    )
    login_max_failures_per_ip: int = Field(
        30, ge=0, description="Wrong passwords that lock an address. 0: no limit."
    )
    login_lockout_minutes: float = Field(
        15, gt=0, le=525600, description="How long failures count, and how long a lock lasts."
    )
    ldap_recheck_seconds: Duration = Field(
        300, description="How often the groups of signed-in LDAP users are read again."
    )
    azure_login_uri: str = Field(
        "https://login.microsoftonline.com", description="Entra ID's sign-in service."
    )
    azure_graph_uri: str = Field("https://graph.microsoft.com", description="Microsoft Graph.")
    audit_retention_days: int = Field(
        0, ge=0, le=36500, description="Days that audit entries are kept. 0: for ever."
    )
