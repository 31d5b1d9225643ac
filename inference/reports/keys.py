import hashlib
import json
from typing import Any


def key_of(*parts: Any) -> str:
    """Names a stored file after everything that it was computed from, so a stale one is never found."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
