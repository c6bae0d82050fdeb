import getpass
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.harness.seeds import private_key
from tests.harness.server import write_file
from tests.harness.tools import free_port, is_listening, program, wait_for


@contextmanager
def sshd(folder, authorized_key, port=None):
    """An SSH server on loopback with a new host key. Yields the user name and the port."""
    port = port or free_port()
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    write_file(folder / "host_key", private_key()).chmod(0o600)
    options = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host_key",
        "AuthorizedKeysFile": write_file(folder / "authorized_keys", authorized_key),
        "StrictModes": "no",
        "PidFile": "none",
    }
    command = [program("sshd"), "-D", "-e", "-f", "/dev/null"]
    process = subprocess.Popen(
        [*command, *(f"-o{name}={value}" for name, value in options.items())]
    )
    try:
        wait_for(lambda: is_listening(port))
        yield getpass.getuser(), port
    finally:
        process.terminate()
        process.wait()
