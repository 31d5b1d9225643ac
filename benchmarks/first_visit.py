"""Times a newcomer's first visit on a real server: both starts, the demo, and Ctrl+C.

python -m benchmarks.first_visit
"""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.live import LiveSite


@contextmanager
def timed(what: str) -> Iterator[None]:
    began_s = time.perf_counter()
    yield
    print(f"{what:<42}{time.perf_counter() - began_s:6.1f} s", flush=True)


def main(folder: Path) -> None:
    site = LiveSite(folder, {"NUMBA_CACHE_DIR": str(folder / "numba")})  # Nothing is compiled yet.
    with timed("First start"):
        site.start()
    try:
        client = site.sign_in()
        with timed("Demo, from the click to the saved CSV"):
            with timed("  clip and labels"):
                made = client.finished(client.call("POST", "demo/")["job"])["result"]
            with timed("  training"):
                client.finished(client.call("GET", f"models/{made['model']}/")["job"])
            with timed("  analysis"):
                client.finished(client.call("GET", f"runs/{made['run']}/")["job"])
            with timed("  download"):
                client.get(f"runs/{made['run']}/measurements.csv").raise_for_status()
    finally:
        with timed("Ctrl+C"):
            site.stop()
    with timed("Second start"):
        site.start()
    site.stop()
    print(f"{os.cpu_count()} cores")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
