"""The measurements, and the Markdown table that they make."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

BROWSER, REST, COMMAND, PYTHON = INTERFACES = ("Browser", "REST", "Command line", "Python")
TIMES = 10
PATIENCE_S = 0.2  # The longest that anyone should wait without seeing that work goes on.


@dataclass
class Lap:
    seconds: float | None = None
    blank_s: float | None = None  # The longest stretch with no sign of progress; None without a screen.


def cpu_s() -> float:
    """Of this process and everything that it has started, the server and the browser included."""
    total_s, me = 0.0, psutil.Process()
    for process in (me, *me.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total_s += sum(process.cpu_times()[:4])
    return total_s


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


class Table:
    def __init__(self) -> None:
        self.laps: dict[str, dict[str, list[Lap]]] = {}  # The usual input's, then the large one's.

    def add(self, feature: str, interface: str, lap: Lap, remark: str = "") -> None:
        self.laps.setdefault(feature, {}).setdefault(interface, []).append(lap)
        print(f"{feature:<36}{interface:<14}{duration(lap.seconds):>8}  {remark}", file=sys.stderr)

    @contextmanager
    def timing(self, feature: str, interface: str) -> Iterator[Lap]:
        """Times the block, unless the block says itself how long it took."""
        lap, began_cpu_s, began_s = Lap(), cpu_s(), time.perf_counter()
        yield lap
        lap.seconds = lap.seconds or time.perf_counter() - began_s
        self.add(feature, interface, lap, f"CPU {duration(cpu_s() - began_cpu_s):<8}{_progress([lap])}")

    def markdown(self) -> str:
        lines = ["| Feature | Through | Usual | Ten times | Growth | Progress |", "|---|---|--:|--:|--:|---|"]
        for feature, interfaces in self.laps.items():
            for at, interface in enumerate(sorted(interfaces, key=INTERFACES.index)):
                laps = interfaces[interface]
                cells = ["" if at else feature, interface, *_times(laps), _progress(laps)]
                lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)


def _times(laps: list[Lap]) -> list[str]:
    if len(laps) == 1:
        return [duration(laps[0].seconds), "", ""]
    usual_s, large_s = (lap.seconds for lap in laps)
    growth = f"{large_s / usual_s:.1f}×"
    return [duration(usual_s), duration(large_s), f"**{growth}**" if large_s > TIMES * usual_s else growth]


def _progress(laps: list[Lap]) -> str:
    if laps[0].blank_s is None or max(lap.seconds for lap in laps) <= PATIENCE_S:
        return ""
    blank_s = max(lap.blank_s for lap in laps)
    return "Shown" if blank_s <= PATIENCE_S else f"**None for {duration(blank_s)}**"
