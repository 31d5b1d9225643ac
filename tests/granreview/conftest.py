import os

import pytest

from tests import team
from tests.live import ROOT, LiveSite

PROBE_ENV = {
    "DJANGO_SETTINGS_MODULE": "tests.granreview.probe.settings",
    "PYTHONPATH": str(ROOT),
    "GRANREVIEW_JOB_STALE_AFTER_S": "6",
}


@pytest.fixture(scope="session")
def team_servers():
    if not team.available():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL or Redis is not installed.")
    with team.TeamServers() as servers:
        yield servers


@pytest.fixture(scope="module", params=["embedded", "team"])
def site(request, tmp_path_factory):
    """A real server with the probe app, on each of the two deployments."""
    folder = tmp_path_factory.mktemp("probe")
    team_env = request.getfixturevalue("team_servers").new_env(folder.name) if request.param == "team" else {}
    with LiveSite(folder, PROBE_ENV | team_env) as site:
        yield site
