from urllib.parse import quote

from playforms.integrations.repositories import Sync
from playforms.integrations.ssh import public_key
from playforms.resources.audit import SYSTEM
from playforms.resources.kinds.repository import Repository
from tests.harness.git import GitRepository
from tests.harness.instances import open_instance
from tests.harness.server import playbook
from tests.harness.sshd import sshd
from tests.harness.tools import wait_for


def site(message):
    form = {
        "name": "Say",
        "type": "ansible",
        "playbook": "say.yaml",
        "roles": ["ops"],
        "fields": [],
    }
    return {
        "config.yaml": {
            "roles": [{"name": name, "groups": ["local/admins"]} for name in ("admin", "ops")]
        },
        "forms/say.yaml": form,
        "playbooks/say.yaml": playbook({"debug": {"msg": message}}),
    }


def declare(server, **fields):
    uses = dict.fromkeys(["use_for_config", "use_for_forms", "use_for_playbooks"], True)
    return server.seed({"repositories": {"items": [{"name": "site", **uses, **fields}]}})


def test_config_forms_and_playbooks_come_from_git_and_follow_pulls(any_server):
    server, remote = any_server, GitRepository(any_server.folder / "remote", site("first"))
    declare(server, uri=remote.uri).start()
    assert "ops" in server.get("profile")["roles"]
    second = remote.commit(site("second"))
    assert "first" in server.finish(server.launch("Say"))["output"]
    server.post("repository/site/pull")
    assert server.get("repository/site")["head"] == second[:7]
    assert "second" in server.finish(server.launch("Say"))["output"]


def test_cron_rebase_on_start_reset_and_a_changed_branch(server):
    remote, tree = (
        GitRepository(server.folder / "remote", site("first")),
        server.data / "repositories/site",
    )
    declare(server, uri=remote.uri, rebase_on_start=True).start()
    remote.commit({"at-start": ""})
    server.restart()
    assert (tree / "at-start").exists()

    (tree / "stray").touch()
    server.post("repository/site/reset")
    assert not (tree / "stray").exists()

    assert declare(server, uri=remote.uri, branch="absent").apply()["recloned"] == [
        "repository:site"
    ]
    wait_for(lambda: server.get("repository/site")["status"] == "failed")
    assert server.get("config/formlist")["forms"][0]["name"] == "Say"

    remote.git("switch", "--quiet", "--create", "next")
    remote.commit({"on-next": ""})
    declare(server, uri=remote.uri, branch="next", cron="* * * * * *").apply()
    wait_for((tree / "on-next").exists)
    remote.commit({"by-cron": ""})
    wait_for((tree / "by-cron").exists)


def test_o3_an_http_password_works_and_shows_nowhere(server):
    user, password = "ci@example.org", "a/b@c:d"
    http = GitRepository(server.folder / "remote", site("hi")).serve_http(user, password)
    declare(server, uri=http.uri, user=user, password=password).start()
    assert server.get("repository/site")["status"] == "success"
    http.shutdown()
    http.server_close()
    server.post("repository/site/pull")
    record = server.get("repository/site")
    assert (record["status"], "unable to access" in record["output"]) == ("failed", True)
    assert server.check("repositories")["status"] == "error"
    on_disk = [file.read_bytes() for file in server.data.rglob("*") if file.is_file()]
    seen = f"{record} {server.get('health')} {on_disk}"
    assert password not in seen
    assert quote(password, safe="") not in seen


def test_ssh_uses_the_servers_key_and_refuses_a_changed_host_key(tmp_path):
    remote = GitRepository(tmp_path / "remote", {"file": ""})
    with open_instance(tmp_path) as instance:
        key, repositories = public_key(instance.store), instance.repositories
        with sshd(tmp_path / "sshd", key) as (user, port):
            uri = f"ssh://{user}@127.0.0.1:{port}{remote.folder}"
            instance.editor.create(Repository, {"name": "site", "uri": uri}, SYSTEM)
            repositories.sync("site", Sync.PULL)
        assert repositories.failures == {}
        assert (repositories.clones.tree("site") / "file").exists()
        with sshd(tmp_path / "sshd", key, port):
            repositories.sync("site", Sync.PULL)
        assert "Host key verification failed" in repositories.failures["site"]
