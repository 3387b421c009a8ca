"""Reading state, journals, flows and SQL. No read takes a turn."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.operations.registry import operation
from brain.contracts.core.entries import time_text
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import check_id, type_of
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.catalog.stored import Stored
from brain.kernel.clock import SECOND_US
from brain.kernel.host.state import HeldState
from brain.kernel.hub import Hub
from brain.kernel.store.database import Database
from brain.kernel.store.history import states
from brain.kernel.store.journals import reads
from brain.kernel.store.journals.causes import read_causes
from brain.kernel.store.journals.query import run_query
from brain.kernel.store.schema import INCOMING, OUTGOING
from brain.kernel.store.sql import Sql
from brain.kernel.store.turns.neurons import NeuronRow, read_neurons

LONG_POLL_SECONDS = 30.0
_FILTERED_SECONDS = 1.0
_CLOCKS_APART_US = 60 * SECOND_US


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
async def past_state(caller: Caller, target: str, sequence: int | None, at_us: int | None) -> Stored | None:
    """After an incoming entry, or at a time. It is as it was stored, in the version of that day."""
    neuron = caller.resolve(target)
    found = caller.world.catalog.types[type_of(neuron)]
    if sequence is not None and not (type(sequence) is int and abs(sequence) < 2**62):
        raise Refusal("invalid", f"{sequence!r:.40} is not the sequence of an entry.")
    if at_us is not None and at_us > caller.world.clock.now_us() + _CLOCKS_APART_US:
        raise Refusal("invalid", f"{time_text(at_us)} is in the future.", fix="Mind the time zone.")

    def load(sql: Sql) -> Any:
        entry = (sequence or 0) if at_us is None else states.sequence_at(sql, neuron, at_us)
        return states.state_at(sql, neuron, entry)

    stored = await caller.gateway.scan(load)
    return Stored(*stored) if stored else found.first_state()[1] if found.state else None


@operation
async def journal(
    caller: Caller,
    target: str,
    direction: str,
    wanted: Sequence[Any],
    after: int,
    generation: int | None,
    limit: int,
    follow: bool,
) -> reads.Page:
    neuron = caller.resolve(target)
    if type(after) is not int or not 0 <= after < 2**62:
        raise Refusal("invalid", f"A cursor is 0 or the last sequence that you saw, not {after!r}.")
    limit = max(1, min(limit, reads.PAGE_ENTRIES_MAX))
    checked = reads.Filter(tuple(wanted[0]), *wanted[1:]) if wanted else reads.Filter()
    if checked.before is not None and not (type(checked.before) is int and 0 <= checked.before < 2**62):
        raise Refusal("invalid", f"before is a sequence, not {checked.before!r}.")
    if follow and (checked.before, checked.until) != (None, None):
        raise Refusal("invalid", "A journal that is followed has no end.", fix="Leave out until and before.")
    query = reads.PageQuery(neuron, side_of(direction), after, limit, checked, generation)
    page = await (_follow(caller, query) if follow else _read_page(caller.world.database, query))
    return page._replace(entries=_visible(caller, page.entries))


@operation
async def tally(caller: Caller, target: str, direction: str) -> dict[str, Any]:
    neuron = caller.resolve(target)
    # A cursor beyond the end is answered with the journal's totals.
    query = reads.PageQuery(neuron, side_of(direction), 2**62, 1, reads.Filter(), None)
    totals = (await caller.gateway.scan(lambda sql: reads.read_page(sql, query))).reset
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
            "waiting": visible_waiting(caller, waiting),
            "is_whole": is_whole,
        }

    return await caller.gateway.scan(read)


@operation
async def causes(caller: Caller, synapse_id: str) -> list[reads.EntryRow]:
    """The synapse first. The chain ends at the first that the caller may not see."""
    check_id(synapse_id)
    return list(
        takewhile(caller.may_read, await caller.gateway.scan(lambda sql: read_causes(sql, synapse_id)))
    )


@operation
async def sql(caller: Caller, query: str, parameters: Any, seconds_max: float) -> Any:
    caller.require("owner", to="run SQL, which sees every member's data")
    return await caller.gateway.off_loop(run_query, caller.world.database, query, parameters, seconds_max)


async def _follow(caller: Caller, query: reads.PageQuery) -> reads.Page:
    source, wait = ("journal", query.neuron), partial(_wait_for_page, caller.hub, query)
    with caller.gateway.followers.join(source, query, wait, lambda page: len(page.entries)) as answer:
        while True:
            is_answered, _ = await asyncio.wait([answer], timeout=caller.world.follower_look_seconds)
            await caller.check()
            if is_answered:
                return answer.result()


async def _wait_for_page(hub: Hub, query: reads.PageQuery) -> reads.Page:
    """One that moves the cursor, or an empty one at the end of a long poll."""
    clock, latest = hub.world.clock, query
    give_up_at = clock.elapsed() + LONG_POLL_SECONDS

    async def look() -> reads.Page | None:
        nonlocal give_up_at, latest
        page = await _read_page(hub.world.database, latest)
        if page.entries or page.reset or page.resume_sequence < page.last_sequence:
            return page
        if (page.resume_sequence, page.generation) != (latest.after, latest.generation):
            # A follower of some entries is spared a round trip for each of the others.
            patience = _FILTERED_SECONDS if query.wanted.aliases else 0
            latest = query._replace(after=page.resume_sequence, generation=page.generation)
            give_up_at = min(give_up_at, clock.elapsed() + patience)
        return page if clock.elapsed() >= give_up_at else None

    page: reads.Page | None = None
    while page is None:
        seconds = hub.world.follower_look_seconds
        if latest is not query:
            seconds = min(seconds, give_up_at - clock.elapsed())
        page = await hub.wait_for_commit(query.neuron, seconds, look, with_output=query.direction == OUTGOING)
    return page


async def _read_page(database: Database, query: reads.PageQuery) -> reads.Page:
    short = await database.read(lambda sql: reads.read_short_page(sql, query))
    return short or await database.scan(lambda sql: reads.read_page(sql, query))


def _visible(caller: Caller, entries: list[reads.EntryRow]) -> list[reads.EntryRow]:
    return [entry for entry in entries if caller.may_read(entry)]


def visible_waiting(caller: Caller, rows: list[reads.WaitingRow]) -> list[reads.WaitingRow]:
    return [
        row if caller.may_know_of(row.source) else row._replace(source=None)
        for row in rows
        if caller.may_see(row.target, row.actor)
    ]


def side_of(direction: str) -> int:
    if direction not in ("incoming", "outgoing"):
        raise Refusal("invalid", f"A direction is incoming or outgoing, not {direction!a:.40}.")
    return INCOMING if direction == "incoming" else OUTGOING
