import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from playforms.integrations.galaxy import Galaxy, GalaxyError
from playforms.settings import Settings
from tests.harness.git import GitRepository
from tests.harness.server import playbook, write_file


def says(text):
    return [{"debug": {"msg": text}}]


def requirements(folder):
    """A collection and a role, each in a git repository of ours."""
    about = {
        "namespace": "acme",
        "name": "tools",
        "version": "1.0.0",
        "readme": "README.md",
        "authors": ["test"],
    }
    collection = GitRepository(
        folder / "collection",
        {
            "galaxy.yml": about,
            "README.md": "",
            "roles/greet/tasks/main.yml": says("from the collection"),
        },
    )
    role = GitRepository(
        folder / "role",
        {"meta/main.yml": {"dependencies": []}, "tasks/main.yml": says("from the role")},
    )
    return {
        "collections": [{"name": collection.uri, "type": "git"}],
        "roles": [{"name": "wave", "src": role.uri, "scm": "git"}],
    }


@pytest.fixture
def environment(tmp_path):
    return {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LANG": "C.UTF-8"}


@pytest.fixture
def galaxy(tmp_path):
    return Galaxy(Settings(data_dir=tmp_path / "data"))


def test_requirements_are_installed_once_and_hide_no_configured_path(tmp_path, galaxy, environment):
    root = tmp_path / "playbooks"
    folder, said = root / "site", []
    write_file(root / "requirements.yml", requirements(tmp_path))
    write_file(root / "roles/requirements.yml", "# nothing yet\n")
    write_file(folder / "ansible.cfg", "[defaults]\nroles_path = ../vendored\n")
    write_file(root / "vendored/old/tasks/main.yml", says("from roles_path"))
    roles = ("acme.tools.greet", "wave", "old")
    write_file(folder / "site.yml", playbook(*({"include_role": {"name": name}} for name in roles)))

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(
            lambda _: galaxy.prepare(root, folder, environment, said.append), range(2)
        )

    assert first == second
    assert said.count("Installing the collections and roles of requirements.yml\n") == 1
    command = [sys.executable, "-m", "ansible.cli.playbook", "site.yml"]
    ran = subprocess.run(
        command,
        cwd=folder,
        env=environment | first,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    for text in ("from the collection", "from the role", "from roles_path"):
        assert text in ran.stdout, ran.stderr


def test_a_failed_install_names_the_file_and_is_tried_again(tmp_path, galaxy, environment):
    write_file(
        tmp_path / "requirements.yml",
        [{"name": "late", "src": (tmp_path / "late").as_uri(), "scm": "git"}],
    )
    with pytest.raises(GalaxyError, match=r"of requirements\.yml could not be installed"):
        galaxy.prepare(tmp_path, tmp_path, environment)

    GitRepository(tmp_path / "late", {"meta/main.yml": {"dependencies": []}})
    first_place = galaxy.prepare(tmp_path, tmp_path, environment)["ANSIBLE_ROLES_PATH"].split(":")[
        0
    ]
    assert (tmp_path / first_place / "late/meta/main.yml").exists()


def test_a_folder_without_requirements_changes_nothing(tmp_path, galaxy, environment):
    assert galaxy.prepare(tmp_path, tmp_path, environment) == {}
