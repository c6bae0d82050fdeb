import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness.git import GitRepository
from tests.harness.seeds import credentials
from tests.harness.server import playbook
from tests.harness.tools import ROOT

UV = Path(sys.executable).with_name("uv")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_a_form_from_a_seeded_repository(server, tmp_path, source):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([UV, "build", "--quiet", "--out-dir", tmp_path / "dist", ROOT], check=True)
        (package,) = (tmp_path / "dist").glob("*.whl")
    subprocess.run(
        [UV, "venv", "--quiet", "--python", sys.executable, tmp_path / "venv"], check=True
    )
    subprocess.run(
        [UV, "pip", "install", "--quiet", "--python", tmp_path / "venv", package], check=True
    )

    form = {"name": "Check", "type": "ansible", "playbook": "check.yaml", "roles": ["public"]}
    files = {
        "forms/check.yaml": form | {"credentials": {"login": "nas"}, "fields": []},
        "playbooks/check.yaml": playbook({"assert": {"that": "login.password == 'from-the-seed'"}}),
    }
    repository = {"name": "site", "uri": GitRepository(tmp_path / "remote", files).uri}
    repository |= {"use_for_forms": True, "use_for_playbooks": True}
    server.seed(
        credentials({"name": "nas", "password": "${PW}"})
        | {"repositories": {"items": [repository]}}
    )
    server.command = [str(tmp_path / "venv/bin/playforms")]
    server.start(PW="from-the-seed")
    assert server.finish(server.launch("Check"))["status"] == "success"
    assert "app.css" in server.anonymous.get(f"{server.url}/login").text
