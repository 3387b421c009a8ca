"""Runs a handler with `blocking=True` on a thread. What it asks of its turn is done on the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from functools import partial
from typing import Any

from brain.kernel.api import TurnControl
from brain.kernel.host.outside import Outside


class Threads:
    """One type's. A thread cannot be cut off, so it is free only when its handler has returned."""

    def __init__(self, count: int) -> None:
        self._executor = ThreadPoolExecutor(count, "brain-handler")
        self._free = asyncio.Semaphore(count)

    @asynccontextmanager
    async def reserved(self) -> AsyncIterator[Callable[[Callable[[], Any]], Awaitable[Any]]]:
        """Waits for a free thread, and yields what runs one piece of work on it."""
        ended: asyncio.Future[Any] | None = None

        async def run(work: Callable[[], Any]) -> Any:
            nonlocal ended
            ended = asyncio.get_running_loop().run_in_executor(
                self._executor, copy_context().run, _caught, work
            )
            return _unpacked(*await asyncio.shield(ended))

        await self._free.acquire()
        try:
            yield run
        finally:
            if ended:
                ended.add_done_callback(lambda _: self._free.release())
            else:
                self._free.release()


class OnLoop:
    """Stands in for a part of a turn on the handler's thread, and has the event loop call its methods."""

    _target: Any
    _loop: asyncio.AbstractEventLoop
    _has_ended: Callable[[], bool]

    def __init__(self, target: object, has_ended: Callable[[], bool] = bool) -> None:
        vars(self).update(_target=target, _loop=asyncio.get_running_loop(), _has_ended=has_ended)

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
