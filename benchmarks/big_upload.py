"""Uploads a large video as the browser does, has it read, and watches the memory.

python -m benchmarks.big_upload [GIGABYTES] [--used]
"""

import tempfile
import threading
import time
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import psutil

from tests.live import Client, LiveSite

CHUNK_BYTES = 8 * 2**20
SIZE_PX = (1600, 1200)


def write_video(path: Path, size_bytes: float) -> None:
    """Uncompressed, as a high-speed camera writes it."""
    ramp = (np.add.outer(np.arange(SIZE_PX[1]), np.arange(SIZE_PX[0])) // 12).astype(np.uint8)
    frame = av.VideoFrame.from_ndarray(np.dstack([ramp] * 3), "bgr24")
    with av.open(path, "w") as container:
        stream = container.add_stream("rawvideo", 30)
        (stream.cctx.width, stream.cctx.height), stream.cctx.pix_fmt = SIZE_PX, "bgr24"
        for number in range(int(size_bytes / (3 * ramp.size)) + 1):
            frame.pts = number
            container.mux(stream.encode(frame))


def memory_of(process: psutil.Process) -> str:
    memory = process.memory_info()
    files_bytes = getattr(memory, "shared", 0)  # Only Linux says.
    return f"{memory.rss / 1e6:.0f} MB, of which {files_bytes / 1e6:.0f} MB are mapped libraries and files"


def use_as_a_lab_does(client: Client) -> None:
    """Runs the demo and reads its results, which loads the measuring libraries."""
    demo = client.call("POST", "demo/")
    client.finished(demo["job"])
    [run] = client.call("GET", f"projects/{demo['project']['id']}/runs/")
    client.finished(run["job"])
    for path in ("window/?start=0&stop=90", "tracks/1/", "measurements.csv", "review/"):
        client.get(f"runs/{run['id']}/{path}").raise_for_status()


def main(folder: Path, gigabytes: float, used: bool) -> None:
    path = folder / "large.avi"
    write_video(path, gigabytes * 1e9)
    size_bytes, peaks_bytes, done = path.stat().st_size, {}, threading.Event()
    with LiveSite(folder) as site:
        client = site.sign_in()
        [web] = site.processes("web.serve")
        if used:
            use_as_a_lab_does(client)

        def watch() -> None:
            while not done.wait(0.05):
                for process in site.processes():
                    with suppress(psutil.NoSuchProcess):
                        peaks_bytes[process] = max(peaks_bytes.get(process, 0), process.memory_info().rss)

        before = set(site.processes())
        print(f"Web server at rest: {memory_of(web)}")
        threading.Thread(target=watch, daemon=True).start()
        project = f"projects/{client.call('POST', 'projects/', name='Large')['id']}/"
        upload = client.call("POST", f"{project}uploads/", files=[{"name": path.name, "size": size_bytes}])[
            "id"
        ]
        began_s = time.perf_counter()
        with path.open("rb") as file:
            for offset in range(0, size_bytes, CHUNK_BYTES):
                url = f"uploads/{upload}/files/0/?offset={offset}"
                client.put(url, content=file.read(CHUNK_BYTES)).raise_for_status()
        print(f"Uploading {size_bytes / 1e9:.2f} GB: {time.perf_counter() - began_s:.0f} s")
        began_s = time.perf_counter()
        [video] = client.finished(client.call("POST", f"{project}videos/", upload=upload))["result"]["videos"]
        print(f"Reading it: {time.perf_counter() - began_s:.0f} s")
        client.get(f"videos/{video}/proxy.mp4").raise_for_status()
        done.set()
    job_bytes = max(peak for process, peak in list(peaks_bytes.items()) if process not in before)
    print(f"Peak of the web server: {peaks_bytes[web] / 1e6:.0f} MB; of the job: {job_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("gigabytes", type=float, nargs="?", default=5)
    parser.add_argument("--used", action="store_true", help="on a server that has served an analysis")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.gigabytes, arguments.used)
