import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from annotation.imports.actions import import_folder_now
from annotation.models import StoredShape, Video
from annotation.videos.ingest import add_video_now
from tests.annotation.clips import number_of
from tests.annotation.fixtures import edit, labelme_file, png, shapes_on, square, zipped


@pytest.fixture
def client(api, annotator):
    return api(annotator)


@pytest.fixture
def preview(client, project, send_files, run_jobs):
    def start(files, **options):
        body = {"upload": send_files(client, files), **options}
        started = client.post(f"/api/projects/{project.pk}/imports/", body).json()
        run_jobs()
        return client.get(f"/api/imports/{started['id']}/").json()

    return start


@pytest.fixture
def apply(client, run_jobs):
    def finish(pending, **options):
        response = client.post(f"/api/imports/{pending['id']}/apply/", options)
        run_jobs()
        return (
            client.get(f"/api/imports/{pending['id']}/").json()
            if response.status_code == 202
            else response.json()
        )

    return finish


@pytest.fixture
def export(client, project, run_jobs):
    def download(format, **options):
        started = client.post(f"/api/projects/{project.pk}/exports/", {"format": format, **options}).json()
        run_jobs()
        with zipfile.ZipFile(
            io.BytesIO(client.get(f"/api/exports/{started['id']}/labels.zip").getvalue())
        ) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return download


def frame_file(number, *shapes, **others):
    return {f"clip_{number:06d}.json": labelme_file(f"clip_{number:06d}.jpg", list(shapes), **others)}


def test_the_preview_gives_each_file_its_frame_or_its_reason(preview, apply, client, video):
    files = frame_file(30, square(0)) | frame_file(99, square(0)) | frame_file(2, square(0), imageWidth=64)
    files |= {"broken.json": b"{", "notes.json": b'{"a": 1}', "lost.json": labelme_file("lost.jpg", [])}
    pending = preview({"labels.zip": zipped(files)})
    assert [(one["target"], one["frame"]) for one in pending["preview"]["matched"]] == [("clip.mp4", 30)]
    reasons = {problem["file"]: problem["reason"] for problem in pending["preview"]["problems"]}
    assert len(reasons) == 4
    assert "no frame 99" in reasons["labels/clip_000099.json"]
    assert "drawn on 64×48" in reasons["labels/clip_000002.json"]
    assert "not valid JSON" in reasons["labels/broken.json"]
    assert "not among the files" in reasons["labels/lost.json"]

    assert "Nothing was imported" in apply(pending)["detail"]
    assert not StoredShape.objects.exists()
    assert (
        apply(pending, skip_problems=True)["state"]
        == apply(pending, skip_problems=True)["state"]
        == "applied"
    )
    assert [shape["origin"] for shape in shapes_on(client, video, 30).values()] == ["imported"]


@pytest.mark.parametrize(
    ("existing", "lefts"), [("replace", [50]), ("add", [0, 50]), ("skip", [0]), ("refuse", [0])]
)
def test_existing_shapes_are_overwritten_only_when_asked(preview, apply, client, video, existing, lefts):
    edit(client, video, "b1", ("a", None, square(0, group_id=1)))
    pending = preview(frame_file(0, square(50, group_id=1)) | frame_file(1, square(50)))
    assert pending["preview"]["matched"][0]["existing_shapes"] == 1
    apply(pending, existing=existing)
    shapes = shapes_on(client, video).values()
    assert [shape["points"][0][0] for shape in shapes] == lefts
    assert len({shape["group_id"] for shape in shapes}) == len(lefts)
    assert len(shapes_on(client, video, 1)) == (existing != "refuse")


def test_an_edit_after_the_preview_stops_the_whole_import(preview, apply, client, video):
    photo = {"p.json": labelme_file("p.png", [square(0)]), "p.png": png()}
    pending = preview(photo | frame_file(0, square(50)) | frame_file(1, square(50)))
    edit(client, video, "b1", ("a", None, square(0)), frame=1)
    assert "edited after the preview" in apply(pending, existing="replace")["error"]
    assert (StoredShape.objects.count(), Video.objects.count()) == (1, 1)


def test_names_that_count_from_one_are_noticed(preview, video):
    files = {"0007.json": labelme_file("0007.png", [square(0)]), "0007.png": png(6)}
    found = preview(files, video=video.pk)["preview"]
    assert (found["matched"][0]["frame"], len(found["notes"])) == (6, 1)
    found = preview(files, video=video.pk, first_number=0)["preview"]
    assert found["matched"][0]["frame"] == 7
    assert "do not look like" in found["notes"][0]


def test_a_sequence_is_matched_by_its_own_file_names(project, client, tmp_path):
    for folder in ("run", "labels"):
        (tmp_path / folder).mkdir()
    for number in range(3):
        (tmp_path / "run" / f"cam{7200 + number}.png").write_bytes(png(number))
    (tmp_path / "labels" / "cam7201.json").write_bytes(labelme_file("cam7201.tif", [square(0)]))
    video = add_video_now(project, None, tmp_path / "run")
    import_folder_now(project, None, tmp_path / "labels")
    assert len(shapes_on(client, video, 1)) == 1


def test_image_path_never_reads_the_servers_disk(preview, tmp_path):
    (tmp_path / "private.png").write_bytes(png())
    for path in (str(tmp_path / "private.png"), "../" * 20 + str(tmp_path / "private.png")):
        found = preview({"a.json": labelme_file(path, [square(0)])})["preview"]
        assert found["matched"] == []
        assert "not among the files" in found["problems"][0]["reason"]


def test_a_photograph_of_the_same_name_is_reused_only_if_it_is_the_same_picture(preview, apply):
    def files(number):
        return {"IMG_1.json": labelme_file("IMG_1.png", [square(0)]), "IMG_1.png": png(number)}

    apply(preview(files(1)))
    assert preview(files(1))["preview"]["matched"][0]["existing_shapes"] == 1
    assert preview(files(200))["preview"]["matched"][0]["video"] is None


def test_a_labelme_round_trip_keeps_everything_and_names_the_right_frame(preview, apply, export, video):
    shapes = [
        square(
            0.1 + 0.2, group_id=0, description="砂", attributes={"wet": [1, None]}, flags={"occluded": True}
        ),
        square(0, shape_type="line", points=[[30, 15], [10, 15]], group_id=0),
        square(0, shape_type="circle", points=[[-3.5, 4], [1e-9, 500.25]], label="bead"),
    ]
    apply(preview(frame_file(21, *shapes, flags={"blurred": True}, camera={"gain": 2})))
    files = export("labelme", video=video.pk)
    content = json.loads(files["clip/clip_000021.json"])
    assert (content["shapes"], content["flags"], content["camera"]) == (
        shapes,
        {"blurred": True},
        {"gain": 2},
    )
    assert number_of(np.array(Image.open(io.BytesIO(files[f"clip/{content['imagePath']}"])))) == 21


@pytest.mark.parametrize("format", ["labelme", "coco", "ytvis", "mot"])
def test_each_export_imports_onto_the_same_frames_with_the_same_identities(
    preview, apply, export, client, video, format
):
    for frame in (4, 9):
        grains = [(f"g{n}", None, square(20 * n + frame / 4, group_id=n)) for n in (1, 3)]
        edit(client, video, "b1", *grains, ("p", None, square(90, proposal=True)), frame=frame)
    assert apply(preview({"out.zip": zipped(export(format))}), existing="replace")["state"] == "applied"
    for frame in (4, 9):
        found = [
            (shape["group_id"], shape["points"][0]) for shape in shapes_on(client, video, frame).values()
        ]
        assert found == [(n, [20 * n + frame / 4, 10]) for n in (1, 3)]


def test_labels_that_look_alike_are_pointed_out(preview, apply, video):
    apply(preview(frame_file(0, square(0) | {"label": "grain"})))
    [note] = preview(frame_file(1, square(0) | {"label": "Grain "}))["preview"]["notes"]
    assert note.startswith("“Grain ” and “grain” differ only")


def test_ids_that_restart_in_each_image_make_no_tracks(preview, apply, export, video):
    files = {}
    for frame, order in enumerate([(0, 1, 2, 3), (2, 3, 0, 1)]):
        files |= frame_file(frame, *(square(30 * place, group_id=at) for at, place in enumerate(order)))
    pending = preview(files)
    assert "not taken as identities" in pending["preview"]["notes"][0]
    apply(pending)
    assert len({line.split(b",")[1] for line in export("mot")["clip/gt/gt.txt"].splitlines()}) == 8


def test_a_dataset_exports_a_folder_for_each_split(export, client, project, video):
    for frame in range(0, 40, 4):
        edit(client, video, "b1", ("a", None, square(0)), frame=frame)
    dataset = client.post(
        f"/api/projects/{project.pk}/datasets/", {"split_by": "time", "stretch_frames": 4}
    ).json()
    files = export("coco", dataset=dataset["id"])
    counts = [
        len(json.loads(files[f"{split}/annotations.json"])["images"])
        for split in ("train", "validation", "test")
    ]
    assert counts == [8, 1, 1]
