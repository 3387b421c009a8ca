"""When a task that loops is next to run: at the earliest time that anyone has asked for."""

from __future__ import annotations

import asyncio

from brain.kernel.clock import SECOND_US, Clock


class Wakeup:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._is_due = asyncio.Event()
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
            self._planned = loop.call_later(seconds, self._is_due.set)

    async def wait(self) -> None:
        """Forgets all times that were asked for, so the task must ask again for those that still matter."""
        try:
            await self._is_due.wait()
        finally:
            self._is_due.clear()
            if self._planned:
                self._planned.cancel()
            self._planned = None


def rest_after(seconds: float) -> float:
    """How long to pause after a scan that took so long, for scans to take about a twentieth of a core."""
    return min(20 * seconds, 5.0)
