"""The Celery application: Redis when its URL is set, otherwise a SQLite file of its own."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

from granreview.jobs.registry import Queue

BROKER_FILE = settings.DATA_DIR / "broker.sqlite3"

app = Celery("granreview", fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.REDIS_URL:
    # A busy worker leaves the next job to an idle one. A redelivered message finds its job taken.
    app.conf.update(task_acks_late=True, worker_prefetch_multiplier=1)
else:
    # This transport acknowledges only every two seconds, which any prefetch limit would add to each job.
    app.conf.update(broker_transport_options={"connect_args": {"timeout": 30}}, worker_prefetch_multiplier=0)


def prepare_broker() -> None:
    """Create the SQL transport's tables and queues once, before several workers race to."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(BROKER_FILE, timeout=30)) as broker:
            broker.execute("PRAGMA journal_mode=WAL")
        with app.connection_for_write() as connection:
            for queue in Queue:
                connection.default_channel.queue_declare(queue.value)


def prune_delivered_messages() -> None:
    """The SQL transport only hides a message once it is delivered."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(BROKER_FILE, timeout=30)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
