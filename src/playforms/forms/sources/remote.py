"""`fn.fnSsh` and `fn.fnDnsResolve`."""

import re
import subprocess
import threading
from typing import Any

from playforms.forms.placeholders import shell
from playforms.forms.placeholders.values import ExpressionError
from playforms.forms.sources.calls import Call
from playforms.integrations.http import http_settings
from playforms.integrations.ssh import ssh_command
from playforms.resources.store import Store
from playforms.settings import child_environment

_NAME = re.compile(r"\w[\w.@\\-]*", re.ASCII)
_HOST = re.compile(r"(?P<name>\w[\w.-]*)(?::(?P<port>\d+))?|(?P<address>[0-9a-fA-F:]+)", re.ASCII)
# The members of each kind of record: their names in Node.js, and in dnspython.
_RECORDS = {
    "MX": {"exchange": "exchange", "priority": "preference"},
    "SRV": {"name": "target", "port": "port", "priority": "priority", "weight": "weight"},
    "SOA": {"nsname": "mname", "hostmaster": "rname", "minttl": "minimum"}
    | {name: name for name in ("serial", "refresh", "retry", "expire")},
}


def run_over_ssh(store: Store, call: Call) -> list[str]:
    host = _HOST.fullmatch(call["host"].untyped("as the host of fnSsh"))
    if not host or not _NAME.fullmatch(user := call["user"].untyped("as the user of fnSsh")):
        raise ExpressionError("fnSsh needs a user name and a host name")
    command = shell.command(call["command"].pieces)
    if any(secret in command for secret in call.secret_inputs):
        raise ExpressionError("fnSsh takes no password in its command, which process lists show")
    limits = http_settings()
    asked = call["timeout"].data
    seconds = asked if isinstance(asked, int | float) and asked > 0 else limits.rest_timeout_seconds
    target = ["-l", user, "-p", host["port"] or "22", "--", host["name"] or host["address"]]
    with (
        ssh_command(store) as ssh,
        subprocess.Popen(
            [*ssh, "-oLogLevel=ERROR", *target, command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=child_environment(),
        ) as process,
    ):
        assert process.stdout
        (timer := threading.Timer(seconds, process.kill)).start()
        output = process.stdout.read(limits.rest_max_mb * 2**20 + 1)
        if is_cut := len(output) > limits.rest_max_mb * 2**20:
            process.kill()
        process.wait()
        timer.cancel()
    if process.returncode < 0 or is_cut:
        limit = "printed more than REST_MAX_MB allows" if is_cut else f"took over {seconds:g} s"
        raise ExpressionError(f"The command on {host[0]} {limit}")
    return [*output.decode(errors="replace").splitlines(), f"exit({process.returncode})"]


def resolve_name(call: Call) -> Any:
    import dns.exception
    import dns.resolver

    kind = call["record_type"].text.upper() or "A"
    try:
        found = dns.resolver.resolve(call["name"].text, kind, search=True)
    except dns.exception.DNSException as error:
        raise ExpressionError("fnDnsResolve found nothing", type(error).__name__) from None
    records = [_shaped(kind, record) for record in found]
    return records[0] if kind == "SOA" else records


def _shaped(kind: str, record: Any) -> Any:
    if kind == "TXT":
        return [text.decode(errors="replace") for text in record.strings]
    if kind not in _RECORDS:
        return record.to_text().removesuffix(".")
    members = {name: getattr(record, theirs) for name, theirs in _RECORDS[kind].items()}
    return {k: v if isinstance(v, int) else str(v).removesuffix(".") for k, v in members.items()}
