"""Erases the neurons whose types have `expires=`, once they have had no turn for that long."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from brain.contracts.core.ids import type_of
from brain.kernel.clock import SECOND_US
from brain.kernel.host.deletion import tell_of_deletion
from brain.kernel.hub.wakeup import Wakeup
from brain.kernel.log import log
from brain.kernel.store.journals import idle
from brain.kernel.store.maintenance import interventions
from brain.kernel.store.sql import Stale, StoreUnavailable
from brain.kernel.world import World

_ERASED_AT_ONCE = 100
_PAUSE_SECONDS_MIN = 1.0
_PAUSE_SECONDS_MAX = 3600.0


class Expiry:
    def __init__(self, world: World, on_erased: Callable[[list[str]], None]) -> None:
        """`on_erased` is given the neurons that are told of it. A host learns of it when its commit fails."""
        self._world = world
        self._on_erased = on_erased
        self._lifetimes = {
            alias: found.expires_seconds
            for alias, found in world.catalog.types.items()
            if found.expires_seconds
        }
        self._wakeups = {alias: Wakeup(world.clock) for alias in self._lifetimes}

    def note_commits(self, neurons: list[str]) -> None:
        for alias in self._lifetimes.keys() & map(type_of, neurons) if self._lifetimes else ():
            self._wakeups[alias].after(self._lifetimes[alias])

    async def run(self) -> None:
        await asyncio.gather(*map(self._watch, self._lifetimes))

    async def _watch(self, alias: str) -> None:
        clock, lifetime, wakeup = self._world.clock, self._lifetimes[alias], self._wakeups[alias]
        while True:
            began, pause = clock.elapsed(), _PAUSE_SECONDS_MAX
            try:
                await self._erase_idle(alias, since := clock.now_us() - int(lifetime * SECOND_US))
                first = await self._world.database.scan(partial(idle.idle_longest_since, neuron_type=alias))
                if first is not None:
                    # One that is overdue has something waiting. No hint tells when that has ended.
                    pause = (first - since) / SECOND_US if first > since else lifetime / 10
            except (Stale, StoreUnavailable) as outage:
                log.warning("The database failed, so expired neurons wait: %s", outage)
                pause = 0
            rest = max(_PAUSE_SECONDS_MIN, min(20 * (clock.elapsed() - began), lifetime / 10))
            wakeup.after(min(pause, _PAUSE_SECONDS_MAX))
            await asyncio.sleep(rest)
            await wakeup.wait()

    async def _erase_idle(self, alias: str, since_us: int) -> None:
        database, tell = self._world.database, partial(tell_of_deletion, self._world)
        after: str | None = ""
        while after is not None:
            found, after = await database.scan(
                partial(idle.find_idle, neuron_type=alias, after=after, since_us=since_us)
            )
            for first in range(0, len(found), _ERASED_AT_ONCE):
                some = found[first : first + _ERASED_AT_ONCE]
                told = await database.write(partial(interventions.expire, idle=some, tell_of_deletion=tell))
                self._on_erased(told)
                await asyncio.sleep(0)
