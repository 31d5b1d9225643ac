import pytest

from annotation.models import Video
from tests.annotation.clips import number_of, write_clip
from tests.annotation.fixtures import png, zipped


@pytest.fixture
def camera(settings, tmp_path):
    folder = settings.IMPORT_FOLDER = tmp_path / "camera"
    (folder / "试验 1").mkdir(parents=True)
    for number in (1, 2, 10):
        (folder / "试验 1" / f"img_{number}.png").write_bytes(png(number))
    write_clip(folder / "run 1.mp4", count=5)
    (folder / "more.zip").write_bytes(zipped({"photo.png": png()}))
    (folder / "notes.txt").write_text("wet")
    return folder


@pytest.fixture
def url(project):
    return f"/api/projects/{project.pk}/server-folder/"


def test_nothing_is_offered_until_an_administrator_names_a_folder(api, annotator, url):
    assert api(annotator).get(url).json() == {"allowed": False, "entries": [], "total": 0}
    assert "GRANREVIEW_IMPORT_FOLDER" in api(annotator).post(url, {"paths": [""]}).json()["detail"]


def test_footage_is_copied_in_and_the_originals_stay(api, annotator, url, camera, run_jobs):
    listing = api(annotator).get(url).json()["entries"]
    assert [entry["name"] for entry in listing] == ["试验 1", "more.zip", "run 1.mp4"]
    assert api(annotator).post(url, {"paths": ["", "run 1.mp4"]}).status_code == 202
    assert [(job.state, job.error) for job in run_jobs()] == [("done", "")]

    with (camera / "run 1.mp4").open("r+b") as original:  # The camera records over it.
        original.truncate(10)
    shown = {
        one.name: [number_of(frame.rgb()) for frame in one.open().frames()] for one in Video.objects.all()
    }
    assert shown == {"run 1.mp4": [0, 1, 2, 3, 4], "试验 1": [1, 2, 10], "photo.png": [0]}
    assert (camera / "试验 1" / "img_1.png").read_bytes() == png(1)


def test_no_path_or_link_leads_out_of_the_folder(api, annotator, url, camera, tmp_path, run_jobs):
    private = write_clip(tmp_path / "private.mp4", count=2)
    (camera / "试验 1" / "link.mp4").symlink_to(private)
    (camera / "试验 1" / "up").symlink_to(tmp_path)
    (camera / "试验 1" / "loop").symlink_to(camera / "试验 1")
    client = api(annotator)
    for path in ("../private.mp4", str(private), "试验 1/link.mp4", "试验 1/up", "notes.txt", "x" * 900):
        for answer in (client.get(url, {"path": path}), client.post(url, {"paths": [path]})):
            assert "has no footage called" in answer.json()["detail"]
    client.post(url, {"paths": ["试验 1"]})
    run_jobs()
    assert [video.name for video in Video.objects.all()] == ["试验 1"]


def test_the_data_folder_stays_closed_even_inside_the_folder(api, annotator, url, settings, video):
    settings.IMPORT_FOLDER = settings.DATA_DIR.parent
    path = video.source_path.relative_to(settings.IMPORT_FOLDER).as_posix()
    assert api(annotator).post(url, {"paths": [path]}).status_code == 400
