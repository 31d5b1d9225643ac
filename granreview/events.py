"""Appending to a project's event log."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction
from django.db.models import F

from granreview.models import Event, Project, User

WAKE_WITHIN_S = 1


@transaction.atomic(savepoint=False)
def record_event(kind: str, project: Project | int, actor: User | None, /, **data: Any) -> Event:
    """Call inside the action's transaction: sockets then see the event exactly when the change commits."""
    project_id = project if isinstance(project, int) else project.pk
    row = Project.objects.filter(pk=project_id)
    row.update(last_event=F("last_event") + 1)
    number = row.values_list("last_event", flat=True).get()
    transaction.on_commit(lambda: _wake_sockets(project_id), robust=True)
    return Event.objects.create(project_id=project_id, number=number, kind=kind, actor=actor, data=data)


def socket_group(project_id: int) -> str:
    return f"project.{project_id}"


def _wake_through_redis(project_id: int) -> None:
    async def send(layer: Any) -> None:
        from redis import RedisError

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
