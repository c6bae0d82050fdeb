"""Applying, polling, checking and planning seeds of 100 to 10,000 records."""

import sqlalchemy as sa

from benchmarks.measure import Figures, fresh_server, ms
from playforms import yaml12
from tests.harness.instances import open_instance
from tests.harness.server import Server


def seed_text(count: int, host: str) -> str:
    logins = [
        {"name": f"login-{n}", "credential_type": "awx", "user": "svc", "password": "${PW:-pw}"}
        | {"url": f"https://{host}-{n}.invalid"}
        for n in range(count * 9 // 10)
    ]
    runners = [
        {"name": f"awx-{n}", "type": "awx", "credential": f"login-{n}", "description": host}
        for n in range(count - len(logins))
    ]
    return yaml12.dump({"credentials": {"items": logins}, "runners": {"items": runners}})


def seeds(database: str) -> Figures:
    for count in (100, 1_000, 10_000):
        with fresh_server(database) as server:
            for work, figure in _one_size(server.seed("").start(), count):
                yield f"Seed of {count:,}: {work}", figure


def _one_size(server: Server, count: int) -> Figures:
    server.seed(seed_text(count, "a")).get("profile")
    yield "apply that creates all, API", ms(server.apply)
    server.seed(seed_text(count, "b"))
    yield "apply that updates all, API", ms(server.apply)
    yield "apply that changes nothing, API", ms(server.apply, 3)
    yield "Status with drift check, API", ms(lambda: server.get("health"), 3)
    for command in ("check", "plan"):

        def run(command: str = command) -> None:
            server.run("seed", command, server.seed_path).check_returncode()

        yield f"`seed {command}`", ms(run, 3)
    url = server.environment.get("DATABASE_URL", "")
    with open_instance(server.folder, url, config_seed_path=server.seed_path) as instance:
        instance.seeder.boot()
        queries = []
        sa.event.listen(
            instance.database.engine, "before_cursor_execute", lambda *a: queries.append(a)
        )
        yield "unchanged poll", f"{ms(instance.seeder.poll, 20)}, {len(queries)} queries"


MEASURES = (seeds,)
