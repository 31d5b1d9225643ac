"""Installs the committed files from a git address and from a wheel, with no Node on the PATH, and serves.

The dependencies come from the running environment, which saves installing torch twice.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.annotation.clips import write_clip  # noqa: E402
from tests.live import LiveSite  # noqa: E402


def files_in(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if "__pycache__" not in path.parts}


def install(scratch: Path) -> Path:
    from_git, from_wheel, tools = scratch / "from-git", scratch / "from-wheel", scratch / "tools"
    tools.mkdir()
    for tool in ("git", "sh", "env"):
        (tools / tool).symlink_to(f"/usr/bin/{tool}")
    env = os.environ | {"PATH": str(tools)}

    def pip(*arguments: str | Path) -> None:
        options = ["--quiet", "--cache-dir", str(scratch / "pip")]
        subprocess.run([sys.executable, "-m", "pip", *options, *arguments], env=env, check=True)

    # pip keeps what it built from a named commit, so the front end is built once.
    commit = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).strip()
    address = f"git+{ROOT.as_uri()}@{commit}"
    pip("install", "--no-deps", "--target", from_git, address)
    pip("wheel", "--no-deps", "--wheel-dir", scratch, address)
    [wheel] = scratch.glob("granreview-*.whl")
    pip("install", "--no-deps", "--target", from_wheel, wheel)
    assert files_in(from_wheel) == files_in(from_git)
    return from_git


def main(scratch: Path) -> None:
    installed = install(scratch)
    packaged = files_in(installed)
    os.chdir(scratch)

    site = LiveSite(scratch, {"PYTHONPATH": str(installed)}, program=installed / "bin" / "granreview")
    site.env.pop("GRANREVIEW_FRONTEND_DIR", None)
    served_from = site.python("from django.conf import settings; print(settings.FRONTEND_DIR)")
    assert Path(served_from).is_relative_to(installed.resolve()), served_from
    with site:
        [script] = re.findall(r'<script[^>]* src="(.*?)"', httpx.get(site.url, trust_env=False).text)
        httpx.get(site.url + script, trust_env=False).raise_for_status()
        client = site.sign_in()
        project = f"projects/{client.call('POST', 'projects/', name='From a wheel')['id']}/"
        clip = write_clip(scratch / "clip.mp4").read_bytes()
        upload = client.call("POST", f"{project}uploads/", files=[{"name": "a.mp4", "size": len(clip)}])["id"]
        client.put(f"uploads/{upload}/files/0/", content=clip).raise_for_status()
        client.finished(client.call("POST", f"{project}videos/", upload=upload))
    assert files_in(installed) == packaged, "The server wrote into its own package."


if __name__ == "__main__":
    main(Path(sys.argv[1]))
