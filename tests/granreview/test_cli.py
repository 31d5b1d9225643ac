"""The command line as a user meets it, in processes of its own."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from granreview.cli import COMMANDS
from tests.live import ROOT, LiveSite


def python(*arguments, tmp_path):
    env = LiveSite(tmp_path).env
    return subprocess.run([sys.executable, *arguments], env=env, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_needs_neither_django_nor_torch_nor_a_data_folder(command, tmp_path):
    done = python("-X", "importtime", "manage.py", command, "--help", tmp_path=tmp_path)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith(f"usage: granreview {command}"), done.stderr[-500:]
    assert not imported & {"django", "torch", "numba"}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["serve", "--port", "many"],
        ["serve", "--port", "70000"],
        ["worker"],
        ["restore", "nowhere"],
        ["analyse"],
    ],
    ids=" ".join,
)
def test_bad_input_gets_one_line_and_a_failing_exit(arguments, tmp_path):
    done = python("manage.py", *arguments, tmp_path=tmp_path)
    assert done.returncode != 0 and len(done.stderr.splitlines()) == 1, done.stderr


def test_the_web_process_imports_none_of_the_libraries_that_only_jobs_need(tmp_path):
    heavy = {"torch", "numba", "pandas", "matplotlib", "scipy.signal", "scipy.stats", "scipy.optimize"}
    code = f"import sys, granreview.asgi, granreview.urls; print({heavy} & set(sys.modules))"
    assert LiveSite(tmp_path).python(code) == "set()"


def test_an_upgrade_first_copies_the_database_as_it_was(tmp_path):
    site = LiveSite(tmp_path)
    site.python(
        "from django.core.management import call_command\n"
        "from granreview import backup, models\n"
        "call_command('migrate', 'granreview', verbosity=0)\n"
        "models.Project.objects.create(name='Old')\n"
        "backup.migrate()\n"
        "assert not backup.pending_migrations()"
    )
    [copy] = site.data.glob("before-upgrade/*/granreview.sqlite3")
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT name FROM granreview_project").fetchall() == [("Old",)]
        assert not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'runs_run'").fetchall()
