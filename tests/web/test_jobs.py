"""Watching jobs, in a real browser."""

from playwright.sync_api import expect

from tests.harness.browser import review, sign_in
from tests.harness.jobs import Gate, reach, script, steps

SLOW = {"timeout": 60_000}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_live_output_and_the_grid_of_tasks(server, page):
    gate = Gate(server.folder)
    tasks = [
        {"name": "Greet", "debug": {"msg": "<script>alert(1)</script>"}},
        {"name": "Wait", "shell": gate.script, "delegate_to": "localhost", "run_once": True},
        {"name": "Check", "fail": {"msg": "Disk is full"}, "when": "inventory_hostname == 'db'"},
    ]
    server.form("Patch", inventory="web,db,")
    server.write("playbooks/Patch.yaml", [{"hosts": "all", "gather_facts": False, "tasks": tasks}])
    sign_in(page, f"{server.start().url}/jobs/{server.launch('Patch')}")
    output = page.get_by_role("region", name="Output")
    expect(output).to_contain_text("<script>alert(1)</script>", **SLOW)
    gate.open()
    expect(page.locator(".job-title")).to_contain_text("Failed", **SLOW)
    expect(page.locator(".run-failures")).to_contain_text("Disk is full")
    review(page, "job")
    button(page, "Fold all tasks").click()
    expect(output).not_to_contain_text("<script>")
    page.get_by_text("Tasks", exact=True).click()
    expect(
        page.get_by_role("region", name="Tasks").get_by_role("img", name="Failed")
    ).to_have_count(1)
    review(page, "job-tasks", 600)
    page.get_by_text("Output", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert "PLAY RECAP" in download.value.path().read_text()


def test_a_hundred_thousand_lines_can_be_searched_and_aborted(server, page):
    gate = Gate(server.folder)
    script(
        server,
        "Much",
        f"seq -f 'line %g.' 100000; {gate.script}",
        fields=[{"name": "who", "type": "text"}],
    )
    sign_in(page, f"{server.start().url}/jobs/{server.launch('Much', who='Kim')}")
    output = page.get_by_role("region", name="Output")
    expect(output).to_contain_text("line 100000.", **SLOW)
    assert page.locator(".output-line").count() < 500
    page.get_by_label("Search the output").fill("line 54321.")
    expect(output.locator("mark")).to_have_text("line 54321.")
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Abort").click()
    expect(page.locator(".job-title")).to_contain_text("Aborted", **SLOW)
    page.get_by_role("link", name="Relaunch with edits").click()
    expect(page.get_by_label("who")).to_have_value("Kim")


def test_approvals_steps_and_a_list_that_follows(server, page):
    approval = {
        "title": "Go live?",
        "message": "<b>Sure</b><script>alert(1)</script>",
        "roles": ["admin"],
    }
    steps(
        server, "Release", {"Build": "echo built", "Ship": ("echo shipped", {"approval": approval})}
    )
    sign_in(page, f"{server.start().url}/jobs")
    first, second = server.launch("Release"), server.launch("Release")
    expect(page.get_by_role("row").filter(has_text="Needs approval")).to_have_count(2, **SLOW)
    page.goto(server.url)
    page.locator(".approvals").get_by_role("link").first.click()
    expect(page.get_by_role("heading", name="Go live?")).to_be_visible()
    review(page, "job-approval")
    button(page, "Approve").click()
    expect(page.get_by_role("region", name="Output")).to_contain_text("shipped", **SLOW)
    reach(server, second, "success")
    page.goto(f"{server.url}/jobs/{first}")
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Reject").click()
    expect(page.get_by_text("Rejected by admin").first).to_be_visible()
    page.goto(f"{server.url}/jobs")
    review(page, "jobs", 500)
    page.get_by_label("Status").select_option("rejected")
    expect(page.get_by_role("row")).to_have_count(2)
