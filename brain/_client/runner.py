"""Runs the async client's coroutines for a caller that blocks."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Coroutine
from typing import Any, Protocol, TypeVar

from brain._client.process_connection import inherited

T = TypeVar("T")


class Runner(Protocol):
    def run(self, work: Coroutine[Any, Any, T]) -> T: ...
    def close(self) -> None: ...


class LoopThread:
    """Starts at first use, and again in each process, since a fork copies no thread."""

    def __init__(self) -> None:
        self._loops: dict[int, asyncio.AbstractEventLoop] = {}
        self._locks: dict[int, threading.Lock] = {}  # Another thread may hold the parent's at a fork.

    def __reduce__(self) -> Any:
        return LoopThread, ()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        with self._locks.setdefault(pid := os.getpid(), threading.Lock()):
            if (loop := self._loops.get(pid)) is None:
                inherited.extend(self._loops.values())
                self._loops = {pid: (loop := asyncio.new_event_loop())}
                threading.Thread(target=self._serve, args=[loop], name="brain-client", daemon=True).start()
            future = asyncio.run_coroutine_threadsafe(work, loop)
        try:
            return future.result()
        finally:
            future.cancel()  # For Ctrl-C.

    def close(self) -> None:
        with self._locks.setdefault(pid := os.getpid(), threading.Lock()):
            if loop := self._loops.pop(pid, None):
                loop.call_soon_threadsafe(loop.stop)

    @staticmethod
    def _serve(loop: asyncio.AbstractEventLoop) -> None:
        loop.run_forever()
        # Calls that other threads still had under way end with an error, which takes a few more steps.
        if unfinished := asyncio.all_tasks(loop):
            loop.run_until_complete(asyncio.wait(unfinished, timeout=1))
        loop.close()
