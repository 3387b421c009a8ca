"""A real event loop, on which the time that a turn once waited for an answer passes at once."""

from __future__ import annotations

import asyncio
import selectors
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from brain.kernel.clock import SECOND_US, Clock


class _Selector(selectors.DefaultSelector):
    loop: ReplayLoop

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        # The loop has one file of its own. Any other is a handler's, and takes the time that it takes.
        if (
            not (timeout and self.loop.answers_awaited)
            or self.loop.threads_at_work
            or len(self.get_map()) > 1
        ):
            return super().select(timeout)
        if not (events := super().select(0)):
            self.loop.skipped_seconds += timeout
        return events


class ReplayLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        selector = _Selector()
        selector.loop = self
        self.answers_awaited = self.threads_at_work = 0
        self.skipped_seconds = 0.0
        super().__init__(selector)

    def time(self) -> float:
        return time.monotonic() + self.skipped_seconds

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        def finished(_: object) -> None:
            self.threads_at_work -= 1

        future = super().run_in_executor(executor, func, *args)
        self.threads_at_work += 1
        future.add_done_callback(finished)
        return future

    @contextmanager
    def awaiting_answer(self) -> Iterator[None]:
        self.answers_awaited += 1
        try:
            yield
        finally:
            self.answers_awaited -= 1


class ReplayClock(Clock):
    """It is set to the time of each turn, and runs with the loop."""

    def __init__(self, loop: ReplayLoop) -> None:
        self.loop = loop
        self.set(time.time_ns() // 1000)

    def set(self, now_us: int) -> None:
        self._origin_us = now_us - int(self.elapsed() * SECOND_US)

    def now_us(self) -> int:
        return self._origin_us + int(self.elapsed() * SECOND_US)

    def elapsed(self) -> float:
        return self.loop.time()
