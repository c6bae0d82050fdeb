import json
import os
import re
import signal
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import httpx
import sqlalchemy as sa

from tests.harness.tools import ROOT, wait_for

ADMIN_PASSWORD = "admin-test-password"
ENCRYPTION_SECRET = "encryption-test-secret"
PLAYFORMS = str(Path(sys.executable).with_name("playforms"))


def write_file(path, content):
    """Atomically. Anything but text or bytes is written as JSON, which is YAML too."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=1, ensure_ascii=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    return draft.replace(path)


def playbook(*tasks):
    return [{"hosts": "localhost", "gather_facts": False, "tasks": list(tasks)}]


class Server:
    """`playforms serve` as a child process, with its own folder and environment."""

    def __init__(self, folder, **environment):
        self.folder, self.data = folder, folder / "data"
        self.data.mkdir(parents=True, exist_ok=True)
        self.seed_path = folder / "seed.yaml"
        self.command = [PLAYFORMS]
        self.process = None
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "DATA_DIR": str(self.data),
            "PORT": "0",
            "ADMIN_PASSWORD": ADMIN_PASSWORD,
            "ENCRYPTION_SECRET": ENCRYPTION_SECRET,
            "CONFIG_SEED_RELOAD_SECONDS": "0",
            "DRAIN_SECONDS": "0",
            **environment,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.kill()
            print(self.stderr)

    def write(self, path, content):
        return write_file(self.data / path, content)

    def seed(self, content):
        self.environment["CONFIG_SEED_PATH"] = str(write_file(self.seed_path, content))
        return self

    def form(self, name, *tasks, fields=(), **keys):
        """A form for everyone, and its playbook."""
        form = {"name": name, "type": "ansible", "playbook": f"{name}.yaml", "roles": ["public"]}
        self.write(f"playbooks/{name}.yaml", playbook(*tasks))
        self.write(f"forms/{name}.yaml", form | {"fields": list(fields)} | keys)

    def spawn(self, *arguments, **environment):
        self.environment |= environment
        self.__dict__.pop("api", None)
        with (self.folder / "stderr").open("w") as stderr:
            self.process = subprocess.Popen(
                [*self.command, *(arguments or ["serve"])],
                env=self.environment,
                cwd=self.folder,
                stderr=stderr,
            )
        return self

    def start(self, **environment):
        return self.spawn(**environment).wait_until_ready()

    def wait_until_ready(self):
        def address():
            assert self.process.poll() is None, self.stderr
            return re.search(r"listening on (\S+)/[\n\"]", self.stderr)

        self.url = wait_for(address)[1]
        self.anonymous = httpx.Client(base_url=f"{self.url}/api/v2", timeout=60, trust_env=False)
        wait_for(lambda: self.anonymous.get("ready").is_success)
        return self

    def work(self, *arguments, **environment):
        """Start `playforms worker`."""
        self.spawn("worker", *arguments, **environment)
        wait_for(lambda: "is working" in self.stderr or self.process.poll() is not None)
        assert self.process.poll() is None, self.stderr
        return self

    def refusal(self, **environment):
        """What a start that must fail prints."""
        assert self.spawn(**environment).process.wait(60) == 1
        assert "listening" not in self.stderr
        assert "Traceback" not in self.stderr
        return self.stderr

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(60) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self, **environment):
        self.stop()
        return self.start(**environment)

    def run(self, *arguments, **environment):
        """Another `playforms` command, in this server's environment."""
        return subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.environment | environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )

    @property
    def stderr(self):
        return (self.folder / "stderr").read_text()

    @property
    def log(self):
        return (self.data / "logs/playforms.log").read_text()

    def sign_in(self, username, password):
        answer = self.anonymous.post("auth/login", auth=(username, password))
        headers = {"Authorization": f"Bearer {answer.raise_for_status().json()['token']}"}
        base_url = self.anonymous.base_url
        return httpx.Client(base_url=base_url, headers=headers, timeout=60, trust_env=False)

    @cached_property
    def api(self):
        """Signed in as the admin."""
        return self.sign_in("admin", ADMIN_PASSWORD)

    def add_user(self, username, group=None):
        user = {"username": username, "password": f"{username}-password"}
        if group:
            found = self.get(f"group?name={group}")
            user["group_id"] = found["id"] if found else self.post("group", {"name": group})
        self.post("user", user)
        return self.sign_in(username, user["password"])

    def get(self, path):
        answer = self.api.get(path)
        assert answer.is_success, answer.text
        return answer.json()

    def post(self, path, body=None):
        answer = self.api.post(path, json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def records(self, route):
        return {record["name"]: record for record in self.get(route)["records"]}

    def apply(self):
        return self.post("config-seed/apply")["summary"]

    def check(self, key):
        return next(row for row in self.get("health")["checks"] if row["key"] == key)

    def launch(self, form, **answers):
        return self.post("job", {"formName": form, "rawFormData": answers})["id"]

    def finish(self, job_id):
        def ended():
            job = self.get(f"job/{job_id}?text=true")
            return job["status"] not in ("queued", "running") and job

        return wait_for(ended, 120, 0.1)

    def sql(self, statement, **parameters):
        """Straight to the database, behind the server's back."""
        url = self.environment.get("DATABASE_URL") or f"sqlite:///{self.data}/playforms.db"
        engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
        try:
            with engine.begin() as connection:
                result = connection.execute(sa.text(statement), parameters)
                return [tuple(row) for row in result] if result.returns_rows else None
        finally:
            engine.dispose()


def serve_examples(server, **environment):
    examples = ROOT / "examples"
    places = {
        "CONFIG_SEED_PATH": "seed.yaml",
        "CONFIG_PATH": "config.yaml",
        "FORMS_FOLDER_PATH": "forms",
        "VARS_FILES_PATH": "vars",
        "ANSIBLE_PATH": "playbooks",
    }
    return server.start(
        **{name: str(examples / place) for name, place in places.items()} | environment
    )
