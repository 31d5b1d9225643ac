import asyncio

import pytest

from granreview.server import turns


class Views:
    """Each view notes that it has begun, and then waits to be let go."""

    def __init__(self):
        self.turns, self.begun, self.gates = turns.Turns(), [], {}

    async def ask(self, name, urgent=False):
        async def view():
            self.begun.append(name)
            await self.gates[name].wait()
            return name

        self.gates[name] = asyncio.Event()
        task = asyncio.create_task((self.turns.at_once if urgent else self.turns.in_turn)(view))
        await self.settle()
        return task

    async def finish(self, name):
        self.gates[name].set()
        await self.settle()

    @staticmethod
    async def settle():
        for _ in range(20):
            await asyncio.sleep(0)


@pytest.fixture
def long_turns(monkeypatch):
    monkeypatch.setattr(turns, "TURN_S", 3600)


def test_an_edit_overtakes_the_reads_that_wait(long_turns):
    async def scene():
        views = Views()
        tasks = [await views.ask("first"), await views.ask("second"), await views.ask("edit", urgent=True)]
        await views.finish("first")
        assert views.begun == ["first", "edit"]
        await views.finish("edit")
        await views.finish("second")
        assert await asyncio.gather(*tasks) == ["first", "second", "edit"]

    asyncio.run(scene())


def test_a_read_whose_client_has_gone_never_begins(long_turns):
    async def scene():
        views = Views()
        _, gone, _ = [await views.ask(name) for name in ("first", "gone", "last")]
        gone.cancel()
        await views.finish("first")
        assert views.begun == ["first", "last"]

    asyncio.run(scene())


def test_slow_views_hold_nobody_up():
    async def scene():
        views = Views()
        slow = [await views.ask("slow edit", urgent=True), await views.ask("slow read")]
        quick = await views.ask("quick")
        await views.finish("quick")
        assert await quick == "quick"
        assert not any(task.done() for task in slow)

    asyncio.run(scene())
