"""Files that would make a careless reader open something else, or use up the machine."""

import base64
import io
import json
import os
import pickle
import re
import socket
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest
import tifffile

from annotation.media.archives import extract_zip
from annotation.models import Video
from granreview.errors import InputError
from tests.annotation.clips import picture, write_clip
from tests.annotation.fixtures import labelme_file, png, square, zipped
from tests.live import ROOT


@pytest.fixture
def listener():
    """The address of a socket that no one may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.timeout(120)  # A reader that did connect would wait for an answer for ever.
def test_a_playlist_opens_no_file_and_no_connection(
    api, annotator, project, send_files, run_jobs, listener, tmp_path
):
    private, files = write_clip(tmp_path / "private.ts", count=3), {}
    for at, target in enumerate([f"{listener}/a.ts", private, f"file://{private}"]):
        hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n"
        concat = f"ffconcat version 1.0\nfile '{target}'\n"
        files |= {f"{at}.m3u8": hls, f"{at}.avi": hls, f"{at}.mp4": concat}
    client = api(annotator)
    upload = send_files(client, {name: text.encode() for name, text in files.items()})
    client.post(f"/api/projects/{project.pk}/videos/", {"upload": upload})
    [job] = run_jobs()
    assert "0.m3u8 is a playlist" in job.error and "4 more could not be read" in job.error
    assert not Video.objects.exists()


@pytest.mark.timeout(120)
def test_an_image_path_finds_only_what_was_uploaded(
    api, annotator, project, send_files, run_jobs, listener, tmp_path
):
    private = tmp_path / "private.png"
    private.write_bytes(png(7))
    climbing = "../" * 40 + private.as_posix().lstrip("/")
    paths = [str(private), climbing, climbing.replace("/", "\\"), f"file://{private}", f"{listener}/a.png"]
    files = {f"{at}.json": labelme_file(path, [square(0)]) for at, path in enumerate(paths)}
    files |= {"honest.json": labelme_file("honest.png", [square(0)]), "honest.png": png(1)}
    client = api(annotator)
    started = client.post(
        f"/api/projects/{project.pk}/imports/", {"upload": send_files(client, files)}
    ).json()
    run_jobs()
    client.post(f"/api/imports/{started['id']}/apply/", {"skip_problems": True})
    run_jobs()
    assert [video.name for video in Video.objects.all()] == ["honest.png"]


@pytest.mark.parametrize("name", ["../a.png", "a/../../a.png", "..\\a.png", "{folder}/a.png"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    (tmp_path / "a.zip").write_bytes(zipped({name.format(folder=tmp_path): b"x"}))
    with pytest.raises(InputError, match="leads outside"):
        extract_zip(tmp_path / "a.zip", tmp_path / "out", "a.zip")
    assert not list(tmp_path.rglob("*.png"))


def test_a_link_in_an_archive_becomes_a_plain_file(tmp_path):
    link = zipfile.ZipInfo("link.png")
    link.create_system, link.external_attr = 3, 0o120777 << 16
    (tmp_path / "a.zip").write_bytes(zipped({link: str(tmp_path / "a.zip")}))
    extract_zip(tmp_path / "a.zip", tmp_path / "out", "a.zip")
    assert (tmp_path / "out" / "link.png").read_text() == str(tmp_path / "a.zip")


def test_a_pickled_model_is_refused_unopened(api, annotator, project, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    for content in (pickle.dumps(Trap()), zipped({"archive/data.pkl": pickle.dumps(Trap())})):
        file = io.BytesIO(content)
        file.name = "model.pt"
        answer = api(annotator).post(
            f"/api/projects/{project.pk}/models/upload/", {"file": file}, "multipart"
        )
        assert "model.pt is not a GranReview model" in answer.json()["detail"]
    assert not (tmp_path / "sprung").exists()


def test_the_source_has_no_call_that_unpickles():
    calls = re.compile(
        r"(import|from) (pickle|joblib)|torch\.load\(|allow_pickle=True|read_pickle|state_dict_from_url"
    )
    files = [path for app in ("granreview", "annotation", "inference") for path in (ROOT / app).rglob("*.py")]
    assert files and [path for path in files if calls.search(path.read_text("utf-8"))] == []


def png_claiming(side_px):
    header = b"IHDR" + struct.pack(">II", side_px, side_px) + png()[24:29]
    return png()[:12] + header + struct.pack(">I", zlib.crc32(header)) + png()[33:]


def tiff_claiming(path, tags):
    tifffile.imwrite(path, picture(0)[..., 0], tile=(16, 16), compression="zlib")
    with tifffile.TiffFile(path, mode="r+b") as tiff:
        for tag in tags:
            tiff.pages.first.tags[tag].overwrite(60_000)


def zip_of_zeros(path, megabytes, compression):
    with (
        zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive,
        archive.open("a.png", "w") as member,
    ):
        for _ in range(megabytes):
            member.write(bytes(2**20))


# Runs in a process of its own, with 300 MB and 20 s of processor time beyond what its imports took.
READ_UNDER_A_CAP = """
import json, resource, sys, time
from pathlib import Path
import psutil
from annotation.formats.documents import Folder
from annotation.formats.reading import read_documents
from annotation.media import open_source
from annotation.media.archives import extract_zip
from granreview.errors import InputError

folder, causes = Path(sys.argv[1]), {}
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 300 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 20,) * 2)
for path in sorted(folder.iterdir()):
    try:
        if path.suffix == ".json":
            [problem] = read_documents(Folder(folder), files=[path.name])
            causes[path.name] = problem.reason
        elif path.suffix == ".zip":
            extract_zip(path, folder / "unpacked", path.name)
        else:
            open_source(path)
    except InputError as error:
        causes[path.name] = str(error)
print(json.dumps(causes))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory.")
def test_each_limit_refuses_within_a_cap_on_memory_and_time(tmp_path):
    embedded = base64.b64encode(png_claiming(60_000)).decode()
    mask = square(0, shape_type="mask", points=[[0, 0], [9, 9]], mask=embedded)
    avi = write_clip(tmp_path / "pixels.avi", 1, "rawvideo", pix_fmt="bgr24").read_bytes()
    contents = {
        "pixels.png": png_claiming(10_000),
        "pixels.avi": avi.replace(struct.pack("<II", 128, 48), struct.pack("<II", 12_000, 12_000)).replace(
            struct.pack("<Ii", 128, -48), struct.pack("<Ii", 12_000, -12_000)
        ),
        "embedded.json": labelme_file("a.png", [], imageData=embedded),
        "mask.json": labelme_file("a.png", [mask]),
        "vertices.json": labelme_file("a.png", [square(0, points=[[1, 1]] * 20_001)]),
        "shapes.json": labelme_file("a.png", [{}] * 50_001),
        "nested.json": b"[" * 1_000_000,
        "nested key.json": labelme_file("a.png", [], notes=json.loads("[" * 33 + "]" * 33)),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    for name in ("large.json", "large.jpg"):
        with (tmp_path / name).open("wb") as sparse:
            sparse.truncate(2**31)
    tiff_claiming(tmp_path / "pixels.tif", ["ImageWidth", "ImageLength"])
    tiff_claiming(tmp_path / "tiles.tif", ["TileWidth", "TileLength"])
    zip_of_zeros(tmp_path / "zeros.zip", 260, zipfile.ZIP_DEFLATED)
    zip_of_zeros(tmp_path / "bzip2.zip", 1, zipfile.ZIP_BZIP2)

    done = subprocess.run([sys.executable, "-c", READ_UNDER_A_CAP, tmp_path], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    causes = json.loads(done.stdout)
    expected = {
        **dict.fromkeys(["pixels.png", "pixels.avi", "pixels.tif", "tiles.tif"], "limit of 80 megapixels"),
        **dict.fromkeys(["embedded.json", "mask.json"], "limit of 80 megapixels"),
        **dict.fromkeys(["nested.json", "nested key.json"], "more than 32 levels"),
        "vertices.json": "limit of 20,000",
        "shapes.json": "limit of 50,000",
        "large.json": "limit of 500 MB",
        "large.jpg": "limit of 1 GB",
        "zeros.zip": "200 times its size",
        "bzip2.zip": "unusual compression",
    }
    assert {name: causes.get(name) for name in expected if expected[name] not in causes.get(name, "")} == {}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([{"name": "a.mp4", "size": 2**40 + 1}], "less than or equal to 1099511627776"),
        ([{"name": "a.mp4", "size": 1}] * 200_001, "no more than 200000"),
        ([{"name": f"{at}.mp4", "size": 2**40} for at in range(10_000)], "disk is full"),
    ],
    ids=["one file", "many files", "the disk"],
)
def test_an_upload_past_a_limit_is_refused_before_its_first_byte(api, annotator, project, files, cause):
    assert (
        cause
        in api(annotator).post(f"/api/projects/{project.pk}/uploads/", {"files": files}).json()["detail"]
    )
