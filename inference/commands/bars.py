"""Progress bars for the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from inference.engine.progress import OnProgress, Progress


@contextmanager
def progress_bars() -> Iterator[OnProgress]:
    """One bar for each stage, on standard error, and only in a terminal."""
    console = Console(stderr=True)
    columns = (
        "{task.description}",
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        "{task.fields[loss]}",
    )
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        # Loading torch alone takes seconds, before there is anything to count.
        tasks = {"": display.add_task("Starting", total=None, loss="")}

        def show(progress: Progress) -> None:
            if progress.stage not in tasks:
                for earlier in tasks.values():
                    display.update(earlier, visible=False)
                tasks[progress.stage] = display.add_task(progress.stage, total=progress.total, loss="")
            loss = "" if progress.loss is None else f"loss {progress.loss:.3f}"
            display.update(tasks[progress.stage], completed=progress.done, total=progress.total, loss=loss)

        yield show
