"""For a command that takes a while and has nothing to count."""

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner


def spinner(doing: str) -> Live:
    """A context manager. It shows on standard error, and only in a terminal. Print results after it."""
    return Live(
        Spinner("line", doing),
        console=Console(stderr=True),
        transient=True,
        # Loggers that are made meanwhile would keep the redirected streams.
        redirect_stdout=False,
        redirect_stderr=False,
    )
