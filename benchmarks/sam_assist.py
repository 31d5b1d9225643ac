"""Times click-to-outline on a real server, and scores it and "propose all" against a LabelMe folder.

python -m benchmarks.sam_assist LABELME_FOLDER

Each grain of 300 pixels or more gets one click, at its point farthest from its edge.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from annotation.formats import Instance, LabelledImage, Shape, labelme
from annotation.formats.geometry import grains
from annotation.formats.segmentation import overlaps
from benchmarks.label_import import upload
from tests.live import Client, LiveSite, wait_for

SMALLEST_AREA_PX2 = 300


def innermost_px(grain: Instance) -> list[float]:
    corner_px = np.floor(grain.outline_px.min(axis=0)) - 1
    points = np.rint(grain.outline_px - corner_px - 0.5).astype(np.int32)
    mask = cv2.fillPoly(np.zeros(points.max(axis=0)[::-1] + 2, np.uint8), [points], (1,))
    return (corner_px + cv2.minMaxLoc(cv2.distanceTransform(mask, cv2.DIST_L2, 3))[3] + 0.5).tolist()


def try_image(client: Client, project: str, image: LabelledImage) -> tuple[list[float], list[float]]:
    """The IoU and the time of each click."""
    rgb = image.load_rgb()
    sent = upload(client, project, "photo.png", cv2.imencode(".png", rgb[..., ::-1])[1].tobytes())
    [video] = client.finished(client.call("POST", f"{project}videos/", upload=sent))["result"]["videos"]
    url, size_px = f"videos/{video}/frames/0/", (rgb.shape[1], rgb.shape[0])
    began = time.perf_counter()
    wait_for(lambda: client.call("POST", f"{url}assist/prepare/")["encoded"], "the encoder")
    encoding_s = time.perf_counter() - began

    true = [grain for grain in grains(image.shapes) if grain.area_px2 >= SMALLEST_AREA_PX2]
    ious, times_ms = [], []
    for grain in true:
        prompt = {"points": [innermost_px(grain)], "include": [True]}
        began = time.perf_counter()
        points = client.call("POST", f"{url}assist/outline/", **prompt)["points"]
        times_ms.append(1000 * (time.perf_counter() - began))
        ious.append(overlaps(grains([Shape("grain", "polygon", points)]), [grain], size_px).sum())

    began = time.perf_counter()
    client.finished(client.call("POST", f"{url}assist/propose/", source="sam"))
    proposing_s = time.perf_counter() - began
    found = grains(
        Shape("grain", "polygon", one["points"]) for one in client.call("GET", f"{url}labels/")["shapes"]
    )
    recall = (overlaps(found, true, size_px) >= 0.5).any(axis=0).mean()
    precision = (overlaps(found, grains(image.shapes), size_px) >= 0.5).any(axis=1).mean()
    print(
        f"{image.name}: ready in {encoding_s:.1f} s; {len(true)} clicks, median IoU {np.median(ious):.3f}; "
        f"propose all in {proposing_s:.0f} s, recall {recall:.2f}, precision {precision:.2f}",
        flush=True,
    )
    return ious, times_ms


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, LiveSite(Path(scratch)) as site:
        client = site.sign_in()
        project = f"projects/{client.call('POST', 'projects/', name='Benchmark')['id']}/"
        results = [try_image(client, project, image) for image in labelme.read_folder(Path(sys.argv[1]))]
    ious, times_ms = map(np.concatenate, zip(*results, strict=True))
    print(
        f"{len(ious)} clicks: median IoU {np.median(ious):.3f}; "
        f"{np.median(times_ms):.0f} ms median, {np.quantile(times_ms, 0.95):.0f} ms at 95%"
    )


if __name__ == "__main__":
    main()
