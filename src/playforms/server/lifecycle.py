"""The order of start-up and shutdown, and what signals do."""

import ctypes
import gc
import logging
import os
import resource
import signal
import socket
import sys
import threading
from contextlib import suppress
from typing import NoReturn

import uvicorn
from anyio.to_thread import current_default_thread_limiter

from playforms import __version__
from playforms.db import keys
from playforms.db.database import Database
from playforms.errors import PlayformsError
from playforms.instance import Instance
from playforms.periodic import Periodic
from playforms.server import foreign_variables, logs
from playforms.server.app import create_app
from playforms.server.transport import Transport
from playforms.settings import Settings

log = logging.getLogger(__name__)
# Each holds a thread, so there must be more than can be waiting for an outside system that hangs.
_REQUESTS_AT_ONCE = 1000
_OPEN_FILES = 2**16
_M_ARENA_MAX = -8


def run(role: str, runners: list[str]) -> NoReturn:
    """`role` is `serve`, or `worker` for a process that only runs jobs."""
    hangup = threading.Event()
    signal.signal(signal.SIGHUP, lambda *_: hangup.set())
    # PID 1 ignores a signal that has no handler. A transaction that is cut short rolls back.
    signal.signal(signal.SIGTERM, lambda *_: _exit(0))
    _share_one_heap()
    settings = Settings.load()
    logs.configure(settings)
    try:
        transport = Transport(settings) if role == "serve" else None
        instance = _boot(settings, role)
        listener = transport and _listen(settings)
        instance.repositories.start()
        instance.jobs.start(role, runners, instance.seeder.node_facts)
    except PlayformsError as error:
        log.critical("%s", error)
        _exit(1)
    drained, stopping = threading.Event(), threading.Event()
    _start_background(instance, role, hangup, stopping)
    server = transport and _server(instance, transport)
    gc.freeze()
    gc.enable()
    # Each database call gives up the GIL, and by default waits 5 ms behind a busy thread for it.
    sys.setswitchinterval(0.001)

    def drain() -> None:
        instance.jobs.drain()
        instance.has_drained = True
        drained.set()
        if server:
            server.should_exit = True

    def stop(*_: object) -> None:
        """Pages are served while jobs drain. A second signal does not wait for them."""
        if instance.is_stopping:
            _exit(0)
        instance.is_stopping = True
        threading.Thread(target=drain, name="drain", daemon=True).start()

    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, stop)
    if server and listener and transport:
        host, port = listener.getsockname()[:2]
        address = f"{transport.scheme}://{f'[{host}]' if ':' in host else host}:{port}"
        log.info("Playforms %s is listening on %s%s/", __version__, address, settings.prefix)
        server.handle_exit = stop  # type: ignore[method-assign, assignment]
        server.run([listener])
    else:
        log.info("Playforms %s is working", __version__)
        drained.wait()
    stopping.set()
    for service in (instance.jobs, instance.forms, instance.repositories):
        service.stop()
    log.info("Playforms stopped")
    _exit(0)


def _boot(settings: Settings, role: str) -> Instance:
    foreign_variables.check(settings)
    _allow_open_files()
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    database = Database(settings)
    database.wait_until_up()
    keys.rotate(database, settings)
    instance = Instance(settings, database, may_create=settings.allow_schema_creation)
    if role == "serve":
        instance.auth.accounts.ensure_admin()
        instance.seeder.boot()
    return instance


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each keeps the most that it ever held."""
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _allow_open_files() -> None:
    """Each browser takes some, and a process usually starts with room for 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise PlayformsError(
            f"Cannot listen on {settings.host}:{settings.port}", error.strerror
        ) from None


def _start_background(
    instance: Instance, role: str, hangup: threading.Event, stopping: threading.Event
) -> None:
    def answer_hangup() -> None:
        hangup.wait()
        hangup.clear()
        if instance.seeder.path:
            instance.seeder.reload("SIGHUP")
        else:
            log.info("SIGHUP ignored: no config seed is configured")

    instance.tasks = [logs.forwarding(instance.store)]
    if role == "serve":
        instance.tasks += [Periodic("SIGHUP", 0, answer_hangup)]
        instance.tasks += [task for service in instance.services for task in service.tasks()]
    else:
        instance.tasks += [*instance.repositories.tasks(), *instance.jobs.node_tasks()]
    for task in instance.tasks:
        threading.Thread(target=task.run, args=[stopping], name=task.name, daemon=True).start()


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        current_default_thread_limiter().total_tokens = _REQUESTS_AT_ONCE
        await super().startup(sockets)


def _server(instance: Instance, transport: Transport) -> uvicorn.Server:
    return _Server(
        uvicorn.Config(
            transport.wrap(create_app(instance)),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=3,
            **transport.options,
        )
    )


def _exit(status: int) -> NoReturn:
    """Without waiting for threads, which may be in the middle of a run that lasts for hours."""
    logging.shutdown()
    os._exit(status)
