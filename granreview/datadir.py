"""Where a server keeps everything, and the secret key that it makes there on first use."""

import os
import secrets
import tempfile
from pathlib import Path

import platformdirs


def data_dir() -> Path:
    chosen = os.environ.get("GRANREVIEW_DATA") or platformdirs.user_data_dir("granreview", appauthor=False)
    folder = Path(chosen).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as partial:  # Owner-only.
            partial.write(secrets.token_urlsafe(50))
        Path(partial.name).replace(path)
    return path.read_text("ascii")
