import pytest
from rest_framework.test import APIClient

from granreview.accounts import setup_token
from granreview.models import User

PASSWORD = "rounded quartz pebbles"


@pytest.fixture
def person(db):
    user = User(username="Mei")
    user.set_password(PASSWORD)
    user.save()
    return user


def sign_in(client, username="Mei", password=PASSWORD):
    return client.post("/api/session/", {"username": username, "password": password})


def test_the_printed_link_makes_one_administrator_once(api):
    client = api()
    details = {"token": setup_token(), "username": "first", "password": PASSWORD}
    assert client.get("/api/session/").json()["needs_setup"]
    for wrong in ({"token": "guess"}, {"password": "password"}, {"username": "two words"}):
        assert client.post("/api/setup/", details | wrong).status_code == 400
    assert not User.objects.exists()

    assert client.post("/api/setup/", details).json()["user"]["is_administrator"]
    assert client.get("/api/projects/").status_code == 200
    assert api().post("/api/setup/", details | {"username": "second"}).status_code == 400


def test_signing_in_and_out(api, person):
    client = api()
    assert sign_in(client, password="wrong").status_code == 400
    assert sign_in(client, "mei").json()["user"]["username"] == "Mei"
    assert client.delete("/api/session/").status_code == 204
    assert client.get("/api/projects/").status_code == 401


def test_guessing_locks_one_account_however_it_is_spelt(api, person, settings):
    for guess in range(settings.AXES_FAILURE_LIMIT):
        sign_in(api(), ["mei", "MEI", "Mei"][guess % 3], f"guess {guess}")
    assert sign_in(api()).status_code == 429
    assert sign_in(api(), "someone-else").status_code == 400


def test_writes_need_the_csrf_token_even_to_sign_in(person):
    client = APIClient(enforce_csrf_checks=True)
    assert sign_in(client).status_code == 403
    client.credentials(HTTP_X_CSRFTOKEN=client.get("/api/session/").cookies["csrftoken"].value)
    assert sign_in(client).status_code == 200
    client.credentials()
    assert client.post("/api/projects/", {"name": "Forged"}).status_code == 403


def test_changing_a_password_signs_out_every_other_browser(api, person):
    here, elsewhere = api(person), api(person)
    change = {"current_password": PASSWORD, "password": "angular basalt chips"}
    assert here.post("/api/password/", change | {"current_password": "wrong"}).status_code == 400
    assert here.post("/api/password/", change).status_code == 204
    assert [client.get("/api/projects/").status_code for client in (here, elsewhere)] == [200, 401]
    assert sign_in(api(), password=change["password"]).status_code == 200


def test_an_invitation_works_once_and_a_new_link_resets_the_password(api, administrator):
    admin = api(administrator)
    invited = admin.post("/api/users/", {"username": "Mei"}).json()
    assert admin.post("/api/users/", {"username": "MEI"}).status_code == 409

    def accept(link, password=PASSWORD):
        return api().post("/api/invitation/", {"token": link.partition("token=")[2], "password": password})

    assert accept(invited["link"]).json()["user"]["username"] == "Mei"
    assert accept(invited["link"]).status_code == 400
    assert accept(f"token={10**40}.x").status_code == 400
    reset = admin.post(f"/api/users/{invited['user']['id']}/link/").json()["link"]
    assert accept(reset, "angular basalt chips").status_code == 200
    assert sign_in(api()).status_code == 400


def test_deactivation_ends_sessions_and_tokens_but_spares_the_last_administrator(api, administrator, person):
    browser, script, admin = api(person), api(), api(administrator)
    script.credentials(
        HTTP_AUTHORIZATION=f"Bearer {browser.post('/api/tokens/', {'name': 'x'}).json()['secret']}"
    )
    assert script.get("/api/projects/").status_code == 200

    admin.patch(f"/api/users/{person.pk}/", {"is_active": False})
    assert [client.get("/api/projects/").status_code for client in (browser, script)] == [401, 401]
    admin.patch(f"/api/users/{person.pk}/", {"is_active": True})
    assert [client.get("/api/projects/").status_code for client in (browser, script)] == [401, 401]
    assert admin.patch(f"/api/users/{administrator.pk}/", {"is_administrator": False}).status_code == 400
    assert admin.get("/api/status/").status_code == 200


def test_a_revoked_token_stops_working(api, person):
    made, script = api(person).post("/api/tokens/", {"name": "Batch"}).json(), api()
    script.credentials(HTTP_AUTHORIZATION=f"Bearer {made['secret']}")
    assert script.delete(f"/api/tokens/{made['token']['id']}/").status_code == 204
    assert script.get("/api/projects/").status_code == 401


def test_a_new_link_lifts_the_lock_and_the_log_tells_the_story(api, administrator, person, settings):
    admin, client, limit = api(administrator), api(), settings.AXES_FAILURE_LIMIT
    sign_in(client, username="a password in the wrong box")
    assert [sign_in(client, password="wrong").status_code for _ in range(limit + 3)][-4:] == [429] * 4
    token = admin.post(f"/api/users/{person.pk}/link/").json()["link"].partition("token=")[2]
    client.post("/api/invitation/", {"token": token, "password": "angular basalt chips"})
    assert sign_in(api(), password="angular basalt chips").status_code == 200
    client.delete(f"/api/tokens/{client.post('/api/tokens/', {'name': 'Batch'}).json()['token']['id']}/")
    admin.patch(f"/api/users/{person.pk}/", {"is_active": False})

    log = admin.get("/api/audit/").json()
    assert [(event["actor"], event["summary"]) for event in reversed(log)] == [
        *[(None, "Failed to sign in as Mei")] * limit,
        (administrator.pk, "Made a new-password link for Mei"),
        (person.pk, "Chose a password through a link"),
        (person.pk, "Signed in"),
        (person.pk, "Made the API token “Batch”"),
        (person.pk, "Revoked the API token “Batch”"),
        (administrator.pk, "Deactivated Mei"),
    ]
    assert admin.get("/api/audit/", {"before": log[1]["number"], "actor": person.pk}).json() == log[2:5]


def test_little_is_parsed_for_someone_who_has_not_signed_in(api):
    assert sign_in(api(), password="x" * 100_000).status_code == 413
