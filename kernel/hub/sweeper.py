"""Makes up for every hint that was lost, by looking over the whole outbox.

That takes longer as the outbox grows. So it reads on another thread, and rests in proportion.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from brain.kernel.hub.backpressure import Backpressure
from brain.kernel.hub.circles import break_circles
from brain.kernel.hub.intake import Intake
from brain.kernel.hub.placement.router import Router
from brain.kernel.hub.wakeup import Wakeup, rest_after
from brain.kernel.log import log
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.store.turns import outbox
from brain.kernel.world import World

_BUSY_SECONDS = 1.0
_CONGESTED_SECONDS = 0.1
_PAUSE_SECONDS_MIN = 0.002
_WOKEN_AT_ONCE = 5000


class Sweeper:
    def __init__(
        self,
        world: World,
        router: Router,
        intake: Intake,
        pressure: Backpressure,
        on_look: Callable[[], None],
    ) -> None:
        self._world = world
        self._router = router
        self._intake = intake
        self._backpressure = pressure
        self._on_look = on_look
        self._wakeup = Wakeup(world.clock)
        self._is_urgent = asyncio.Event()
        self._checked_at = -_BUSY_SECONDS
        self._swept_up_to = ""
        self._is_recovering = False  # Neurons wait for this pass, so it takes half a thread until it ends.
        self._newest_serial = 0

    def look_now(self) -> None:
        """Wakes have been lost for certain."""
        self._is_urgent.set()
        self._wakeup.now()

    def look_soon(self) -> None:
        """Work is under way, and a hint about it may get lost."""
        self._wakeup.after(_BUSY_SECONDS)

    async def wake_newest(self) -> None:
        """For input that another gateway has stored. On PostgreSQL it may miss some, which a look finds."""
        if rows := await self._world.database.read(partial(outbox.newest, after=self._newest_serial)):
            self._newest_serial = rows[0][0]
            self._router.wake(target for _, target in reversed(rows))
        self._wakeup.after(_CONGESTED_SECONDS)

    async def run(self) -> None:
        clock = self._world.clock
        while True:
            if self._is_urgent.is_set():
                self._is_urgent.clear()
                self._swept_up_to, self._is_recovering = "", True
            began = clock.elapsed()
            try:
                await self._look()
                self._is_recovering &= bool(self._swept_up_to) and self._router.is_open
            except StoreUnavailable as outage:
                log.warning("The database failed, so alarms and retries wait: %s", outage)
                self._is_recovering = False
                self.look_soon()
            self._on_look()
            took = clock.elapsed() - began
            if self._is_recovering:
                self._wakeup.now()
            with suppress(TimeoutError):
                async with asyncio.timeout(took if self._is_recovering else rest_after(took)):
                    await self._is_urgent.wait()
            await asyncio.sleep(_PAUSE_SECONDS_MIN)
            await self._wakeup.wait()

    async def _look(self) -> None:
        self._wakeup.after(self._world.idle_look_seconds)
        if self._router.is_open:
            await self._wake_waiting()
        now = self._world.clock.elapsed()
        if is_check_due := now - self._checked_at >= _BUSY_SECONDS / 2:
            self._checked_at = now
            await self._intake.recover_outcomes()
        else:
            self._wakeup.after(_BUSY_SECONDS / 2)
        if is_check_due or self._backpressure.congested:
            await self._backpressure.measure()
            if self._router.is_open:
                self._router.wake(await self._backpressure.hold_senders())
                self._router.wake(await break_circles(self._world))
        if self._backpressure.congested:
            self._wakeup.after(_CONGESTED_SECONDS)
        elif self._intake.awaits_outcomes:
            self.look_soon()

    async def _wake_waiting(self) -> None:
        world, after = self._world, self._swept_up_to
        targets = await world.database.scan(
            lambda sql: outbox.deliverable_targets(sql, world.clock.now_us(), after, _WOKEN_AT_ONCE)
        )
        self._swept_up_to = targets[-1] if len(targets) == _WOKEN_AT_ONCE else ""
        self._router.wake(targets)
        if after or self._swept_up_to or any(map(world.catalog.knows, targets)):
            self.look_soon()
