"""An event loop whose time jumps to the next timer whenever there is nothing to do."""

from __future__ import annotations

import asyncio
import math
import selectors
import socket
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from brain.kernel.clock import SECOND_US, Clock
from brain.testing._process import current_process

T = TypeVar("T")
ListenerT = TypeVar("ListenerT", bound=asyncio.AbstractServer | asyncio.BaseTransport)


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

    def create_task(self, coro: Coroutine[Any, Any, T], **options: Any) -> asyncio.Task[T]:  # type: ignore[override]
        task = super().create_task(coro, **options)
        context = options.get("context")
        if process := current_process.get() if context is None else context.get(current_process):
            process.adopt(task)
        return task

    async def create_server(self, *args: Any, **options: Any) -> asyncio.Server:
        return _owned(await super().create_server(*args, **options))

    async def create_unix_server(self, *args: Any, **options: Any) -> asyncio.Server:
        return _owned(await super().create_unix_server(*args, **options))

    async def create_datagram_endpoint(self, *args: Any, **options: Any) -> Any:
        transport, protocol = await super().create_datagram_endpoint(*args, **options)
        return _owned(transport), protocol

    def add_reader(self, fd: Any, callback: Callable[..., Any], *args: Any) -> None:  # type: ignore[override]
        super().add_reader(fd, callback, *args)
        if isinstance(fd, socket.socket) and (process := current_process.get()):
            process.sockets[fd] = None

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        def finished(_: object) -> None:
            self.threads_at_work -= 1

        future = super().run_in_executor(executor, func, *args)
        self.threads_at_work += 1
        future.add_done_callback(finished)
        return future


def _owned(listener: ListenerT) -> ListenerT:
    if process := current_process.get():
        process.listeners.append(listener)
    return listener
