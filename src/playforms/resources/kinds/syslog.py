from typing import Literal

from pydantic import Field

from playforms.resources.record import Kind, Name, Number, Record


class SyslogServer(Record):
    """A syslog server that receives the server log, the audit trail or both."""

    kind = Kind(
        "syslog",
        "syslog server",
        "Syslog servers",
        "syslog_servers",
        "syslogserver",
        "syslog_servers",
    )

    name: Name = Field(description="Its name.")
    description: str = Field("", description="A note for admins.")
    host: str = Field("", description="Server name or address.")
    port: Number = Field(None, description="Port. Default: 514, or 6514 for TLS.")
    protocol: Literal["udp4", "udp6", "tcp4", "tcp6", "tls4", "tls6", "unix", "unix-connect"] = (
        Field("udp4", description="Transport.")
    )
    path: str = Field("", description="Socket, for the unix protocols.")
    level: Literal["emerg", "alert", "crit", "error", "warning", "notice", "info", "debug"] = Field(
        "info", description="Lowest level of the server log that it gets."
    )
    type: Literal["BSD", "5424"] = Field("BSD", description="Message format.")
    app_name: str = Field("", description="Application name in messages.")
    source: str = Field("", description="Host name in messages.")
    receives: Literal["log", "audit", "both"] = Field("both", description="What is sent.")
    enabled: bool = Field(True, description="False: nothing is sent.")
