"""Keeps durable time: wakes the neurons whose alarms, delayed sends and retries fall due."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from brain.kernel.hub.clock_steps import ClockSteps
from brain.kernel.hub.placement.router import Router
from brain.kernel.hub.wakeup import Wakeup
from brain.kernel.log import log
from brain.kernel.store.sql import Sql, StoreUnavailable
from brain.kernel.store.turns import outbox
from brain.kernel.world import World

_PAUSE_SECONDS_MIN = 0.002
# Thousands of retries a second then cost a few messages to hosts.
_RETRIES_APART_US = 25_000


class Scheduler:
    def __init__(self, world: World, router: Router, on_work: Callable[[], None]) -> None:
        self._world = world
        self._router = router
        self._on_work = on_work
        self._clock_steps = ClockSteps(world)
        self._wakeup = Wakeup(world.clock)
        self._retried_us = world.clock.now_us()  # The neurons of all retries up to then have been woken.

    def look_now(self) -> None:
        self._wakeup.now()

    def look_at(self, at_us: int) -> None:
        """Something has been stored that falls due then, which may be past."""
        self._retried_us = min(self._retried_us, at_us - 1)
        self._wakeup.at(at_us)

    async def run(self) -> None:
        while True:
            if await self._wakeup.wait():
                # If nothing is due after all, a turn has seen to that, and its hints may be lost.
                self._on_work()
            try:
                if self._router.is_open:
                    await self._clock_steps.follow()
                    await self._wake_due(self._world.clock.now_us())
                else:
                    self._clock_steps.ignore()
            except StoreUnavailable as outage:
                log.warning("The database failed, so alarms and retries wait: %s", outage)
                self._on_work()
            await asyncio.sleep(_PAUSE_SECONDS_MIN)

    async def _wake_due(self, now: int) -> None:
        def read(sql: Sql) -> tuple[int | None, list[tuple[int, str]], int | None]:
            return outbox.next_due(sql), outbox.due_retries(sql, since, now), outbox.next_retry(sql, now)

        database = self._world.database
        since, self._retried_us = self._retried_us, now
        due, retries, next_retry = await database.read(read)
        woken = [target for _, target in retries]
        if len(retries) == outbox.WOKEN_AT_ONCE:
            self._retried_us, next_retry = min(self._retried_us, retries[-1][0]), now
        if due is not None and due <= now:
            woken += await database.write(partial(outbox.promote_due, now_us=now))
        self._router.wake(woken)
        if woken:
            self._on_work()
        if due is not None:
            self._wakeup.at(due)
        if next_retry is not None:
            self._wakeup.at(max(next_retry, now + _RETRIES_APART_US) if retries else next_retry)
