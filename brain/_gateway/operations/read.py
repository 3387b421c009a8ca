"""Reading state, journals, flows and SQL. No read takes a turn."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import Any, NamedTuple

from brain._gateway.caller import Caller
from brain._gateway.operations.registry import operation
from brain._gateway.sharing.outcomes import RECHECK_SECONDS
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import check_id, type_of
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.catalog.stored import Stored
from brain.kernel.host.state import HeldState
from brain.kernel.hub import Hub
from brain.kernel.store.database import Database
from brain.kernel.store.journals import reads
from brain.kernel.store.journals.query import run_query
from brain.kernel.store.schema import INCOMING, OUTGOING
from brain.kernel.store.sql import Sql
from brain.kernel.store.turns.neurons import NeuronRow, read_neurons

LONG_POLL_SECONDS = 30.0


class _PageQuery(NamedTuple):
    neuron: str
    direction: int
    after: int
    limit: int
    aliases: tuple[str, ...]
    generation: int | None


@operation
async def hello(caller: Caller) -> None:
    pass


@operation
async def stored_state(caller: Caller, target: str) -> Stored | None:
    neuron = caller.resolve(target)
    found = caller.world.catalog.types[type_of(neuron)]
    if found.state is None:
        return None

    def load(sql: Sql) -> Stored:
        row = read_neurons(sql, [neuron]).get(neuron) or NeuronRow(neuron, found.alias)
        return HeldState(found, row, f"The state of {neuron}").whole

    try:
        return await caller.world.database.scan(load)
    except SchemaMismatch as mismatch:
        raise Refusal("conflict", str(mismatch), fix="The view `neurons` shows it as it is stored.") from None


@operation
async def journal(
    caller: Caller,
    target: str,
    direction: str,
    aliases: list[str],
    after: int,
    generation: int | None,
    limit: int,
    follow: bool,
) -> reads.Page:
    neuron = caller.resolve(target)
    if type(after) is not int or not 0 <= after < 2**62:
        raise Refusal("invalid", f"A cursor is 0 or the last sequence that you saw, not {after!r}.")
    limit = max(1, min(limit, reads.PAGE_ENTRIES_MAX))
    query = _PageQuery(neuron, _side_of(direction), after, limit, tuple(aliases), generation)
    page = await (_follow(caller, query) if follow else _read_page(caller.world.database, query))
    return page._replace(entries=_visible(caller, page.entries))


@operation
async def tally(caller: Caller, target: str, direction: str) -> dict[str, Any]:
    neuron = caller.resolve(target)
    # A cursor beyond the end is answered with the journal's totals.
    side = _side_of(direction)
    totals = (
        await caller.gateway.scan(lambda sql: reads.read_page(sql, neuron, side, 2**62, 1, (), None))
    ).reset
    assert totals is not None
    return {name: totals[name] for name in ("total_recorded", "last_sequence", "retained_count", "tallies")}


@operation
async def trace(caller: Caller, correlation_id: str) -> dict[str, Any]:
    check_id(correlation_id)

    def read(sql: Sql) -> dict[str, Any]:
        waiting = reads.read_waiting(sql, correlation_id)
        entries, is_whole = reads.read_flow(sql, correlation_id)
        return {
            "entries": _visible(caller, entries),
            "waiting": [row for row in waiting if caller.may_see(row[1], row[2])],
            "is_whole": is_whole,
        }

    return await caller.gateway.scan(read)


@operation
async def sql(caller: Caller, query: str, parameters: Any, seconds_max: float) -> Any:
    caller.require("owner", to="run SQL, which sees every member's data")
    return await caller.gateway.off_loop(run_query, caller.world.database, query, parameters, seconds_max)


async def _follow(caller: Caller, query: _PageQuery) -> reads.Page:
    source, wait = ("journal", query.neuron), partial(_wait_for_page, caller.hub, query)
    with caller.gateway.followers.join(source, query, wait, lambda page: len(page.entries)) as answer:
        while True:
            is_answered, _ = await asyncio.wait([answer], timeout=RECHECK_SECONDS)
            await caller.check()
            if is_answered:
                return answer.result()


async def _wait_for_page(hub: Hub, query: _PageQuery) -> reads.Page:
    """One that moves the cursor, or an empty one at the end of a long poll."""
    clock = hub.world.clock
    give_up_at = clock.elapsed() + LONG_POLL_SECONDS

    async def look() -> reads.Page | None:
        page = await _read_page(hub.world.database, query)
        has_moved = page.reset or (page.resume_sequence, page.generation) != (query.after, query.generation)
        return page if has_moved or clock.elapsed() > give_up_at else None

    page: reads.Page | None = None
    while page is None:
        page = await hub.wait_for_commit(query.neuron, RECHECK_SECONDS, look)
    return page


async def _read_page(database: Database, query: _PageQuery) -> reads.Page:
    short = await database.read(lambda sql: reads.read_short_page(sql, *query))
    return short or await database.scan(lambda sql: reads.read_page(sql, *query))


def _visible(caller: Caller, entries: list[reads.EntryRow]) -> list[reads.EntryRow]:
    return [entry for entry in entries if caller.may_read(entry)]


def _side_of(direction: str) -> int:
    if direction not in ("incoming", "outgoing"):
        raise Refusal("invalid", f"A direction is incoming or outgoing, not {direction!a:.40}.")
    return INCOMING if direction == "incoming" else OUTGOING
