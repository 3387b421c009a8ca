"""An event loop whose time jumps to the next timer whenever there is nothing to do."""

from __future__ import annotations

import asyncio
import math
import selectors
from collections.abc import Callable
from typing import Any

from brain.kernel.clock import SECOND_US, Clock


class VirtualClock(Clock):
    def __init__(self, start_us: int) -> None:
        self.start_us = start_us
        self.elapsed_us = 0

    def now_us(self) -> int:
        return self.start_us + self.elapsed_us

    def elapsed(self) -> float:
        return self.elapsed_us / SECOND_US


class _Selector(selectors.DefaultSelector):
    loop: VirtualLoop

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        loop = self.loop
        loop.clock.elapsed_us += 1  # No two steps happen at the same instant, as in life.
        if timeout == 0:
            return []
        # Time stands still while a handler's thread works, or its timeout would come first.
        if events := super().select(None if loop.threads_at_work else 0):
            return events
        if timeout is None or not loop.may_jump:
            loop.stop()
        else:
            loop.clock.elapsed_us += math.ceil(timeout * SECOND_US)
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self, clock: VirtualClock) -> None:
        selector = _Selector()
        selector.loop = self
        self.clock = clock
        self.may_jump = True  # If not, the loop stops when it would have to wait.
        self.threads_at_work = 0
        super().__init__(selector)

    def time(self) -> float:
        return self.clock.elapsed()

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        def finished(_: object) -> None:
            self.threads_at_work -= 1

        future = super().run_in_executor(executor, func, *args)
        self.threads_at_work += 1
        future.add_done_callback(finished)
        return future
