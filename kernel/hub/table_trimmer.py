"""Keeps modules' tables within their bounds, in small transactions."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from functools import partial

from pydantic import ByteSize

from brain.kernel.api.tables import Definition
from brain.kernel.clock import SECOND_US
from brain.kernel.log import log
from brain.kernel.options import RowRetention
from brain.kernel.store.sql import Sql
from brain.kernel.store.tables import trimming
from brain.kernel.store.tables.layout import layout_of
from brain.kernel.world import World

WARNING_SHARE = 0.7
_REST_SECONDS_MAX = 30.0
_WARNINGS_APART_SECONDS = 86400.0
# For a server, whose disk the brain cannot see.
_UNKNOWN_DISK_BYTES = 10 * 2**30


class TableTrimmer:
    def __init__(self, world: World) -> None:
        self._world = world
        self.retentions: dict[str, RowRetention] = {
            name: world.options.retention_of_rows(table.definition, found.alias)
            for name, (found, table) in world.catalog.tables.items()
        }
        self._sizes: dict[str, int] = {}
        self._shares: dict[str, float] = {}  # Of each bound, what is left for rows.
        self._warned_at: dict[str, float] = {}
        self._turn = asyncio.Lock()
        self._rested_at = 0.0

    def size_of(self, name: str, used_bytes: int) -> int | None:
        """The bound. One that suits the disk is chosen once, and is never less than the table had then."""
        if not (retention := self.retentions[name]).suits_disk:
            return retention.size
        if name not in self._sizes:
            disk = self._world.database.disk_bytes()
            suited = min(disk[0] // 4, used_bytes + disk[1] // 2) if disk else _UNKNOWN_DISK_BYTES
            self._sizes[name] = max(suited, used_bytes)
        return self._sizes[name]

    async def trim_if_rested(self) -> bool:
        """Each pass scans all segments, so it is followed by a pause that is longer than it."""
        if (began := (clock := self._world.clock).elapsed()) < self._rested_at:
            return False
        await self.trim()
        self._rested_at = clock.elapsed() + min(max(20 * (clock.elapsed() - began), 2), _REST_SECONDS_MAX)
        return True

    async def trim(self) -> None:
        await self.purge()
        database, clock = self._world.database, self._world.clock
        weights = await database.scan(trimming.weigh)
        for name, retention in self.retentions.items():
            if name not in weights:
                continue
            if retention.age:
                before = clock.now_us() - int(retention.age * SECOND_US)
                await self._delete_all(name, partial(trimming.find_aged, table=name, before_us=before))
            if retention.follows_journal:
                await self._delete_all(name, partial(trimming.find_without_entries, table=name))
            if size := self.size_of(name, used := weights[name][1]):
                await self._keep_size(name, used, int(size * self._shares.get(name, 1)))

    async def trim_hours(self) -> None:
        """Hourly figures get a quarter of the table's bound on top, and never go before their rows."""
        database = self._world.database
        weights = await database.scan(trimming.weigh)
        for name in self.retentions:
            if not (size := self.size_of(name, used := weights.get(name, (0, 0))[1])):
                continue
            definition = self._definition(name)
            hour_bytes = layout_of(definition).hour_bytes
            count = await database.scan(partial(trimming.count_hours, definition=definition))
            while (surplus := count - size // 4 // hour_bytes) > 0 and (
                deleted := await self._delete_hours(name, surplus)
            ):
                count -= deleted
            # Where rows are as few as hours, fewer of them fit.
            self._shares[name] = (
                min(1, 1.25 * used / (used + count * hour_bytes)) if surplus > 0 and used else 1
            )

    async def purge(self) -> None:
        """Delete what erased neurons have left, also in tables whose modules are not running."""
        database = self._world.database
        while erased := await database.read(trimming.find_erased):
            definitions = await database.read(trimming.read_definitions)
            for name, sources in erased.items():
                definition = definitions[name]
                await self._delete_all(name, partial(trimming.find_all_of, some_sources=sources), definition)
                step = partial(trimming.delete_sources, definition=definition, some_sources=sources)
                while not await database.write(step):
                    await asyncio.sleep(0)

    async def oldest(self) -> tuple[int, str] | None:
        """Of the tables that the database's budget may trim, when the first period ended, and whose it is."""

        def read(sql: Sql) -> list[tuple[int, str]]:
            names = [name for name, retention in self.retentions.items() if not retention.keeps_all]
            return [(at, name) for name in names if (at := trimming.first_period_end(sql, name)) is not None]

        return min(await self._world.database.scan(read), default=None)

    async def free(self, name: str, surplus_bytes: int) -> None:
        """Delete about that much of a table's first period."""
        await self._delete(name, partial(trimming.find_oldest, table=name, surplus_bytes=surplus_bytes))

    async def _keep_size(self, name: str, used: int, size: int) -> None:
        now = self._world.clock.elapsed()
        if (
            used > WARNING_SHARE * size
            and now >= self._warned_at.get(name, -math.inf) + _WARNINGS_APART_SECONDS
        ):
            self._warned_at[name] = now
            log.warning("%s", size_warning(name, used, size))
        while used > size and (used := await self._weigh(name)) > size:
            await self.free(name, used - size)

    async def _weigh(self, name: str) -> int:
        return (await self._world.database.scan(trimming.weigh)).get(name, (0, 0))[1]

    async def _delete_all(
        self, name: str, find: Callable[[Sql], list[trimming.Cut]], definition: Definition | None = None
    ) -> None:
        while await self._delete(name, find, definition) >= trimming.ROWS_AT_ONCE:
            pass

    async def _delete(
        self, name: str, find: Callable[[Sql], list[trimming.Cut]], definition: Definition | None = None
    ) -> int:
        """Returns how many segments it has cut."""
        database, definition = self._world.database, definition or self._definition(name)
        async with self._turn:
            count = len(cuts := await database.scan(find))
            while cuts:
                found = await database.scan(partial(trimming.find_rows, definition=definition, cuts=cuts))
                await database.write(partial(trimming.delete_rows, definition=definition, found=found))
                del cuts[: sum(each.is_all for each in found)]
                await asyncio.sleep(0)
        return count

    async def _delete_hours(self, name: str, most: int) -> int:
        database, definition = self._world.database, self._definition(name)
        hours = await database.scan(partial(trimming.find_oldest_hours, definition=definition, limit=most))
        await database.write(partial(trimming.delete_hours, definition=definition, hours=hours))
        return len(hours)

    def _definition(self, name: str) -> Definition:
        return self._world.catalog.tables[name][1].definition


def size_warning(name: str, used: int, size: int) -> str:
    bound = ByteSize(size).human_readable(separator=" ")
    return (
        f"The table {name} has reached {used / size:.0%} of its bound of {bound}, past which "
        f"its oldest rows are deleted. To keep more, set size under [brain.tables.{name}] in brain.toml."
    )
