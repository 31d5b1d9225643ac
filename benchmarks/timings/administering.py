"""The command's help, a project with many videos, and backups."""

import json

from benchmarks.timings.study import Study

LISTS = ("videos", "runs", "reviews", "jobs", "queue", "events")


def usage(study: Study) -> None:
    if study.first:
        study.command("`granreview --help`", "--help")
        study.command("`granreview analyze --help`", "analyze", "--help")


def seed(count: int) -> None:
    """Runs in the server's Django, and prints the new project's id."""
    from annotation.models import Video
    from benchmarks.load import fill_with_videos
    from granreview.models import User
    from granreview.projects import create_project

    user = User.objects.get()
    project = create_project(user, name=f"{count} videos", description="")
    like = Video(project=project, kind=Video.Kind.VIDEO, width_px=640, height_px=480, frame_count=300)
    fill_with_videos(like, [user], count)
    print(project.pk)


def lists(study: Study) -> None:
    made = study.site.python(f"from {__name__} import seed; seed({study.videos})")
    project = f"projects/{json.loads(made)}/"
    study.opening("List the projects", "/", f"has('main', /{study.videos} videos/)")
    study.rest("List the projects", lambda _: study.fetch("projects/"))
    study.opening("A project's lists", f"/{project}", "has('article') && loaded()")
    study.rest("A project's lists", lambda _: study.fetch(*(f"{project}{name}/" for name in LISTS)))
    # These runs have no files, so no measuring of all their chains must start.
    study.opening("Dashboard", f"/{project}dashboard?chains=approved", "has('td', /Shaking/) && loaded()")
    study.rest("Dashboard", lambda _: study.fetch(f"{project}progress/", f"{project}comparison/"))


def backup(study: Study) -> None:
    copy = study.folder / "backup"
    study.command("Back up", "backup", copy)
    study.command("Restore", "restore", copy, "--data", study.folder / "restored")
