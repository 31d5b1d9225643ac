"""The Celery application: Redis when its URL is set, otherwise a SQLite file of its own."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

BROKER_FILE = settings.DATA_DIR / "broker.sqlite3"

app = Celery("granreview", include=["granreview.jobs.worker"], fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_acks_late=True,  # With a prefetch of 1, a busy worker leaves the next job to an idle one.
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if not settings.REDIS_URL:
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}}


def prune_delivered_messages() -> None:
    """The SQL transport only hides a message once it is delivered."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(BROKER_FILE, timeout=30)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
