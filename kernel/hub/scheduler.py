"""Keeps durable time, and makes up for every hint that was lost.

Whatever died or went missing, a look at the database shows what is due and who must be woken.
"""

from __future__ import annotations

import asyncio
from functools import partial

from brain.contracts.core.errors import Refusal
from brain.contracts.core.outcomes import Outcome
from brain.kernel.clock import SECOND_US
from brain.kernel.hub.backpressure import Backpressure
from brain.kernel.hub.clock_steps import ClockSteps
from brain.kernel.hub.intake import Intake
from brain.kernel.hub.placement.router import Router
from brain.kernel.log import log
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.store.turns import outbox
from brain.kernel.store.turns.calls import Answer, read_open_calls
from brain.kernel.world import World

_BUSY_US = SECOND_US
_CONGESTED_US = SECOND_US // 10
_PAUSE_SECONDS_MIN = 0.002
_WOKEN_AT_ONCE = 5000


class Scheduler:
    def __init__(self, world: World, router: Router, intake: Intake, pressure: Backpressure) -> None:
        self._world = world
        self._router = router
        self._intake = intake
        self._backpressure = pressure
        self._clock_steps = ClockSteps(world)
        self._is_due = asyncio.Event()
        self._planned: asyncio.TimerHandle | None = None
        self._planned_us = 0
        self._checked_us = 0
        self._swept_up_to = ""

    def look_at(self, at_us: int) -> None:
        """Look at the database no later than that time."""
        if self._planned is None or at_us < self._planned_us:
            if self._planned:
                self._planned.cancel()
            delay = (at_us - self._world.clock.now_us()) / SECOND_US
            self._planned = asyncio.get_running_loop().call_later(max(delay, 0), self._is_due.set)
            self._planned_us = at_us

    def look_now(self) -> None:
        self._swept_up_to = ""
        self._is_due.set()

    def look_soon(self) -> None:
        """Work is under way, and a hint about it may get lost."""
        self.look_at(self._world.clock.now_us() + _BUSY_US)

    async def run(self) -> None:
        try:
            while True:
                self._is_due.clear()
                if self._planned:
                    self._planned.cancel()
                self._planned = None
                try:
                    await self._look()
                except StoreUnavailable as outage:
                    log.warning("The database failed, so alarms and retries wait: %s", outage)
                    self.look_soon()
                await asyncio.sleep(_PAUSE_SECONDS_MIN)
                await self._is_due.wait()
        finally:
            if self._planned:
                self._planned.cancel()

    async def _look(self) -> None:
        if self._router.is_open:
            await self._clock_steps.follow()
        else:
            self._clock_steps.ignore()
        now = self._world.clock.now_us()
        times = await self._wake_due(now) if self._router.is_open else []
        is_check_due = abs(now - self._checked_us) >= _BUSY_US // 2
        if is_check_due:
            self._checked_us = now
            self._intake.recover_outcomes()
        if is_check_due or self._backpressure.congested:
            self._backpressure.measure()
            if self._router.is_open:
                self._router.wake(await self._backpressure.hold_senders())
                await self._break_circles()

        if self._backpressure.congested:
            times.append(now + _CONGESTED_US)
        elif self._intake.awaits_outcomes:
            times.append(now + _BUSY_US)
        self.look_at(min([now + int(self._world.idle_look_seconds * SECOND_US), *filter(None, times)]))

    async def _wake_due(self, now: int) -> list[int | None]:
        """Returns the times at which to look again."""
        database = self._world.database
        if (due := outbox.next_due(database.reader)) is not None and due <= now:
            self._router.wake(await database.write(partial(outbox.promote_due, now_us=now)))
            due = outbox.next_due(database.reader)
        targets = outbox.deliverable_targets(database.reader, now, self._swept_up_to, _WOKEN_AT_ONCE)
        is_busy = bool(self._swept_up_to) or any(map(self._world.catalog.knows, targets))
        self._swept_up_to = targets[-1] if len(targets) == _WOKEN_AT_ONCE else ""
        self._router.wake(targets)
        again = now + _BUSY_US if is_busy or self._swept_up_to else None
        return [again, due, outbox.next_retry(database.reader, now)]

    async def _break_circles(self) -> None:
        """Neurons that await each other would wait until their time ran out. The newest call gives way."""
        database = self._world.database
        awaited: dict[str, list[str]] = {}
        for request_id, caller, receiver in read_open_calls(database.reader):
            if path := _path(awaited, receiver, caller):
                reason = f"These would wait for each other: {' -> '.join([caller, *path])}."
                fix = "Let one of them use self.send and handle Replied."
                answer = Answer(Outcome.refused(Refusal("conflict", reason, fix=fix)), self._world.new_id())
                await database.write(
                    partial(outbox.refuse_call, request_id=request_id, target=receiver, answer=answer)
                )
                self._router.wake([caller])
            else:
                awaited.setdefault(caller, []).append(receiver)


def _path(awaited: dict[str, list[str]], start: str, goal: str) -> list[str] | None:
    paths, seen = [[start]], {start}
    while paths:
        path = paths.pop()
        if path[-1] == goal:
            return path
        for receiver in awaited.get(path[-1], ()):
            if receiver not in seen:
                seen.add(receiver)
                paths.append([*path, receiver])
    return None
