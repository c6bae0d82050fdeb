import json

from tests.harness.git import GitRepository
from tests.harness.jobs import script
from tests.harness.seeds import credentials
from tests.harness.sshd import sshd
from tests.harness.vault import TOKEN, vault


def test_vault_kv_1_and_2(server):
    file = server.folder / "received"
    references = {
        "a": "new",
        "b": "old",
        "c": "secret:two:secret/app/db",
        "d": "vault:secret/app/db",
    }
    script(server, "uses", f'cp "${{2#*@}}" {file}; cat {file}', credentials=references)
    script(server, "misses", "true", credentials={"a": "vault:secret/absent"})
    with vault(server.folder) as client:
        client.post(
            "secret/data/app/db", json={"data": {"username": "two", "password": "kv2-marker"}}
        )
        client.post("old/db", json={"user": "one", "password": "kv1-marker"})
        store = {"type": "vault", "url": client.address, "token": TOKEN}
        stores = [store | {"name": "two"}, store | {"name": "one", "kv_version": 1}]
        logins = [
            {"name": "new", "secret_store": "two", "secret_ref": "secret/app/db"},
            {"name": "old", "secret_store": "one", "secret_ref": "old/db"},
        ]
        server.seed(credentials(*logins) | {"secret_stores": {"items": stores}}).start(
            VAULT_ADDR=client.address, VAULT_TOKEN=TOKEN
        )
        job, missed = (server.finish(server.launch(name)) for name in ("uses", "misses"))
        store_id = server.records("secretstore")["two"]["id"]
        assert (
            server.post(f"secretstore/{store_id}/check")["message"] == "Secret store connection ok"
        )
        assert {"path": "old", "version": "1"} in server.get(f"secretstore/{store_id}/mounts")[
            "records"
        ]
    assert [file.read_text().count(text) for text in ("kv2-marker", "kv1-marker", '"one"')] == [
        3,
        1,
        1,
    ]
    assert (job["status"], "marker" in json.dumps(job)) == ("success", False)
    assert (missed["status"], "nothing at 'secret/absent'" in missed["output"]) == (
        "failed",
        True,
    )
    assert server.api.post(f"secretstore/{store_id}/check").status_code == 503


def test_the_ssh_key_and_known_hosts(server):
    origin = GitRepository(server.folder / "origin", {"a": "1"})
    public = server.start().get("sshkey")["publicKey"]
    with sshd(server.folder / "first", public) as (user, port):
        host = f"127.0.0.1:{port}"
        assert server.post("knownhosts", {"host": host})["keysCount"] == 1
        server.post("repository", {"name": "site", "uri": f"ssh://{user}@{host}{origin.folder}"})
        server.post("repository/site/pull")
        assert server.get("repository/site")["status"] == "success"
    with sshd(server.folder / "impostor", public, port):
        server.post("repository/site/pull")
        assert "Host key verification failed" in server.get("repository/site")["output"]
        assert server.api.delete("knownhosts", params={"host": host}).json()["removedCount"] == 1
        server.post("repository/site/pull")
        assert (server.get("repository/site")["status"], server.get("knownhosts")["count"]) == (
            "success",
            1,
        )
