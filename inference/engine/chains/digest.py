"""A chain in one line, for the table of tracks."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from pydantic import TypeAdapter

from granreview.replacing import replacing
from inference.engine.chains.chain import Chain, centres
from inference.engine.chains.chains import Chains
from inference.engine.chains.poses import bridges_of, rows_of
from inference.engine.chains.tracklets import Tracklets


@dataclass(frozen=True)
class Digest:
    samples: int
    missing: int  # Frames between its ends that are neither seen nor bridged.
    translation_px: float
    rotation_deg: float | None


_STORED = TypeAdapter(dict[int, Digest])


def digest(chains: Chains, track: int) -> Digest:
    if track in chains.edited:
        return _digest(chains.tracklets, chains.edited[track])
    return stored_digests(chains.tracklets)[track]


@lru_cache(maxsize=4)
def stored_digests(tracklets: Tracklets) -> dict[int, Digest]:
    path = tracklets.folder / "digests.json"
    with tracklets.lock:
        if not path.exists():
            digests = {
                track: _digest.__wrapped__(tracklets, chain) for track, chain in tracklets.chains.items()
            }
            with replacing(path) as partial:
                partial.write_bytes(_STORED.dump_json(digests))
    return _STORED.validate_json(path.read_bytes())


@lru_cache(maxsize=8192)
def _digest(tracklets: Tracklets, chain: Chain) -> Digest:
    rows = rows_of(tracklets, chain)
    points, angles_deg = centres(rows), rows["angle_deg"][np.isfinite(rows["rotation_sd_deg"])]
    samples = len(rows) + len(bridges_of(tracklets, chain))
    return Digest(
        samples=samples,
        missing=chain.last - chain.first + 1 - samples,
        translation_px=round(float(abs(points[-1] - points[0])), 2),
        rotation_deg=round(float(angles_deg[-1] - angles_deg[0]), 2) if len(angles_deg) else None,
    )
