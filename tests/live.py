"""A real `granreview serve`, with its workers, on a data folder of its own."""

import os
import re
import signal
import ssl
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
import psutil
from websockets.sync.client import connect

ROOT = Path(__file__).resolve().parent.parent
ADMINISTRATOR = "admin"
PASSWORD = "rounded quartz pebbles"
PATIENCE_S = 300
PROBE_ENV = {
    "DJANGO_SETTINGS_MODULE": "tests.granreview.probe.settings",
    "PYTHONPATH": str(ROOT),
    "GRANREVIEW_JOB_STALE_AFTER_S": "6",
}


def wait_for(probe, what, timeout_s=PATIENCE_S):
    """The first true value that `probe()` returns."""
    deadline_s = time.monotonic() + timeout_s
    while not (found := probe()):
        assert time.monotonic() < deadline_s, f"Gave up waiting for {what}."
        time.sleep(0.1)
    return found


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Client(httpx.Client):
    """Talks to the API as a browser would. Paths are relative to /api/."""

    def __init__(self, url):
        hooks = {"request": [self._add_csrf_token]}
        trusted = ssl.create_default_context() if url.startswith("https") else False
        super().__init__(
            base_url=f"{url}/api/", timeout=PATIENCE_S, trust_env=False, event_hooks=hooks, verify=trusted
        )
        self.headers["Origin"] = url
        self.url, self.user = url, None
        self.get("session/")

    def _add_csrf_token(self, request):
        request.headers["X-CSRFToken"] = self.cookies.get("csrftoken", "")

    def call(self, method, path, **body):
        """The JSON answer to a request that must succeed."""
        response = self.request(method, path, json=body if method != "GET" else None)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def job_when(self, job_id, condition):
        def probe():
            job = self.call("GET", f"jobs/{job_id}/")
            assert condition(job) or not job["finished_at"], job
            return condition(job) and job

        return wait_for(probe, f"job {job_id}")

    def finished(self, job):
        """Waits for a job, given as its JSON, and returns it once it is done."""
        return self.job_when(job["id"], lambda job: job["state"] == "done")

    def socket(self, path, origin=None):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return connect(
            self.url.replace("http", "ws", 1) + path,
            origin=origin or self.url,
            additional_headers={"Cookie": cookie},
            proxy=None,
            max_size=None,
            open_timeout=PATIENCE_S,
        )


class LiveSite:
    """Use as a context manager. `stop()` and `start()` keep the data and the port.

    The front end is served from GRANREVIEW_FRONTEND_DIR if that is set. With `workers`, that many
    `granreview worker` commands do the training and analysis.
    """

    def __init__(self, folder, env=None, arguments=(), program=ROOT / "manage.py", workers=0):
        self.data, self.log = folder / "data", folder / "server.log"
        own = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL")
        self.env = {name: value for name, value in os.environ.items() if name not in own}
        self.env |= {"GRANREVIEW_DATA": str(self.data), **(env or {})}
        self.program, self.arguments, self.port = program, arguments, 0
        self.process = self.url = self.setup_link = None
        self.worker_count, self.workers = workers, []

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def launch(self, *arguments):
        """Start `granreview ARGUMENTS` on this site's data, writing to its log."""
        with self.log.open("ab") as log:
            command = [sys.executable, self.program, *arguments]
            return subprocess.Popen(command, env=self.env, stdout=log, stderr=log)

    def start(self):
        self.log.write_text("")
        arguments = [*self.arguments, *["--no-compute"] * bool(self.worker_count)]
        self.process = self.launch("serve", "--port", str(self.port), *arguments)

        def greeting():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"running at (\S+)(?:.*?(http\S+token=\w+))?", self.log.read_text(), re.DOTALL)

        self.url, self.setup_link = wait_for(greeting, "the server").groups()
        self.port = urlsplit(self.url).port
        self.workers = [self.launch("worker") for _ in range(self.worker_count)]
        return self

    def stop(self):
        """As Ctrl+C does."""
        for process in (self.process, *self.workers):
            process.send_signal(signal.SIGINT)
        for process in (self.process, *self.workers):
            process.wait(60)

    def processes(self, containing=""):
        """The server's descendants whose command line contains this text."""
        found = []
        parents = [psutil.Process(process.pid) for process in (self.process, *self.workers)]
        for child in (child for parent in parents for child in parent.children(recursive=True)):
            try:
                found += [child] if containing in " ".join(child.cmdline()) else []
            except psutil.NoSuchProcess:
                continue
        return found

    def sign_in(self, username=ADMINISTRATOR):
        """A signed-in client. The first call creates the administrator through the printed link."""
        client = Client(self.url)
        if client.call("GET", "session/")["needs_setup"]:
            token = parse_qs(urlsplit(self.setup_link).query)["token"][0]
            client.call("POST", "setup/", token=token, username=ADMINISTRATOR, password=PASSWORD)
        client.user = client.call("POST", "session/", username=username, password=PASSWORD)["user"]
        return client

    def add_person(self, username, project_id=None, role="annotator"):
        """A signed-in client of a new person, whose password is PASSWORD."""
        administrator, client = self.sign_in(), Client(self.url)
        token = administrator.call("POST", "users/", username=username)["link"].partition("token=")[2]
        client.user = client.call("POST", "invitation/", token=token, password=PASSWORD)["user"]
        if project_id:
            administrator.call("PUT", f"projects/{project_id}/members/{client.user['id']}/", role=role)
        return client

    def python(self, code):
        """Runs `code` with Django set up on this site's data, and returns what it printed."""
        command = [sys.executable, self.program, "shell", "--no-imports", "--command", code]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, cwd=ROOT)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()
