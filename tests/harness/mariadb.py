import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import pymysql
from pymysql.constants import CLIENT

from tests.harness.tools import free_port, is_listening, program, wait_for


class MariaDB:
    """A MariaDB server of our own on loopback, with one user who may do everything."""

    host, user, password = "127.0.0.1", "test", "mariadb-test-password"

    def __init__(self):
        self._server, self._installer = program("mariadbd"), program("mariadb-install-db")
        self.port = free_port()

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="playforms-mariadb-")
        options = [
            "--no-defaults",
            f"--datadir={self.folder}/data",
            f"--tmpdir={self.folder}",
            "--innodb-log-file-size=16M",
            "--innodb-flush-log-at-trx-commit=0",
            "--skip-name-resolve",
            *(["--user=root"] if os.geteuid() == 0 else []),
        ]
        subprocess.run(
            [self._installer, *options, "--skip-test-db"], check=True, capture_output=True
        )
        with Path(self.folder, "init.sql").open("w") as file:
            file.write(
                f"GRANT ALL ON *.* TO {self.user}@'%' IDENTIFIED BY '{self.password}' WITH GRANT OPTION;\n"
            )
        options += [
            f"--bind-address={self.host}",
            f"--port={self.port}",
            f"--socket={self.folder}/socket",
            f"--init-file={self.folder}/init.sql",
            f"--log-error={self.folder}/log",
            "--character-set-server=utf8mb4",
            "--max-allowed-packet=256M",
        ]
        self._process = subprocess.Popen([self._server, *options], stderr=subprocess.DEVNULL)
        wait_for(lambda: self._process.poll() is not None or is_listening(self.port))
        assert self._process.poll() is None, f"see {self.folder}/log"
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder)

    def url(self, database):
        return f"mysql://{self.user}:{self.password}@{self.host}:{self.port}/{database}"

    def execute(self, script, database=None, parameters=None):
        """Run one or more statements, and return the rows of the last."""
        login = {"host": self.host, "port": self.port, "user": self.user, "password": self.password}
        flags = {"autocommit": True, "client_flag": CLIENT.MULTI_STATEMENTS, "ssl_disabled": True}
        with pymysql.connect(**login, **flags, database=database) as link, link.cursor() as cursor:
            cursor.execute(script, parameters)
            rows = cursor.fetchall()
            while cursor.nextset():
                rows = cursor.fetchall()
            return list(rows)

    def create_database(self, script=""):
        """The name of a new database, in which `script` has run."""
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}; USE {name}; {script}")
        return name
