"""Runs the virtual loop for a test, which is either plain code or on an event loop of its own."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from brain._client.connection import ClientConnection, Item
from brain.testing._time import VirtualLoop

T = TypeVar("T")


class Driver:
    def __init__(self, loop: VirtualLoop) -> None:
        self.loop = loop
        self.failure: BaseException | None = None  # An error of the kernel itself.
        self._lock = threading.RLock()
        self._awaited: set[asyncio.Task[Any]] = set()
        loop.set_exception_handler(self._hear_stray_error)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        with self._lock:
            task = self.loop.create_task(work)
            task.add_done_callback(lambda _: self.loop.stop())
            while not task.done():
                self._turn(may_jump=True)
            return task.result()

    def close(self) -> None:
        """Closing one client leaves the simulation running."""

    async def bridge(self, work: Coroutine[Any, Any, T], *, is_patient: bool = False) -> T:
        """Await simulated work from the test's loop. Patient work, like following, never moves the clock."""
        task = self.loop.create_task(work)
        task.add_done_callback(lambda _: self.loop.stop())
        self._awaited.add(task)
        try:
            while not task.done():
                await asyncio.sleep(0)  # Sibling tasks post their work first, so that it is concurrent.
                self._turn(may_jump=False)
                if not any(awaited.done() for awaited in self._awaited):
                    await asyncio.sleep(0.001) if is_patient else self._turn(may_jump=True)
            return task.result()
        finally:
            self._awaited.discard(task)
            task.cancel()

    def fail(self, error: BaseException) -> None:
        self.failure = self.failure or error
        self.loop.stop()

    def fail_if_interrupt(self, error: BaseException | None) -> None:
        """Ctrl-C, `pytest.fail` and a test's time limit are raised in whichever code happens to run."""
        if not isinstance(error, Exception | SystemExit | asyncio.CancelledError | None):
            self.fail(error)

    def _hear_stray_error(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self.fail_if_interrupt(context.get("exception"))
        loop.default_exception_handler(context)

    def _turn(self, *, may_jump: bool) -> None:
        self.loop.may_jump = may_jump
        _beside_any_running_loop(self.loop.run_forever)
        if failure := self.failure:
            self.failure = None
            raise failure


def _beside_any_running_loop(run: Callable[[], None]) -> None:
    if asyncio._get_running_loop() is None:
        run()
    else:
        # A thread can run only one loop. The caller waits, so nothing becomes concurrent.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(run).result()


class BridgedConnection:
    """A connection on the virtual loop, for a client on the test's loop."""

    def __init__(self, connection: ClientConnection, driver: Driver) -> None:
        self._connection = connection
        self._driver = driver
        self.now_us, self.new_id = connection.now_us, connection.new_id

    async def connect(self) -> None:
        await self._driver.bridge(self._connection.connect())

    async def close(self) -> None:
        await self._driver.bridge(self._connection.close())

    async def read(self, operation: str, *arguments: Any, timeout: float | None) -> Any:
        work = self._connection.read(operation, *arguments, timeout=timeout)
        return await self._driver.bridge(work, is_patient=timeout is None)

    async def submit(self, kind: str, items: Sequence[Item], keys: list[str] | None, timeout: float) -> Any:
        return await self._driver.bridge(self._connection.submit(kind, items, keys, timeout))
