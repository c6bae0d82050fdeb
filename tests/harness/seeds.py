"""Seeds that several tests share."""

import base64
import re

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.harness.server import write_file
from tests.harness.tools import free_port, shared

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
# By route: what a new record needs besides its name.
LEAST_OF_A_RECORD = {
    "secretstore": {"type": "vault"},
    "database": {"credential": "base"},
    "runner": {"type": "rte"},
    "oauth2": {"provider": "oidc", "client_id": "id"},
    "repository": {"uri": "/nonexistent"},
    "notificationchannel": {"type": "slack"},
    "announcement": {"message": "Hello"},
}


def credentials(*items, **section):
    items = [{"name": item} if isinstance(item, str) else item for item in items]
    return {"credentials": {"items": items, **section}}


def private_key():
    key = Ed25519PrivateKey.generate()
    return key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode()


def sample_seed(name, folder):
    """A real seed with its hosts pointed at a closed loopback port, and the variables it needs."""
    text = shared(f"samples/seeds/{name}").read_text()
    text = re.sub(r"//(\w+\.example\.com|rte)(:\d+)?", f"//127.0.0.1:{free_port()}", text)
    text = re.sub(r"(?<![@\w])\w+\.example\.com", "127.0.0.1", text)
    text = re.sub(r"(?m)^(\s+(?:mail_)?port): \d+", rf"\1: {free_port()}", text)
    variables = {name: f"marker-{name.lower()}" for name in re.findall(r"\$\{(\w+)\}", text)}
    variables["SEED_SSH_PRIVATE_KEY"] = private_key()
    write_file(folder / "images/logo.png", PNG)
    write_file(folder / "images/icon.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    return text, variables
