"""Notices when the system's clock is set back, so that retries, delays and periods keep their lengths."""

from __future__ import annotations

from functools import partial

from brain.kernel.clock import SECOND_US
from brain.kernel.log import log
from brain.kernel.store.turns import waits
from brain.kernel.world import World

_STEP_US_MIN = SECOND_US


class ClockSteps:
    def __init__(self, world: World) -> None:
        self._world = world
        self._origin_us = self._origin()
        self._last_serial: int | None = None

    def ignore(self) -> None:
        """Another gateway leads, and follows its own clock."""
        self._origin_us, self._last_serial = self._origin(), None

    async def follow(self) -> None:
        database = self._world.database
        last_serial = await database.read(waits.last_serial)
        last_time = await database.read(waits.last_time) if self._last_serial is None else 0
        origin = self._origin()
        now = self._world.clock.now_us()
        # Only a step that undoes an earlier one is followed forwards. In others the machine may have slept.
        if (step := origin - self._origin_us) >= _STEP_US_MIN:
            step = min(step, await database.read(waits.behind_us))
        if abs(step) >= _STEP_US_MIN:
            before = self._last_serial or 0
            await database.write(
                partial(waits.move, step_id=self._origin_us, step_us=step, now_us=now, last_serial=before)
            )
            log.warning(
                "The system's clock was set by %+.0f s, and waits were moved with it.", step / SECOND_US
            )
        elif self._last_serial is None and (step := now - last_time) <= -_STEP_US_MIN:
            # It was set while no brain ran, and may be wrong now. Only a retry does no harm by coming early.
            await database.write(partial(waits.move_retries, step_us=step, now_us=now))
        self._origin_us, self._last_serial = origin, last_serial

    def _origin(self) -> int:
        """The time at which `elapsed` was 0, which changes only when the clock is set."""
        clock = self._world.clock
        while True:
            before, now, after = clock.elapsed(), clock.now_us(), clock.elapsed()
            if after - before < 0.01:  # Or this process was stopped in between.
                return now - int(before * SECOND_US)
