"""Keeps a server's processes running, reconciles jobs, and stops everything on Ctrl+C."""

import logging
import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from granreview.celery import prepare_broker, prune_delivered_messages
from granreview.disk import is_nearly_full, keep_reserve
from granreview.errors import InputError
from granreview.jobs import Queue, reconciler
from granreview.jobs.scratch import sweep_scratch
from granreview.models import Worker
from granreview.server.devices import choose_devices
from granreview.server.processes import ask_to_stop, kill_tree, spawn

logger = logging.getLogger(__name__)

STOP_WITHIN_S = 5
LONG_PAUSE_S = 10
MAX_CRASHES_IN_A_ROW = 5


@dataclass
class Service:
    name: str
    function: str
    arguments: tuple[object, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    essential: bool = True  # The server stops if this cannot be kept running.
    process: subprocess.Popen[bytes] = field(init=False)
    started_at_s: float = 0.0
    crashes: int = 0

    def start(self) -> None:
        self.process = spawn(self.function, *self.arguments, env=self.env)
        self.started_at_s = time.monotonic()

    def revive(self) -> None:
        if self.crashes >= MAX_CRASHES_IN_A_ROW or (code := self.process.poll()) is None:
            return
        crashed_at_once = code > 0 and time.monotonic() - self.started_at_s < 30
        crashed_at_once &= not is_nearly_full(settings.DATA_DIR)  # It will start once there is room.
        self.crashes = self.crashes + 1 if crashed_at_once else 0
        if self.crashes < MAX_CRASHES_IN_A_ROW:
            logger.warning("The %s ended with code %s; starting it again.", self.name, code)
            self.start()
        elif self.essential:
            raise InputError(f"The {self.name} cannot start; the lines above say why.")
        else:
            logger.error("The %s cannot start; carrying on without it.", self.name)


class Supervisor:
    def __init__(self, services: list[Service], queues: list[Queue], gpus: list[str]) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.queues, self.devices = queues, choose_devices(gpus) if Queue.COMPUTE in queues else []
        self.services = services + [worker for queue in queues for worker in self._workers(queue)]
        self._stop = threading.Event()

    def run(self, is_ready: Callable[[], bool], on_ready: Callable[[], None]) -> None:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), lambda *_: self._stop.set())
        prepare_broker()
        for service in self.services:
            service.start()
        threading.Thread(target=self._reconcile_forever, daemon=True).start()
        announced = False
        try:
            while not self._stop.is_set():
                for service in self.services:
                    service.revive()
                if not announced and (announced := is_ready()):
                    on_ready()
                time.sleep(0.1)
        finally:
            self._stop_services()

    def _workers(self, queue: Queue) -> list[Service]:
        envs = [device.env for device in self.devices] if queue == Queue.COMPUTE else [{}]
        return [Service(f"{queue} worker", "granreview.jobs.worker.work", (queue,), env) for env in envs]

    def _stop_services(self) -> None:
        self._stop.set()
        for service in self.services:
            ask_to_stop(service.process)
        deadline_s = time.monotonic() + STOP_WITHIN_S
        for service in self.services:
            with suppress(subprocess.TimeoutExpired):
                service.process.wait(max(deadline_s - time.monotonic(), 0))
            kill_tree(service.process)
        with suppress(DatabaseError):  # Its row expires by itself.
            Worker.objects.filter(name=self.name).delete()

    def _reconcile_forever(self) -> None:
        every_s = settings.JOB_STALE_AFTER_S / 6
        last_round_s: float | None = None
        # The connection stays open between rounds: SQLite cannot make its shared files anew on a full disk.
        while not self._stop.is_set():
            try:
                sweep_scratch()
                keep_reserve(settings.DATA_DIR)
                self._announce()
                # After a laptop's sleep or a long lock every job looks silent: let them speak first.
                if last_round_s and time.time() - last_round_s < every_s + LONG_PAUSE_S:
                    reconciler.requeue_silent_jobs()
                reconciler.remind_workers(None if last_round_s else 0)
                prune_delivered_messages()
                last_round_s = time.time()
            except Exception as error:  # Whatever is down or full may recover.
                logger.warning("Could not check the jobs: %s", error)
                connection.close()
            self._stop.wait(every_s)

    def _announce(self) -> None:
        now = timezone.now()
        Worker(self.name, self.queues, [device.name for device in self.devices], now).save()
        Worker.objects.filter(seen_at__lt=now - timedelta(seconds=settings.JOB_STALE_AFTER_S)).delete()
