"""Runs a handler with `blocking=True` on a thread. What it asks of its turn is done on the event loop."""

from __future__ import annotations

import asyncio
import sys
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from functools import partial
from typing import Any

from brain.kernel.api import TurnControl
from brain.kernel.host.outside import Outside
from brain.kernel.log import log

_TICK_SECONDS = 0.05
_AT_FIRST = 8
# Shares of a core. Threads that compute gain nothing by being many, and each delays the event loop.
_GROWING_SHARE_MAX, _SHRINKING_SHARE_MIN = 0.3, 0.7
_SWITCH_SECONDS = 0.001


class Threads:
    """One type's. A thread cannot be cut off, so it is free only when its handler has returned."""

    def __init__(self, alias: str, count: int, on_cpu: Callable[[float], None]) -> None:
        """`on_cpu` hears how many seconds of CPU they have taken, as they run."""
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._alias, self._count, self._on_cpu = alias, count, on_cpu
        self._clocks: list[int] = []
        self._executor = ThreadPoolExecutor(count, "brain-handler", self._note_clock)
        self._limit = min(count, _AT_FIRST)
        self._taken = self._overdue = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._ticking: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def reserved(self) -> AsyncIterator[Callable[[Callable[[], Any]], Awaitable[Any]]]:
        """Waits for a free thread, and yields what runs one piece of work on it."""
        loop = asyncio.get_running_loop()
        ended: asyncio.Future[Any] | None = None

        async def run(work: Callable[[], Any]) -> Any:
            nonlocal ended
            ended = loop.run_in_executor(self._executor, copy_context().run, _caught, work)
            return _unpacked(*await asyncio.shield(ended))

        self._waiting.append(given := loop.create_future())
        self._give()
        try:
            await given
            yield run
        finally:
            if ended and not ended.done():
                self._abandon(ended)
            elif not given.cancelled():
                self._release()

    def _give(self) -> None:
        # Overdue threads count only against the whole number, so that a few cannot stop all others.
        while self._waiting and self._taken < min(self._limit + self._overdue, self._count):
            if not (given := self._waiting.popleft()).done():
                given.set_result(None)
                self._taken += 1
        if self._taken > self._overdue and self._ticking is None:
            loop = asyncio.get_running_loop()
            self._ticking = loop.call_later(_TICK_SECONDS, self._tick, loop.time(), self._cpu_seconds())

    def _release(self) -> None:
        self._taken -= 1
        self._give()

    def _abandon(self, ended: asyncio.Future[Any]) -> None:
        def forget(_: object) -> None:
            self._overdue -= 1
            self._release()

        self._overdue += 1
        ended.add_done_callback(forget)
        self._give()
        if self._overdue == self._count:
            told = (
                "%s has all its %d threads in handlers that are past their timeout. Its others wait for them."
            )
            log.error(told, self._alias, self._count)

    def _tick(self, began: float, cpu_before: float) -> None:
        self._on_cpu(used := self._cpu_seconds() - cpu_before)
        share = used / (asyncio.get_running_loop().time() - began)
        if share > _SHRINKING_SHARE_MIN:
            self._limit = max(1, min(self._limit, self._taken) // 2)
        elif share < _GROWING_SHARE_MAX:
            self._limit = min(2 * self._limit, max(_AT_FIRST, 2 * self._taken), self._count)
        self._ticking = None
        self._give()

    def _note_clock(self) -> None:
        if sys.platform == "linux":
            self._clocks.append(time.pthread_getcpuclockid(threading.get_ident()))

    def _cpu_seconds(self) -> float:
        return sum(map(time.clock_gettime, self._clocks))


class OnLoop:
    """Stands in for a part of a turn on the handler's thread, and has the event loop call its methods."""

    _target: Any
    _loop: asyncio.AbstractEventLoop
    _has_ended: Callable[[], bool]

    def __init__(self, target: object, has_ended: Callable[[], bool] = bool, **instead: Any) -> None:
        """`instead` holds methods that stay on the thread."""
        vars(self).update(instead, _target=target, _loop=asyncio.get_running_loop(), _has_ended=has_ended)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._target, name)
        return partial(self._call, found) if callable(found) else found

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._target, name, value)

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        def call() -> Any:
            if self._has_ended():
                raise RuntimeError("This turn has ended, as it does when its handler is past its timeout.")
            returned = method(*arguments)
            return OnLoop(returned) if isinstance(returned, Outside | TurnControl) else returned

        if asyncio._get_running_loop() is self._loop:
            return call()
        answer = Future[tuple[Any, BaseException | None]]()
        self._loop.call_soon_threadsafe(lambda: answer.set_result(_caught(call)))
        return _unpacked(*answer.result())


def _caught(work: Callable[[], Any]) -> tuple[Any, BaseException | None]:
    """A future cannot carry every kind of error."""
    try:
        return work(), None
    except BaseException as error:
        return None, error


def _unpacked(returned: Any, error: BaseException | None) -> Any:
    if error:
        raise error
    return returned
