"""200 jobs over two replicas and a worker, which are killed at random. Exits 1 on any fault."""

import random
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.harness.jobs import output_of
from tests.harness.postgres import Postgres
from tests.harness.server import Server
from tests.harness.tools import free_port, wait_for

JOBS = 200


def write_forms(server: Server, ledger: Path) -> None:
    note = {"shell": f"echo {{{{ __jobid__ }}}} >> {ledger}; sleep 1"}
    server.form("single", note)
    step = {"type": "ansible", "playbook": "single.yaml"}
    server.form("double", type="multistep", steps=[step | {"name": name} for name in "ab"])


def launch(replicas: list[Server], token: str, number: int) -> int:
    """Until a replica answers. The key makes that safe."""
    body = {"formName": "double" if number % 5 == 0 else "single"}
    headers = {"Authorization": token, "Idempotency-Key": str(number)}
    while True:
        with suppress(httpx.HTTPError):
            answer = random.choice(replicas).anonymous.post("job", json=body, headers=headers)
            return answer.raise_for_status().json()["id"]
        time.sleep(0.1)


def kill_at_random(
    processes: dict[Server, str], stopping: threading.Event, kills: list[str]
) -> None:
    while not stopping.wait(random.uniform(1, 6)):
        victim = random.choice(list(processes))
        victim.kill()
        kills.append(victim.folder.name)
        time.sleep(random.uniform(0, 2))
        victim.spawn(processes[victim])


def soak(folder: Path, stack: ExitStack) -> bool:
    url, ledger = stack.enter_context(Postgres(durable=True)).create_database(), folder / "ledger"
    processes = {}
    for name, role in (("one", "serve"), ("two", "serve"), ("worker", "worker")):
        each = Server(
            folder / name, DATABASE_URL=url, PORT=str(free_port()), MAX_CONCURRENT_JOBS="2"
        )
        write_forms(each, ledger)
        stack.callback(each.kill)
        processes[each.start() if role == "serve" else each.work()] = role
    replicas, stopping, kills = list(processes)[:2], threading.Event(), []
    token = replicas[0].api.headers["authorization"]
    killer = threading.Thread(target=kill_at_random, args=[processes, stopping, kills])
    killer.start()
    began, ids = time.monotonic(), []
    for number in range(JOBS):
        ids.append(launch(replicas, token, number))
        time.sleep(0.3)
    front = replicas[0]
    with suppress(AssertionError):
        wait_for(
            lambda: not front.sql("SELECT 1 FROM jobs WHERE status IN ('queued', 'running')"),
            900,
            1,
        )
    stopping.set()
    killer.join()
    front.wait_until_ready()
    jobs = front.sql("SELECT id, status, job_type, parent_id FROM jobs")
    runs = Counter(map(int, ledger.read_text().split()))
    playbooks = [job_id for job_id, _, kind, _ in jobs if kind == "ansible"]
    faults = {
        "lost": len(set(ids) - {job[0] for job in jobs})
        + sum(not runs[each] for each in playbooks),
        "launched twice": sum(job[3] is None for job in jobs) - JOBS,
        "run twice": sum(count > 1 for count in runs.values()),
        "stuck": sum(job[1] in ("queued", "running") for job in jobs),
        "ended other than in success": sum(
            job[1] not in ("queued", "running", "success") for job in jobs
        ),
        "with output lost or doubled": sum(
            output_of(front, each).count("PLAY RECAP") != 1 for each in playbooks
        ),
    }
    print(
        f"{JOBS} jobs, {len(playbooks)} playbook runs, {len(kills)} kills,",
        f"{time.monotonic() - began:.0f} s",
    )
    print(", ".join(f"{count} {fault}" for fault, count in faults.items()))
    return not any(faults.values())


if __name__ == "__main__":
    with TemporaryDirectory(prefix="playforms-soak-") as temporary, ExitStack() as cleanup:
        is_sound = soak(Path(temporary), cleanup)
    sys.exit(not is_sound)
