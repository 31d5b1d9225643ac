"""Uploads a large video as the browser does, has it read, and watches the memory.

python -m benchmarks.big_upload [GIGABYTES]
"""

import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import psutil

from tests.live import LiveSite

CHUNK_BYTES = 8 * 2**20
SIZE_PX = (1600, 1200)


def write_video(path: Path, size_bytes: float) -> None:
    """Uncompressed, as a high-speed camera writes it."""
    ramp = (np.add.outer(np.arange(SIZE_PX[1]), np.arange(SIZE_PX[0])) // 12).astype(np.uint8)
    frame = av.VideoFrame.from_ndarray(np.dstack([ramp] * 3), "bgr24")
    with av.open(path, "w") as container:
        stream = container.add_stream("rawvideo", 30)
        (stream.width, stream.height), stream.pix_fmt = SIZE_PX, "bgr24"
        for number in range(int(size_bytes / (3 * ramp.size)) + 1):
            frame.pts = number
            container.mux(stream.encode(frame))


def main(folder: Path, gigabytes: float) -> None:
    path = folder / "large.avi"
    write_video(path, gigabytes * 1e9)
    size_bytes, peaks_bytes, done = path.stat().st_size, {}, threading.Event()
    with LiveSite(folder) as site:
        client = site.sign_in()
        [web] = site.processes("web.serve")

        def watch() -> None:
            while not done.wait(0.05):
                for process in site.processes():
                    with suppress(psutil.NoSuchProcess):
                        peaks_bytes[process] = max(peaks_bytes.get(process, 0), process.memory_info().rss)

        before = set(site.processes())
        print(f"Web server at rest: {web.memory_info().rss / 1e6:.0f} MB")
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
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 5)
