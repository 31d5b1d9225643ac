"""Appending to a project's event log."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import connection, transaction
from django.db.models import QuerySet
lazy from redis import RedisError

from granreview.models import Event, Project, User
from granreview.prepared import prepared

WAKE_WITHIN_S = 1
_COUNT_EVENT = f"UPDATE {Project._meta.db_table} SET last_event = last_event + 1 WHERE id = %s"


@prepared
def last_events(project_id: int) -> QuerySet[Project, int]:
    """The number of the project's newest event; none if there is no such project."""
    return Project.objects.filter(pk=project_id).values_list("last_event", flat=True)


@transaction.atomic(savepoint=False)
def record_event(kind: str, project: Project | int, actor: User | None, /, **data: Any) -> Event:
    """Call inside the action's transaction: sockets then see the event exactly when the change commits."""
    project_id = project if isinstance(project, int) else project.pk
    with connection.cursor() as cursor:
        cursor.execute(_COUNT_EVENT, [project_id])
    if not (numbers := last_events(project_id)):
        raise Project.DoesNotExist
    transaction.on_commit(lambda: _wake_sockets(project_id), robust=True)
    return Event.objects.create(project_id=project_id, number=numbers[0], kind=kind, actor=actor, data=data)


def socket_group(project_id: int) -> str:
    return f"project.{project_id}"


def _wake_through_redis(project_id: int) -> None:
    async def send(layer: Any) -> None:
        with suppress(RedisError, OSError):  # Sockets also look by themselves.
            async with asyncio.timeout(WAKE_WITHIN_S):
                await layer.group_send(socket_group(project_id), {"type": "wake"})

    if layer := get_channel_layer():
        async_to_sync(send)(layer)


_wake_sockets: Callable[[int], None] = _wake_through_redis


def wake_sockets_with(wake: Callable[[int], None]) -> None:
    """The web server holds the sockets itself, so its edits never wait for Redis."""
    global _wake_sockets
    _wake_sockets = wake
