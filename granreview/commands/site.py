"""What the commands that open a data folder share."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

lazy import django
lazy from django.conf import settings
lazy from django.db import DatabaseError, connection

from granreview.disk import is_disk_full, release_reserve
from granreview.errors import DISK_FULL, InputError


def add_data_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="DIR", help="default: your user's data folder")


def add_gpu_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--gpu",
        action="append",
        default=[],
        metavar="N",
        help="repeat to run one job on each GPU named (default: one job, on the first GPU or the CPU)",
    )


def open_site(arguments: Namespace) -> None:
    """Set Django up through the environment, which child processes inherit."""
    if arguments.data:
        os.environ["GRANREVIEW_DATA"] = str(arguments.data.expanduser().resolve())
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "granreview.settings")

    django.setup()
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        if is_disk_full(error, settings.DATA_DIR):
            release_reserve(settings.DATA_DIR)
            raise InputError(DISK_FULL) from None
        raise InputError(f"Cannot open the database: {str(error).splitlines()[0]}.") from None
