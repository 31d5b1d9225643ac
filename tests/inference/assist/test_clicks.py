import threading

import numpy as np
import pytest

from annotation.formats import Shape
from annotation.formats.geometry import grains
from annotation.formats.segmentation import overlaps
from annotation.videos.ingest import add_video_now
from granreview.errors import InputError
from inference.assist.encoder import Encoder
from inference.assist.resident import Assistant
from inference.engine.segment.sam_masks import click_tiles, nearest_tiles
from inference.engine.segment.sam_model import load_sam
from inference.engine.weights import FOLDER_VARIABLE
from tests.annotation.fixtures import frame_url
from tests.live import wait_for


def test_clicks_and_boxes_outline_grains_through_the_real_server(live_site, scene, true_shapes):
    client = live_site.sign_in()
    project = client.call("POST", "projects/", name="Clicks")["id"]
    data = (scene / "clip.mp4").read_bytes()
    upload = client.call(
        "POST", f"projects/{project}/uploads/", files=[{"name": "clip.mp4", "size": len(data)}]
    )
    client.put(f"uploads/{upload['id']}/files/0/", content=data)
    [video] = client.finished(client.call("POST", f"projects/{project}/videos/", upload=upload["id"]))[
        "result"
    ]["videos"]
    url = f"videos/{video}/frames/0/assist/"
    wait_for(lambda: client.call("POST", f"{url}prepare/")["encoded"], "the encoder")
    assert client.call("GET", "assist/status/")["state"] == "ready"

    def outline(**prompt):
        return grains([Shape("grain", "polygon", client.call("POST", f"{url}outline/", **prompt)["points"])])

    chosen = grains(true_shapes)[:10]
    clicked = [outline(points=[grain.centre_px], include=[True])[0] for grain in chosen]
    boxed = [outline(box=grain.bounds_px)[0] for grain in chosen]
    for found in (clicked, boxed):
        assert np.median(overlaps(found, chosen, (352, 288)).diagonal()) > 0.85

    one = chosen[0]
    other = min(
        grains(true_shapes)[1:], key=lambda grain: np.hypot(*np.subtract(grain.centre_px, one.centre_px))
    )
    for include in (True, False):
        found = outline(points=[one.centre_px, other.centre_px], include=[True, include])
        assert (overlaps([other], found, (352, 288), of_found=True).item() > 0.5) == include


@pytest.mark.once
def test_a_click_on_a_dim_stack_sees_it_as_the_person_has_brightened_it(project, dim_stack, true_shapes):
    video, assistant, chosen = add_video_now(project, None, dim_stack), Assistant(), grains(true_shapes)[:10]
    picture = {"source": str(video.source_path), "frame": 0, "size_px": video.size_px, "levels": [0, 255]}
    answers = [assistant.outline(**picture, points_px=[one.centre_px], include=[True]) for one in chosen]
    found = grains(Shape("grain", "polygon", answer["points"]) for answer in answers)
    assert np.median(overlaps(found, chosen, video.size_px).diagonal()) > 0.85


def test_without_the_resident_process_the_tool_says_so(api, annotator, video):
    response = api(annotator).post(
        f"{frame_url(video)}assist/outline/", {"points": [[5, 5]], "include": [True]}
    )
    assert (response.status_code, api(annotator).get("/api/assist/status/").json()["state"]) == (
        503,
        "unavailable",
    )


def test_without_weights_the_tool_says_how_to_get_them(scene, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    load_sam.cache_clear()
    assistant = Assistant()
    with pytest.raises(InputError, match="granreview weights FOLDER sam"):
        assistant.outline(str(scene / "clip.mp4"), 0, [352, 288], points_px=[[5, 5]], include=[True])
    assert assistant.status()["state"] == "unavailable"


def test_the_encoder_serves_a_click_before_what_was_only_wished_for():
    order, started, release = [], threading.Event(), threading.Event()

    def encode(key):
        order.append(key)
        started.set()
        release.wait()
        return key.upper()

    encoder = Encoder(encode, keep=10, ahead=10)
    encoder.prepare(["a", "b", "c"])
    started.wait()
    click = threading.Thread(target=encoder.get, args=["z"])
    click.start()
    wait_for(lambda: encoder._awaited, "the click")
    release.set()
    wait_for(lambda: encoder.has("c"), "the rest")
    assert (encoder.get("a"), order) == ("A", ["a", "z", "b", "c"])


@pytest.mark.parametrize("size_px", [(300, 200), (1280, 320), (1600, 1200), (2160, 3840)])
def test_every_point_lies_inside_its_tile(size_px):
    tiles, points_px = click_tiles(size_px), np.random.default_rng(0).uniform(0, size_px, (500, 2))
    for point_px, at in zip(points_px, nearest_tiles(tiles, points_px), strict=True):
        assert np.abs(point_px - tiles[at].centre_px).max() <= tiles[at].side_px / 2
