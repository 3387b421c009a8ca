"""Keeps journals within their bounds and the database within its size, in small transactions."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import islice

from brain.contracts.core.ids import type_of
from brain.kernel.clock import SECOND_US
from brain.kernel.log import log
from brain.kernel.store.journals import retention
from brain.kernel.store.sql import Sql, Stale, StoreUnavailable
from brain.kernel.store.turns.neurons import read_neurons
from brain.kernel.world import World

# Hints gather for this long, so that a busy journal is trimmed by many entries at a time.
_GATHERING_SECONDS = 0.5
_ROUND_SECONDS = 3600.0
_NEURONS_AT_ONCE = 200
_WEIGHING_SECONDS = 2.0
# A waiting client may still need these entries for its outcome.
_YOUNG_US = 10 * SECOND_US


class Trimmer:
    def __init__(self, world: World) -> None:
        self._world = world
        self._suspects: dict[str, None] = {}
        self._has_suspects = asyncio.Event()
        self._turn = asyncio.Lock()
        self._weighed_at = -_WEIGHING_SECONDS
        self.is_over_budget = False  # With nothing left that may be trimmed.

    def suspect(self, neurons: Iterable[str]) -> None:
        self._suspects |= dict.fromkeys(neurons)
        if self._suspects or self._world.options.database_size:
            self._has_suspects.set()

    async def run(self) -> None:
        clock = self._world.clock
        ages = [bounds.age for bounds in self._world.options.retention.values() if bounds.age]
        round_seconds = max(1.0, min([_ROUND_SECONDS, *(age / 10 for age in ages)]))
        next_round = clock.elapsed()
        while True:
            try:
                if clock.elapsed() >= next_round:
                    await self._visit_all()
                    next_round = clock.elapsed() + round_seconds
                await self._trim_suspects()
                if clock.elapsed() - self._weighed_at >= _WEIGHING_SECONDS:
                    await self._keep_budget()
            except Stale:
                pass
            except StoreUnavailable as outage:
                log.warning("The database failed, so trimming waits: %s", outage)
            self._has_suspects.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(
                    _YOUNG_US / SECOND_US if self.is_over_budget else next_round - clock.elapsed()
                ):
                    await self._has_suspects.wait()
            await asyncio.sleep(_GATHERING_SECONDS)

    async def trim_now(self) -> None:
        with suppress(Stale):
            await self._trim_suspects()
            await self._keep_budget()

    async def _keep_budget(self) -> None:
        world, budget = self._world, self._world.options.database_size
        self._weighed_at = world.clock.elapsed()

        def may_trim(neuron: str) -> bool:
            return world.catalog.knows(neuron) and not world.options.retention_of(type_of(neuron)).keeps_all

        def step(sql: Sql, after: int) -> tuple[bool, int | None]:
            if budget is None or world.database.used_bytes(sql) <= budget:
                return False, None
            return True, retention.trim_oldest(sql, after, world.clock.now_us() - _YOUNG_US, may_trim)

        is_over = False
        position: int | None = 0
        while budget and position is not None:
            is_over, position = await world.database.write(partial(step, after=position))
            await asyncio.sleep(0)
        if is_over and not self.is_over_budget:
            log.warning(
                "The database is over its database_size, and no old entry is left that may be trimmed."
            )
        self.is_over_budget = is_over

    async def _trim_suspects(self) -> None:
        async with self._turn:
            # Only those named so far, or a steady stream of hints would never let it end.
            suspects, self._suspects = self._suspects, {}
            while suspects:
                some = list(islice(suspects, _NEURONS_AT_ONCE))
                for neuron in await self._world.database.write(lambda sql: self._trim(sql, some)):  # noqa: B023
                    del suspects[neuron]
                await asyncio.sleep(0)

    def _trim(self, sql: Sql, neurons: list[str]) -> list[str]:
        """Returns the neurons that are now within their bounds."""
        rows, pending = read_neurons(sql, neurons), retention.first_pending(sql, neurons)
        now, left = self._world.clock.now_us(), retention.ROWS_AT_ONCE
        for place, neuron in enumerate(neurons):
            if row := rows.get(neuron):
                bounds = self._world.options.retention_of(row.type)
                left -= retention.trim(sql, row, bounds, pending.get(neuron), now, left)
                if left <= 0:
                    return neurons[:place]
        return neurons

    async def _visit_all(self) -> None:
        """For what no commit hints at: entries that have aged, and bounds that were lowered."""
        world, after = self._world, ""
        while await world.database.write(lambda sql: retention.expire(sql, world.clock.now_us())):
            await asyncio.sleep(0)
        while rows := retention.read_neurons_after(world.database.reader, after):
            after = rows[-1].id
            for row in rows:
                bounds = world.options.retention_of(row.type)
                # A module that is not loaded keeps its data as it is.
                if world.catalog.knows(row.id) and (bounds.age or retention.may_be_overgrown(row, bounds)):
                    self._suspects[row.id] = None
            await self._trim_suspects()
            await asyncio.sleep(0.05)
