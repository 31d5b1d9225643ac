import base64
import contextlib
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from scipy import ndimage

from annotation.formats import Shape, instances, labelme
from annotation.formats.converting import WRITERS, convert
from annotation.formats.geometry import polygon_area_px2
from annotation.formats.identities import IdentityCheck
from annotation.formats.masks import mask_outlines
from annotation.formats.segmentation import describe, shapes_from
from granreview.cli import main
from granreview.errors import InputError
from tests.annotation.fixtures import labelme_file, png, square

masks = arrays(bool, st.tuples(st.integers(1, 40), st.integers(1, 40))).filter(np.any)


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@given(masks)
def test_run_lengths_survive_the_trip_through_a_mask_shape(mask):
    rle = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    rle = {"size": rle["size"], "counts": rle["counts"].decode()}
    [instance] = instances(shapes_from(rle, None, "grain", "It"))
    assert describe(instance, mask.shape[::-1]) == (rle, coco_mask.toBbox(rle).tolist(), mask.sum())


@given(masks)
def test_mask_outlines_enclose_exactly_the_filled_pixels(mask):
    assert sum(map(polygon_area_px2, mask_outlines(mask))) == ndimage.binary_fill_holes(mask).sum()


def test_parts_merge_by_label_and_group_and_lines_have_no_area():
    raw = [
        square(0, group_id=0),
        square(20, group_id=0),
        square(40),
        square(60),
        square(0, group_id=0, label="b"),
    ]
    shapes = [Shape(**one) for one in raw]
    shapes += [Shape("grain", "line", [[0, 0], [9, 9]], 0), Shape("c", "circle", [[9, 9], [9, 4]])]
    assert [one.area_px2 for one in instances(shapes)] == pytest.approx([200, 100, 100, 100, 25 * np.pi])


def test_coco_loads_in_pycocotools_without_axes_or_regions(tmp_path, capsys):
    axis = square(0, shape_type="line", points=[[0, 15], [10, 15]], group_id=5)
    shapes = [axis, square(0, group_id=5, label="砂"), square(30, label="__ignore__")]
    write_files(tmp_path / "in", {"a.json": labelme_file("a.png", shapes), "a.png": png()})
    main(["convert", str(tmp_path / "in"), "--to", "coco", "--out", str(tmp_path / "out")])
    assert "2 lines, points and regions were left out" in capsys.readouterr().out
    coco = COCO(tmp_path / "out" / "annotations.json")
    [annotation] = coco.anns.values()
    assert (annotation["id"], coco_mask.area(coco.annToRLE(annotation)), coco.cats[1]["name"]) == (
        1,
        100,
        "砂",
    )
    assert (tmp_path / "out" / "images" / coco.imgs[1]["file_name"]).read_bytes() == png()


def test_mot_counts_from_one_and_merges_parts(tmp_path):
    files = {
        f"run_{n}.json": labelme_file("", [square(n, group_id=0), square(20, group_id=0)]) for n in (0, 2)
    }
    convert(write_files(tmp_path / "in", files), "mot", tmp_path / "out")
    assert (
        tmp_path / "out/run/gt/gt.txt"
    ).read_text() == "1,1,1,11,30,10,1,1,-1,-1\n3,1,3,11,28,10,1,1,-1,-1\n"
    convert(tmp_path / "out", "ytvis", tmp_path / "tracks")
    [track] = json.loads((tmp_path / "tracks/annotations.json").read_text())["annotations"]
    assert track["bboxes"] == [[0, 10, 30, 10], [2, 10, 28, 10]]


@pytest.mark.parametrize(
    "text", ["1,2,11.5,21,5,6,1\r\n", "\ufeffframe;id;x;y;w;h\n1;2;11,5;21;5;6\n\n", "1 2 11.5 21 5 6"]
)
def test_mot_as_people_save_it(tmp_path, text):
    convert(write_files(tmp_path, {"run/gt.txt": text.encode()}) / "run/gt.txt", "labelme", tmp_path / "out")
    [shape] = json.loads((tmp_path / "out/run/run_000000.json").read_text())["shapes"]
    assert (shape["points"], shape["group_id"]) == ([[10.5, 20], [15.5, 26]], 2)


@pytest.mark.parametrize("mixed_sizes", [False, True])
def test_identities_are_believed_when_the_bed_turns_but_not_when_shuffled(mixed_sizes):
    random = np.random.default_rng(0)
    centres = np.array([x + 1j * y for x in range(-150, 150, 30) for y in range(-150, 150, 30)])
    radii = random.uniform(6, 14, 100) if mixed_sizes else np.full(100, 12)

    def believed(ids):
        check = IdentityCheck()
        for frame, (turn, order) in enumerate([(1, range(100)), (np.exp(1j), ids)]):
            circles = zip(centres * turn, radii, order, strict=True)
            check.add(
                frame,
                [Shape("g", "circle", [[c.real, c.imag], [c.real + r, c.imag]], n) for c, r, n in circles],
            )
        return check.is_plausible()

    assert believed(range(100))
    assert not believed(random.permutation(100).tolist())


def test_a_byte_order_mark_is_read_and_another_encoding_is_asked_for(tmp_path):
    text = json.dumps(json.loads(labelme_file("a.png", [square(0, label="砂粒")])), ensure_ascii=False)
    write_files(tmp_path, {"a.png": png(), "a.json": text.encode("utf-8-sig")})
    assert next(labelme.read_folder(tmp_path)).shapes[0].label == "砂粒"
    (tmp_path / "a.json").write_bytes(text.encode("gbk"))
    with pytest.raises(InputError, match=r"not UTF-8.*--encoding"):
        next(labelme.read_folder(tmp_path))
    assert next(labelme.read_folder(tmp_path, "gbk")).shapes[0].label == "砂粒"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[" * 100_000, "nested"),
        (labelme_file("", [square(0, points=[[0, 0]] * 20_001)]), "limit of 20,000"),
        (labelme_file("", [square(float("nan"))]), "not two numbers"),
        (labelme_file("", [square(0, label="a\0")]), "not text"),
        (labelme_file("", [square(0, group_id="left")]), "group_id"),
        (labelme_file("", [], imageData=base64.b64encode(png()).decode(), imageWidth=5), "drawn on 5×48"),
    ],
    ids=range(6),
)
def test_a_bad_file_names_the_cause_and_nothing_is_written(tmp_path, data, cause):
    write_files(tmp_path / "in", {"a.json": labelme_file("", []), "b.json": data})
    with pytest.raises(InputError, match=cause):
        convert(tmp_path / "in", "labelme", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_names_inside_a_file_cannot_write_outside_the_output(tmp_path):
    content = {"images": [{"id": 1, "file_name": "../../up.jpg"}], "annotations": [], "categories": []}
    convert(
        write_files(tmp_path / "in", {"a.json": json.dumps(content).encode()}), "labelme", tmp_path / "a/out"
    )
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("up.*")] == ["a/out/up.json"]


RLE = {"size": [4, 3], "counts": [5, 2, 5]}
CATEGORIES = [{"id": 1, "name": "grain"}]
WHOLE_FILES = [
    json.loads(labelme_file("a1.png", [square(0, group_id=1)], flags={"a": True})),
    {
        "images": [{"id": 1, "file_name": "a1.png", "width": 3, "height": 4}],
        "categories": CATEGORIES,
        "annotations": [
            {"image_id": 1, "category_id": 1, "segmentation": RLE, "track_id": 1},
            {"image_id": 1, "category_id": 1, "segmentation": [[0, 0, 2, 0, 2, 2]], "bbox": [0, 0, 2, 2]},
        ],
    },
    {
        "videos": [{"id": 1, "file_names": ["v/1.jpg", "v/2.jpg"], "width": 3, "height": 4}],
        "categories": CATEGORIES,
        "annotations": [{"id": 1, "video_id": 1, "category_id": 1, "segmentations": [RLE, None]}],
    },
]
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=4)
    | st.sampled_from(["..", "/"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@pytest.mark.parametrize("whole", WHOLE_FILES, ids=["labelme", "coco", "ytvis"])
@given(data=st.data())
def test_any_value_anywhere_is_converted_or_refused_with_a_sentence(whole, data):
    content = json.loads(json.dumps(whole))
    node, key = data.draw(st.sampled_from(list(places(content))))
    node[key] = data.draw(values)
    with tempfile.TemporaryDirectory() as scratch, contextlib.suppress(InputError):
        source = write_files(Path(scratch, "in"), {"a.json": json.dumps(content).encode()})
        assert convert(source, data.draw(st.sampled_from(list(WRITERS))), Path(scratch, "out"))


@pytest.mark.parametrize(
    "line", [",2,11,21,5,6,1", "#DIV/0!,2,11,21,5,6,1", "2,2,,21,5,6,1", '2,2,"1,100.5",21,5,6,1']
)
def test_a_mot_row_with_a_missing_number_is_refused_not_shifted(tmp_path, line):
    write_files(tmp_path, {"gt.txt": f"1,2,11,21,5,6,1\n{line}".encode()})
    with pytest.raises(InputError, match="Line 2"):
        convert(tmp_path / "gt.txt", "labelme", tmp_path / "out")
