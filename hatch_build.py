"""Build hooks: dependencies come from requirements.txt, and the front end is built into the wheel."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        text = (Path(self.root) / "requirements.txt").read_text("utf-8")
        lines = text.partition("\n# Development")[0].splitlines()
        metadata["dependencies"] = [line for line in lines if line and not line.startswith("#")]


class FrontEnd(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        frontend = Path(self.root) / "frontend"
        if version == "editable" and (frontend / "dist" / "index.html").exists():
            return  # In a checkout, `run` rebuilds it whenever its sources change.

        env = os.environ | {"GRANREVIEW_FRONTEND_DIR": str(frontend / "dist")}
        for arguments in (["ci", "--no-audit", "--no-fund"], ["run", "build"]):
            subprocess.run([sys.executable, frontend / "npm.py", *arguments], check=True, env=env)
        if version != "editable":
            build_data["force_include"][str(frontend / "dist")] = "granreview/frontend"
