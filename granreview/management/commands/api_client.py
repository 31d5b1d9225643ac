"""Regenerates the OpenAPI schema and the TypeScript client from the views."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser, call_command

FRONTEND = Path(__file__).resolve().parents[3] / "frontend"
GENERATED = [FRONTEND / "openapi.json", FRONTEND / "src" / "api" / "schema.d.ts"]


class Command(BaseCommand):
    help = "Regenerate frontend/openapi.json and the TypeScript client (in a checkout)."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--check", action="store_true", help="fail if either was out of date")

    def handle(self, *args: Any, check: bool, **options: Any) -> None:
        before = [path.read_bytes() for path in GENERATED] if check else []
        call_command("spectacular", format="openapi-json", file=GENERATED[0], fail_on_warn=check)
        subprocess.run([sys.executable, FRONTEND / "npm.py", "run", "--silent", "api"], check=True)
        if check and before != [path.read_bytes() for path in GENERATED]:
            raise CommandError("The API client was out of date; commit the regenerated files.")
