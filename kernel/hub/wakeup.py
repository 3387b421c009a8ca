"""When a task that loops is next to run: at the earliest time that anyone has asked for."""

from __future__ import annotations

import asyncio

from brain.kernel.clock import SECOND_US, Clock


class Wakeup:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._is_due = asyncio.Event()
        self._has_come = False
        self._planned: asyncio.TimerHandle | None = None

    def now(self) -> None:
        self._is_due.set()

    def at(self, at_us: int) -> None:
        self.after((at_us - self._clock.now_us()) / SECOND_US)

    def after(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._planned is None or loop.time() + seconds < self._planned.when():
            if self._planned:
                self._planned.cancel()
            self._planned = loop.call_later(seconds, self._come)

    def _come(self) -> None:
        self._has_come = True
        self._is_due.set()

    async def wait(self) -> bool:
        """Returns whether a time has come. It forgets them all, so the task must ask again."""
        try:
            await self._is_due.wait()
            return self._has_come
        finally:
            self._is_due.clear()
            if self._planned:
                self._planned.cancel()
            self._planned, self._has_come = None, False


def rest_after(seconds: float) -> float:
    """How long to pause after a scan that took so long, for scans to take about a twentieth of a core."""
    return min(20 * seconds, 5.0)
