"""A small simulated clip for every test that needs pictures, and random edits."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import strategies as st

from annotation.media import open_source
from annotation.media.cursors import frame_at
from inference.engine.chains.chain import LAST_FRAME
from inference.engine.chains.edited import EditedResult
from inference.engine.chains.edits import EDIT_KINDS, Edit, Link
from inference.engine.chains.preparation import prepare
from inference.engine.chains.registration import register
from inference.engine.chains.tracklets import Tracklets
from inference.engine.simulate import SimulateOptions, simulate
from tests.inference.engine.chains.planting import Tables


@dataclass(frozen=True)
class Scene:
    folder: Path
    options: SimulateOptions

    @property
    def clip(self):
        return self.folder / "clip.mp4"

    def tables(self, **options):
        return Tables.of_truth(self.folder, self.options, **options)

    def scan(self, tables, folder):
        return prepare(Tracklets(tables.write(folder)), open_source(self.clip))

    def register(self, question):
        pictures = (frame_at(self.clip, frame).gray() for frame in (question.before, question.after))
        return register(question, *pictures)

    def inner_tracks(self):
        """Those that stay well away from the picture's edges, where an end is no surprise."""
        poses, options = self.tables().poses, self.options
        inside = poses.x_px.between(60, options.width_px - 60) & poses.y_px.between(
            60, options.height_px - 60
        )
        always = inside.groupby(poses.track_id).all()
        return always.index[always].tolist()


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    options = SimulateOptions(width_px=400, height_px=300, frames=60, grain_px=44, seed=3)
    simulate(folder := tmp_path_factory.mktemp("scene"), options)
    return Scene(folder, options)


def all_rows(tracks):
    """Of anything with `Result`'s reading methods."""
    blocks = list(tracks.blocks())
    return pa.concat_tables(blocks).to_pandas() if blocks else pd.DataFrame({"frame": [], "track_id": []})


def track_rows(chains, track):
    return EditedResult(chains).track(track).to_pandas().set_index("frame")


@st.composite
def edits(draw, chains, frames=60):
    """Any edit of the first few tracks or the newest, sensible or not."""
    ids = sorted(chains.all)
    track = st.sampled_from(sorted({*ids[:4], *ids[-4:]}))
    kind = draw(st.sampled_from(EDIT_KINDS))
    size = 2 if kind in ("swap", "merge", "reassign", "relink") else 1
    tracks = draw(st.lists(track, min_size=size, max_size=size, unique=True))
    first = draw(st.integers(0, frames - 1))
    last = draw(st.sampled_from([LAST_FRAME, first, first + 7]))
    links = [Link(tracks[0], first, tracks[-1], first + draw(st.integers(1, 3)))]
    links += [Link(tracks[-1], first, tracks[0], first + 1)] * draw(st.integers(0, 1))
    rows = chains.rows(tracks[0], first, first)
    x, y = (float(rows[name][0]) if len(rows) else 50.0 for name in ("x_px", "y_px"))
    outline = [[x - 15, y - 12], [x + 19, y - 10], [x + 2, y + 20]]
    return Edit(
        kind,
        tracks,
        first,
        last,
        links if kind == "relink" else [],
        draw(st.sampled_from([-30, 2.5])),
        outline,
    )
