"""Prints each feature's CPU time and each screen's longest freeze, at a realistic size and ten times that.

No process starts within a lap, so a fixed cost hides little. docs/timings.md has the method.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

from benchmarks.timings.table import PATIENCE_S, TIMES, duration

NOISE = 1.2  # What is linear comes out a little either side of ten.


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.growth", description=__doc__)
    parser.add_argument("--only", choices=["tracks", "labels", "lists"])
    only = parser.parse_args().only
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    for name in ("DATABASE_URL", "REDIS_URL"):  # It must never fill a real server.
        os.environ.pop(name, None)
    django.setup()
    call_command("migrate", verbosity=0)

    from benchmarks.growth.features import GROUPS, Study
    from benchmarks.growth.inputs import Size
    from benchmarks.growth.pages import freezes_s
    from granreview.models import User

    user, studies = User.objects.create(username="supervisor"), []
    # The first only imports and compiles.
    for size in (Size(100, 200, 5, 2), Size(200, 900, 25, 100), Size(500, 3600, 100, 1000)):
        with TemporaryDirectory() as folder:
            studies.append(Study(user, Path(folder), size))
        for name in [only] if only else GROUPS:
            GROUPS[name](studies[-1])

    print("| Feature | Realistic | Ten times | Growth |\n|---|--:|--:|--:|")
    _, usual, large = studies
    for feature, cpu_s in usual.cpu_s.items():
        times = large.cpu_s[feature] / cpu_s
        growth = f"**{times:.1f}×**" if times > NOISE * TIMES else f"{times:.1f}×"
        print(f"| {feature} | {duration(cpu_s)} | {duration(large.cpu_s[feature])} | {growth} |", flush=True)
    if only:
        return

    print("\n| Longest freeze | Realistic | Ten times |\n|---|--:|--:|")
    usual_s, large_s = freezes_s([usual, large])
    for screen in usual_s:
        laps_s = (usual_s[screen], large_s[screen])
        cells = (f"**{duration(lap_s)}**" if lap_s > PATIENCE_S else duration(lap_s) for lap_s in laps_s)
        print(f"| {screen} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
