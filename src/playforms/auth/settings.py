from pydantic import Field, SecretStr

from playforms.settings import Duration, EnvSettings


class AuthSettings(EnvSettings):
    """Sign-in"""

    admin_username: str = Field("admin", description="The first account; always in `admins`.")
    admin_password: SecretStr = Field(
        SecretStr(""),
        description="Its first password. Required with PostgreSQL; generated with SQLite.",
    )
    access_token_secret: SecretStr = Field(
        SecretStr(""), description="Signs tokens. Default: derived from `ENCRYPTION_SECRET`."
    )
    access_token_expiration: Duration = Field(1800, description="Life of a token, such as `30m`.")
    access_token_refresh_expiration: Duration = Field(
        86400, description="Life of a refresh token and of a browser session, such as `24h`."
    )
    access_token_issuer: str = Field("playforms", description="The `iss` claim.")
