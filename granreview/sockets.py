"""Sockets that follow a project. The database is what they send from, so a client can always resume."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.db import DatabaseError
from django.http import HttpRequest, QueryDict

from granreview.api.events import EventSerializer
from granreview.events import socket_group
from granreview.models import Event, Project, User
from granreview.permissions import role_in

BAD_REQUEST, NOT_SIGNED_IN, NO_ACCESS = 4400, 4401, 4403
POLL_EVERY_S = 0.1
RECHECK_EVERY_S = 3.0  # Signing out and being deactivated record no project event.
EVENTS_AT_ONCE = 200


class Poller:
    """Without Redis, wakes the sockets of projects that have new events: one query, however many sockets."""

    def __init__(self) -> None:
        self.alarms: dict[int, set[asyncio.Event]] = defaultdict(set)
        self._task: asyncio.Task[None] | None = None

    def add(self, project_id: int, alarm: asyncio.Event) -> None:
        self.alarms[project_id].add(alarm)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._poll())

    async def _poll(self) -> None:
        seen: set[tuple[int, int]] = set()
        while watched := [project_id for project_id, alarms in self.alarms.items() if alarms]:
            numbers = Project.objects.filter(pk__in=watched).values_list("pk", "last_event")
            with suppress(DatabaseError):
                before, seen = seen, await database_sync_to_async(set)(numbers)
                for project_id, _ in seen - before:
                    for alarm in self.alarms[project_id]:
                        alarm.set()
            await asyncio.sleep(POLL_EVERY_S)


POLLER = Poller()


class ProjectFollower(AsyncJsonWebsocketConsumer):
    """Calls `catch_up` whenever the project has news, for as long as the user may see the project."""

    cursor_name: str  # The query parameter that says where to resume.
    cursor: int
    _following: asyncio.Task[None] | None = None

    def project(self) -> Project | None:
        raise NotImplementedError

    async def catch_up(self) -> None:
        """Send what lies beyond `cursor`, and move it. Set `alarm` to be called again at once."""
        raise NotImplementedError

    async def connect(self) -> None:
        if not self._origin_is_ours():
            await self.close()
            return
        await self.accept()  # First, because a browser is told no code for a refused handshake.
        cursor = QueryDict(self.scope["query_string"]).get(self.cursor_name) or "0"
        if not (cursor.isdecimal() and len(cursor) < 10):
            await self.close(BAD_REQUEST)
            return
        self.cursor, self.alarm = int(cursor), asyncio.Event()
        self._following = asyncio.create_task(self._follow())

    async def disconnect(self, code: int) -> None:
        if self._following:
            self._following.cancel()

    async def receive(self, *args: Any, **kwargs: Any) -> None:
        """Clients only listen."""

    async def wake(self, message: dict[str, str]) -> None:
        self.alarm.set()

    async def _follow(self) -> None:
        project = await database_sync_to_async(self.project)()
        project_id = project.pk if project else 0
        code = 1011
        try:
            if self.channel_layer:
                await self.channel_layer.group_add(socket_group(project_id), self.channel_name)
            else:
                POLLER.add(project_id, self.alarm)
            while not (refusal := await database_sync_to_async(self._refusal)()):
                self.alarm.clear()
                await self.catch_up()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.alarm.wait(), RECHECK_EVERY_S)
            code = refusal
        finally:
            POLLER.alarms[project_id].discard(self.alarm)
            with suppress(RuntimeError, OSError):  # The client has gone already.
                await self.close(code)
            if self.channel_layer:
                await self.channel_layer.group_discard(socket_group(project_id), self.channel_name)

    def _refusal(self) -> int | None:
        request = HttpRequest()
        request.session = SessionStore(self.scope["cookies"].get(settings.SESSION_COOKIE_NAME))
        user = auth.get_user(request)
        if not isinstance(user, User):
            return NOT_SIGNED_IN
        project = self.project()
        return None if project and role_in(project, user) else NO_ACCESS

    def _origin_is_ours(self) -> bool:
        """Browsers send our cookie whichever page opens the socket, but they also say which page it was."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        origin = headers.get(b"origin")
        if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
            return True
        return urlsplit(origin).netloc == headers.get(b"host")


class EventSocket(ProjectFollower):
    """Every event after the number given as `after`, in order."""

    cursor_name = "after"

    def project(self) -> Project | None:
        return Project.objects.filter(pk=self.scope["url_route"]["kwargs"]["project_id"]).first()

    async def catch_up(self) -> None:
        events = await database_sync_to_async(self._next_events)()
        for event in events:
            await self.send_json(event)
            self.cursor = event["number"]
        if len(events) == EVENTS_AT_ONCE:
            self.alarm.set()

    def _next_events(self) -> list[dict[str, Any]]:
        project_id = self.scope["url_route"]["kwargs"]["project_id"]
        events = Event.objects.filter(project=project_id, number__gt=self.cursor)[:EVENTS_AT_ONCE]
        return list(map(EventSerializer().to_representation, events))
