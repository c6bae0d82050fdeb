"""The server's SSH key and known hosts, which live in the database so that replicas share them."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playforms.resources.kinds.ssh import Ssh, load_private_key
from playforms.resources.state import edit
from playforms.resources.store import LOCK, Store


def server_key(store: Store) -> str:
    """Generated at first use."""
    if not store.get(Ssh).record.private_key:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        generated = openssh_text(Ed25519PrivateKey.generate())
        with store.database.write(lock=LOCK) as connection:
            stored = store.load(connection, Ssh)[""]
            if not stored.values["private_key"]:
                store.write(connection, [edit(stored, "", {"private_key": generated})], {})
    return store.get(Ssh).record.private_key


def public_key(store: Store) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    key = load_private_key(server_key(store)).public_key()
    return str(key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode())


def fingerprint(public: str) -> str:
    """As `ssh-keygen -l` and git hosts show it."""
    digest = sha256(base64.b64decode(public.split()[1])).digest()
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"


@contextmanager
def ssh_command(store: Store, key: str = "", passphrase: str = "") -> Iterator[list[str]]:
    """`ssh` with its options, usable inside the block. Host keys are always checked.

    A new host is trusted at first use and remembered, unless the seed declares the known hosts.
    """
    private = openssh_text(load_private_key(key or server_key(store), passphrase))
    stored = store.get(Ssh)
    known = stored.record.known_hosts
    with TemporaryDirectory(prefix="playforms-ssh-") as folder:
        key_file, hosts_file = Path(folder, "key"), Path(folder, "known_hosts")
        key_file.touch(mode=0o600)
        key_file.write_text(private)
        hosts_file.write_text("".join(f"{line}\n" for line in known))
        options = {
            "IdentityFile": f'"{key_file}"',
            "IdentitiesOnly": "yes",
            "UserKnownHostsFile": f'"{hosts_file}"',
            "StrictHostKeyChecking": "yes" if "known_hosts" in stored.seeded else "accept-new",
            "HashKnownHosts": "no",
            "UpdateHostKeys": "no",
            "BatchMode": "yes",
            "ConnectTimeout": "20",
        }
        try:
            yield ["ssh", *(f"-o{name}={value}" for name, value in options.items())]
        finally:
            trusted = {line.strip() for line in known}
            lines = map(str.strip, hosts_file.read_text().splitlines())
            if learned := [line for line in lines if line and line not in trusted]:
                _remember_hosts(store, learned)


def _remember_hosts(store: Store, lines: list[str]) -> None:
    with store.database.write(lock=LOCK) as connection:
        stored = store.load(connection, Ssh)[""]
        hosts = list(dict.fromkeys([*stored.values["known_hosts"], *lines]))
        store.write(connection, [edit(stored, "", {"known_hosts": hosts})], {})


def openssh_text(key: Any) -> str:
    """Without a passphrase."""
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    return str(key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode())
