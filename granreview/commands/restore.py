"""`granreview restore`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from granreview.commands.site import add_data_argument, open_site
from granreview.spinner import spinner
lazy from granreview.backup import restore
lazy from granreview.project_import import import_project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("backup", type=Path, metavar="BACKUP_DIR")
    parser.add_argument(
        "--project", type=int, metavar="N", help="add only this project, beside those that the server has"
    )
    add_data_argument(parser)


def run(arguments: Namespace) -> None:
    if arguments.project is not None:
        _add_project(arguments)
        return
    with spinner("Restoring"):
        open_site(arguments)
        restore(arguments.backup)
    print("Restored. Start the server on this data folder with `granreview serve`.")


def _add_project(arguments: Namespace) -> None:
    with spinner("Importing"):
        open_site(arguments)
        imported = import_project(arguments.backup, arguments.project)
    print(f"Imported {imported.project.name} as project {imported.project.pk}.")
    if imported.known_people:
        print(f"Taken to be the same people, by their usernames: {', '.join(sorted(imported.known_people))}")
    if imported.new_people:
        print(f"New accounts, with their passwords as before: {', '.join(sorted(imported.new_people))}")
