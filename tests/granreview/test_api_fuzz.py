"""Schemathesis sends every operation of the schema fitting and unfitting input, on rows that exist.

FUZZ_EXAMPLES=100 makes the search long, and different each time.
"""

import json
import os
from copy import deepcopy
from urllib.parse import urlencode

import pytest
import schemathesis
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.granreview.route_rows import make_rows

LONG = int(os.environ.get("FUZZ_EXAMPLES", 0))
SEARCH = settings(
    max_examples=LONG or 3,
    derandomize=not LONG,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def with_real_ids(body, rows):
    """Chance seldom names a row, and a request that names none is refused before it gets anywhere."""
    if not isinstance(body, dict):
        return body
    ids = {name.removesuffix("_id"): value for name, value in rows.items() if name.endswith("_id")}
    ids |= {f"{name}s": [value] for name, value in ids.items()}
    return {
        name: ids[name] if type(value) is type(ids.get(name, ...)) else value for name, value in body.items()
    }


@pytest.mark.timeout(0 if LONG else 900)
def test_no_request_makes_the_server_fail(api, project, administrator, tmp_path, settings):
    settings.IMPORT_FOLDER = tmp_path
    rows, client, failures, tried = make_rows(project, administrator, tmp_path), api(administrator), {}, set()
    cookies = client.cookies

    def send(case, real_ids):
        values = rows(case.operation.path.lstrip("/"))
        url = f"{case.operation.path.format(**values)}?{urlencode(case.query or {}, True, errors='replace')}"
        body = with_real_ids(case.body, values) if real_ids else case.body
        text = body if isinstance(body, bytes) else json.dumps(body, default=lambda _: None)
        client.cookies = deepcopy(cookies)
        with transaction.atomic():
            try:
                answer = client.generic(case.method, url, text, "application/json")
                # 503 is how the assistants say that their process is not running, as it is not here.
                assert answer.status_code < 500 or (answer.status_code == 503 and "/assist/" in url)
                assert answer.status_code < 400 or isinstance(answer.json()["detail"], str)
            except Exception as error:
                failures[case.operation.label] = f"{url} {text[:600]}: {error!r}"
            transaction.set_rollback(True)
        tried.add(case.operation.label)

    schema = client.get("/api/schema/").json()
    for methods in schema["paths"].values():
        for operation in methods.values():
            operation.pop("security", None)
            operation["parameters"] = [one for one in operation.get("parameters", []) if one["in"] == "query"]
    for found in schemathesis.openapi.from_dict(schema).get_all_operations():
        operation = found.ok()
        if operation.query or operation.body:
            fixed = {"path_parameters": rows(operation.path.lstrip("/"))}
            cases = [operation.as_strategy(mode, **fixed) for mode in schemathesis.GenerationMode]
            SEARCH(given(st.one_of(cases), st.booleans())(send))()
    assert len(tried) > 60 and not failures, "\n".join(f"{name}: {why}" for name, why in failures.items())
