"""The site, and what every app stands on: settings, accounts, projects and roles, jobs and events."""

import os

__version__ = "0.2.0"

# torch reads this when it loads. By default its threads spin a hundred times as long while they wait
# for each other, and training crawls as soon as a browser wants one of the same cores.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
