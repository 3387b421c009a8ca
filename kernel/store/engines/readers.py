"""Threads that each read through a connection of their own."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from brain.kernel.store.database import T
from brain.kernel.store.sql import Sql


class Readers:
    def __init__(self, count: int, name: str, connect: Callable[[], Sql]) -> None:
        self._threads = ThreadPoolExecutor(count, name)
        self._connect = connect
        self._connections: dict[int, Sql] = {}

    async def run(self, work: Callable[[Sql], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._run, work)

    def submit(self, work: Callable[[Sql], T]) -> Future[T]:
        return self._threads.submit(self._run, work)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        while self._connections:
            self._connections.popitem()[1].close()

    def _run(self, work: Callable[[Sql], T]) -> T:
        if (thread := threading.get_ident()) not in self._connections:
            self._connections[thread] = self._connect()
        return work(self._connections[thread])
