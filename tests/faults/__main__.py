"""Kills a real server's processes at random moments: `python -m tests.faults --kills 50 [--team]`."""

import time
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.faults.kills import Trial, random_plan
from tests.faults.lab import Lab, site_in
from tests.inference.engine import clips
from tests.team import TeamServers

UNFINISHED = "from granreview.models import Job; print(*Job.objects.filter(finished_at=None).values())"


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--team", action="store_true", help="PostgreSQL, two workers, and four restarts of Redis"
    )
    parser.add_argument(
        "--model", type=Path, help="one for simulated grains of 40 px; by default one is trained"
    )
    arguments = parser.parse_args()
    began_s = time.monotonic()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        servers = stack.enter_context(TeamServers()) if arguments.team else None
        model = arguments.model or clips.model()
        site = stack.enter_context(site_in(folder, servers.new_env("faults") if servers else {}))
        try:
            trial = Trial(Lab(site, model, servers), arguments.seed, print)
            trial.run(random_plan(arguments.kills, arguments.seed, arguments.team))
        except BaseException:
            print(f"The server's log:\n{site.log.read_text()}")
            print(site.python(UNFINISHED))
            raise
    annotator, reviewer, _ = trial.people
    print(
        f"Nothing was lost in {trial.kills.total()} kills: {len(annotator.confirmed)} label edits, "
        f"{len(reviewer.confirmed)} review edits, {len(trial.jobs)} jobs done once, "
        f"{trial.resumed} resumptions with identical tracks ({time.monotonic() - began_s:.0f} s)."
    )


if __name__ == "__main__":
    main()
