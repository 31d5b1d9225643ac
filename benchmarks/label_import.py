"""Times importing 700 labelled frames of 300 grains, then editing, on a real server.

python -m benchmarks.label_import
"""

import io
import json
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from inference.engine.simulate import SimulateOptions, simulate
from tests.live import Client, LiveSite

FRAMES, GRAINS, VERTICES = 700, 300, 40
CHUNK_BYTES = 16 * 2**20


def polygons(count: int, random: np.random.Generator) -> list[dict[str, Any]]:
    turn = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    centres = np.column_stack(np.divmod(np.arange(count), 20)) * 24 + 12
    rims = np.column_stack([np.cos(turn), np.sin(turn)]) * random.uniform(9, 11, (count, VERTICES, 1))
    return [
        {"label": "grain", "shape_type": "polygon", "group_id": at, "flags": {}, "points": points}
        for at, points in enumerate((centres[:, None] + rims).tolist(), 1)
    ]


def label_archive() -> bytes:
    """Coordinates have all their digits, as LabelMe writes them."""
    buffer, random = io.BytesIO(), np.random.default_rng(0)
    with zipfile.ZipFile(buffer, "w") as archive:
        for frame in range(FRAMES):
            content = {
                "imagePath": f"clip_{frame:06d}.jpg",
                "imageData": None,
                "shapes": polygons(GRAINS, random),
            }
            archive.writestr(f"clip_{frame:06d}.json", json.dumps(content))
    return buffer.getvalue()


def upload(client: Client, project: str, name: str, data: bytes) -> int:
    upload_id = client.call("POST", f"{project}uploads/", files=[{"name": name, "size": len(data)}])["id"]
    for offset in range(0, len(data), CHUNK_BYTES):
        client.put(
            f"uploads/{upload_id}/files/0/?offset={offset}", content=data[offset : offset + CHUNK_BYTES]
        )
    return upload_id


def timed(what: str, action: Callable[[], Any]) -> Any:
    began = time.perf_counter()
    result = action()
    print(f"{what:<52}{time.perf_counter() - began:7.1f} s", flush=True)
    return result


def each(what: str, action: Callable[[int], Any], values: range | list[int]) -> None:
    times_ms = []
    for value in values:
        began = time.perf_counter()
        action(value)
        times_ms.append(1000 * (time.perf_counter() - began))
    print(f"{what:<52}{np.median(times_ms):7.0f} ms median, {np.quantile(times_ms, 0.95):.0f} ms at 95%")


def time_import(client: Client, project: str, video: int) -> None:
    archive = label_archive()
    sent = timed(
        f"Upload {len(archive) >> 20} MB of labels", lambda: upload(client, project, "a.zip", archive)
    )
    pending = client.call("POST", f"{project}imports/", upload=sent, video=video)
    timed(f"Preview {FRAMES} frames of {GRAINS} grains", lambda: client.finished({"id": pending["job"]}))
    applying = client.call("POST", f"imports/{pending['id']}/apply/")
    done = timed("Apply", lambda: client.finished({"id": applying["job"]}))
    assert done["result"]["shapes"] == FRAMES * GRAINS
    timed("Freeze a dataset", lambda: client.call("POST", f"{project}datasets/", split_by="time"))
    export = client.call("POST", f"{project}exports/", format="coco")
    timed("Export as COCO, with pictures", lambda: client.finished({"id": export["job"]}))


def time_editing(client: Client, video: int) -> None:
    def get(frame: int, what: str) -> None:
        client.get(f"videos/{video}/frames/{frame}/{what}").raise_for_status()

    def save(batch: str, shapes: list[dict[str, Any]]) -> None:
        edits = [{"id": f"{batch}-{at}", "base": None, "shape": shape} for at, shape in enumerate(shapes)]
        client.call("POST", f"videos/{video}/frames/0/edits/", batch=batch, edits=edits)

    random = np.random.default_rng(0)
    each("Still, stepping forwards", lambda frame: get(frame, "still.jpg"), range(100, 160))
    each("Still, stepping backwards", lambda frame: get(frame, "still.jpg"), range(400, 340, -1))
    each("Still, at random", lambda frame: get(frame, "still.jpg"), random.integers(0, FRAMES, 20).tolist())
    each(f"Load a frame of {GRAINS} shapes", lambda frame: get(frame, "labels/"), range(20))
    many = polygons(3000 - GRAINS, random)
    timed(f"Save {len(many)} shapes in one batch", lambda: save("many", many))
    each("Load a frame of 3,000 shapes", lambda _: get(0, "labels/"), range(20))
    each("Save one shape on it", lambda at: save(f"b{at}", many[:1]), range(40))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, LiveSite(Path(scratch)) as site:
        clip = Path(scratch, "scene", "clip.mp4")
        simulate(clip.parent, SimulateOptions(frames=FRAMES, labelled_frames=1))
        client = site.sign_in()
        project = f"projects/{client.call('POST', 'projects/', name='Benchmark')['id']}/"
        job = client.call(
            "POST", f"{project}videos/", upload=upload(client, project, clip.name, clip.read_bytes())
        )
        [video] = timed(f"Ingest {FRAMES} frames of 640×480", lambda: client.finished(job))["result"][
            "videos"
        ]
        time_import(client, project, video)
        time_editing(client, video)


if __name__ == "__main__":
    main()
