from playwright.sync_api import expect

from tests.live import PASSWORD


def test_an_invited_person_sees_a_project_only_while_a_member(page, open_page, admin, live_site):
    project = admin.call("POST", "projects/", name="<b>Ballast</b>")["id"]
    page.goto("/people")
    page.get_by_role("button", name="Invite someone").click()
    page.get_by_label("User name").fill("newcomer")
    page.get_by_role("button", name="Make their link").click()
    link = page.get_by_role("textbox", name="Link").input_value()

    theirs = open_page(url=live_site.url)
    theirs.goto(link)
    theirs.get_by_label("Password").fill(PASSWORD)
    theirs.get_by_role("button", name="Save and sign in").click()
    expect(theirs.get_by_role("heading", name="Projects")).to_be_visible()
    expect(theirs.get_by_role("link", name="People")).to_have_count(0)

    page.goto(f"/projects/{project}/settings")
    page.get_by_placeholder("Add a member").click()
    page.get_by_role("option", name="newcomer").click()
    expect(page.get_by_role("textbox", name="Role of newcomer")).to_have_value("Annotator")
    theirs.reload()
    theirs.get_by_role("link", name="<b>Ballast</b>").click()
    expect(theirs.get_by_role("heading", name="Footage")).to_be_visible()
    expect(theirs.get_by_role("link", name="Settings")).to_have_count(0)

    page.get_by_role("button", name="Remove newcomer").click()
    expect(theirs.get_by_text("not a member")).to_be_visible()


def test_signing_in_keeps_the_address_and_an_expired_login_keeps_the_page(open_page, live_site):
    live_site.add_person("returning")
    page = open_page(url=live_site.url)

    def sign_in(password):
        page.locator("[name=password]").last.fill(password)
        page.keyboard.press("Enter")

    page.goto("/account")
    page.get_by_label("User name").fill("returning")
    sign_in("not the password")
    expect(page.get_by_role("alert")).to_be_visible()
    sign_in(PASSWORD)
    page.get_by_label("What it is for").fill("Notebook")

    page.context.clear_cookies(name="granreview_session")
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_role("dialog", name="Sign in again")).to_be_visible()
    sign_in(PASSWORD)
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_role("region", name="API tokens")).to_contain_text("Notebook")
