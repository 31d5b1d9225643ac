"""Runs deploy/nginx.conf, with other ports and a throwaway certificate: `python -m tests.proxy`."""

import json
import os
import socket
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from granreview.server.web import free_port
from tests.annotation.clips import write_clip
from tests.live import PATIENCE_S, ROOT, LiveSite, wait_for


def start_nginx(folder, port, upstream_port):
    key, certificate = folder / "key.pem", folder / "fullchain.pem"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    subprocess.run([*request, *subject], check=True, capture_output=True)
    example = (ROOT / "deploy" / "nginx.conf").read_text("utf-8")
    for old, new in (("443", f"127.0.0.1:{port}"), ("8000", upstream_port), ("/etc/ssl/grains", folder)):
        example = example.replace(old, str(new))
    (folder / "nginx.conf").write_text(
        f"daemon off; pid pid; events {{}} http {{ access_log off; {example} }}"
    )
    nginx = subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"])

    def listening():
        assert nginx.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_for(listening, "nginx")
    os.environ["SSL_CERT_FILE"] = str(certificate)
    return nginx


def use(site, folder):
    client = site.sign_in()
    assert all(cookie.secure for cookie in client.cookies.jar)
    project = client.call("POST", "projects/", name="Behind a proxy")["id"]
    clip = write_clip(folder / "clip.mp4").read_bytes()
    files = [{"name": "clip.mp4", "size": len(clip)}, {"name": "padding.txt", "size": 32 * 2**20}]
    upload = client.call("POST", f"projects/{project}/uploads/", files=files)["id"]
    for index, content in enumerate((clip, bytes(files[1]["size"]))):
        client.put(f"uploads/{upload}/files/{index}/", content=content).raise_for_status()
    with client.socket(f"/ws/projects/{project}/") as events:
        client.call("POST", f"projects/{project}/videos/", upload=upload)
        while (event := json.loads(events.recv(PATIENCE_S)))["kind"] != "video.added":
            pass
    video = f"videos/{event['data']['video']}/proxy.mp4"
    part = client.get(video, headers={"Range": "bytes=100-299"})
    assert (part.status_code, part.content) == (206, client.get(video).content[100:300])
    assert "<script" in client.get(site.url).text


def main():
    with TemporaryDirectory() as name:
        folder, port, upstream_port = Path(name), free_port("127.0.0.1", 0), free_port("127.0.0.1", 0)
        site = LiveSite(folder, {"GRANREVIEW_PUBLIC_URL": f"https://localhost:{port}"})
        site.port = upstream_port
        nginx = start_nginx(folder, port, upstream_port)
        try:
            with site:
                use(site, folder)
        finally:
            nginx.terminate()
            nginx.wait()
    print("Signing in, a 32 MB chunk, the socket, video ranges and the front end work through nginx.")


if __name__ == "__main__":
    main()
