import pytest

from annotation.videos.ingest import add_video_now
from tests.inference.engine.chains.fixtures import scene  # noqa: F401
from tests.inference.review.desk import Desk, flawed_tables, sealed_run


@pytest.fixture
def run(project, supervisor, scene, run_jobs):  # noqa: F811
    """Its first two inner grains are swapped from frame 20, and the third is broken at frame 30."""
    run = sealed_run(add_video_now(project, supervisor, scene.clip), flawed_tables(scene))
    assert [job.state for job in run_jobs()] == ["done"]
    return run


@pytest.fixture
def desk(api, run, reviewer):
    return Desk(api(reviewer), run)


@pytest.fixture
def other(api, run, supervisor):
    return Desk(api(supervisor), run)
