"""The order in which views begin, so that an edit is answered before the refetches that the last one caused.

Python runs one thread at a time, and a view gives up its place at every query. Ten views at once would
therefore all finish late, and the one with the most queries, an edit, last of all.
"""

import asyncio
from collections.abc import Awaitable, Callable

TURN_S = 0.1  # A view that takes longer is mostly waiting, for a decoder or a lock, and holds nobody up.


class Turns:
    def __init__(self) -> None:
        self._line = asyncio.Lock()
        self._urgent: set[asyncio.Task[object]] = set()

    async def at_once[Result](self, view: Callable[[], Awaitable[Result]]) -> Result:
        answer = asyncio.ensure_future(view())
        turn = asyncio.create_task(asyncio.wait([answer], timeout=TURN_S))
        self._urgent.add(turn)
        turn.add_done_callback(self._urgent.remove)
        return await answer

    async def in_turn[Result](self, view: Callable[[], Awaitable[Result]]) -> Result:
        """After those that came earlier, and after the urgent ones under way when its turn comes."""
        async with self._line:
            if self._urgent:
                await asyncio.wait(self._urgent)
            answer = asyncio.ensure_future(view())
            await asyncio.wait([answer], timeout=TURN_S)
        return await answer
