import pytest
from playwright.sync_api import expect

from tests.browser.lab import opened_dialog
from tests.live import PASSWORD, Client


@pytest.mark.team_too
def test_an_invited_person_sees_a_project_only_while_a_member(page, open_page, admin, live_site):
    project = admin.call("POST", "projects/", name="<b>Ballast</b>")["id"]
    page.goto("/people")
    page.get_by_role("button", name="Invite someone").click()
    opened_dialog(page).get_by_label("User name").fill("newcomer")
    page.get_by_role("button", name="Make their link").click()
    link = page.get_by_role("textbox", name="Link").input_value()

    theirs = open_page(url=live_site.url)
    theirs.goto(link)
    theirs.locator("[name=password]").fill(PASSWORD)
    theirs.get_by_role("button", name="Save and sign in").click()
    expect(theirs.get_by_role("heading", name="Projects", exact=True)).to_be_visible()
    expect(theirs.get_by_role("link", name="People")).to_have_count(0)

    page.goto(f"/projects/{project}/settings")
    expect(page.get_by_role("combobox", name="Role of admin")).to_be_visible()
    page.get_by_placeholder("Add a member").click()
    page.get_by_role("option", name="newcomer").click()
    expect(page.get_by_role("combobox", name="Role of newcomer")).to_have_value("Annotator")
    theirs.reload()
    theirs.get_by_role("link", name="<b>Ballast</b>").click()
    expect(theirs.get_by_role("heading", name="Footage", exact=True)).to_be_visible()
    expect(theirs.get_by_role("link", name="Settings")).to_have_count(0)

    page.get_by_role("button", name="Remove newcomer").click()
    expect(theirs.get_by_text("not a member")).to_be_visible()

    def on_their_row(action):
        page.goto("/people")
        page.get_by_role("button", name="More for newcomer").click()
        page.get_by_role("menuitem", name=action).click()

    on_their_row("Make a new-password link")
    theirs.goto(page.get_by_role("textbox", name="Link").input_value())
    theirs.locator("[name=password]").fill("angular basalt chips")
    theirs.get_by_role("button", name="Save and sign in").click()
    expect(theirs.get_by_role("heading", name="Projects", exact=True)).to_be_visible()

    on_their_row("Deactivate")
    expect(page.get_by_role("row", name="newcomer")).to_contain_text("Deactivated")
    theirs.reload()
    expect(theirs.get_by_role("button", name="Sign in", exact=True)).to_be_visible()


def test_signing_in_keeps_the_address_and_an_expired_login_keeps_the_page(open_page, live_site):
    live_site.add_person("returning")
    page = open_page(url=live_site.url)

    def sign_in(password, form=page):
        form.locator("[name=password]").fill(password)
        page.keyboard.press("Enter")

    page.goto("/account")
    page.get_by_label("User name").fill("returning")
    sign_in("not the password")
    expect(page.get_by_role("alert")).to_be_visible()
    with page.expect_response("**/api/tokens/"):
        sign_in(PASSWORD)
    page.get_by_label("What it is for").fill("Notebook")

    page.context.clear_cookies(name="granreview_session")
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_role("dialog", name="Sign in again")).to_be_visible()
    sign_in(PASSWORD, opened_dialog(page))
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_role("region", name="API tokens")).to_contain_text("Notebook")

    secret = page.get_by_role("textbox", name="Copy the token now").input_value()
    script = Client(live_site.url)
    script.headers["Authorization"] = f"Bearer {secret}"
    assert script.get("projects/").status_code == 200
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("button", name="Revoke")).to_be_hidden()
    assert script.get("projects/").status_code == 401
