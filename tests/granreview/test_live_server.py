"""A real server, real workers and real sockets, on SQLite and on PostgreSQL with Redis."""

import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.live import PATIENCE_S, Client, LiveSite, has_ended, wait_for


class Bench:
    """A project of its own, and probe jobs that wait until `open_gate()`."""

    def __init__(self, site, folder):
        self.client, self.gate = site.sign_in(), folder / "gate"
        self.id = self.client.call("POST", "projects/", name="Bench")["id"]
        self.path = f"projects/{self.id}/"

    def start(self, queue="compute", gate=None):
        return self.client.call("POST", f"{self.path}probe/{queue}/", gate=str(gate or self.gate))

    def process_of(self, job, other_than=None):
        def waiting(job):
            return job["stage"] == "Waiting" and job["done"] != (other_than and other_than.pid)

        return psutil.Process(self.client.job_when(job["id"], waiting)["done"])

    def passes_once(self, job):
        self.gate.touch()
        self.client.finished(job)
        events = self.client.call("GET", f"{self.path}events/")
        return [event["data"]["job"] for event in events if event["kind"] == "probe.passed"].count(
            job["id"]
        ) == 1

    def socket(self, after=0, client=None, **options):
        return (client or self.client).socket(f"/ws/{self.path}?after={after}", **options)


@pytest.fixture
def bench(site, tmp_path):
    bench = Bench(site, tmp_path)
    yield bench
    bench.gate.touch()


def events_until(socket, condition):
    events = [json.loads(socket.recv(PATIENCE_S))]
    while not condition(events[-1]):
        events.append(json.loads(socket.recv(PATIENCE_S)))
    return events


def close_code(socket):
    """Also returns what was received before the server closed the socket."""
    received = []
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            received.append(socket.recv(PATIENCE_S))
    return closed.value.rcvd.code, received


def job_is(state):
    return lambda event: event["kind"] == "job.updated" and event["data"]["job"]["state"] == state


def test_a_dropped_socket_resumes_and_ends_at_the_state_that_a_reload_gives(bench):
    with bench.socket() as socket:
        job = bench.start()
        before = events_until(socket, job_is("running"))
    assert bench.passes_once(job)
    with bench.socket(after=before[-1]["number"]) as socket:
        after = events_until(socket, job_is("done"))

    numbers = [event["number"] for event in before + after]
    assert numbers == sorted(set(numbers))
    assert "probe.passed" in [event["kind"] for event in after]
    assert after[-1]["data"]["job"] == bench.client.call("GET", f"jobs/{job['id']}/")


def test_writers_at_once_all_succeed_and_a_socket_sees_each_in_order(site, bench):
    def rename_many(writer):
        client = site.sign_in()
        for turn in range(15):
            client.call("PATCH", bench.path, name=f"{writer}.{turn}")

    with bench.socket(after=1) as socket, ThreadPoolExecutor(6) as pool:
        list(pool.map(rename_many, range(6)))
        events = events_until(socket, lambda event: event["number"] == 91)
    assert [event["number"] for event in events] == list(range(2, 92))
    assert events[-1]["data"]["name"] == bench.client.call("GET", bench.path)["name"]


def test_sockets_refuse_strangers_and_close_on_those_who_lose_access(site, bench):
    member, leaver = site.add_person("member", bench.id), site.add_person("leaver", bench.id)
    for client, code in ((Client(site.url), 4401), (site.add_person("outsider"), 4403)):
        with bench.socket(client=client) as socket:
            assert close_code(socket) == (code, [])
    with pytest.raises(InvalidStatus):
        bench.socket(origin="http://elsewhere.example").close()

    with bench.socket(client=member) as removed, bench.socket(client=leaver) as signed_out:
        assert removed.recv(PATIENCE_S) and signed_out.recv(PATIENCE_S)
        leaver.call("DELETE", "session/")
        bench.client.call("DELETE", f"{bench.path}members/{member.user['id']}/")
        bench.client.call("PATCH", bench.path, name="Secret")
        for socket, expected in ((removed, 4403), (signed_out, 4401)):
            code, received = close_code(socket)
            assert code == expected and "Secret" not in "".join(received)


def test_other_queues_do_not_wait_and_cancel_ends_a_silent_job(bench, tmp_path):
    training, next_in_line = bench.start(), bench.start(gate=tmp_path)
    process = bench.process_of(training)
    for job in [bench.start(queue, gate=tmp_path) for queue in ("ingest", "short")]:
        bench.client.finished(job)
    assert bench.client.call("GET", f"jobs/{next_in_line['id']}/")["state"] == "queued"

    assert bench.client.call("POST", f"jobs/{training['id']}/cancel/")["state"] == "cancelled"
    wait_for(lambda: has_ended(process), "the job's process to end")
    bench.client.finished(next_in_line)


def test_two_gpus_take_one_job_each_and_a_third_job_waits(site, bench, tmp_path):
    """With a stand-in for nvidia-smi. The server's own compute worker is kept busy."""
    listing = "0, GPU-aaaa, Card A\n1, GPU-bbbb, Card B"
    (tmp_path / "nvidia-smi").write_text(f"#!{sys.executable}\nprint({listing!r})")
    (tmp_path / "nvidia-smi").chmod(0o755)
    machine = LiveSite(tmp_path, site.env | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
    assert machine.launch("worker", "--gpu", "2").wait() == 1
    assert machine.log.read_text() == "This machine has no GPU 2; nvidia-smi lists 0, 1.\n"

    bench.process_of(bench.start())
    *running, waiting = [bench.start() for _ in range(3)]
    worker = machine.launch("worker", "--gpu", "0", "--gpu", "1")
    try:
        cards = {bench.process_of(job).environ()["CUDA_VISIBLE_DEVICES"] for job in running}
        assert cards == {"GPU-aaaa", "GPU-bbbb"}
        assert bench.client.call("GET", f"jobs/{waiting['id']}/")["state"] == "queued"

        def devices():
            return [worker["gpus"] for worker in bench.client.call("GET", "status/")["workers"]]

        wait_for(lambda: ["GPU 0: Card A", "GPU 1: Card B"] in devices(), "the status to name the cards")
        assert all(bench.passes_once(job) for job in (*running, waiting))
    finally:
        worker.send_signal(signal.SIGINT)
        assert worker.wait(60) == 0


@pytest.mark.parametrize("site", ["team"], indirect=True)
def test_a_second_worker_takes_the_next_job_even_after_redis_restarts(site, bench, team_servers, tmp_path):
    bench.process_of(bench.start())
    worker = site.launch("worker")
    try:
        wait_for(lambda: len(bench.client.call("GET", "status/")["workers"]) == 2, "the second worker")
        team_servers.stop_redis()
        job = bench.start(gate=tmp_path)
        team_servers.start_redis()
        bench.client.finished(job)
    finally:
        worker.send_signal(signal.SIGINT)
        assert worker.wait(60) == 0


def test_files_honour_range_and_bodies_have_a_limit(site, bench):
    content = os.urandom(300_000)
    folder = site.data / "projects" / str(bench.id)
    folder.mkdir(parents=True)
    (folder / "probe.bin").write_bytes(content)

    part = bench.client.get(f"{bench.path}probe.bin", headers={"Range": "bytes=1000-199999"})
    assert (part.status_code, part.content) == (206, content[1000:200_000])
    assert part.headers["Content-Disposition"] == "attachment; filename*=utf-8''%E7%A0%82%201.bin"
    assert "default-src 'self'" in part.headers["Content-Security-Policy"]
    assert bench.client.get(f"{bench.path}probe.bin").content == content

    announced = HTTPConnection("127.0.0.1", site.port, timeout=PATIENCE_S)
    announced.request("POST", "/api/projects/", headers={"Content-Length": str(10**11)})
    assert announced.getresponse().status == 413
    announced.close()
    assert bench.client.get("session/", headers={"Host": "elsewhere.example"}).status_code == 400


def test_stalled_downloads_do_not_use_up_the_database_connections(site, bench):
    folder = site.data / "projects" / str(bench.id)
    folder.mkdir(parents=True)
    with (folder / "probe.bin").open("wb") as file:
        file.truncate(2**30)
    with ExitStack() as downloads:
        for _ in range(20):
            assert downloads.enter_context(bench.client.stream("GET", f"{bench.path}probe.bin")).is_success
        [web] = site.processes("web.serve")
        assert web.memory_info().rss < 2**30
    (folder / "probe.bin").unlink()


def test_ctrl_c_stops_every_process_and_the_next_start_carries_on(site, bench):
    job = bench.start()
    bench.process_of(job)
    processes = site.processes()
    site.stop()
    assert site.process.returncode == 0
    assert [process for process in processes if not has_ended(process)] == []

    site.start()
    assert site.setup_link is None
    assert bench.passes_once(job)  # Through the client that signed in before.


def test_a_taken_port_or_data_folder_gets_one_sentence(site, tmp_path):
    second = LiveSite(tmp_path, site.env)
    assert second.launch("serve", "--port", str(site.port)).wait() == 1
    assert second.launch("serve", "--port", "0").wait() == 1
    port, folder = second.log.read_text().splitlines()
    assert port.startswith(f"Port {site.port} is taken")
    assert folder.startswith("Another GranReview server")
