import subprocess
from contextlib import contextmanager

import httpx

from tests.harness.tools import free_port, program, wait_for

TOKEN = "vault-token-marker"


@contextmanager
def vault(folder):
    """`vault server -dev` on loopback, with KV 2 at secret/ and KV 1 at old/. Yields a client."""
    address = f"127.0.0.1:{free_port()}"
    command = [
        program("vault"),
        "server",
        "-dev",
        "-dev-no-store-token",
        f"-dev-listen-address={address}",
    ]
    environment = {"HOME": str(folder), "VAULT_DEV_ROOT_TOKEN_ID": TOKEN}
    client = httpx.Client(
        base_url=f"http://{address}/v1", headers={"X-Vault-Token": TOKEN}, trust_env=False
    )
    client.address = f"http://{address}"

    def is_ready():
        try:
            return client.post("secret/data/probe", json={"data": {"a": 1}}).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            wait_for(is_ready)
            client.post("sys/mounts/old", json={"type": "kv"}).raise_for_status()
            yield client
        finally:
            process.kill()
