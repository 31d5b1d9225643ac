import io
from fractions import Fraction

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

from annotation.media import archives
from annotation.models import Upload, Video
from annotation.videos.actions import set_calibration
from annotation.videos.ingest import add_video_now
from granreview.errors import InputError
from tests.annotation.clips import HEIGHT, WIDTH, number_of, picture, write_clip
from tests.annotation.fixtures import frame_url, png, zipped


@pytest.fixture
def add(api, annotator, project, send_files, run_jobs):
    def add_files(files, **options):
        client = api(annotator)
        body = {"upload": send_files(client, files), **options}
        assert client.post(f"/api/projects/{project.pk}/videos/", body).status_code == 202
        [job] = run_jobs()
        return job, client.get(f"/api/projects/{project.pk}/videos/").json()

    return add_files


def still(client, video_id, frame, query=""):
    response = client.get(f"/api/videos/{video_id}/frames/{frame}/still.jpg{query}")
    return np.array(Image.open(io.BytesIO(response.content)))


@pytest.mark.parametrize(
    "clip",
    [
        {"rate": Fraction(30000, 1001), "options": {"x264-params": "bframes=3:b-adapt=0:keyint=12"}},
        {"times_ms": np.cumsum([0, *[20, 20, 120] * 13]).tolist()},
        {"store": lambda rgb: np.rot90(rgb, -1), "tag": lambda stream: stream.set_display_rotation(90)},
        {"rate": Fraction(1000), "sound_s": 1},
    ],
    ids=["ntsc with b-frames", "variable rate", "portrait", "high speed with sound"],
)
def test_the_still_the_proxy_and_the_engine_agree_on_every_frame(add, api, annotator, tmp_path, clip):
    job, [video] = add({"砂 run 1.MOV": write_clip(tmp_path / "clip.mov", **clip).read_bytes()})
    assert (job.state, video["name"], video["frame_count"]) == ("done", "砂 run 1.MOV", 40)
    assert (video["width_px"], video["height_px"]) == (WIDTH, HEIGHT)
    assert video["variable_rate"] == ("times_ms" in clip)

    client = api(annotator)
    order = np.random.default_rng(0).permutation(40).tolist()
    assert [number_of(still(client, video["id"], n)) for n in order] == order
    with av.open(io.BytesIO(client.get(f"/api/videos/{video['id']}/proxy.mp4").getvalue())) as proxy:
        shown = [(one.time, number_of(one.to_ndarray(format="rgb24"))) for one in proxy.decode(video=0)]
    assert shown == [(pytest.approx(n / video["proxy_fps"]), n) for n in range(40)]
    measured = list(Video.objects.get().open().frames())
    assert [number_of(frame.gray()) for frame in measured] == list(range(40))
    assert client.get(f"/api/videos/{video['id']}/times/").json()["times_s"] == [f.time_s for f in measured]
    assert client.get(f"/api/videos/{video['id']}/frames/40/still.jpg").status_code == 404


def test_an_upload_resumes_and_a_repeated_chunk_changes_nothing(api, annotator, reviewer, project):
    client = api(annotator)
    upload = client.post(f"/api/projects/{project.pk}/uploads/", {"files": [{"name": "a.mp4", "size": 10}]})
    url = f"/api/uploads/{upload.json()['id']}/"

    def put(offset, data):
        return client.put(f"{url}files/0/?offset={offset}", data, content_type="application/octet-stream")

    assert put(0, b"0123").json()["received"] == 4
    assert put(6, b"6789").status_code == 409
    assert (
        client.post(f"/api/projects/{project.pk}/videos/", {"upload": upload.json()["id"]}).status_code == 409
    )
    assert client.get(url).json()["files"][0]["received"] == 4
    assert api(reviewer).get(url).status_code == 404
    assert put(2, b"2345678901").status_code == 400
    assert put(2, b"23456789").json()["received"] == put(0, b"0123").json()["received"] == 10
    assert Upload.objects.get().files.get().path.read_bytes() == b"0123456789"


def test_the_same_files_carry_on_the_same_upload_until_it_is_used_or_discarded(
    api, annotator, reviewer, project, django_capture_on_commit_callbacks
):
    client, url = api(annotator), f"/api/projects/{project.pk}/uploads/"
    body = {"files": [{"name": "a.mp4", "size": 10}], "fingerprint": "Monday"}
    first = client.post(url, body).json()["id"]
    client.put(f"/api/uploads/{first}/files/0/", b"0123", content_type="application/octet-stream")
    assert client.get(url).json() == [{"id": first, "name": "a.mp4", "size": 10, "received": 4}]
    assert client.post(url, body).json()["files"][0]["received"] == 4
    assert api(reviewer).post(url, body).json()["id"] != first

    edited = Upload.objects.get(pk=client.post(url, body | {"fingerprint": "Tuesday"}).json()["id"])
    assert edited.pk != first
    with django_capture_on_commit_callbacks(execute=True):
        client.delete(f"/api/uploads/{edited.pk}/")
    client.put(f"/api/uploads/{first}/files/0/?offset=4", b"456789", content_type="application/octet-stream")
    client.post(f"/api/projects/{project.pk}/videos/", {"upload": first})
    assert client.get(url).json() == [] and not edited.folder.exists()


def test_a_macos_zip_of_images_becomes_a_sequence_in_natural_order(add, api, annotator):
    files = {f"试验 1/img_{number}.png": png(number) for number in range(1, 12)}
    files |= {"__MACOSX/试验 1/._img_1.png": b"fork", "试验 1/Thumbs.db": b"", "试验 1/notes.txt": b"wet"}
    _, [video] = add({"Archive.zip": zipped(files)})
    assert (video["name"], video["kind"], video["file_fps"]) == ("试验 1", "sequence", None)
    assert [number_of(still(api(annotator), video["id"], n)) for n in range(11)] == list(range(1, 12))


def test_images_can_be_photographs(add, api, annotator):
    _, videos = add({"a.png": png(1), "b.png": png(2)}, images_as="photos")
    assert [(video["name"], video["kind"]) for video in videos] == [("a.png", "photo"), ("b.png", "photo")]
    assert api(annotator).get(f"/api/videos/{videos[0]['id']}/thumbnail.jpg").status_code == 200


def test_a_brightness_window_shows_what_eight_bits_would_lose(api, annotator, project, tmp_path):
    pages = np.array([1000 + picture(n)[..., 1].astype(np.uint16) // 8 for n in range(6)])
    pages[:, -1, -1] = 60000
    tifffile.imwrite(tmp_path / "dim.tif", pages)
    video, client = add_video_now(project, None, tmp_path / "dim.tif"), api(annotator)
    assert (video.kind, video.white_level) == ("stack", 65535)
    assert np.ptp(still(client, video.pk, 5)[:20]) < 3
    assert number_of(still(client, video.pk, 5, "?black=1000&white=1032")) == 5
    assert client.get(f"{frame_url(video)}still.jpg?black=9&white=9").status_code == 400


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.mp4", b"not a video", "a.mp4 is damaged"),
        ("a.avi", b"", "a.avi is empty"),
        ("a.png", png()[:100], "a.png is damaged"),
        ("a.tif", b"II*\0nonsense", "a.tif is damaged"),
        ("a.zip", b"PK nonsense", "a.zip is damaged"),
        ("a.zip", zipped({"../../a.png": png()}), "leads outside its folder"),
        ("a.docx", b"words", "not an MP4, MOV, AVI, MKV or WebM"),
    ],
    ids=range(7),
)
def test_a_bad_file_names_the_cause_and_leaves_nothing(
    add, data_dir, django_capture_on_commit_callbacks, monkeypatch, name, data, cause
):
    monkeypatch.setattr("granreview.jobs.actions.send_to_worker", lambda job: None)
    with django_capture_on_commit_callbacks(execute=True):
        job, videos = add({name: data})
    assert (job.state, videos) == ("failed", [])
    assert cause in job.error
    assert [path for path in data_dir.rglob("*") if path.is_file()] == []


def test_one_damaged_file_does_not_cost_the_others(add, tmp_path):
    job, videos = add({"good.mp4": write_clip(tmp_path / "a.mp4").read_bytes(), "bad.mp4": b"nonsense"})
    assert [video["name"] for video in videos] == ["good.mp4"]
    assert job.state == "failed" and "bad.mp4 is damaged" in job.error


def test_an_archive_that_expands_too_far_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "FREE_EXPANSION_BYTES", 2**20)
    (tmp_path / "a.zip").write_bytes(zipped({"zeros.png": bytes(4 * 2**20)}))
    with pytest.raises(InputError, match="200 times"):
        archives.extract_zip(tmp_path / "a.zip", tmp_path / "out", "a.zip")
    assert list((tmp_path / "out").iterdir()) == []


def test_each_calibration_has_a_new_revision(video, supervisor):
    set_calibration(video, supervisor, {"mm_per_px": 0.5})
    set_calibration(video, supervisor, {"mm_per_px": 0.25})
    assert (video.calibration, video.calibration_revision) == ({"mm_per_px": 0.25}, 2)
