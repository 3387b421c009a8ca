"""Before any turn: fills new tables from the journals, and builds the indexes that have changed."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Any

from brain.contracts.core.errors import ModuleError
from brain.contracts.core.forms import form_of
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.api import Table
from brain.kernel.api.tables import Checked
from brain.kernel.catalog.neuron_types import NeuronType
from brain.kernel.host.state import HeldState
from brain.kernel.log import log
from brain.kernel.store.maintenance import backfill
from brain.kernel.store.sql import Sql
from brain.kernel.store.turns import indexes
from brain.kernel.store.turns.neurons import NeuronRow
from brain.kernel.world import World

_QUIET_SECONDS = 5.0


async def rebuild(world: World) -> None:
    """It goes on where it was cut off, or for an index begins again."""
    for found, table in world.catalog.tables.values():
        await _report(world, f"Filling the table {table.definition.name}", _fill(world, found, table))
    digests = await world.database.read(indexes.read_digests)
    for alias, found in world.catalog.types.items():
        if digests.get(alias) != _digest_of(found):
            await _report(world, f"Indexing the neurons of {alias}", _index(world, found))


async def _report(world: World, work: str, steps: AsyncIterator[None]) -> None:
    told_at = began = world.clock.elapsed()
    async for _ in steps:
        if (now := world.clock.elapsed()) > told_at + _QUIET_SECONDS:
            log.warning(
                "%s, for %.0f s so far. Input waits until that is done.", work, (told_at := now) - began
            )
        await asyncio.sleep(0)


async def _fill(world: World, found: NeuronType, table: Table[Any]) -> AsyncIterator[None]:
    database, definition = world.database, table.definition
    makers = {synapse.__alias__: (form_of(synapse), make) for synapse, make in table.backfill.items()}
    age = world.options.retention_of_rows(definition, found.alias).age

    def rows_of(entry: backfill.Emitted) -> Checked:
        form, make = makers[entry.alias]
        try:
            return table.check(
                list(make(form.take(entry.body, entry.version), world.catalog.settings.__getitem__))
            )
        except Exception as error:
            place = f"outgoing entry {entry.sequence} of {entry.neuron}"
            raise ModuleError(
                f"The backfill of the table {definition.name} failed on {place}: {error!r}"
            ) from error

    def read(sql: Sql, after: int) -> list[tuple[backfill.Emitted, Checked]]:
        entries = backfill.read_entries(sql, found.alias, list(makers), after) if makers else []
        return [(entry, rows_of(entry)) for entry in entries]

    while (after := await database.read(partial(backfill.read_cursor, table=definition.name))) is not None:
        made = await database.scan(partial(read, after=after))
        await database.write(
            partial(backfill.fill, definition=definition, after=after, made=made, age_seconds=age)
        )
        yield


async def _index(world: World, found: NeuronType) -> AsyncIterator[None]:
    def keys_of(row: NeuronRow) -> indexes.Keys:
        with suppress(SchemaMismatch):  # Such a neuron is parked, and is indexed with its next turn.
            return found.indexes.keys_of(HeldState(found, row).peek()) if found.indexes else []
        return []

    write = world.database.write
    await write(partial(indexes.set_digest, neuron_type=found.alias, digest=None))
    after: str | None = ""
    while after is not None:
        after = await write(
            partial(indexes.rebuild_some, neuron_type=found.alias, after=after, keys_of=keys_of)
        )
        yield
    await write(partial(indexes.set_digest, neuron_type=found.alias, digest=_digest_of(found)))


def _digest_of(found: NeuronType) -> str | None:
    return found.indexes.digest if found.indexes else None
