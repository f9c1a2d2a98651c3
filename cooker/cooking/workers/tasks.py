"""Runs coroutines side by side on one thread, so that the steps of each stage can be written in their order.

asyncio would do, but it is slow to load, and a cook must also work when its caller is inside an event loop.
"""

import time
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")

_SLICE = 0.002  # seconds that tasks may run before the workers get new jobs


class Promise(Generic[Value]):
    """A value that will come. Any number of tasks may await it."""

    __slots__ = ("is_kept", "value", "waiting")
    value: Value

    def __init__(self) -> None:
        self.is_kept = False
        self.waiting: list[Coroutine[Any, None, Any]] = []

    def __await__(self) -> Generator["Promise[Value]", None, Value]:
        if not self.is_kept:
            yield self
        return self.value


class Tasks:
    def __init__(self) -> None:
        self._ready: deque[Coroutine[Any, None, Any]] = deque()
        self._unfinished: dict[Coroutine[Any, None, Any], Promise[Any]] = {}

    def start(self, task: Coroutine[Any, None, Value]) -> Promise[Value]:
        promise: Promise[Value] = Promise()
        self._unfinished[task] = promise
        self._ready.append(task)
        return promise

    def keep(self, promise: Promise[Value], value: Value) -> None:
        promise.value, promise.is_kept = value, True
        self._ready += promise.waiting
        promise.waiting.clear()

    def run(self, exchange: Callable[[bool], None]) -> None:
        """Runs until all tasks have ended.

        `exchange` is called to keep promises. Its argument says whether it may wait for one, which it may when no task
        is ready.
        """
        try:
            while self._unfinished:
                end = time.perf_counter() + _SLICE
                while self._ready and time.perf_counter() < end:
                    self._advance(self._ready.popleft())
                if self._unfinished:
                    exchange(not self._ready)
        finally:
            for task in self._unfinished:
                task.close()

    def _advance(self, task: Coroutine[Any, None, Any]) -> None:
        try:
            task.send(None).waiting.append(task)
        except StopIteration as end:
            self.keep(self._unfinished.pop(task), end.value)
