import pytest

from tests.live import PROBE_ENV, LiveSite


@pytest.fixture(scope="module", params=["embedded", "team"])
def site(request, tmp_path_factory):
    """A real server with the probe app, on each of the two deployments."""
    folder = tmp_path_factory.mktemp("probe")
    team_env = request.getfixturevalue("team_servers").new_env(folder.name) if request.param == "team" else {}
    with LiveSite(folder, PROBE_ENV | team_env) as site:
        yield site
