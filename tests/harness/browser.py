import os
from base64 import b64encode
from pathlib import Path

import pytest

from tests.harness.server import ADMIN_PASSWORD
from tests.harness.tools import ROOT, program

PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """A page in a fresh profile. An error in its console fails the test."""
    context = browser.new_context(locale="en-GB", reduced_motion="reduce")
    page, errors = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    # A test that provokes an error takes it out of this list.
    page.errors = errors
    yield page
    context.close()
    assert errors == []


def sign_in(page, url, username="admin", password=ADMIN_PASSWORD):
    page.goto(url)
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password", exact=True).fill(password)
    page.get_by_role("button", name="Sign in", exact=True).click()


def assert_accessible(page):
    """Fails on what axe-core finds serious or critical, in the light and in the dark theme."""
    # Evaluated from outside, since the page's own policy refuses any added script.
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text() + ";0")
    findings = []
    for theme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        _show_in(page, theme)
        options = {"resultTypes": ["violations"], **rules}
        findings += [
            f"{theme}: {violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
            for violation in page.evaluate("async o => (await axe.run(o)).violations", options)
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"][:3]
        ]
    _show_in(page, "light")
    assert not findings, f"{page.url}\n" + "\n".join(findings)


def assert_fits_a_phone(page):
    size = page.viewport_size
    page.set_viewport_size(PHONE)
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size(size)
    assert width <= PHONE["width"], f"{page.url} is {width} pixels wide"


def screenshot(page, name, height=800):
    """With SCREENSHOTS=folder, saves NAME.png there: light, dark and phone, side by side."""
    if not (folder := os.environ.get("SCREENSHOTS")):
        return
    size, images = page.viewport_size, ""
    for theme, width in (("light", 1200), ("dark", 1200), ("light", PHONE["width"])):
        page.set_viewport_size({"width": width, "height": height})
        _show_in(page, theme)
        images += f'<img src="data:image/png;base64,{b64encode(page.screenshot()).decode()}">'
    page.set_viewport_size(size)
    sheet = page.context.browser.new_page(viewport={"width": 2810, "height": height})
    sheet.set_content(f'<body style="margin:0;display:flex;gap:10px;background:#888">{images}')
    sheet.screenshot(path=Path(folder) / f"{name}.png")
    sheet.close()


def review(page, name, height=800):
    """What every page must pass."""
    screenshot(page, name, height)
    assert_accessible(page)
    assert_fits_a_phone(page)


def _show_in(page, theme):
    page.emulate_media(color_scheme=theme)
    page.evaluate("document.getAnimations().forEach(a => a instanceof CSSTransition && a.finish())")
