"""`granreview restore`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from granreview.commands.site import add_data_argument, open_site
from granreview.spinner import spinner


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("backup", type=Path, metavar="BACKUP_DIR")
    add_data_argument(parser)


def run(arguments: Namespace) -> None:
    with spinner("Restoring"):
        open_site(arguments)

        from granreview.backup import restore

        restore(arguments.backup)
    print("Restored. Start the server on this data folder with `granreview serve`.")
