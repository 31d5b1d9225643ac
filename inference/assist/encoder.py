"""Slow work done ahead on one thread and remembered, with whatever someone is waiting for done first."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future


class Encoder[Key: Hashable, Value]:
    def __init__(self, encode: Callable[[Key], Value], keep: int, ahead: int) -> None:
        self._encode, self._keep = encode, keep
        self._done: OrderedDict[Key, Value] = OrderedDict()
        self._awaited: dict[Key, Future[Value]] = {}
        self._ahead: deque[Key] = deque(maxlen=ahead)  # The oldest wishes drop off: their frames were left.
        self._changed = threading.Condition()
        threading.Thread(target=self._work, daemon=True).start()

    def has(self, key: Key) -> bool:
        return key in self._done

    def prepare(self, keys: Sequence[Key]) -> None:
        """The most wanted comes first."""
        with self._changed:
            for key in reversed(keys):
                if key in self._ahead:
                    self._ahead.remove(key)
                self._ahead.appendleft(key)
            self._changed.notify()

    def get(self, key: Key) -> Value:
        with self._changed:
            if key in self._done:
                self._done.move_to_end(key)
                return self._done[key]
            future = self._awaited.setdefault(key, Future())
            self._changed.notify()
        return future.result()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._awaited or self._ahead)
                key = next(iter(self._awaited)) if self._awaited else self._ahead.popleft()
                if key in self._done:
                    self._done.move_to_end(key)
                    continue
            try:
                value = self._encode(key)
            except Exception as error:  # Whoever asks for it hears why; the thread must go on.
                with self._changed:
                    self._ahead.clear()
                    self._awaited.pop(key, Future()).set_exception(error)
                continue
            with self._changed:
                self._done[key] = value
                if len(self._done) > self._keep:
                    self._done.popitem(last=False)
                self._awaited.pop(key, Future()).set_result(value)
