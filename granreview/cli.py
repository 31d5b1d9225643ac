"""The `granreview` command. It imports only the command that was asked for, so that it starts fast."""

import argparse
import os
import sys
from difflib import get_close_matches
from importlib import import_module
from typing import NoReturn

lazy import django
lazy from django.core.management import execute_from_command_line, get_commands

from granreview import __version__
from granreview.disk import is_disk_full
from granreview.errors import InputError

# Each module has `add_arguments(parser)` and `run(arguments)`.
COMMANDS = {
    "serve": ("granreview.commands.serve", "Start the web server and its workers"),
    "worker": ("granreview.commands.worker", "Run jobs for a server that shares this data folder"),
    "train": ("inference.commands.train", "Train a model from LabelMe folders"),
    "analyze": ("inference.commands.analyze", "Track and measure every grain in a video"),
    "evaluate": (
        "inference.commands.evaluate",
        "Score a result, or another tool's predictions, against truth",
    ),
    "simulate": ("inference.commands.simulate", "Make a clip of moving grains with exact truth"),
    "convert": ("annotation.commands.convert", "Convert labels between LabelMe, COCO, YouTube-VIS and MOT"),
    "weights": ("inference.commands.weights", "Fetch pretrained weights for a computer without internet"),
    "backup": ("granreview.commands.backup", "Copy the database and files of a server, running or not"),
    "restore": ("granreview.commands.restore", "Fill an empty data folder from a backup, or add one project"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help).\n")


def main(argv: list[str] | None = None) -> None:
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    try:
        if name in ("-h", "--help"):
            print(_overview())
        elif name == "--version":
            print(__version__)
        elif name in COMMANDS:
            _run_command(name, rest)
        else:
            _run_django_command(name, rest)
    except InputError as error:
        sys.exit(str(error))
    except Exception as error:
        if is_disk_full(error):
            sys.exit("The disk is full; free some space and try again.")
        if not (isinstance(error, OSError) and error.strerror):
            raise
        sys.exit(f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}.")
    except KeyboardInterrupt:
        sys.exit(130)


def _overview() -> str:
    lines = [f"  {name:<10}{summary}" for name, (_, summary) in COMMANDS.items()]
    return "\n".join(
        [
            "usage: granreview COMMAND [--help] ...\n",
            *lines,
            "\nDjango's own commands, such as changepassword, work too: see `granreview help`.",
        ]
    )


def _run_command(name: str, argv: list[str]) -> None:
    module, summary = COMMANDS[name]
    command = import_module(module)
    parser = Parser(prog=f"granreview {name}", description=f"{summary}.")
    command.add_arguments(parser)
    command.run(parser.parse_args(argv))


def _run_django_command(name: str, argv: list[str]) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "granreview.settings")
    django.setup()
    if name not in (*get_commands(), "help"):
        close = "".join(f" (did you mean {match}?)" for match in get_close_matches(name, COMMANDS, n=1))
        raise InputError(f"There is no command {name}{close}; `granreview --help` lists them.")
    execute_from_command_line(["granreview", name, *argv])
