"""Tries every route in the URL table as every kind of visitor, against the table in routes.txt."""

import re
from copy import deepcopy
from pathlib import Path

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver

from granreview.models import Membership, Role, User
from tests.granreview.route_rows import make_rows

# From least to most trusted. The owner is an annotator who made every row that the routes name.
VISITORS = ["anonymous", "outsider", "annotator", "reviewer", "supervisor", "administrator"]
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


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
