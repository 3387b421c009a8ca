"""DBOS's counter as a durable object, and its workflow of steps."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from dbos import DBOS, DurableObject

from benchmarks.load import COUNTERS, STEPS, Ask, Asker, Starter

# Its work holds the GIL, so it is fastest with few threads. The other requests queue for them.
THREADS = 8


@DBOS.durable_object("counter")
class Counter(DurableObject):
    @DBOS.workflow()
    def increment(self, amount: int) -> int:
        total: int = self.state.get("total", 0) + amount
        self.state.set("total", total)
        return total


@DBOS.step()
def add_one(number: int) -> int:
    return number + 1


@DBOS.workflow()
def steps(number: int) -> int:
    for _ in range(STEPS):
        number = add_one(number)
    return number


@asynccontextmanager
async def asker(url: str) -> AsyncIterator[Ask]:
    counters = [(Counter.ref(str(number)), threading.Lock()) for number in range(COUNTERS)]

    def increment(number: int) -> int:
        counter, lock = counters[number]
        # Direct calls of one object may overlap, and would then lose an update.
        with lock:
            return counter.increment(1)

    async with _launched(url, increment) as call:
        yield Asker(call)


@asynccontextmanager
async def starter(url: str) -> AsyncIterator[Ask]:
    async with _launched(url, steps) as call:
        yield Starter(call)


@asynccontextmanager
async def _launched(
    url: str, function: Callable[[int], int]
) -> AsyncIterator[Callable[[int], Awaitable[int]]]:
    # These could point it at DBOS's cloud. Without them and a Conductor key, it calls nobody.
    for name in [name for name in os.environ if name.startswith("DBOS")]:
        del os.environ[name]
    DBOS(config={"name": "bench", "system_database_url": url, "enable_otlp": False, "log_level": "ERROR"})
    DBOS.launch()
    try:
        with ThreadPoolExecutor(THREADS) as threads:
            loop = asyncio.get_running_loop()
            yield lambda number: loop.run_in_executor(threads, function, number)
    finally:
        await asyncio.to_thread(DBOS.destroy)
