import cv2
import pytest

from inference.engine.analysis import analyse
from inference.engine.options import AnalyseOptions
from inference.engine.results import Result
from inference.engine.track import stream
from tests.inference.engine.clips import Pictures, clip, model, pictures_of

OPTIONS = AnalyseOptions(masks_every=25)


@pytest.fixture(scope="module")
def pictures():
    pictures = [picture.copy() for picture in pictures_of(clip(seed=5, frames=130, speed=0.4))]
    for picture in pictures[25:95]:  # So that lost grains are a part of what is saved.
        picture[:, 120:280] = 60
    return pictures


def analysed(pictures, folder, options=OPTIONS, stop_after=None):
    """The frames that were tracked."""
    tracked = []

    def watch(progress):
        if progress.stage == "Tracking":
            tracked.append(progress.done - 1)
            if tracked[-1] == stop_after:
                raise KeyboardInterrupt

    if stop_after is None:
        analyse(Pictures(pictures), model(), folder, options, watch)
    else:
        with pytest.raises(KeyboardInterrupt):
            analyse(Pictures(pictures), model(), folder, options, watch)
    return tracked


def contents(folder):
    masks = {path.name: cv2.imread(str(path), -1).tobytes() for path in folder.glob("masks/*")}
    return [
        (folder / name).read_bytes() for name in ("poses.parquet", "grains.parquet", "result.json")
    ], masks


def test_an_analysis_that_is_interrupted_twice_gives_the_same_files(pictures, tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "CHECKPOINT_GAP_S", 0)
    analysed(pictures, tmp_path / "whole")
    analysed(pictures, tmp_path / "broken", stop_after=70)
    assert analysed(pictures, tmp_path / "broken", stop_after=100)[0] == 65
    assert len(Result(tmp_path / "broken").window(0, 1)[0]) > 10
    assert analysed(pictures, tmp_path / "broken")[0] == 95
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")
    assert not (tmp_path / "broken/live").exists()


def test_other_options_start_afresh(pictures, tmp_path):
    analysed(pictures, tmp_path, stop_after=55)
    assert analysed(pictures, tmp_path, AnalyseOptions(grain_px=42), stop_after=3) == [0, 1, 2, 3]


def test_other_footage_with_the_same_first_frame_starts_afresh(pictures, tmp_path):
    analysed(pictures, tmp_path / "reused", stop_after=85)
    other = pictures[:20] + pictures[19::-1]
    assert analysed(other, tmp_path / "reused")[0] == 0
    analysed(other, tmp_path / "clean")
    assert contents(tmp_path / "reused") == contents(tmp_path / "clean")
