import os
import shutil
import subprocess
import tempfile
import uuid

import psycopg

from tests.harness.tools import free_port, program


class Postgres:
    """A PostgreSQL cluster of our own on loopback."""

    def __init__(self, durable=False):
        self._pg_ctl = program("pg_ctl")
        self._options = "" if durable else "-c fsync=off"
        self._user = "nobody" if os.geteuid() == 0 else None
        self.port = free_port()

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="playforms-pg-")
        if self._user:
            shutil.chown(self.folder, self._user)
        self._control("initdb", "-o", "--no-sync -U test -A trust -E UTF8 --locale=C")
        self.start()
        return self

    def __exit__(self, *_):
        self._control("stop", "-m", "immediate", check=False)
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -N 200 {self._options}"
        self._control("start", "-w", "-l", f"{self.folder}/log", "-o", options)

    def stop(self):
        self._control("stop", "-m", "fast")

    def url(self, database, user="test"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def create_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _control(self, *arguments, check=True):
        command = [self._pg_ctl, "-D", f"{self.folder}/data", "-s", *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=check, stdout=subprocess.DEVNULL)
