"""Builds a wheel from the committed files, with no Node on the PATH, and serves its front end from elsewhere.

The wheel's dependencies come from the running environment, which saves installing torch twice.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.live import LiveSite  # noqa: E402


def main(scratch: Path) -> None:
    installed, tools = scratch / "installed", scratch / "tools"
    tools.mkdir()
    for tool in ("git", "sh", "env"):
        (tools / tool).symlink_to(f"/usr/bin/{tool}")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", str(installed)]
    subprocess.run([*install, f"git+{ROOT.as_uri()}"], env=os.environ | {"PATH": str(tools)}, check=True)

    site = LiveSite(scratch, {"PYTHONPATH": str(installed)}, program=installed / "bin" / "granreview")
    site.env.pop("GRANREVIEW_FRONTEND_DIR", None)
    served_from = site.python("from django.conf import settings; print(settings.FRONTEND_DIR)")
    assert Path(served_from).is_relative_to(installed.resolve()), served_from
    with site:
        [script] = re.findall(r'<script[^>]* src="(.*?)"', httpx.get(site.url, trust_env=False).text)
        httpx.get(site.url + script, trust_env=False).raise_for_status()
        assert site.sign_in().call("POST", "projects/", name="From a wheel")["id"]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
