"""The process that keeps SAM and its embeddings in memory, so that a click is answered at once.

It starts with every server, so torch is imported only when someone first opens the tool.
"""

import json
import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from typing import Any

import numpy as np

from annotation.media.cursors import frame_at
from annotation.media.frame import to_rgb
from granreview.errors import InputError
from granreview.replacing import replacing
from inference.assist import link
from inference.assist.encoder import Encoder
from inference.engine.segment.sam_masks import Tile, click_tiles
lazy from inference.engine.segment.sam import Prompt, load_sam, outline_from
lazy from inference.engine.segment.sam_model import Embedding

logger = logging.getLogger(__name__)

_EMBEDDINGS_KEPT = 32  # 8 MB each, or 16 without bfloat16.
_TILES_AHEAD = 6  # Of one frame.


Levels = Sequence[int] | None  # Black and white, for footage of more than 8 bits.


class Assistant:
    def __init__(self) -> None:
        self._encoder = Encoder(self._encode, keep=_EMBEDDINGS_KEPT, ahead=2 * _TILES_AHEAD)
        self._status = {"state": "idle", "detail": ""}

    def _encode(self, key: tuple[str, int, Levels, Tile]) -> Embedding:
        if self._status["state"] != "ready":
            self._status = {"state": "loading", "detail": "Loading SAM; the first time, it downloads 150 MB."}
        try:
            sam = load_sam()
        except InputError as error:
            self._status = {"state": "unavailable", "detail": str(error)}
            raise
        self._status = {"state": "ready", "detail": ""}
        source, frame, levels, tile = key
        picture = frame_at(Path(source), frame)
        return sam.encode(to_rgb(picture.gray(), levels[1], levels[0]) if levels else picture.rgb(), tile)

    def status(self) -> dict[str, Any]:
        return self._status

    def prepare(
        self, source: str, frame: int, size_px: list[int], near: list[float], levels: Levels = None
    ) -> dict[str, Any]:
        tiles = sorted(
            click_tiles((size_px[0], size_px[1])), key=lambda tile: np.hypot(*(tile.centre_px - near))
        )
        keys = [(source, frame, levels and tuple(levels), tile) for tile in tiles[:_TILES_AHEAD]]
        self._encoder.prepare(keys)
        return self._status | {"encoded": self._encoder.has(keys[0])}

    def outline(
        self, source: str, frame: int, size_px: list[int], levels: Levels = None, **prompt: Any
    ) -> dict[str, Any]:
        def embedding_of(tile: Tile) -> Embedding:
            return self._encoder.get((source, frame, levels and tuple(levels), tile))

        # Leaves the import to the encoder's thread: two at once can deadlock.
        if self._status["state"] != "ready":
            embedding_of(click_tiles((size_px[0], size_px[1]))[0])
        outline_px, score = outline_from(Prompt(**prompt), (size_px[0], size_px[1]), embedding_of)
        return {"points": outline_px.round(2).tolist() if len(outline_px) >= 3 else [], "score": score}

    def answer(self, connection: Connection[Any, Any]) -> None:
        with suppress(OSError, EOFError), connection:
            action, arguments = json.loads(connection.recv_bytes())
            actions: dict[str, Any] = {
                "status": self.status,
                "prepare": self.prepare,
                "outline": self.outline,
            }
            try:
                answer = actions[action](**arguments)
            except InputError as error:
                answer = {"error": str(error)}
            except Exception:
                logger.exception("Click-to-outline failed.")
                answer = {"error": "Click-to-outline failed; the server's log has the details."}
            connection.send_bytes(json.dumps(answer).encode())


def main() -> None:
    assistant = Assistant()
    with Listener(authkey=link.key(), backlog=64) as listener:
        with replacing(link.address_file()) as partial:
            partial.write_text(str(listener.address), "utf-8")
        while True:
            with suppress(ConnectionError, EOFError, AuthenticationError):
                threading.Thread(target=assistant.answer, args=[listener.accept()], daemon=True).start()
