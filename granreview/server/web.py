"""The web server's process."""

import errno
import socket
import sys

from granreview.errors import InputError
from granreview.server import memory


def free_port(host: str, port: int) -> int:
    """Checks that the server can listen there. Port 0 asks for any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OverflowError:
        raise InputError(f"A port is a number up to 65535, not {port}.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is taken: stop the program that uses it, or add --port {port + 1}."
            ) from None
        raise InputError(f"Cannot listen on {host} port {port}: {error.strerror}.") from None


def serve(host: str, port: str) -> None:
    memory.keep_arrow_from_the_cloud()

    import uvicorn
    from django.urls import get_resolver

    from granreview import events, feeds
    from granreview.asgi import application

    events.wake_sockets_with(feeds.wake)
    memory.keep_arrow_from_pandas()
    get_resolver().check()  # Imports every view now instead of during the first request.
    memory.spare_modules_from_collection()
    # Each query lets go of the GIL, and by default waits 5 ms to get it back from a thread that computes.
    sys.setswitchinterval(0.0005)
    uvicorn.run(
        application,
        host=host,
        port=int(port),
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=60,
        timeout_graceful_shutdown=2,
        ws_max_size=2**12,  # Clients only listen.
        ws_per_message_deflate=False,  # Floats hardly shrink, and the event loop would do the work.
    )
