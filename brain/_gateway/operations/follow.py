"""Reads that wait for what is to come: an outcome, a stream, the feed of all entries, or rest."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.operations.read import LONG_POLL_SECONDS
from brain._gateway.operations.registry import operation
from brain._gateway.sharing.outcomes import RECHECK_SECONDS
from brain.contracts.core.ids import WORKSPACE_MARK, check_id
from brain.kernel.store.journals import reads

_BACKLOG_COUNTED_PAST = 20_000
# So that what follows every commit reads several of them at once.
_GATHERING_SECONDS = 0.01


@operation
async def outcome(caller: Caller, request_id: str, wait_seconds: float) -> Any:
    check_id(request_id)
    found = await caller.gateway.outcomes.wait(request_id, caller.id, wait_seconds)
    return caller.world.catalog.upgraded_reply(found) if found else None


@operation
async def settle(caller: Caller, wait_seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(wait_seconds):
            await caller.hub.settle()
            return True
    return False


@operation
async def stream(caller: Caller, name: str, cursor: int | None) -> tuple[int, list[Any]]:
    name = stream_name(caller, name)
    # Where a new follower starts is settled at once, since it may have to wait for its read.
    cursor, items = (cursor, []) if cursor is not None else await caller.hub.read_stream(name, None, 0)
    if not items:
        wait = partial(caller.hub.read_stream, name, cursor, LONG_POLL_SECONDS)
        with caller.gateway.followers.join(("stream", name), cursor, wait, lambda got: len(got[1])) as answer:
            cursor, items = await answer
    await caller.check()
    return cursor, items


@operation
async def feed(caller: Caller, after: int) -> tuple[list[reads.EntryRow], int]:
    caller.require(to="follow every journal")
    database = caller.world.database

    async def look() -> int | None:
        return last if (last := await database.read(reads.last_position)) > after else None

    if (last := await caller.hub.wait_for_commit(None, RECHECK_SECONDS, look)) is None:
        return [], after
    if last - after < reads.PAGE_ENTRIES_MAX:
        await asyncio.sleep(_GATHERING_SECONDS)
        last = await database.read(reads.last_position)
    await database.wait_for_writers()
    entries = await database.scan(lambda sql: reads.read_feed(sql, after, last))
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

    async def look() -> int | None:
        nonlocal lowest, fell_at
        backlog = await caller.gateway.backlogs.get((alias, below + _BACKLOG_COUNTED_PAST))
        if backlog < lowest:
            lowest, fell_at = backlog, clock.elapsed()
        return backlog if backlog < below or clock.elapsed() >= fell_at + patience_seconds else None

    backlog: int | None = None
    while backlog is None:
        backlog = await caller.hub.wait_for_commit(None, fell_at + patience_seconds - clock.elapsed(), look)
    return backlog
