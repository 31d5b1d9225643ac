"""One input, and a stopwatch for each interface that it goes through."""

import os
import pty
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from io import FileIO
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page

from benchmarks.timings.table import BROWSER, COMMAND, PYTHON, REST, Lap, Table
from inference.engine.simulate import SimulateOptions
from tests.live import ROOT, Client, LiveSite, wait_for

REPEATS = 3
CONTROL_CODES = re.compile(rb"\x1b\[[\d;?]*[A-Za-z]")
LAP = """(patienceMs) => Promise.race([lap, new Promise((_, fail) =>
  setTimeout(() => fail(`Gave up waiting at ${JSON.stringify(document.body.innerText)}`), patienceMs))])"""


@dataclass(eq=False)
class Study:
    options: SimulateOptions
    videos: int  # In the project whose lists are timed.
    first: bool
    patience_ms: int
    folder: Path
    site: LiveSite
    client: Client
    page: Page
    table: Table

    @cached_property
    def project(self) -> int:
        return self.client.call("POST", "projects/", name=self.folder.name)["id"]

    def get(self, path: str) -> Any:
        return self.client.call("GET", path)

    def button(self, name: str | re.Pattern[str]) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def visit(self, address: str, shown: str = "loaded()") -> None:
        """Untimed. `shown` is a JavaScript condition, written with the helpers in stopwatch.js."""
        self.page.goto(address, wait_until="commit")
        self.page.evaluate(f"() => void aim(() => {shown})")
        self._read_lap(Lap())

    def opening(self, feature: str, address: str, shown: str = "loaded()") -> None:
        """A whole page load, as from a bookmark."""
        with self.table.timing(feature, BROWSER) as lap:
            self.visit(address, shown)
            self._read_lap(lap)

    @contextmanager
    def browser(self, feature: str, shown: str) -> Iterator[None]:
        """From the block's last click or key."""
        self.page.evaluate(f"() => void arm(() => {shown})")
        with self.table.timing(feature, BROWSER) as lap:
            yield
            self._read_lap(lap)

    def _read_lap(self, lap: Lap) -> None:
        lap.seconds, lap.blank_s = (ms / 1000 for ms in self.page.evaluate(LAP, self.patience_ms))

    def job(self, feature: str, kind: str) -> Any:
        """The newest job of this kind, from its request to its end by the server's clock."""
        newest = next(job for job in self.get(f"projects/{self.project}/jobs/") if job["kind"] == kind)
        job = self.client.finished(newest)
        asked, ended = (datetime.fromisoformat(job[name]) for name in ("created_at", "finished_at"))
        self.table.add(feature, REST, Lap((ended - asked).total_seconds()))
        wait_for(lambda: not self.site.processes("run_attempt"), "the jobs that follow")
        return job["result"]

    def rest(self, feature: str, request: Callable[[int], Any]) -> None:
        """The median of a few requests, each of which is told its turn."""
        with self.table.timing(feature, REST) as lap:
            times_s = []
            for turn in range(REPEATS):
                began_s = time.perf_counter()
                request(turn)
                times_s.append(time.perf_counter() - began_s)
            lap.seconds = statistics.median(times_s)

    def fetch(self, *paths: str) -> None:
        for path in paths:
            self.client.get(path).raise_for_status()

    def command(self, feature: str, *arguments: object) -> None:
        """In a terminal of its own. Any text on it counts as a sign of progress."""
        screen, terminal = pty.openpty()
        command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
        with self.table.timing(feature, COMMAND) as lap:
            began_s, said = time.perf_counter(), b""
            process = subprocess.Popen(
                command, env=self.site.env | {"TERM": "xterm"}, stdout=terminal, stderr=terminal
            )
            os.close(terminal)
            with FileIO(screen) as output, suppress(OSError):  # How Linux says that it has closed.
                while text := output.read(2**16):
                    said += text
                    if lap.blank_s is None and CONTROL_CODES.sub(b"", said).strip():
                        lap.blank_s = time.perf_counter() - began_s
            assert process.wait() == 0, said.decode()

    def python(self, feature: str, call: Callable[[Path], Any]) -> Path:
        """`call` writes to the path that it is given. A first call loads what the function imports."""
        out = self.folder / f"{feature} in Python"
        if self.first:
            call(self.folder / f"{feature}, warming up")
        with self.table.timing(feature, PYTHON):
            call(out)
        return out
