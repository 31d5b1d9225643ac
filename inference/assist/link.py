"""How the web server asks the resident process: one JSON message each way, over a local socket or pipe."""

import json
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac
from rest_framework.exceptions import APIException

PATIENCE_S = 120


class Unavailable(APIException):
    status_code = 503


def address_file() -> Path:
    return settings.DATA_DIR / "assist-address"


def key() -> bytes:
    return salted_hmac("assist", "key", algorithm="sha256").digest()


def ask(action: str, **arguments: Any) -> dict[str, Any]:
    try:
        with Client(address_file().read_text("utf-8"), authkey=key()) as connection:
            connection.send_bytes(json.dumps([action, arguments]).encode())
            if not connection.poll(PATIENCE_S):
                raise Unavailable("Click-to-outline is still getting ready; try again in a minute.")
            answer = json.loads(connection.recv_bytes())
    except (OSError, EOFError, AuthenticationError) as error:
        raise Unavailable(
            "Click-to-outline is not running; draw by hand, or try again in a moment."
        ) from error
    if "error" in answer:
        raise Unavailable(answer["error"])
    return answer
