"""The home page, the admin pages and what the seed says of their looks."""

import httpx
from playwright.sync_api import expect

from tests.harness.browser import review, sign_in
from tests.harness.jobs import script
from tests.harness.seeds import PNG, credentials
from tests.harness.server import serve_examples, write_file
from tests.harness.web import Web

ADMIN_PAGES = ["status", "seed", "problems", "log", "audit", "backups"]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def type_the_login(page):
    expect(page.locator("#username")).to_be_focused()
    page.keyboard.type("admin")
    page.keyboard.press("Tab")
    page.keyboard.type("admin-test-password\n")


def test_a_first_visit_is_small_and_works_by_keyboard_alone(server, page):
    sizes = []
    page.on("requestfinished", lambda request: sizes.append(request))
    page.goto(serve_examples(server).url)
    review(page, "login", 500)
    type_the_login(page)
    page.get_by_label("Search all forms").wait_for()
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("hello")
    expect(page.get_by_role("link", name="New share")).to_have_count(0)
    page.keyboard.press("Enter")
    page.get_by_label("Your name").wait_for()
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "field-who-control":
            page.keyboard.type("Kim")
        if page.evaluate("document.activeElement.id") == "launch":
            break
    page.keyboard.press("Enter")
    expect(page.locator("job-panel")).to_contain_text("Hello, Kim", timeout=60_000)
    sent = {request.url: request.sizes()["responseBodySize"] for request in reversed(sizes)}
    assert sum(sent.values()) < 200_000
    assert all(url.startswith(server.url) for url in sent)


def test_home(server, page):
    categories = [
        {"name": "Default", "icon": "bars"},
        {"name": "Storage", "icon": "database", "items": [{"name": "Backup", "icon": "clock"}]},
    ]
    server.write(
        "config.yaml",
        {"categories": categories, "roles": [{"name": "admin", "groups": ["local/admins"]}]},
    )
    script(
        server,
        "Snapshot",
        "true",
        categories=["Storage/Backup"],
        icon="camera",
        tileClass="has-background-info-light",
        description="Take one now",
        overlayIcon="plus",
    )
    script(
        server,
        "Delete volume",
        "true",
        categories=["Storage"],
        icon="trash",
        iconColor="danger",
        tileClass="bg-danger-subtle",
    )
    script(server, "<b>", "true", approval={"message": "?", "roles": ["admin"]})
    server.start().launch("<b>")
    sign_in(page, server.url)
    expect(page.get_by_text("Waiting for your approval")).to_be_visible()
    review(page, "home", 700)
    page.get_by_role("link", name="Storage").first.click()
    expect(page.get_by_role("link", name="Delete volume")).to_be_visible()
    page.get_by_role("link", name="Backup").first.click()
    expect(page.get_by_role("link", name="Delete volume")).to_have_count(0)
    expect(page.get_by_role("link", name="Snapshot")).to_be_visible()


def test_the_seed_page_and_every_other_admin_page(server, page):
    server.write("forms/broken.yaml", "name: [")
    server.seed(credentials({"name": "db", "host": "old", "password": "old-marker"})).start()
    server.seed(credentials({"name": "db", "host": "new", "password": "new-marker"}, "added"))
    server.post("backup", {})
    sign_in(page, f"{server.url}/admin/seed")
    for said in ("Pending plan", "added", "new", "changed", "Managed records", "History", "boot"):
        expect(page.locator("main")).to_contain_text(said)
    assert "marker" not in page.content()
    for name in ADMIN_PAGES:
        page.goto(f"{server.url}/admin/{name}")
        review(page, name, 1000 if name in ("status", "seed") else 600)
    page.goto(f"{server.url}/admin/seed")
    button(page, "Apply now").click()
    expect(page.get_by_text("Applying the file would change nothing.")).to_be_visible()
    for address in page.locator("nav a[href*='/settings/']").evaluate_all(
        "links => links.map(a => a.href)"
    ):
        assert page.goto(address).ok
        if page.get_by_role("link", name="Add", exact=True).count():
            page.get_by_role("link", name="Add", exact=True).click()
            page.wait_for_url("**/new")
        expect(button(page, "Save").first).to_be_visible()
    for name, path in {
        "profile": "profile",
        "appearance": "settings/appearance",
        "ldap": "settings/ldap",
        "api": "api/v2/docs",
    }.items():
        page.goto(f"{server.url}/{path}")
        review(page, name)


def test_records_are_edited_tested_and_locked(server, page, postgres):
    sign_in(page, f"{server.seed(credentials('seeded')).start().url}/settings/credentials")
    page.get_by_role("link", name="Add", exact=True).click()
    page.get_by_label("Credential type").select_option("database")
    for label, value in {
        "Name": "cmdb",
        "User": "test",
        "Password": "pw-marker",
        "Host": "127.0.0.1",
        "Port": str(postgres.port),
        "Database type": "postgres",
        "Database name": "postgres",
    }.items():
        page.get_by_label(label, exact=True).fill(value)
    button(page, "Save").click()
    page.get_by_role("link", name="cmdb").wait_for()
    review(page, "records", 500)
    page.get_by_role("link", name="cmdb").click()
    button(page, "Test connection").click()
    expect(page.get_by_text("Database connection ok")).to_be_visible()
    review(page, "record", 1000)
    assert "pw-marker" not in page.content()
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Delete").click()
    page.get_by_role("link", name="seeded").click()
    expect(page.get_by_text("The seed manages this record")).to_be_visible()
    assert (button(page, "Save").count(), list(server.records("credential"))) == (0, ["seeded"])
    page.goto(f"{server.url}/profile")
    page.get_by_label("Name of the token").fill("ci")
    button(page, "Create a token").click()
    token = page.locator("#new-token").inner_text()
    assert server.anonymous.get("profile", headers={"Authorization": f"Bearer {token}"}).is_success


def test_appearance_the_disclaimer_french_and_the_viewers_zone(server, browser):
    write_file(server.folder / "logo.png", PNG)
    script(server, "Any", "true")
    server.seed(
        {
            "name": {"app_name": "Portail"},
            "logo": {"logo": "logo.png"},
            "links": {"header_links": [{"id": "w", "label": "Wiki", "url": "/wiki"}]},
            "labels": {"items": [{"name": "Production", "color": "red"}]},
            "defaults": {"default_language": "fr"},
            "announcements": {"items": [{"name": "a", "message": "Maintenance **ce soir**"}]},
            "disclaimer": {
                "items": [
                    {"version": 1, "title": "Charte", "text": "Soyez prudents.", "enabled": True}
                ]
            },
        }
    ).start()
    page = browser.new_page(timezone_id="Asia/Tokyo", reduced_motion="reduce")
    page.goto(f"{server.url}/admin/status")
    type_the_login(page)
    page.get_by_role("heading", name="Charte").wait_for()
    assert page.request.get(f"{server.url}/api/v2/job").json()["code"] == "disclaimer_required"
    review(page, "disclaimer", 500)
    page.get_by_role("checkbox").check()
    button(page, "Continuer").click()
    for said in ("Seed de configuration", "Portail", "Production", "Wiki", "Maintenance ce soir"):
        expect(page.locator("body")).to_contain_text(said)
    review(page, "french", 1000)
    assert page.request.get(page.locator(".brand img").evaluate("image => image.src")).body() == PNG
    server.finish(server.launch("Any"))
    server.sql("UPDATE jobs SET start = '2020-01-01 03:04:00.000000'")
    page.goto(f"{server.url}/jobs/1")
    expect(page.locator(".job-facts")).to_contain_text("12:04")
    page.close()


def test_o2_under_a_prefix_behind_a_proxy(server, page):
    script(server, "Any", "echo through")
    server.start(BASE_URL="/forms")
    origin = server.url.removesuffix("/forms")

    def forward(request):
        if not request.path.startswith("/forms/"):
            return 404, b""
        answer = httpx.request(
            request.method,
            origin + request.target,
            headers=dict(request.headers),
            content=request.body,
            trust_env=False,
        )
        dropped = ("content-length", "content-encoding", "transfer-encoding")
        return (
            answer.status_code,
            answer.content,
            {k: v for k, v in answer.headers.items() if k not in dropped},
        )

    with Web(forward) as proxy:
        sign_in(page, f"{proxy.url}/forms/form?form=Any")
        button(page, "Launch").click()
        expect(page.locator("job-panel")).to_contain_text("through", timeout=30_000)
        page.get_by_role("link", name="Job #1").click()
        page.locator("#account summary").click()
        button(page, "Sign out").click()
        page.wait_for_url("**/forms/login*")
        assert all(request.path.startswith("/forms/") for request in proxy.received)


def test_cookies_are_guarded(server, page):
    sign_in(page, server.start().url)
    page.get_by_label("Search all forms").wait_for()
    assert [(each["httpOnly"], each["sameSite"]) for each in page.context.cookies()] == [
        (True, "Lax")
    ]
    assert page.request.post(f"{server.url}/api/v2/group", data={"name": "forged"}).status == 403
    policy = page.request.get(server.url).headers["content-security-policy"]
    assert policy.startswith("default-src 'self';")
    assert ("unsafe-eval" in policy, "script-src" in policy) == (False, False)
