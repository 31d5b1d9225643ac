"""One reader for each project that has sockets, so that thirty sockets cost the database what one does."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone
lazy from redis import RedisError

from granreview.api.events import EventSerializer
from granreview.events import last_events, socket_group
from granreview.models import Event, Membership, Project, User
from granreview.prepared import prepared
from granreview.sessions import sessions_among

POLL_EVERY_S = 0.1
GATHER_FOR_S = 0.05  # Events that come closer together share one reading.
RECHECK_EVERY_S = 3.0  # Signing out and being deactivated record no project event.
EVENTS_AT_ONCE = 200

_SERIALIZER = EventSerializer()


class Viewer(NamedTuple):
    session_key: str
    user_id: int


@dataclass(frozen=True)
class News:
    """The events above the number `after`, up to `newest`, and how each viewer stood once they were read."""

    after: int = 0
    newest: int = 0
    events: list[tuple[int, str]] = field(default_factory=list)
    # All that access depends on. A socket checks its access again when this changes.
    standings: dict[Viewer, tuple[object, ...]] = field(default_factory=dict)


@prepared
def _events(project_id: int, after: int, newest: int) -> QuerySet[Event]:
    return Event.objects.filter(project=project_id, number__gt=after, number__lte=newest)[:EVENTS_AT_ONCE]


@prepared
def _accounts(user_ids: list[int]) -> QuerySet[User, tuple[int, str, bool, bool]]:
    return User.objects.filter(pk__in=user_ids).values_list("pk", "password", "is_active", "is_administrator")


@prepared
def _roles(project_id: int) -> QuerySet[Membership, tuple[int, str]]:
    return Membership.objects.filter(project=project_id).values_list("user", "role")


@prepared
def _if_open(project_id: int) -> QuerySet[Project, int]:
    return Project.objects.filter(pk=project_id, binned_at=None).values_list("pk", flat=True)


def read_events(project_id: int, after: int, newest: int) -> list[tuple[int, str]]:
    """The first few, each as its number and its JSON."""
    events = _events(project_id, after, newest)
    return [(event.number, json.dumps(_SERIALIZER.to_representation(event))) for event in events]


class Feed:
    def __init__(self, project_id: int) -> None:
        self.project_id, self.news = project_id, News()
        self.followers: dict[asyncio.Event, Viewer] = {}
        self.loop, self.alarm = asyncio.get_running_loop(), asyncio.Event()
        self._checked_at_s = 0.0
        self._hears_redis = False
        self._tasks = [asyncio.create_task(self._read_forever())]
        if layer := get_channel_layer():
            self._tasks.append(asyncio.create_task(self._listen(layer)))

    def leave(self, alarm: asyncio.Event) -> None:
        del self.followers[alarm]
        if not self.followers:
            del FEEDS[self.project_id]
            for task in self._tasks:
                task.cancel()

    async def _read_forever(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(RECHECK_EVERY_S if self._hears_redis else POLL_EVERY_S):
                    await self.alarm.wait()
            self.alarm.clear()
            with suppress(DatabaseError):  # It may come back, and the next reading misses nothing.
                if news := await database_sync_to_async(self._read)(set(self.followers.values())):
                    self.news = news
                    for alarm in self.followers:
                        alarm.set()
                    await asyncio.sleep(GATHER_FOR_S)

    def _read(self, viewers: set[Viewer]) -> News | None:
        known = self.news
        newest = max(last_events(self.project_id), default=0)
        due = time.monotonic() - self._checked_at_s > RECHECK_EVERY_S
        if newest == known.newest and viewers <= known.standings.keys() and not due:
            return None
        after = max(known.newest, newest - EVENTS_AT_ONCE) if known.standings else newest
        events = read_events(self.project_id, after, newest)

        self._checked_at_s = time.monotonic()
        now, sessions = timezone.now(), sessions_among([key for key, _ in viewers])
        signed_in = {key for key, _, expires_at in sessions if expires_at > now}
        accounts = {row[0]: row for row in _accounts([user_id for _, user_id in viewers])}
        roles, is_open = dict(_roles(self.project_id)), bool(_if_open(self.project_id))
        standings: dict[Viewer, tuple[object, ...]] = {
            one: (one.session_key in signed_in, accounts.get(one.user_id), roles.get(one.user_id), is_open)
            for one in viewers
        }
        return News(after, newest, events, standings)

    async def _listen(self, layer: Any) -> None:
        """Hears of other processes' events. While Redis is down, the feed polls instead."""
        channel = await layer.new_channel()
        while True:
            try:
                # Joined again and again, because a Redis that restarts forgets its groups.
                await layer.group_add(socket_group(self.project_id), channel)
                self._hears_redis = True
                self.alarm.set()
                async with asyncio.timeout(10 * RECHECK_EVERY_S):
                    while await layer.receive(channel):
                        self.alarm.set()
            except TimeoutError:
                continue
            except RedisError, OSError:
                self._hears_redis = False
                self.alarm.set()
                await asyncio.sleep(1)


FEEDS: dict[int, Feed] = {}


def follow(project_id: int, viewer: Viewer, alarm: asyncio.Event) -> Feed:
    """`alarm` is set whenever the feed has news, until it leaves."""
    feed = FEEDS[project_id] = FEEDS.get(project_id) or Feed(project_id)
    feed.followers[alarm] = viewer
    alarm.set()
    feed.alarm.set()
    return feed


def wake(project_id: int) -> None:
    """For any thread of the web server."""
    if feed := FEEDS.get(project_id):
        feed.loop.call_soon_threadsafe(feed.alarm.set)
