"""`granreview serve`: the web server, its workers and the apps' resident processes."""

import os
import socket
from argparse import ArgumentParser, Namespace

lazy from django.conf import settings
lazy from filelock import FileLock, Timeout

from granreview.commands.site import add_data_argument, add_gpu_argument, open_site
from granreview.errors import InputError
from granreview.server.web import free_port
lazy from granreview.accounts import needs_setup, setup_token
lazy from granreview.backup import migrate
lazy from granreview.jobs import Queue
lazy from granreview.server import memory
lazy from granreview.server.residents import RESIDENTS
lazy from granreview.server.supervisor import Service, Supervisor

LOOPBACK = ("127.0.0.1", "localhost", "::1")
EVERY_ADDRESS = ("0.0.0.0", "::")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets colleagues on your network in")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    add_data_argument(parser)
    add_gpu_argument(parser)
    parser.add_argument("--no-compute", action="store_true", help="leave training and analysis to `worker`")


def run(arguments: Namespace) -> None:
    host, port = arguments.host, free_port(arguments.host, arguments.port)
    if host not in LOOPBACK:
        os.environ.setdefault("GRANREVIEW_ALLOWED_HOSTS", "*")  # Colleagues know this machine by many names.
    open_site(arguments)

    services = [Service("web server", "granreview.server.web.serve", (host, port), memory.ENV)]
    services += [Service(f"{name} process", call, essential=False) for name, call in RESIDENTS.items()]
    queues = [queue for queue in Queue if not (arguments.no_compute and queue == Queue.COMPUTE)]
    try:
        with FileLock(settings.DATA_DIR / "serve.lock", blocking=False):
            migrate()
            (settings.DATA_DIR / "projects").mkdir(exist_ok=True)  # By which a worker knows this folder.
            supervisor = Supervisor(services, queues, arguments.gpu)
            supervisor.run(lambda: _answers(host, port), lambda: _greet(host, port))
    except Timeout:
        raise InputError(f"Another GranReview server is already using {settings.DATA_DIR}.") from None
    print("\nGranReview has stopped.")


def _answers(host: str, port: int) -> bool:
    try:
        socket.create_connection(("localhost" if host in EVERY_ADDRESS else host, port), timeout=1).close()
    except OSError:
        return False
    return True


def _greet(host: str, port: int) -> None:
    name = socket.gethostname() if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    url = settings.PUBLIC_URL or f"http://{name}:{port}"
    lines = [f"Data is kept in {settings.DATA_DIR}", f"GranReview is running at {url} (Ctrl+C stops it)."]
    if needs_setup():
        lines.append(
            f"\nOpen this link to create the first administrator:\n\n    {url}/setup?token={setup_token()}\n"
        )
    print("\n".join(lines), flush=True)
