"""`granreview backup`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from granreview.commands.site import add_data_argument, open_site


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="NEW_DIR")
    add_data_argument(parser)


def run(arguments: Namespace) -> None:
    open_site(arguments)

    from granreview.backup import back_up

    back_up(arguments.out)
    print(f"Backed up to {arguments.out}")
