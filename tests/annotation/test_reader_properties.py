"""Whatever is done to a good file, a reader gives a result or one sentence, and never a crash.

FUZZ_EXAMPLES=2000 makes the search long, and different each time.
"""

import io
import json
import os
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from annotation.formats.documents import Folder
from annotation.formats.geometry import instances
from annotation.formats.reading import Problem, read_documents
from annotation.media import open_source
from annotation.media.archives import extract_zip, safe_path
from granreview.errors import InputError
from tests.annotation.clips import picture, write_clip
from tests.annotation.fixtures import labelme_file, png, square, zipped

LONG = int(os.environ.get("FUZZ_EXAMPLES", 0))
searching = settings(max_examples=LONG or 25, derandomize=not LONG)

PICTURE = {"id": 1, "width": 128, "height": 48}
POLYGON = [[0, 0, 9, 0, 9, 9]]
RUNS = {"size": [48, 128], "counts": [10, 5, 6129]}
CLASSES = [{"id": 1, "name": "grain"}]
LABEL_FILES = {
    "labelme": json.loads(labelme_file("a.png", [square(0, group_id=3)], flags={"wet": True})),
    "coco": {
        "images": [PICTURE | {"file_name": "a.png"}],
        "annotations": [
            {
                "id": at,
                "image_id": 1,
                "category_id": 1,
                "segmentation": one,
                "bbox": [0, 0, 9, 9],
                "iscrowd": 0,
            }
            for at, one in enumerate([POLYGON, RUNS])
        ],
        "categories": CLASSES,
    },
    "ytvis": {
        "videos": [PICTURE | {"file_names": ["a.png", "b.png"], "length": 2}],
        "annotations": [{"id": 1, "video_id": 1, "category_id": 1, "segmentations": [POLYGON, RUNS]}],
        "categories": CLASSES,
    },
}
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


@cache
def good_file(name):
    suffix, buffer = Path(name).suffix, io.BytesIO()
    if suffix == ".zip":
        return zipped({"run/1.png": b"grains" * 9, "run/砂.png": b"sand"})
    if suffix == ".txt":
        return b"1,1,10,10,20,20,1,1,1\n2,1,11.5,10,20,20,1,1,0.5\n"
    if suffix == ".tif":
        pages = np.array([picture(n)[:16, :16, 1] for n in range(3)], np.uint16)
        tifffile.imwrite(buffer, pages, imagej=True, compression="zlib")
    elif suffix in (".mp4", ".mkv", ".avi"):
        with TemporaryDirectory() as folder:
            return write_clip(Path(folder, name), 3, "mpeg4").read_bytes()
    else:
        exif = Image.Exif()
        exif[0x0112] = 6
        Image.fromarray(picture(1)[:16, :16]).save(buffer, Image.registered_extensions()[suffix], exif=exif)
    return buffer.getvalue()


def read_labels(folder):
    for document in read_documents(Folder(folder)):
        if not isinstance(document, Problem):
            instances(document.shapes)


@pytest.mark.parametrize(
    "suffix", ["png", "jpg", "bmp", "webp", "ppm", "tif", "mp4", "mkv", "avi", "zip", "txt"]
)
@searching
@given(data=st.data())
def test_damaged_bytes_never_crash_a_reader(suffix, data):
    content = bytearray(good_file(f"gt.{suffix}"))
    places = st.sampled_from(range(len(content)))
    for at, patch in data.draw(st.lists(st.tuples(places, st.binary(min_size=1, max_size=4)), max_size=4)):
        content[at : at + len(patch)] = patch
    with TemporaryDirectory() as folder, suppress(InputError):
        path = Path(folder, f"gt.{suffix}")
        path.write_bytes(content[: data.draw(st.none() | places)])
        if suffix == "zip":
            extract_zip(path, path.with_suffix(""), path.name)
        elif suffix == "txt":
            read_labels(path.parent)
        else:
            source = open_source(path)
            for frame in source.frames(0, 5):
                assert frame.rgb().shape[:2] == frame.gray().shape == (source.height_px, source.width_px)


def places_in(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places_in(inner)


@pytest.mark.parametrize("form", LABEL_FILES)
@settings(searching, max_examples=LONG or 80)
@given(data=st.data())
def test_any_value_anywhere_in_a_label_file_never_crashes_its_reader(form, data):
    content = json.loads(json.dumps(LABEL_FILES[form]))
    places = list(places_in(content))
    holder, key = places[data.draw(st.sampled_from(range(len(places))))]
    holder[key] = data.draw(any_json)
    with TemporaryDirectory() as folder, suppress(InputError):
        Path(folder, "a.png").write_bytes(png())
        Path(folder, "a.json").write_text(json.dumps(content))
        read_labels(Path(folder))


@searching
@given(st.lists(st.sampled_from(["/", "\\", "..", ".", "C:", "\0", " "]) | st.text(max_size=3)).map("".join))
def test_no_name_leads_outside_its_folder(name):
    with suppress(InputError):
        path = safe_path(name)
        assert os.path.normpath(Path("folder", path)).startswith(f"folder{os.sep}")
        assert not set(str(path)) & set("\\:\0") and unicodedata.is_normalized("NFC", str(path))
