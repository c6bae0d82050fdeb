"""The order of start-up and shutdown, and what signals do."""

import logging
import os
import signal
import socket
import threading
from typing import NoReturn

import uvicorn

from playforms import __version__
from playforms.db.database import Database
from playforms.errors import PlayformsError
from playforms.instance import Instance
from playforms.periodic import Periodic
from playforms.server import foreign_variables, logs
from playforms.server.app import create_app
from playforms.settings import Settings

log = logging.getLogger(__name__)


def serve() -> NoReturn:
    hangup = threading.Event()
    signal.signal(signal.SIGHUP, lambda *_: hangup.set())
    # PID 1 ignores a signal that has no handler. A transaction that is cut short rolls back.
    signal.signal(signal.SIGTERM, lambda *_: _exit(0))
    settings = Settings.load()
    logs.configure(settings)
    try:
        instance = _boot(settings)
        listener = _listen(settings)
    except PlayformsError as error:
        log.critical("%s", error)
        _exit(1)
    stopping = threading.Event()
    _start_background(instance, hangup, stopping)
    host, port = listener.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}{settings.prefix}/"
    server = _Server(instance)
    log.info("Playforms %s is listening on %s", __version__, address)
    # uvicorn takes these while it runs, and raises them again when it is done.
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, server.handle_exit)
    server.run([listener])
    stopping.set()
    for service in (instance.jobs, instance.forms, instance.repositories):
        service.stop()
    instance.database.close()
    log.info("Playforms stopped")
    _exit(0)


def _boot(settings: Settings) -> Instance:
    foreign_variables.check(settings)
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    database = Database(settings)
    database.wait_until_up()
    instance = Instance(settings, database, may_create=settings.allow_schema_creation)
    instance.auth.accounts.ensure_admin()
    instance.seeder.boot()
    return instance


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise PlayformsError(
            f"Cannot listen on {settings.host}:{settings.port}", error.strerror
        ) from None


def _start_background(
    instance: Instance, hangup: threading.Event, stopping: threading.Event
) -> None:
    def answer_hangup() -> None:
        hangup.wait()
        hangup.clear()
        if instance.seeder.path:
            instance.seeder.reload("SIGHUP")
        else:
            log.info("SIGHUP ignored: no config seed is configured")

    instance.repositories.start()
    instance.jobs.start()
    instance.tasks = [Periodic("SIGHUP", 0, answer_hangup)]
    instance.tasks += [task for service in instance.services for task in service.tasks()]
    for task in instance.tasks:
        threading.Thread(target=task.run, args=[stopping], name=task.name, daemon=True).start()


class _Server(uvicorn.Server):
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        super().__init__(
            uvicorn.Config(
                create_app(instance),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=False,
                timeout_graceful_shutdown=2,
            )
        )

    def handle_exit(self, sig: int, frame: object) -> None:
        self._instance.is_stopping = self.should_exit = True


def _exit(status: int) -> NoReturn:
    """Without waiting for threads, which may be in the middle of a run that lasts for hours."""
    logging.shutdown()
    os._exit(status)
