"""A video in the project, and short ways to write shapes, edits and label files."""

import io
import json
import zipfile

import pytest
from PIL import Image

from annotation.videos.ingest import add_video_now
from tests.annotation.clips import HEIGHT, WIDTH, picture, write_clip


@pytest.fixture
def video(project, tmp_path):
    return add_video_now(project, None, write_clip(tmp_path / "clip.mp4"))


@pytest.fixture
def send_files(project):
    """`send_files(client, {name: bytes})` uploads them and returns the upload's id."""

    def send(client, files):
        listing = [{"name": name, "size": len(data)} for name, data in files.items()]
        upload = client.post(f"/api/projects/{project.pk}/uploads/", {"files": listing}).json()["id"]
        for index, data in enumerate(files.values()):
            url = f"/api/uploads/{upload}/files/{index}/"
            assert client.put(url, data, content_type="application/octet-stream").status_code == 200
        return upload

    return send


def square(x, y=10, side=10, **others):
    points = [[x, y], [x + side, y], [x + side, y + side], [x, y + side]]
    return {
        "label": "grain",
        "shape_type": "polygon",
        "points": points,
        "group_id": None,
        "flags": {},
    } | others


def frame_url(video, frame=0):
    return f"/api/videos/{video.pk}/frames/{frame}/"


def edit(client, video, batch, *edits, frame=0):
    """Each edit is (id, base, shape)."""
    body = {"batch": batch, "edits": [dict(zip(("id", "base", "shape"), one, strict=True)) for one in edits]}
    response = client.post(f"{frame_url(video, frame)}edits/", body)
    assert response.status_code == 200, response.content
    return response.json()


def shapes_on(client, video, frame=0):
    return {shape["id"]: shape for shape in client.get(f"{frame_url(video, frame)}labels/").json()["shapes"]}


def png(number=0):
    buffer = io.BytesIO()
    Image.fromarray(picture(number)).save(buffer, "PNG")
    return buffer.getvalue()


def labelme_file(image_name, shapes, **others):
    content = {"shapes": shapes, "imagePath": image_name, "imageData": None}
    return json.dumps(content | {"imageWidth": WIDTH, "imageHeight": HEIGHT} | others).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
