"""Sockets that follow a project. The database is what they send from, so a client can always resume."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, QueryDict

from granreview.feeds import EVENTS_AT_ONCE, News, Viewer, follow, read_events
from granreview.models import Project, User
from granreview.permissions import role_in
from granreview.sessions import SessionStore

BAD_REQUEST, NOT_SIGNED_IN, NO_ACCESS = 4400, 4401, 4403


class Refused(Exception):
    """Its argument is the code to close the socket with."""


class ProjectFollower(AsyncJsonWebsocketConsumer):
    """Calls `catch_up` whenever the project has news, for as long as the user may see the project."""

    channel_layer_alias = "none"  # The project's feed listens for all of its sockets.
    cursor_name: str  # The query parameter that says where to resume.
    cursor: int
    _following: asyncio.Task[None] | None = None

    def project(self) -> Project | None:
        raise NotImplementedError

    async def catch_up(self, news: News) -> None:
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

    async def _follow(self) -> None:
        code = 1011
        try:
            self.project_id, viewer = await database_sync_to_async(self._admit)()
            await self._relay(viewer)
        except Refused as refusal:
            [code] = refusal.args
        except OSError:  # The client went while it was being written to.
            pass
        finally:
            with suppress(RuntimeError, OSError):  # The client has gone already.
                await self.close(code)

    async def _relay(self, viewer: Viewer) -> None:
        feed, checked = follow(self.project_id, viewer, self.alarm), None
        try:
            while await self.alarm.wait():
                self.alarm.clear()
                news = feed.news
                if standing := news.standings.get(viewer):
                    if standing != checked:
                        await database_sync_to_async(self._admit)()
                        checked = standing
                    await self.catch_up(news)
        finally:
            feed.leave(self.alarm)

    def _admit(self) -> tuple[int, Viewer]:
        session_key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        request = HttpRequest()
        request.session = SessionStore(session_key)
        user = auth.get_user(request)
        if not isinstance(user, User):
            raise Refused(NOT_SIGNED_IN)
        project = self.project()
        if not (project and role_in(project, user)):
            raise Refused(NO_ACCESS)
        return project.pk, Viewer(session_key, user.pk)

    def _origin_is_ours(self) -> bool:
        """Browsers send our cookie whichever page opens the socket, but they also say which page it was."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        origin = headers.get(b"origin")
        if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
            return True
        return origin.partition("://")[2] == headers.get(b"host")


class EventSocket(ProjectFollower):
    """Every event after the number given as `after`, in order."""

    cursor_name = "after"

    def project(self) -> Project | None:
        return Project.objects.filter(pk=self.scope["url_route"]["kwargs"]["project_id"]).first()

    async def catch_up(self, news: News) -> None:
        events = news.events
        if self.cursor < news.after:
            events = await database_sync_to_async(read_events)(self.project_id, self.cursor, news.newest)
        for number, text in events:
            if number > self.cursor:
                await self.send(text)
                self.cursor = number
        if len(events) < EVENTS_AT_ONCE:
            self.cursor = max(self.cursor, news.newest)
        elif self.cursor < news.newest:
            self.alarm.set()
