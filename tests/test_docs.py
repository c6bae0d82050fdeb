"""The docs' YAML loads, and their commands run."""

import re
import shlex
import subprocess

from playforms.resources.unsupported import NOT_SUPPORTED
from playforms.server.settings_reference import reference
from tests.harness.ansibleforms import load_sample, run_import
from tests.harness.server import Server, playbook, write_file
from tests.harness.tools import ROOT, program

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(language):
    fenced = re.compile(rf"^ *```{language}\n(.*?)^ *```", re.M | re.S)
    return [block for page in PAGES for block in fenced.findall(page.read_text())]


def commands(name):
    lines = (shlex.split(line, comments=True) for b in blocks("sh") for line in b.splitlines())
    return [words[1:] for words in lines if words[:1] == [name]]


def write_files(folder):
    """Each block under the name in its first line. One without is a seed."""
    seeds = []
    for block in blocks("yaml"):
        named = re.match(r"# (\S+\.yaml)\n", block)
        write_file(folder / (named[1] if named else "seed.yaml"), block)
        seeds += [] if named else [block]
    return seeds


def test_seeds_pass_the_check(server):
    seeds = write_files(server.folder)
    assert seeds
    for seed in seeds:
        done = server.seed(seed).run("seed", "check", "--skip-variables", "seed.yaml")
        assert done.returncode == 0, done.stdout


def test_commands_run_on_the_site_that_the_docs_show(server):
    seeds = write_files(server.folder)
    variables = dict.fromkeys(re.findall(r"\$\{(\w+)\}", "".join(seeds)), "https://value")
    write_file(server.folder / "playbooks/volume.yaml", playbook({"debug": {"var": "volume"}}))
    token = server.start(DATA_DIR=str(server.folder)).post("profile/tokens", {"name": "docs"})
    variables |= {"PLAYFORMS_URL": server.url, "PLAYFORMS_TOKEN": token["token"]}
    listed = [words for words in commands("playforms") if words[0] != "import"]
    printed = ""
    # A restore ends every session, so it comes last.
    for words in sorted(listed, key=lambda words: words[0] == "restore"):
        done = server.run(*words, **variables)
        assert done.returncode == 0, (words, done.stdout, done.stderr)
        printed += done.stdout
    assert "3 form(s) load; 0 error(s), 0 warning(s)" in printed
    assert '"name": "BRU_WEB"' in printed


def test_the_import_commands_run(tmp_path, mariadb):
    name, server = load_sample(mariadb), Server(tmp_path)
    for _, _, *options in (words for words in commands("playforms") if words[0] == "import"):
        done = run_import(server, mariadb, name, *options)
        assert done.returncode == 0, done.stderr
    assert server.sql("SELECT count(*) FROM jobs") != [(0,)]


def test_the_helm_command_renders(tmp_path):
    write_files(tmp_path)
    (tmp_path / "deploy").symlink_to(ROOT / "deploy")
    ((_, _, *arguments),) = commands("helm")
    rendered = subprocess.check_output([program("helm"), "template", *arguments], cwd=tmp_path)
    assert b"registry.example.org/playforms" in rendered


def test_make_has_the_targets():
    for words in commands("make"):
        subprocess.run(["make", "--dry-run", *words], cwd=ROOT, check=True, capture_output=True)


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                assert anchor in [each.replace(" ", "-") for each in headings], (page, anchor)


def test_the_settings_page_is_current():
    stale = "run: playforms settings > docs/settings.md"
    assert (ROOT / "docs/settings.md").read_text() == reference(), stale


def test_the_docs_name_all_that_is_not_supported():
    lacking = ("chat", "MCP", "CyberArk", "Microsoft 365", "two-way", "languages", "Semaphore")
    for word, lack in zip(lacking, NOT_SUPPORTED, strict=True):
        assert word in lack.feature
        assert word in (ROOT / "docs/seed.md").read_text()
