"""Reading state, journals, flows and SQL. No read takes a turn."""

from __future__ import annotations

from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.operations.registry import operation
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import check_id, type_of
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.catalog.stored import Stored
from brain.kernel.host.state import HeldState
from brain.kernel.store.journals import reads
from brain.kernel.store.journals.query import run_query
from brain.kernel.store.schema import INCOMING, OUTGOING
from brain.kernel.store.turns.neurons import NeuronRow, read_neurons

# A waiting read looks again after this long, in case its hint was lost or its token revoked.
RECHECK_SECONDS = 1.0
LONG_POLL_SECONDS = 30.0


@operation
async def hello(caller: Caller) -> None:
    pass


@operation
async def stored_state(caller: Caller, target: str) -> Stored | None:
    neuron = caller.resolve(target)
    found = caller.world.catalog.types[type_of(neuron)]
    if found.state is None:
        return None
    row = read_neurons(caller.world.database.reader, [neuron]).get(neuron) or NeuronRow(neuron, found.alias)
    try:
        return HeldState(found, row, f"The state of {neuron}").whole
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
    side = _side_of(direction)
    limit = max(1, min(limit, reads.PAGE_ENTRIES_MAX))
    give_up_at = caller.world.clock.elapsed() + LONG_POLL_SECONDS
    while True:
        page = reads.read_page(caller.world.database.reader, neuron, side, after, limit, aliases, generation)
        if (
            not follow
            or page.reset
            or (page.resume_sequence, page.generation) != (after, generation)
            or caller.world.clock.elapsed() > give_up_at
        ):
            return page._replace(entries=_visible(caller, page.entries))
        await caller.hub.wait_for_commit(neuron, RECHECK_SECONDS)
        caller.check()


@operation
async def tally(caller: Caller, target: str, direction: str) -> dict[str, Any]:
    neuron = caller.resolve(target)
    # A cursor beyond the end is answered with the journal's totals.
    totals = reads.read_page(
        caller.world.database.reader, neuron, _side_of(direction), 2**62, 1, [], None
    ).reset
    assert totals is not None
    return {name: totals[name] for name in ("total_recorded", "last_sequence", "retained_count", "tallies")}


@operation
async def trace(caller: Caller, correlation_id: str) -> dict[str, Any]:
    check_id(correlation_id)
    sql = caller.world.database.reader
    waiting = reads.read_waiting(sql, correlation_id)
    entries, is_whole = reads.read_flow(sql, correlation_id)
    return {
        "entries": _visible(caller, entries),
        "waiting": [row for row in waiting if caller.may_see(row[1], row[2])],
        "is_whole": is_whole,
    }


@operation
async def sql(caller: Caller, query: str, parameters: Any, seconds_max: float) -> Any:
    caller.require("owner", to="run SQL, which sees every member's data")
    return await caller.gateway.off_loop(run_query, caller.world.database, query, parameters, seconds_max)


def _visible(caller: Caller, entries: list[reads.EntryRow]) -> list[reads.EntryRow]:
    return [entry for entry in entries if caller.may_read(entry)]


def _side_of(direction: str) -> int:
    if direction not in ("incoming", "outgoing"):
        raise Refusal("invalid", f"A direction is incoming or outgoing, not {direction!a:.40}.")
    return INCOMING if direction == "incoming" else OUTGOING
