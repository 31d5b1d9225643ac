"""`granreview backup`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from granreview.commands.site import add_data_argument, open_site
from granreview.spinner import spinner
lazy from granreview.backup import back_up


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="NEW_DIR")
    parser.add_argument("--project", type=int, metavar="N", help="only this project, and the accounts")
    add_data_argument(parser)


def run(arguments: Namespace) -> None:
    with spinner("Backing up"):
        open_site(arguments)
        back_up(arguments.out, arguments.project)
    print(f"Backed up to {arguments.out}")
