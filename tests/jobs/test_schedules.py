from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from playforms.cron import next_tick
from tests.harness.jobs import script
from tests.harness.server import Server
from tests.harness.tools import wait_for

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("expression", "after", "ticks"),
    [
        ("30 2 * * *", "2030-10-26T12:00", ["10-27 00:30", "10-28 01:30"]),
        ("30 2 * * *", "2030-03-30T12:00", ["03-31 01:30", "04-01 00:30"]),
        ("0,30 2,3 * * *", "2030-03-30T12:00", ["03-31 01:00", "03-31 01:30", "04-01 00:00"]),
        (
            "30 * * * *",
            "2030-10-26T23:00",
            ["10-26 23:30", "10-27 00:30", "10-27 01:30", "10-27 02:30"],
        ),
        (
            "30 * * * *",
            "2030-03-30T23:00",
            ["03-30 23:30", "03-31 00:30", "03-31 01:30", "03-31 02:30"],
        ),
        ("0 * 1 * *", "2030-10-02T00:00", ["10-31 23:00", "11-01 00:00"]),
    ],
)
def test_ticks_across_clock_changes(expression, after, ticks):
    moment, found = datetime.fromisoformat(after).replace(tzinfo=UTC).astimezone(BERLIN), []
    for _ in ticks:
        moment = next_tick(expression, moment)
        found.append(f"{moment.astimezone(UTC):%m-%d %H:%M}")
    assert found == ticks


def test_j5_one_job_per_tick_with_two_replicas_and_a_restart(tmp_path, postgres):
    url = postgres.create_database()
    with (
        Server(tmp_path / "a", DATABASE_URL=url) as one,
        Server(tmp_path / "b", DATABASE_URL=url) as other,
    ):
        for each in (one, other):
            script(each, "tick", "true")
            each.start()
        one.post("schedule", {"name": "often", "form": "tick", "cron": "*/3 * * * * *"})
        wait_for(lambda: other.get("job")["count"])
        one.restart()
        wait_for(lambda: other.get("job")["count"] >= 4)
        keys = other.sql("SELECT idempotency_key FROM jobs ORDER BY id")
    ticks = [datetime.fromisoformat(key.split()[-1]) for (key,) in keys]
    assert {later - earlier for earlier, later in pairwise(ticks)} == {timedelta(seconds=3)}


def test_schedules_run_with_their_owners_rights_and_hide_passwords(server):
    fields = [{"name": "pin", "type": "password"}, {"name": "n", "type": "number", "maxValue": 5}]
    script(server, "later", 'grep -c pin-marker "${1#*@}"', fields=fields)
    kim = server.start().add_user("kim")
    soon = (datetime.now(BERLIN) + timedelta(seconds=2)).replace(tzinfo=None).isoformat()
    once = {
        "name": "once",
        "form": "later",
        "one_time_run": True,
        "run_at": soon,
        "timezone": "Europe/Berlin",
    }
    assert (
        kim.post("schedule", json=once | {"rawFormData": {"pin": "pin-marker"}}).status_code == 201
    )
    nightly = {
        "name": "nightly",
        "form": "later",
        "cron": "0 3 * * *",
        "extra_vars": "pin: pin-marker\nn: 1",
    }
    assert kim.post("schedule", json=nightly).status_code == 403
    for wrong in (
        {"cron": "often"},
        {"timezone": "Mars"},
        {"extra_vars": "n: 9"},
        {"extra_vars": "other: 1"},
    ):
        assert server.api.post("schedule", json=nightly | wrong).status_code == 422
    server.post("schedule", nightly)
    stored = server.get("schedule?name=nightly")
    assert "pin-marker" not in stored["extra_vars"]
    server.api.put(
        f"schedule/{stored['id']}", json={"extra_vars": stored["extra_vars"].replace("1", "2")}
    ).raise_for_status()
    (job,) = wait_for(lambda: kim.get("job").json()["records"])
    server.post(f"schedule/{stored['id']}/launch")
    jobs = [server.finish(each) for each in (job["id"], job["id"] + 1)]
    assert [(each["status"], each["user"], each["extravars"].get("n")) for each in jobs] == [
        ("success", "Schedule Service", None),
        ("success", "Schedule Service", 2),
    ]
    (mine,) = kim.get("schedule").json()["records"]
    assert (mine["next_run"], mine["last_job_id"]) == (None, job["id"])
    server.sql("UPDATE schedule SET next_run = '2020-01-01 00:00:00.000000' WHERE name = 'nightly'")
    wait_for(lambda: "SCHEDULE_GRACE" in str(server.check("schedules")["detail"]))
    server.api.delete(f"user/{server.get('user?username=kim')['id']}")
    server.sql(
        "UPDATE schedule SET next_run = :now WHERE name = 'once'",
        now=f"{datetime.now(UTC):%F %T.%f}",
    )
    wait_for(lambda: "blocked, changed or gone" in str(server.check("schedules")["detail"]))
    assert server.get("job")["count"] == 2
