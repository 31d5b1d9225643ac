"""Fixtures for every test: a project with one person in each role, and two ways to run jobs."""

import os
from unittest import mock

import hypothesis
import pytest
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from rest_framework.test import APIClient

from granreview.jobs.actions import claim_job
from granreview.jobs.context import execute
from granreview.models import Job, Membership, Project, Role, User
from tests import team
from tests.live import LiveSite

# No test may depend on how fast the machine is.
hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[hypothesis.HealthCheck.too_slow, hypothesis.HealthCheck.function_scoped_fixture],
)
hypothesis.settings.load_profile("seeded")
# Hypothesis also draws the literals of whichever of our modules happen to be imported, so any edit, or
# another choice of tests, would change every test's examples. It has no setting against that.
mock.patch.object(providers, "_get_local_constants", Constants).start()


@pytest.fixture
def data_dir(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    return settings.DATA_DIR


@pytest.fixture
def project(db, data_dir):
    return Project.objects.create(name="Shaken bed")


def add_member(project, role):
    user = User.objects.create(username=role.value)
    Membership.objects.create(project=project, user=user, role=role)
    return user


@pytest.fixture
def annotator(project):
    return add_member(project, Role.ANNOTATOR)


@pytest.fixture
def reviewer(project):
    return add_member(project, Role.REVIEWER)


@pytest.fixture
def supervisor(project):
    return add_member(project, Role.SUPERVISOR)


@pytest.fixture
def outsider(db, data_dir):
    """Supervises another project, which must open no door in this one."""
    user = User.objects.create(username="outsider")
    Membership.objects.create(project=Project.objects.create(name="Other"), user=user, role=Role.SUPERVISOR)
    return user


@pytest.fixture
def administrator(db, data_dir):
    return User.objects.create(username="administrator", is_administrator=True)


@pytest.fixture
def api(db, data_dir):
    """`api(user)` is a signed-in client that sends JSON; `api()` is an anonymous one."""

    def client_of(user=None):
        client = APIClient()
        if user:
            client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return client_of


@pytest.fixture
def run_jobs(db, data_dir):
    """`run_jobs()` runs every queued job in this process, oldest first, and returns them as they ended."""

    def run():
        ended = []
        while queued := Job.objects.filter(state=Job.State.QUEUED).order_by("id").first():
            if job := claim_job(queued.pk):
                execute(job)
            ended.append(queued.pk)
        return list(Job.objects.filter(pk__in=ended).order_by("id"))

    return run


@pytest.fixture(scope="session")
def team_servers():
    if not team.available():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL or Redis is not installed.")
    with team.TeamServers() as servers:
        yield servers


@pytest.fixture(scope="session")
def live_site(request, tmp_path_factory):
    """One real server for the whole session: make a project of your own in it."""
    env = (
        request.getfixturevalue("team_servers").new_env("site") if request.config.getoption("--team") else {}
    )
    with LiveSite(tmp_path_factory.mktemp("site"), env, workers=2 if env else 0) as site:
        yield site
    assert "Traceback" not in site.log.read_text(), site.log.read_text()


def pytest_addoption(parser):
    parser.addoption("--team", action="store_true", help="serve from PostgreSQL and Redis, with two workers")
    parser.addoption("--database-only", action="store_true", help="only tests that use the test database")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        items[:] = [item for item in items if {"db", "transactional_db"} & set(item.fixturenames)]
