import httpx
from playwright.sync_api import expect

from tests.harness.browser import sign_in
from tests.harness.server import ADMIN_PASSWORD
from tests.harness.tools import ROOT

EXAMPLES = ROOT / "examples"


def test_sign_in_fill_in_a_form_and_apply_the_seed(server, page):
    server.seed((EXAMPLES / "seed.yaml").read_text()).start(
        CONFIG_PATH=str(EXAMPLES / "config.yaml"),
        FORMS_FOLDER_PATH=str(EXAMPLES / "forms"),
        ANSIBLE_PATH=str(EXAMPLES / "playbooks"),
    )
    sign_in(page, server.url)
    page.get_by_role("link", name="New share").click()
    page.get_by_label("Share name").fill("Not valid")
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_text("Use lower-case letters")).to_be_visible()
    page.get_by_label("Share name").fill("finance")
    page.get_by_role("button", name="Launch").click()
    expect(page.locator("[data-status=success]")).to_be_visible(timeout=60_000)
    expect(page.get_by_text("finance: 10 GB of silver")).to_be_visible()

    server.seed("credential: {}")
    page.get_by_role("link", name="Status").click()
    page.get_by_role("button", name="Apply now").click()
    expect(page.locator("#configSeed [data-status=error]")).to_be_visible()
    expect(page.locator("#configSeed")).to_contain_text("did you mean 'credentials'?")


def test_a_post_without_the_csrf_token_is_refused(server):
    with httpx.Client(base_url=server.start().url, trust_env=False) as client:
        token = client.get("/login").text.split('name="_csrf" value="')[1][:64]
        login = {"username": "admin", "password": ADMIN_PASSWORD}
        assert client.post("/login", data=login).status_code == 403
        answer = client.post("/login?next=//elsewhere", data=login | {"_csrf": token})
        assert answer.headers["location"] == "/"
        assert client.get("/api/v2/credential").status_code == 200
        assert client.post("/api/v2/credential", json={"name": "x"}).status_code == 403
