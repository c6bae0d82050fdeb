"""Filling in forms, in a real browser."""

import json
import threading

from playwright.sync_api import expect

from tests.harness.browser import review, sign_in
from tests.harness.catalog import service_catalog
from tests.harness.forms import computed, local, text
from tests.harness.jobs import script
from tests.harness.tools import wait_for
from tests.harness.web import Web

HOSTS = "[...Array(10000).keys()].map(n => ({name: 'host-' + n, site: n % 2 ? 'Lyon' : 'Brussels', used: n % 100}))"
EVERY_TYPE = [
    {
        "name": "intro",
        "type": "html",
        "ignoreIncomplete": True,
        "expression": "'<b>Hello</b> <script>alert(1)</script>$(name)'",
    },
    text(
        "name",
        label="Your name",
        required=True,
        minLength=2,
        group="You",
        line="a",
        width="col-4",
        icon="user",
        help="As on your badge",
    ),
    {"name": "pin", "type": "password", "label": "PIN", "group": "You", "line": "a"},
    {
        "name": "count",
        "type": "number",
        "label": "Count",
        "default": 2,
        "group": "You",
        "line": "a",
    },
    {"name": "notes", "type": "textarea", "label": "Notes", "group": "You"},
    {
        "name": "host",
        "type": "enum",
        "label": "Host",
        "expression": HOSTS,
        "runLocal": True,
        "pctColumns": ["used"],
        "group": "Where",
        "line": "b",
    },
    {
        "name": "tags",
        "type": "enum",
        "label": "Tags",
        "values": ["a", "b", "c"],
        "multiple": True,
        "group": "Where",
        "line": "b",
    },
    {
        "name": "size",
        "type": "radio",
        "label": "Size",
        "values": ["Small", "Large"],
        "default": "Small",
        "group": "Where",
        "line": "c",
    },
    {
        "name": "day",
        "type": "datetime",
        "dateType": "date",
        "label": "Day",
        "group": "Where",
        "line": "c",
    },
    {"name": "more", "type": "checkbox", "switch": True, "label": "More", "group": "More"},
    {
        "name": "extra",
        "type": "yaml",
        "label": "Extra",
        "default": {"a": 1},
        "group": "More",
        "dependencies": [{"name": "more", "values": [True]}],
    },
    local("double", "$(count) * 2", label="Double", group="More", line="d"),
    {"name": "sheet", "type": "file", "label": "Sheet", "group": "More", "line": "d"},
    {
        "name": "disks",
        "type": "table",
        "label": "Disks",
        "group": "More",
        "deleteMarker": "gone",
        "default": [{"mount": "/"}],
        "tableFields": [text("mount", label="Mount", required=True)],
    },
]


def launched(server, job_id=1):
    wait_for(lambda: server.api.get(f"job/{job_id}").is_success)
    return {
        k: v
        for k, v in server.finish(job_id)["extravars"].items()
        if not k.startswith(("__", "ansibleforms"))
    }


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_every_type_of_field(server, page):
    script(
        server,
        "All",
        "echo done",
        fields=EVERY_TYPE,
        description="One of each",
        help="Read **this**",
        showHelp=True,
    )
    sign_in(page, f"{server.start().url}/form?form=All&count=3")
    expect(page.get_by_label("Double")).to_have_text("6")
    button(page, "Launch").click()
    expect(page.get_by_label("Your name")).to_be_focused()
    expect(page.locator("#field-name-notes")).to_contain_text("A value is required.")
    page.get_by_label("Your name").fill("<i>Zoé</i>")
    page.get_by_label("PIN").fill("pin-marker")
    expect(page.locator("#field-intro")).to_have_text("Hello <i>Zoé</i>")
    page.get_by_role("combobox", name="Host").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("option").first).to_contain_text("host-0")
    assert page.get_by_role("option").count() < 200
    review(page, "form-picker", 1250)
    page.keyboard.type("host-9876")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("Enter")
    page.get_by_role("combobox", name="Tags").click()
    for name in "ca":
        page.get_by_role("option", name=name, exact=True).click()
    page.keyboard.press("Escape")
    page.get_by_label("Large").check()
    page.get_by_label("Day").fill("2030-04-09")
    page.get_by_role("switch", name="More").check()
    page.get_by_role("textbox", name="Extra").fill("b: [1]")
    page.locator("[data-upload]").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"1"}
    )
    expect(page.locator("#field-sheet-name")).to_have_text("a.csv")
    button(page, "Delete row 1").click()
    button(page, "Add a row").click()
    page.get_by_label("Mount").fill("/data")
    button(page, "Preview").click()
    expect(page.locator("#extravars")).to_contain_text("/data")
    review(page, "form", 1500)
    button(page, "Done").click()
    button(page, "Launch").dblclick()
    expect(page.locator("job-panel")).to_contain_text("done")
    got = launched(server)
    assert (
        got.pop("sheet")["originalname"],
        got.pop("intro").endswith("<i>Zoé</i>"),
        server.get("job")["count"],
    ) == ("a.csv", True, 1)
    assert got == {
        "name": "<i>Zoé</i>", "pin": "**NOLOG**", "count": 3, "host": "host-9876", "tags": ["a", "c"], "size": "Large",
        "day": "2030-04-09", "more": True, "extra": {"b": [1]}, "double": 6,
        "disks": [{"mount": "/", "gone": True}, {"mount": "/data", "__inserted__": True}],
    }  # fmt: skip
    assert "pin-marker" not in page.content()


def test_a_slow_source_interrupts_no_typing_and_overwrites_no_newer_answer(server, page):
    released = threading.Event()
    with Web(lambda request: released.wait(30) and [f"in{request.path}"]) as web:
        options = {
            "name": "host",
            "type": "enum",
            "default": "__auto__",
            "expression": f"fn.fnRestBasic('get','{web.url}/$(site)','','')",
        }
        script(server, "Slow", "true", fields=[text("site"), text("note"), options])
        sign_in(page, f"{server.start().url}/form?form=Slow")
        page.get_by_label("site").fill("old")
        page.get_by_label("note").press_sequentially("typed while")
        expect(page.locator("#field-host")).to_have_attribute("aria-busy", "true")
        page.get_by_label("site").fill("new")
        page.get_by_label("note").focus()
        page.keyboard.press("End")
        page.keyboard.type(" it")
        released.set()
        expect(page.get_by_role("combobox", name="host")).to_have_text("in/new")
        page.keyboard.type(" loads")
        button(page, "Launch").click()
        assert launched(server) == {"site": "new", "note": "typed while it loads", "host": "in/new"}


def test_a_wizard_with_a_list_and_actions(server, page):
    subforms = {
        "port": [{"name": "number", "type": "number", "required": True}],
        "vm": [text("name", required=True), {"name": "ports", "type": "list", "subform": "port"}],
        "notes": [text("note", required=True)],
    }
    server.write(
        "forms/parts.yaml",
        [{"name": name, "type": "subform", "fields": fields} for name, fields in subforms.items()],
    )
    pages = [
        {"subform": "vm", "title": "Machine"},
        {"subform": "notes", "title": "Notes", "optional": True},
    ]
    script(
        server,
        "Wizard",
        "true",
        wizard=pages,
        onSubmit=[{"hide": 0}],
        onSuccess=[{"load": "0,Next"}],
    )
    script(server, "Next", "true", fields=[text("__previous_jobid__", label="Earlier job")])
    sign_in(page, f"{server.start().url}/form?form=Wizard")
    button(page, "Next").click()
    expect(page.get_by_text("A value is required.")).to_be_visible()
    page.get_by_role("textbox", name="name").fill("web")
    button(page, "Add a row").click()
    page.get_by_label("number").fill("80")
    review(page, "wizard")
    for name in ("Done", "Next", "Skip"):
        button(page, name).click()
    expect(page.locator("#review")).to_contain_text("Skipped")
    review(page, "wizard-review")
    button(page, "Launch").click()
    expect(page.get_by_label("Earlier job")).to_have_value("1", timeout=30_000)
    assert launched(server) == {"name": "web", "ports": [{"number": 80}]}


def test_stored_answers_schedules_and_a_draft_that_expires(server, page):
    script(server, "Later", "true", fields=[text("who"), computed("copy", "'$(who)!'")])
    sign_in(page, f"{server.start().url}/form?form=Later")
    page.get_by_label("who").fill("Kim")
    page.get_by_text("Stored answers", exact=True).click()
    button(page, "Store these answers…").click()
    page.locator("#store-name").fill("Mine")
    button(page, "Store").click()
    expect(page.get_by_text("The answers are stored.")).to_be_visible()
    page.goto(f"{server.url}/stored")
    review(page, "stored", 500)
    page.get_by_role("link", name="Mine").click()
    expect(page.get_by_label("copy")).to_have_text("Kim!")
    server.sql("DELETE FROM form_drafts")
    button(page, "Launch").click()
    expect(page.get_by_text("has been refreshed")).to_be_visible()
    button(page, "Later…").click()
    page.locator("#schedule-name").fill("Mornings")
    page.get_by_text("Repeatedly").click()
    page.get_by_label("Cron expression").fill("0 6 * * *")
    review(page, "schedule-dialog", 600)
    button(page, "Schedule").click()
    expect(page.get_by_text("Scheduled.")).to_be_visible()
    assert server.get("job")["count"] == 0
    page.goto(f"{server.url}/schedules")
    button(page, "Pause").click()
    expect(page.get_by_text("Paused")).to_be_visible()
    review(page, "schedules", 500)
    page.get_by_role("link", name="Mornings").click()
    review(page, "schedule", 600)
    page.get_by_label("Cron expression").fill("0 7 * * *")
    button(page, "Save").click()
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Run now").click()
    page.wait_for_url("**/jobs/1")
    assert (launched(server)["copy"], server.get("schedule/1")["cron"]) == ("Kim!", "0 7 * * *")


def test_the_largest_sample_form(server, mariadb, page):
    with service_catalog(server, mariadb):
        sign_in(page, f"{server.start().url}/form?form=Create SVMs For Service")
        page.locator("#field-svm-control").fill("hr")
        button(page, "Preview").click()
        expect(page.locator("#extravars")).to_contain_text("hr_dr1")
        assert json.loads(page.locator("#extravars").inner_text())
        button(page, "Preview").click()
        expect(page.locator("#extravars")).to_have_count(0)
        review(page, "large-form", 1700)
