"""Jobs whose pace a test controls."""

import json
import shlex
from pathlib import Path

from tests.harness.tools import wait_for

# Stands in for ansible-playbook where a test is about what surrounds a run: a playbook is a script.
SHELL = shlex.join(["sh", str(Path(__file__).with_name("run-last-argument.sh"))])


class Gate:
    """Shell text that notes each time it is reached, and waits until the gate is opened."""

    def __init__(self, folder, name="gate"):
        self._reached, self._opened = folder / f"{name}.reached", folder / f"{name}.opened"
        # It gives up, so that a failed test leaves nothing running for long.
        wait = f"for i in $(seq 2400); do [ -e {self._opened} ] && break; sleep 0.05; done"
        self.script = f"echo x >> {self._reached}; {wait}"

    @property
    def count(self):
        return len(self._reached.read_text().split()) if self._reached.exists() else 0

    def wait(self, count=1):
        wait_for(lambda: self.count >= count)

    def open(self):
        self._opened.touch()


def script(server, name, text, **keys):
    """A form whose playbook is this shell script."""
    server.environment["ANSIBLE_PLAYBOOK_COMMAND"] = SHELL
    server.form(name, **keys)
    server.write(f"playbooks/{name}.yaml", text)


def steps(server, name, scripts, **keys):
    """A multistep form. `scripts` has each step's script, or that and its keys."""
    listed = []
    for step, given in scripts.items():
        text, own = given if isinstance(given, tuple) else (given, {})
        server.write(f"playbooks/{step}.sh", text)
        listed.append({"name": step, "type": "ansible", "playbook": f"{step}.sh", **own})
    script(server, name, "", type="multistep", steps=listed, **keys)


def status_of(server, job_id):
    return server.get(f"job/{job_id}?output=false")["status"]


def reach(server, job_id, status):
    wait_for(lambda: status_of(server, job_id) == status)


def output_of(server, job_id):
    return server.api.get(f"job/{job_id}/download").text


def events(client, path, **options):
    """The name and data of each server-sent event."""
    with client.stream("GET", path, **options) as answer:
        fields = {}
        for line in answer.raise_for_status().iter_lines():
            if line:
                fields |= dict([line.partition(": ")[::2]])
            elif "event" in fields:
                yield fields["event"], json.loads(fields["data"])
                fields = {}
