import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
import sqlalchemy as sa

from playforms.resources.kinds.credential import Credential
from tests.harness.git import GitRepository
from tests.harness.instances import open_instance
from tests.harness.seeds import credentials
from tests.harness.server import write_file
from tests.harness.tools import program, wait_for

POLLING = {"CONFIG_SEED_RELOAD_SECONDS": "0.1"}


def with_host(host):
    return credentials({"name": "db", "host": host, "password": "pw"})


def host(server):
    return server.get("credential?name=db")["host"]


def let_polls_pass():
    # Only time shows that something does not happen.
    time.sleep(1)


def test_the_poll_applies_a_change_and_leaves_an_unchanged_file_alone(any_server):
    server = any_server.seed(with_host("one")).start(**POLLING)
    server.seed(with_host("two"))
    wait_for(lambda: host(server) == "two")
    server.sql("UPDATE credentials SET host = 'edited', password = 'not ciphertext'")
    let_polls_pass()
    assert host(server) == "edited"
    assert server.log.count("re-apply triggered") == 1
    assert server.post("config-seed/apply") == {
        "status": "applied",
        "summary": {
            **{action: [] for action in ("created", "released", "pruned", "adopted", "recloned")},
            "updated": ["credential:db"],
            "unchanged": 0,
        },
    }
    assert host(server) == "two"
    assert server.apply()["unchanged"] == 1


def test_an_unchanged_poll_makes_no_query(tmp_path):
    with open_instance(
        tmp_path, config_seed_path=write_file(tmp_path / "s", with_host("a"))
    ) as instance:
        instance.seeder.boot()
        sa.event.listen(instance.database.engine, "before_cursor_execute", pytest.fail)
        assert instance.seeder.poll() is False


def test_a_database_fault_is_retried(tmp_path):
    path = write_file(tmp_path / "seed.yaml", with_host("old"))
    with open_instance(tmp_path, config_seed_path=path) as instance:

        def rename(old, new):
            with instance.database.write() as connection:
                connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

        instance.seeder.boot()
        write_file(path, with_host("new"))
        rename("labels", "away")
        instance.seeder.poll()
        assert "no such table" in instance.seeder.failed.reason
        rename("away", "labels")
        instance.seeder.poll()
        assert instance.store.get(Credential, "db").record.host == "new"


def test_a_configmap_that_swaps_its_link_is_followed(server):
    mount = server.folder / "mount"
    for version in ("one", "two"):
        write_file(mount / f"..{version}/seed.yaml", with_host(version))
    (mount / "..data").symlink_to("..one")
    (mount / "seed.yaml").symlink_to("..data/seed.yaml")
    server.start(CONFIG_SEED_PATH=str(mount / "seed.yaml"), CONFIG_SEED_RELOAD_CRON="* * * * * *")
    (mount / "..new").symlink_to("..two")
    (mount / "..new").replace(mount / "..data")
    shutil.rmtree(mount / "..one")
    wait_for(lambda: host(server) == "two")


def test_rotating_a_referenced_file_is_a_change(server):
    write_file(server.folder / "host", "one")
    server.seed(with_host("${file:host}")).start(**POLLING)
    write_file(server.folder / "host", "two")
    wait_for(lambda: host(server) == "two")


def test_a_broken_reload_keeps_the_configuration_and_is_not_retried(server):
    server.seed(with_host("one")).start(**POLLING)
    server.seed(credentials("new", {"name": "db", "host": "two", "password": "${DB_PW}"}))
    wait_for(lambda: server.check("configSeed")["status"] == "error")
    let_polls_pass()
    row = server.check("configSeed")
    assert (row["value"], "DB_PW" in row["detail"]["reason"]) == ("last reload failed", True)
    assert (list(server.records("credential")), host(server)) == (["db"], "one")
    assert (
        server.log.count("failed, keeping the configuration already in force: Seed file ref") == 1
    )
    assert server.anonymous.get("ready").is_success

    forced = server.api.post("config-seed/apply")
    assert (forced.status_code, forced.json()["error"]) == (500, "Failed to apply the config seed")
    assert "DB_PW" in forced.json()["details"]

    for mend, expected in [(with_host("one"), "one"), (with_host("three"), "three")]:
        server.seed_path.unlink()
        wait_for(lambda: "does not exist" in server.check("configSeed")["detail"].get("reason", ""))
        server.seed(mend)
        wait_for(lambda: server.check("configSeed")["status"] == "ok")
        wait_for(lambda expected=expected: host(server) == expected)


def test_an_empty_file_fails_a_poll_and_is_honoured_when_forced(server):
    server.seed(with_host("one")).start(**POLLING).seed("")
    wait_for(lambda: server.check("configSeed")["status"] == "error")
    assert server.records("credential")["db"]["managed"] == 1
    assert server.apply()["released"] == ["credential:db"]


def test_with_the_poll_off_only_sighup_or_an_admin_applies(server):
    server.seed(with_host("one")).start().seed(with_host("two"))
    assert server.anonymous.post("config-seed/apply").status_code == 401
    refused = server.add_user("kim").post("config-seed/apply")
    assert refused.json() == {"error": "No access", "details": "You do not have access to settings"}
    let_polls_pass()
    assert host(server) == "one"
    server.process.send_signal(signal.SIGHUP)
    wait_for(lambda: host(server) == "two")
    server.sql("UPDATE credentials SET host = 'edited'")
    server.process.send_signal(signal.SIGHUP)
    wait_for(lambda: host(server) == "two")


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs /proc")
def test_sighup_does_not_kill_a_booting_process(server):
    process = server.seed(with_host("one")).spawn().process

    def handles_sighup():
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("SigCgt:")[1].split()[0], 16) & 1

    wait_for(handles_sighup, pause=0.001)
    assert not server.stderr
    while "listening" not in server.stderr and process.poll() is None:
        process.send_signal(signal.SIGHUP)
        time.sleep(0.02)
    assert host(server.wait_until_ready()) == "one"


def test_signals_work_as_pid_1(server):
    unshare = [program("unshare"), "--map-root-user", "--pid", "--fork", "--kill-child"]
    if subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("this machine allows no PID namespace")
    server.command[:0] = unshare
    parent = server.seed(with_host("one")).start().process.pid
    pid = int(Path(f"/proc/{parent}/task/{parent}/children").read_text())
    assert f"NSpid:\t{pid}\t1\n" in Path(f"/proc/{pid}/status").read_text()
    server.seed(with_host("two"))
    os.kill(pid, signal.SIGHUP)
    wait_for(lambda: host(server) == "two")
    os.kill(pid, signal.SIGTERM)
    assert server.process.wait(60) == 0


def test_a_forced_apply_clones_a_missing_tree_again(server):
    remote = GitRepository(server.folder / "remote", {"file": "text"})
    server.seed({"repositories": {"items": [{"name": "site", "uri": remote.uri}]}}).start(**POLLING)
    let_polls_pass()
    shutil.rmtree(tree := server.data / "repositories/site")
    let_polls_pass()
    assert server.check("repositories")["value"] == "1 of 1 not cloned"
    assert server.apply()["recloned"] == ["repository:site"]
    wait_for((tree / "file").exists)
    assert server.apply()["recloned"] == []


def test_a_user_dropped_from_the_seed_is_named(server):
    server.seed({"users": {"items": [{"username": "ana"}]}}).start().seed({"version": 1}).apply()
    row = server.check("configSeed")
    assert (row["status"], row["detail"]["users"]) == ("warning", ["ana"])
