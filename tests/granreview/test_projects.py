import pytest

from granreview.models import Project


def test_people_see_only_their_projects_and_supervise_those_they_make(
    api, annotator, outsider, administrator
):
    api(annotator).post("/api/projects/", {"name": "Drum"})

    def listed(user):
        return {project["name"]: project["role"] for project in api(user).get("/api/projects/").json()}

    assert listed(annotator) == {"Drum": "supervisor", "Shaken bed": "annotator"}
    assert listed(administrator).keys() == {"Drum", "Shaken bed", "Other"}


def test_a_supervisor_manages_members_and_the_log_says_so(api, project, supervisor, outsider):
    client, url = api(supervisor), f"/api/projects/{project.pk}/"
    client.put(f"{url}members/{outsider.pk}/", {"role": "reviewer"})
    assert api(outsider).get(url).json()["role"] == "reviewer"
    client.delete(f"{url}members/{outsider.pk}/")
    assert api(outsider).get(url).status_code == 404
    assert client.put(f"{url}members/{supervisor.pk}/", {"role": "annotator"}).status_code == 400

    log = [
        (event["number"], event["actor"], event["data"]["role"])
        for event in client.get(f"{url}events/").json()
    ]
    assert log == [(2, supervisor.pk, None), (1, supervisor.pk, "reviewer")]


def test_a_deleted_project_waits_in_the_bin(api, project, supervisor, django_capture_on_commit_callbacks):
    client, url, in_bin = api(supervisor), f"/api/projects/{project.pk}/", f"/api/bin/{project.pk}/"
    project.folder.mkdir(parents=True)
    assert client.delete(in_bin).status_code == 404
    client.delete(url)
    assert (client.get(url).status_code, client.get("/api/projects/").json()) == (404, [])
    client.post(in_bin)
    assert client.get(url).status_code == 200

    client.delete(url)
    with django_capture_on_commit_callbacks(execute=True):
        client.delete(in_bin)
    assert not Project.objects.exists() and not project.folder.exists()


@pytest.mark.parametrize(
    "body",
    ["{", "[]", '{"name": ""}', '{"name": "a\\u0000"}', '{"name": "\\ud800"}', "[" * 100_000],
    ids=["cut short", "a list", "blank", "NUL", "half a character", "deep"],
)
def test_a_bad_body_gets_one_sentence(api, annotator, body):
    response = api(annotator).post("/api/projects/", body, content_type="application/json")
    assert response.status_code == 400 and isinstance(response.json()["detail"], str)


def test_the_front_end_is_served_and_nothing_beside_it(api, settings, tmp_path):
    settings.FRONTEND_DIR = tmp_path / "dist"
    (tmp_path / "dist" / "assets").mkdir(parents=True)
    for name in ("dist/index.html", "dist/assets/app.js", "private.txt"):
        (tmp_path / name).write_text(name)
    assert api().get("/projects/3/videos/4").getvalue() == b"dist/index.html"
    assert api().get("/static/assets/app.js")["Content-Type"] == "text/javascript"
    for path in (
        "/static/../private.txt",
        f"/static/{tmp_path}/private.txt",
        "/static/a%00",
        "/api/nothing/",
    ):
        assert api().get(path).status_code == 404
