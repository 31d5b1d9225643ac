"""`granreview worker`: more hands for a server, on this machine or another that shares its data folder."""

from argparse import ArgumentParser, Namespace

lazy from django.conf import settings

from granreview.commands.site import add_data_argument, add_gpu_argument, open_site
from granreview.errors import InputError
lazy from granreview.backup import pending_migrations
lazy from granreview.jobs import Queue
lazy from granreview.server.supervisor import Supervisor


def add_arguments(parser: ArgumentParser) -> None:
    add_data_argument(parser)
    add_gpu_argument(parser)
    parser.add_argument(
        "--queue",
        action="append",
        choices=["compute", "ingest", "short"],
        help="repeat for several (default: compute, which is training and analysis)",
    )


def run(arguments: Namespace) -> None:
    open_site(arguments)

    if pending_migrations():
        raise InputError("The database is empty or from an older version; start `granreview serve` first.")
    if not (settings.DATA_DIR / "projects").is_dir():
        raise InputError(
            f"{settings.DATA_DIR} is not the server's data folder; mount that, and name it with --data."
        )
    queues = [Queue(name) for name in dict.fromkeys(arguments.queue or [Queue.COMPUTE])]
    greeting = f"Taking jobs from: {', '.join(queues)} (Ctrl+C stops)."
    Supervisor([], queues, arguments.gpu).run(lambda: True, lambda: print(greeting, flush=True))
