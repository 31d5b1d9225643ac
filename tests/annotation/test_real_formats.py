"""Other people's label files, each against the result that is recorded beside it."""

import json
from collections import Counter
from pathlib import Path

import pytest
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from annotation.formats import instances, labelme
from annotation.formats.converting import convert
from annotation.formats.documents import Folder
from annotation.formats.reading import read_documents
from annotation.formats.segmentation import box_of
from granreview.errors import InputError

FORMATS = Path(__file__).resolve().parents[3] / "shared" / "formats"
pytestmark = pytest.mark.skipif(not FORMATS.is_dir(), reason="The samples in ../shared/formats are absent.")


def recorded(name):
    return json.loads((FORMATS / name).read_text("utf-8")) if FORMATS.is_dir() else {}


REAL, CASES = recorded("labelme/expected.json"), recorded("cases/cases.json")


def read(folder, name, encoding=None):
    [document] = read_documents(Folder(FORMATS / folder), encoding, [name])
    return document


def converted(tmp_path, name, to, encoding=None):
    convert(FORMATS / name, to, tmp_path / to, encoding)
    [path] = (tmp_path / to).rglob("*.json")
    return path


@pytest.mark.parametrize("name", REAL)
def test_a_real_file_is_read_and_survives_a_round_trip(tmp_path, name):
    expected, document = REAL[name], read("labelme", name)
    assert Counter(shape.shape_type for shape in document.shapes) == expected["shapes_by_type"]
    assert sorted({shape.label for shape in document.shapes}) == expected["labels"]
    assert {shape.group_id for shape in document.shapes} - {None} == set(expected["group_ids"]) - {"null"}
    assert (document.size_px or (None, None)) == (expected["width"], expected["height"])
    assert (document.image is None) == (expected["image"] == "absent")

    original = json.loads((FORMATS / "labelme" / name).read_bytes())
    written = json.loads(converted(tmp_path, f"labelme/{name}", "labelme").read_bytes())
    for key in original.keys() - {"shapes", "imagePath", "imageData"}:
        assert written[key] == original[key]
    for before, after in zip(original["shapes"] or [], written["shapes"], strict=True):
        if before.get("shape_type") == "rectangle" and len(before["points"]) == 4:
            before["points"] = before["points"][::2]
        mended = {"flags": {}} if before.get("flags", {}) is None else {}
        mended |= {"group_id": None} if before.get("group_id") == "null" else {}
        assert after.items() >= (before | mended).items()
    if document.image is not None:
        assert (next(labelme.read_folder(tmp_path / "labelme")).load_rgb() == document.load_rgb()).all()

    coco = COCO(converted(tmp_path, f"labelme/{name}", "coco"))
    assert all(coco_mask.area(coco.annToRLE(annotation)) > 0 for annotation in coco.anns.values())


@pytest.mark.parametrize("name", CASES)
def test_an_awkward_case_gives_its_expected_result(tmp_path, name):
    expected = CASES[name]["expected"]
    encoding = expected.get("encoding")
    document = read("cases", name, encoding)
    grains = instances(document.shapes)
    coco = COCO(converted(tmp_path, f"cases/{name}", "coco", encoding))
    [annotation] = coco.anns.values()
    mask = coco.annToMask(annotation)
    written = json.loads(converted(tmp_path, f"cases/{name}", "labelme", encoding).read_bytes())["shapes"]
    found = {
        "width": document.size_px[0],
        "height": document.size_px[1],
        "encoding": encoding,
        "image_name": document.image.name,
        "shapes_by_type": Counter(shape["shape_type"] for shape in written),
        "labels": [shape["label"] for shape in written],
        "group_ids": list({shape["group_id"] for shape in written}),
        "grains": len(grains),
        "parts": len(grains[0].polygons),
        "bbox_xywh": box_of(grains[0]),
        "pixel_area": mask.sum(),
        "polygon_area": grains[0].area_px2,
        "axis": next((shape["points"] for shape in written if shape["shape_type"] == "line"), None),
        "kept_keys": [key for key in expected.get("kept_keys", []) if key in written[0]],
        "inside_xy": [[x, y] for x, y in expected.get("inside_xy", []) if mask[y, x]],
        "outside_xy": [[x, y] for x, y in expected.get("outside_xy", []) if not mask[y, x]],
    }
    for key in expected.keys() - {"bright_pixel_xy", "axis_length"}:
        assert found[key] == expected[key], key
    if "bright_pixel_xy" in expected:
        x, y = expected["bright_pixel_xy"]
        assert mask[y, x] and document.load_rgb()[y, x].min() > 200
    if encoding:
        with pytest.raises(InputError, match="not UTF-8"):
            convert(FORMATS / "cases" / name, "labelme", tmp_path / "garbled")
