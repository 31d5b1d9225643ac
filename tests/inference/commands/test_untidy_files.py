"""Files as people really have them measure the same as their clean twins, uploaded or on the command line."""

import json
import unicodedata
from fractions import Fraction
from functools import cache

import cv2
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scipy.spatial import KDTree

from annotation.media import open_source
from annotation.models import Video
from granreview.cli import main
from tests.annotation.clips import number_of, write_clip
from tests.annotation.fixtures import labelme_file, png, send_files, shapes_on, square, zipped  # noqa: F401
from tests.inference.engine.clips import clip, model, pictures_of

FRAMES = 4
BOM = b"\xef\xbb\xbf"
LOSSLESS = {"options": {"qp": "0"}}
MAC_FOLDER = unicodedata.normalize("NFD", "试验 é")


@cache
def greys():
    pictures = pictures_of(clip(seed=6, frames=31))[: FRAMES + 1]
    return [cv2.cvtColor(rgb[:200, :240], cv2.COLOR_RGB2GRAY) for rgb in pictures]


def film(path, change=lambda grey, later: grey, **options):
    def store(numbered):
        at = number_of(numbered)
        return np.dstack([change(greys()[at], greys()[at + 1])] * 3)

    return write_clip(path, FRAMES, store=store, **options)


def stills(folder, names, cut=np.s_[:]):
    folder.mkdir()
    for name, grey in zip(names, greys(), strict=False):
        Image.fromarray(grey[cut]).save(folder / name)
    return folder


def portrait_with_sound(folder):
    turned = {"change": lambda grey, _: np.rot90(grey, -1), "tag": lambda one: one.set_display_rotation(90)}
    untidy = film(folder / "砂 run 1 (copy).MOV", sound_s=1, **turned, **LOSSLESS)
    return untidy, film(folder / "clean.mp4", **LOSSLESS)


def odd_size(folder):
    untidy = film(folder / "odd.avi", lambda grey, _: grey[:199, :237], codec="rawvideo", pix_fmt="bgr24")
    return untidy, stills(folder / "clean", [f"{at}.png" for at in range(FRAMES)], np.s_[:199, :237])


def interlaced(folder):
    def comb(grey, later):
        return np.where(np.arange(len(grey))[:, None] % 2, later, grey)

    untidy = film(folder / "fields.avi", comb, options={"x264-params": "tff=1:qp=1"})
    return untidy, film(folder / "clean.mp4", **LOSSLESS)


def anamorphic(folder):
    def tag(stream):
        stream.cctx.sample_aspect_ratio = Fraction(4, 3)

    def squeeze(grey, _):
        return cv2.resize(grey, (180, 200), interpolation=cv2.INTER_AREA)

    return film(folder / "hdv.avi", squeeze, tag=tag, **LOSSLESS), film(folder / "clean.mp4", **LOSSLESS)


def ten_bits_in_sixteen(folder):
    pages, grey = np.array(greys()[:FRAMES]), {"photometric": "minisblack"}
    tifffile.imwrite(folder / "deep.TIF", np.rint(pages * (1023 / 255)).astype(np.uint16), **grey)
    tifffile.imwrite(folder / "clean.tif", pages, **grey)
    return folder / "deep.TIF", folder / "clean.tif"


def mixed_names(folder):
    untidy = stills(folder / MAC_FOLDER, ["IMG_1.JPG", "img_2.jpg", "IMG_3.jpeg", "img_10.jpg"])
    for name in ("Thumbs.db", ".DS_Store", "._IMG_1.JPG", "notes.txt"):
        (untidy / name).write_bytes(b"\0\5\26\7 clutter")
    return untidy, stills(folder / "clean", [f"{at}.jpg" for at in range(FRAMES)])


def files_of(path):
    paths = sorted(path.iterdir()) if path.is_dir() else [path]
    return {one.relative_to(path.parent).as_posix(): one.read_bytes() for one in paths}


def zipped_on_macos(files):
    """With resource forks, and with UTF-8 names that are not marked as such."""
    files = files | {f"__MACOSX/{MAC_FOLDER}/._img_2.jpg": b"\0\5\26\7 fork"}
    stand_in = "#" * len(MAC_FOLDER.encode())
    archive = zipped({name.replace(MAC_FOLDER, stand_in): data for name, data in files.items()})
    return archive.replace(stand_in.encode(), MAC_FOLDER.encode())


def measured(source, out, *more):
    main(["analyze", *map(str, (source, "--model", model(), "--out", out, "--fps", 30, *more))])
    return pd.read_csv(out / "measurements.csv")


@pytest.fixture
def uploaded(api, annotator, project, send_files, run_jobs):  # noqa: F811
    def add(files):
        client = api(annotator)
        client.post(f"/api/projects/{project.pk}/videos/", {"upload": send_files(client, files)})
        [job] = run_jobs()
        return job.error or Video.objects.get()

    return add


def same_pictures(source, twin):
    pairs = zip(source.frames(), twin.frames(), strict=True)
    return all(
        np.array_equal(one.gray(), other.gray()) and one.time_s == other.time_s for one, other in pairs
    )


@pytest.mark.parametrize(
    ("make", "within_px", "note"),
    [
        (portrait_with_sound, 0, ""),
        (odd_size, 0, ""),
        (mixed_names, 0, "numbering jumps"),
        (ten_bits_in_sixteen, 0.02, ""),
        (interlaced, 0.25, "interlaced"),  # These two hold fewer pixels than their twins.
        (anamorphic, 0.25, "not square"),
    ],
)
def test_untidy_footage_measures_as_its_clean_twin(make, within_px, note, uploaded, tmp_path, capsys):
    untidy, clean = make(tmp_path)
    rows = measured(untidy, tmp_path / "untidy result")
    assert note in capsys.readouterr().err
    twin = measured(clean, tmp_path / "clean result")
    assert twin.track_id.nunique() > 10
    if within_px == 0:
        pd.testing.assert_frame_equal(rows, twin)
    else:
        places = [np.c_[one.x_px, one.y_px, 1000 * one.frame] for one in (rows, twin)]
        off_px = KDTree(places[0]).query(places[1])[0]
        assert np.median(off_px) < within_px and np.mean(off_px < 2) > 0.9

    video = uploaded(files_of(untidy))
    assert same_pictures(video.open(), open_source(untidy)) and note in " ".join(video.notes)


def test_a_zip_made_on_macos(uploaded, tmp_path):
    untidy, clean = mixed_names(tmp_path)
    (tmp_path / "Archive.zip").write_bytes(zipped_on_macos(files_of(untidy)))
    video = uploaded(files_of(tmp_path / "Archive.zip"))
    assert video.name == "试验 \u00e9" and same_pictures(video.open(), open_source(clean))
    with pytest.raises(SystemExit, match="is a zip archive; unpack it"):
        measured(tmp_path / "Archive.zip", tmp_path / "result")


def test_an_iphones_photograph_is_refused_by_name(uploaded, tmp_path):
    (tmp_path / "IMG_1.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    assert "export it as JPEG" in uploaded(files_of(tmp_path / "IMG_1.HEIC"))
    with pytest.raises(SystemExit, match="export it as JPEG"):
        measured(tmp_path / "IMG_1.HEIC", tmp_path / "result")


def test_labels_with_a_byte_order_mark(api, annotator, project, send_files, run_jobs, tmp_path):  # noqa: F811
    shape = square(5, label="砾石")
    text = json.dumps(json.loads(labelme_file("..\\图 片\\砂 1.png", [shape])), ensure_ascii=False, indent=2)
    files = {"砂 1.json": BOM + text.replace("\n", "\r\n").encode(), "砂 1.png": png()}
    client = api(annotator)
    started = client.post(
        f"/api/projects/{project.pk}/imports/", {"upload": send_files(client, files)}
    ).json()
    run_jobs()
    client.post(f"/api/imports/{started['id']}/apply/", BOM + b"{}", content_type="application/json")
    run_jobs()
    [imported] = shapes_on(client, Video.objects.get()).values()

    (tmp_path / "in").mkdir()
    for name, data in files.items():
        (tmp_path / "in" / name).write_bytes(data)
    main(["convert", str(tmp_path / "in"), "--to", "labelme", "--out", str(tmp_path / "out")])
    [converted] = json.loads((tmp_path / "out" / "砂 1.json").read_bytes())["shapes"]
    assert [(one["label"], one["points"]) for one in (imported, converted)] == [("砾石", shape["points"])] * 2
