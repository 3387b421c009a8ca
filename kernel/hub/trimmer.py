"""Keeps journals within their bounds and the database within its size, in small transactions."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Container, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from brain.contracts.core.ids import type_of
from brain.kernel.clock import SECOND_US
from brain.kernel.hub.table_trimmer import TableTrimmer
from brain.kernel.hub.wakeup import rest_after
from brain.kernel.log import log
from brain.kernel.store.journals import retention
from brain.kernel.store.sql import Sql, Stale, StoreUnavailable
from brain.kernel.store.turns import erasing
from brain.kernel.store.turns.neurons import NeuronRow, read_without_state
from brain.kernel.world import World

# Hints gather for this long, so that a busy journal is trimmed by many entries at a time.
_GATHERING_SECONDS = 0.5
_ROUND_SECONDS = 3600.0
_NEURONS_AT_ONCE = 200
_SUSPECTS_AT_ONCE = 20_000
_WEIGHING_SECONDS = 2.0
# A waiting client may still need these entries for its outcome.
_YOUNG_US = 10 * SECOND_US


class Trimmer:
    def __init__(self, world: World, spared_types: Callable[[], Awaitable[Container[str]]]) -> None:
        """`spared_types` gives those whose journals a new connection has yet to read."""
        self._world = world
        self._spared_types = spared_types
        self.tables = TableTrimmer(world)
        self._has_erasures = True
        self._suspects: dict[str, None] = {}
        self._has_suspects = asyncio.Event()
        self._turn = asyncio.Lock()
        self._weighed_at = -_WEIGHING_SECONDS
        self._rest_seconds = 0.0
        self._has_old_reader = False
        self.is_over_budget = False  # With nothing left that may be trimmed.

    def suspect(self, neurons: Iterable[str]) -> None:
        self._suspects |= dict.fromkeys(neurons)
        self._has_suspects.set()

    def note_erasure(self) -> None:
        self._has_erasures = True
        self._has_suspects.set()

    async def run(self) -> None:
        clock = self._world.clock
        all_bounds: Any = (*self._world.options.retention.values(), *self.tables.retentions.values())
        ages = [bounds.age for bounds in all_bounds if bounds.age]
        round_seconds = max(1.0, min([_ROUND_SECONDS, *(age / 10 for age in ages)]))
        next_round = clock.elapsed()
        while True:
            is_behind = True
            try:
                if clock.elapsed() >= next_round:
                    await self._visit_all()
                    next_round = clock.elapsed() + round_seconds
                await self._trim_suspects()
                await self._forget_erased()
                is_behind = not await self.tables.trim_if_rested()
                if clock.elapsed() - self._weighed_at >= _WEIGHING_SECONDS:
                    await self._keep_budget()
                    await self._warn_of_old_reader()
            except Stale:
                pass
            except StoreUnavailable as outage:
                log.warning("The database failed, so trimming waits: %s", outage)
            self._has_suspects.clear()
            with suppress(TimeoutError):
                is_due = is_behind or self.is_over_budget or self._has_erasures or self._suspects
                wait_seconds = next_round - clock.elapsed()
                async with asyncio.timeout(
                    min(_YOUNG_US / SECOND_US, wait_seconds) if is_due else wait_seconds
                ):
                    await self._has_suspects.wait()
            await asyncio.sleep(max(_GATHERING_SECONDS, self._rest_seconds))

    async def trim_now(self) -> None:
        with suppress(Stale):
            await self._trim_suspects()
            await self._forget_erased()
            await self.tables.trim()
            await self._keep_budget()

    async def _forget_erased(self) -> None:
        database = self._world.database
        while self._has_erasures:
            self._has_erasures = False
            try:
                scheduled = await database.read(erasing.read_scheduled)
            except StoreUnavailable:
                self._has_erasures = True
                raise
            self._has_erasures |= bool(scheduled)
            before = self._world.clock.now_us() - _YOUNG_US
            if not (due := [erasure for erasure in scheduled if erasure.at < before]):
                return
            await database.write(partial(retention.forget_erased, erasures=due))
            await asyncio.sleep(0)

    async def _keep_budget(self) -> None:
        world, budget = self._world, self._world.options.database_size
        self._weighed_at = world.clock.elapsed()

        def may_trim(neuron: str) -> bool:
            is_free = world.catalog.knows(neuron) and type_of(neuron) not in spared
            return is_free and not world.options.retention_of(type_of(neuron)).keeps_all

        used = position = 0
        while budget and (used := await world.database.scan(world.database.used_bytes)) > budget:
            # Entries and rows go in the order in which they came, to within a table's period.
            spared, rows = await self._spared_types(), await self.tables.oldest()
            before = min(world.clock.now_us() - _YOUNG_US, rows[0] + 1 if rows else 2**62)
            step = partial(retention.trim_oldest, after=position, before_us=before, may_trim=may_trim)
            if (reached := await world.database.write(step)) is not None:
                position = reached
            elif rows and not spared:
                await self.tables.free(rows[1], used - budget)
            else:
                break
        # Trimming would only add to a log that a reader keeps from being emptied, but that counts.
        pinned = world.database.wal_bytes() if self._has_old_reader else 0
        is_over = bool(budget and used + pinned > budget)
        if is_over and not self.is_over_budget:
            log.warning("The database is over its database_size, and trimming old entries cannot mend that.")
        self.is_over_budget = is_over

    async def _warn_of_old_reader(self) -> None:
        told = await self._world.database.scan(self._world.database.old_reader)
        if told and not self._has_old_reader:
            log.warning("%s", told)
        self._has_old_reader = told is not None

    async def _trim_suspects(self) -> None:
        def read(sql: Sql) -> tuple[list[NeuronRow], dict[str, int]]:
            # In this order, since only entries that the rows count are trimmed.
            rows = read_without_state(sql, some)
            return rows, retention.first_pending(sql, [row.id for row in rows if row.outgoing])

        async with self._turn:
            world, self._rest_seconds = self._world, 0.0
            # Only those named so far, or a steady stream of hints would never let it end.
            suspects, self._suspects = iter(self._suspects), {}
            while some := list(islice(suspects, _SUSPECTS_AT_ONCE)):
                began = world.clock.elapsed()
                rows, pending = await world.database.scan(read)
                self._rest_seconds = rest_after(world.clock.elapsed() - began)
                if spared := await self._spared_types():
                    self._suspects |= {row.id: None for row in rows if row.type in spared}
                    rows = [row for row in rows if row.type not in spared]
                while rows:
                    step = partial(self._trim, rows=rows[:_NEURONS_AT_ONCE], pending=pending)
                    del rows[: await world.database.write(step)]
                    await asyncio.sleep(0)

    def _trim(self, sql: Sql, rows: list[NeuronRow], pending: dict[str, int]) -> int:
        """Returns how many of these neurons are now within their bounds."""
        now, left = self._world.clock.now_us(), retention.ROWS_AT_ONCE
        for place, row in enumerate(rows):
            bounds = self._world.options.retention_of(row.type)
            if (left := left - retention.trim(sql, row, bounds, pending.get(row.id), now, left)) <= 0:
                return place
        return len(rows)

    async def _visit_all(self) -> None:
        """For what no commit hints at: entries that have aged, and bounds that were lowered."""
        world, after = self._world, ""
        self._has_erasures = True
        await self.tables.trim_hours()
        while any(
            found := await world.database.scan(partial(retention.find_expired, now_us=world.clock.now_us()))
        ):
            await world.database.write(partial(retention.expire, found=found))
        while rows := await world.database.scan(partial(retention.read_neurons_after, after=after)):
            after = rows[-1].id
            for row in rows:
                bounds = world.options.retention_of(row.type)
                # A module that is not loaded keeps its data as it is.
                if world.catalog.knows(row.id) and (bounds.age or retention.may_be_overgrown(row, bounds)):
                    self._suspects[row.id] = None
            await self._trim_suspects()
            await asyncio.sleep(0.05)
