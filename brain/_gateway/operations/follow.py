"""Reads that wait for what is to come: an outcome, a stream, the feed of all entries, or rest."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.operations.read import LONG_POLL_SECONDS, RECHECK_SECONDS
from brain._gateway.operations.registry import operation
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import WORKSPACE_MARK, check_id
from brain.kernel.store.journals import overview, reads

_BACKLOG_COUNTED_PAST = 20_000


@operation
async def outcome(caller: Caller, request_id: str, wait_seconds: float) -> Any:
    check_id(request_id)
    database, actor = caller.world.database, caller.id
    give_up_at, is_known = caller.world.clock.elapsed() + wait_seconds, False
    while True:
        # The outbox first: a request leaves it in the commit that journals its outcome.
        is_known = is_known or any(
            (row[0], row[2]) == (request_id, actor) for row in reads.read_waiting(database.reader, request_id)
        )
        if found := reads.read_outcomes(database.reader, [request_id]).get((request_id, actor)):
            return caller.world.catalog.upgraded_reply(found)
        if not is_known:
            reason = f"You have no request {request_id}, or its journal entries have been trimmed."
            raise Refusal("not_found", reason)
        if (left := give_up_at - caller.world.clock.elapsed()) <= 0:
            return None
        await caller.hub.wait_for_commit(None, min(left, RECHECK_SECONDS))
        await asyncio.sleep(0.01)


@operation
async def settle(caller: Caller, wait_seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(wait_seconds):
            await caller.hub.settle()
            return True
    return False


@operation
async def stream(caller: Caller, name: str, cursor: int | None) -> tuple[int, list[Any]]:
    answer = await caller.hub.read_stream(stream_name(caller, name), cursor, LONG_POLL_SECONDS)
    caller.check()
    return answer


@operation
async def feed(caller: Caller, after: int) -> tuple[list[reads.EntryRow], int]:
    caller.require(to="follow every journal")
    sql = caller.world.database.reader
    if (last := reads.last_position(sql)) <= after:
        await caller.hub.wait_for_commit(None, RECHECK_SECONDS)
        return [], after
    await caller.world.database.wait_for_writers()
    entries = reads.read_feed(sql, after, last)
    return entries, entries[-1].position if entries else last


def stream_name(caller: Caller, name: str) -> str:
    """A stream that is named after a neuron is as private as that neuron."""
    is_neuron = "/" in name and caller.world.catalog.knows(
        name.removeprefix(WORKSPACE_MARK).partition(":")[0]
    )
    return caller.resolve(name) if is_neuron else name


@operation
async def wait_for_backlog(caller: Caller, neuron_type: str, below: int, patience_seconds: float) -> int:
    caller.require(to="count every neuron's backlog")
    alias, clock = caller.world.catalog.type_named(neuron_type).alias, caller.world.clock
    lowest, fell_at = below + _BACKLOG_COUNTED_PAST, clock.elapsed()
    while True:
        backlog = overview.count_backlog(caller.world.database.reader, alias, below + _BACKLOG_COUNTED_PAST)
        if backlog < lowest:
            lowest, fell_at = backlog, clock.elapsed()
        if backlog < below or (left := fell_at + patience_seconds - clock.elapsed()) <= 0:
            return backlog
        await caller.hub.wait_for_commit(None, left)
