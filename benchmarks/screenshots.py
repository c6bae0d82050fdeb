"""Remakes the README's pictures from the example site."""

from playwright.sync_api import expect, sync_playwright

from benchmarks.measure import fresh_server
from tests.harness.browser import sign_in
from tests.harness.server import serve_examples
from tests.harness.tools import ROOT, program

FOLDER = ROOT / "docs/images"

with fresh_server("SQLite") as server, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=program("chromium"))
    page = browser.new_page(viewport={"width": 900, "height": 640}, reduced_motion="reduce")
    sign_in(page, f"{serve_examples(server).url}/form?form=New server")
    page.get_by_role("combobox", name="Cluster").click()
    expect(page.get_by_role("option")).to_have_count(2)
    page.screenshot(path=FOLDER / "form.png")
    job_id = server.finish(server.launch("New server", production=True))["id"]
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server.url}/jobs/{job_id}")
    page.get_by_text("Tasks", exact=True).click()
    expect(page.get_by_role("button", name="Register its name")).to_be_visible()
    page.screenshot(path=FOLDER / "job.png")
