"""The other features, each on more than users bring."""

import io
from itertools import count

from benchmarks.measure import Figures, api_ms, fresh_server, ms, seconds
from tests.harness.jobs import reach, script
from tests.harness.server import ADMIN_PASSWORD, Server

_DOUBLINGS = 19
_AUDITED = "created_at, actor, actor_type, action, target_type, target, outcome"


def other_features(database: str) -> Figures:
    with fresh_server(database, AUTH_RATE_LIMIT="0") as server:
        names = [f"n{n}" for n in range(10_000)]
        groups = [{"name": f"g{n}", "users": names[n::100]} for n in range(100)]
        server.seed(
            {
                "credentials": {"items": [{"name": name, "password": "x"} for name in names]},
                "users": {"items": [{"username": name} for name in names]},
                "groups": {"items": groups},
            }
        )
        script(server, "slow", "for n in $(seq 400); do echo line $n; sleep 0.03; done")
        script(server, "needs", "true", credentials={"login": "n999."})
        server.start()
        yield "Sign in, among 10,000 users", ms(lambda: server.sign_in("admin", ADMIN_PASSWORD), 5)
        yield from _records(server)
        yield from _launching(server)
        yield from _audit(server)


def _records(server: Server) -> Figures:
    for subject, route in ("users", "user"), ("credentials", "credential"):
        yield f"10,000 {subject}: list, API", api_ms(server, f"/api/v2/{route}", runs=3)
        yield f"10,000 {subject}: list, page", api_ms(server, f"/settings/{subject}", runs=3)
    new = ({"name": f"new{n}"} for n in count())
    yield "10,000 credentials: add one", api_ms(server, "/api/v2/credential", new.__next__, 3)
    launch = {"formName": "needs", "dryRun": True}
    yield "10,000 credentials: find by pattern", api_ms(server, "/api/v2/job", lambda: launch, 5)


def _launching(server: Server) -> Figures:
    reach(server, job_id := server.launch("slow"), "success")
    yield "A job that printed 400 times: read", api_ms(server, f"/api/v2/job/{job_id}")
    file = {"file": ("big", io.BytesIO(b"0123456789" * 10**7))}
    taken = seconds(lambda: server.api.post("job/upload", files=file).raise_for_status())
    yield "Upload of 100 MB", f"{taken:.2f} s"
    for n in range(1000):
        server.post("schedule", {"name": f"s{n}", "form": "slow", "cron": "0 0 29 2 *"})
    yield "1,000 schedules: list, API", api_ms(server, "/api/v2/schedule", runs=3)
    yield "1,000 schedules: list, page", api_ms(server, "/schedules", runs=3)


def _audit(server: Server) -> Figures:
    server.sql("DELETE FROM audit WHERE id > (SELECT min(id) + 1 FROM audit)")
    for _ in range(_DOUBLINGS):
        server.sql(f"INSERT INTO audit ({_AUDITED}) SELECT {_AUDITED} FROM audit")
    yield "A million audit entries: newest, API", api_ms(server, "/api/v2/audit", runs=3)
    yield "A million audit entries: page", api_ms(server, "/admin/audit", runs=3)
    yield "A million audit entries: search", api_ms(server, "/api/v2/audit?target=x", runs=3)


MEASURES = (other_features,)
