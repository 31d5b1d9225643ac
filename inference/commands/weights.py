"""`granreview weights`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from granreview.errors import InputError
from inference.engine.weights import FOLDER_VARIABLE, NAMES, fetch

USUAL = ["sam", "resnet18"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    choices = f"any of {', '.join(NAMES)} (default: {' and '.join(USUAL)})"
    parser.add_argument("names", nargs="*", default=USUAL, metavar="NAME", help=choices)


def run(arguments: Namespace) -> None:
    if unknown := [name for name in arguments.names if name not in NAMES]:
        raise InputError(f"There are no weights called {unknown[0]}; choose from {', '.join(NAMES)}.")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.names:
        try:
            fetch(NAMES[name], arguments.folder)
        except OSError as error:
            if error.filename:  # The folder's fault, which the command line words itself.
                raise
            raise InputError(
                f"{NAMES[name]} could not be downloaded; check the connection to the internet."
            ) from error
    print(f"Copy {arguments.folder} to the other computer, and set {FOLDER_VARIABLE} to its path there.")
