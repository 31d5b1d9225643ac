"""Tries every route in the URL table as every kind of visitor, against the table in routes.txt."""

import re
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver
from websockets.exceptions import ConnectionClosed

from annotation.models import UploadedFile
from granreview.asgi import SOCKETS
from granreview.models import Membership, Role, User
from tests.granreview.route_rows import make_rows
from tests.live import PATIENCE_S, Client

# From least to most trusted. The owner is an annotator who made every row that the routes name.
VISITORS = ["anonymous", "outsider", "annotator", "reviewer", "supervisor", "administrator"]
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
ROWS_IN_BODIES = ["video", "dataset", "model", "run", "upload"]


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        elif pattern.callback.__module__ != "granreview.frontend":  # The only views that are not the API's.
            view = pattern.callback.cls()
            path = PARAMETER.sub(r"{\1}", prefix + str(pattern.pattern))
            for method in sorted(set(view.allowed_methods) - {"OPTIONS", "HEAD"}):
                yield f"{method} {path}"


def expected_table():
    lines = Path(__file__).with_name("routes.txt").read_text().splitlines()
    rows = [line.split() for line in lines if line and not line.startswith("#")]
    return {f"{method} api/{path}": who for who, methods, path in rows for method in methods.split(",")}


@pytest.fixture
def visitors(api, project, outsider, annotator, reviewer, supervisor, administrator):
    owner = User.objects.create(username="owner")
    Membership.objects.create(project=project, user=owner, role=Role.ANNOTATOR)
    people = [None, outsider, annotator, reviewer, supervisor, administrator]
    return dict(zip(VISITORS, people, strict=True)) | {"owner": owner}


def test_every_route_admits_exactly_those_that_the_table_names(api, project, visitors, tmp_path):
    rows, found = make_rows(project, visitors["owner"], tmp_path), {}
    client, cookies = api(), {name: api(user).cookies for name, user in visitors.items()}
    for route in routes():
        method, path = route.split()
        admitted = []
        for name in visitors:
            client.cookies = deepcopy(cookies[name])
            with transaction.atomic():
                response = client.generic(method, "/" + path.format(**rows(path)))
                transaction.set_rollback(True)
            admitted += [name] if response.status_code not in (401, 403, 404) else []
        lowest = admitted[0] if admitted else "nobody"
        ranked = [name for name in admitted if name != "owner"]
        found[route] = lowest if ranked == VISITORS[len(VISITORS) - len(ranked) :] else str(admitted)

    expected = expected_table()
    differences = [
        f"{route}: admits {found.get(route)}, but routes.txt says {expected.get(route)}"
        for route in sorted(found.keys() | expected.keys())
        if found.get(route) != expected.get(route)
    ]
    assert not differences, "\n".join(differences)


def test_an_absurd_number_in_any_address_is_not_found(api, project, administrator, tmp_path):
    rows, client = make_rows(project, administrator, tmp_path), api(administrator)
    for route in routes():
        method, path = route.split()
        for name in re.findall(r"{(\w+)}", path):
            answer = client.generic(method, "/" + path.format(**rows(path) | {name: 10**30}))
            assert answer.status_code in (400, 404), route


def next_word(socket):
    """The code that a socket is closed with, or "message"."""
    try:
        return socket.recv(PATIENCE_S) and "message"
    except ConnectionClosed as closed:
        return closed.rcvd.code


def test_every_socket_admits_members_only_and_only_while_they_are_members(live_site):
    admin = live_site.sign_in()
    project = admin.call("POST", "projects/", name="Sockets")["id"]
    run = live_site.python(
        "from inference.runs.models import Run, Video; size = dict(width_px=1, height_px=1, frame_count=1); "
        f"video = Video.objects.create(project_id={project}, **size); "
        f"print(Run.objects.create(project_id={project}, video=video).pk)"
    )
    # A socket that is not here fails the test.
    paths = {
        "ws/projects/<int:project_id>/": f"/ws/projects/{project}/",
        "ws/runs/<int:run_id>/": f"/ws/runs/{run}/",
    }
    members = {role: live_site.add_person(f"socket-{role}", project, role) for role in Role.values}
    visitors = {Client(live_site.url): 4401, live_site.add_person("socket-outsider"): 4403}
    visitors |= dict.fromkeys([*members.values(), admin], "message")
    with ExitStack() as stack:
        opened = {
            who: [stack.enter_context(who.socket(paths[route])) for route in SOCKETS] for who in visitors
        }
        for who, sockets in opened.items():
            assert [next_word(socket) for socket in sockets] == [visitors[who]] * len(SOCKETS), who.user

        admin.call("DELETE", f"projects/{project}/members/{members['annotator'].user['id']}/")
        admin.call("PATCH", f"users/{members['reviewer'].user['id']}/", is_active=False)
        for role, code in (("annotator", 4403), ("reviewer", 4401)):
            for socket in opened[members[role]]:
                while (word := next_word(socket)) == "message":
                    continue
                assert word == code


def test_a_body_cannot_name_what_is_in_another_project(api, project, supervisor, outsider, tmp_path):
    ours = make_rows(project, supervisor, tmp_path)("")
    theirs = make_rows(outsider.memberships.get().project, outsider, tmp_path)("")
    for upload in UploadedFile.objects.all():
        upload.path.write_bytes(b"x")
    video, dataset, model, run, upload = (theirs[f"{name}_id"] for name in ROWS_IN_BODIES)
    home, our_video, our_run = f"projects/{project.pk}", f"videos/{ours['video_id']}", ours["run_id"]
    for path, body in [
        (f"{home}/videos/", {"upload": upload}),
        (f"{home}/imports/", {"upload": upload}),
        (f"{home}/imports/", {"upload": ours["upload_id"], "video": video}),
        (f"{home}/exports/", {"format": "coco", "video": video}),
        (f"{home}/exports/", {"format": "coco", "dataset": dataset}),
        (f"{home}/datasets/", {"videos": [video]}),
        (f"{home}/models/", {"dataset": dataset}),
        (f"{home}/models/", {"start_from": model}),
        (f"{home}/runs/", {"model": model}),
        (f"{home}/runs/", {"model": None, "videos": [video]}),
        (f"{home}/reports/", {"runs": [run], "formats": ["csv"], "chains": "all"}),
        (f"{home}/comparisons/", {"dataset": dataset, "models": [], "runs": [our_run]}),
        (f"{home}/comparisons/", {"reviewed_run": run, "models": [], "runs": [our_run]}),
        (f"{our_video}/runs/", {"model": model}),
        (f"{our_video}/assignments/", {"frames": [0], "assignee": outsider.pk}),
        (f"{our_video}/calibration/lens/", {"upload": upload, "corners": [9, 6]}),
        (f"runs/{our_run}/simulations/", {"upload": upload}),
    ]:
        answer = api(supervisor).post(f"/api/{path}", body)
        # A refusal with `fields` would be about the body's form, and so prove nothing.
        assert answer.status_code in (400, 404) and "fields" not in answer.json(), (path, body, answer.json())
