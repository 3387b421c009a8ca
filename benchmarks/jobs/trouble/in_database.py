"""Troubles that come from the database, or from its other users."""

from __future__ import annotations

import asyncio
import time
from functools import partial
from pathlib import Path

from benchmarks.bench import check
from benchmarks.counters import Add, Increment
from benchmarks.jobs.trouble.database import session
from benchmarks.jobs.trouble.neurons import AutoCounter, OwnCounter, SharedCounter
from benchmarks.jobs.trouble.trial import Trial
from benchmarks.jobs.trouble.waiting import holds_within, limited, repeating, wait_until
from benchmarks.load import counter_ids
from benchmarks.results import at_most

CONNECTIONS_MAX = 24
_SENDERS = 4


async def lock(trial: Trial) -> None:
    locks = "select count(*) from pg_locks where relation = '_delayed'::regclass"

    async def is_waited_for() -> bool:
        return await trial.sql.number(f"{locks} and not granted") > 0

    async def is_held() -> bool:
        return await trial.sql.number(f"{locks} and granted and mode = 'AccessExclusiveLock'") == 1

    alive = partial(trial.get, "/alive")
    await alive()  # The first HTTP request imports FastAPI.
    with session(trial.database) as holder:
        await holder.run("begin")
        await holder.run("lock table _delayed in access exclusive mode")
        async with repeating(limited(trial.brain.status), 0.2):
            await wait_until("a statement waited for the lock", 10, is_waited_for, pause=0.02)
            async with repeating(limited(alive), 0.2) as waits:
                await trial.measure("another session has locked a table", is_held)
    trial.add("`/alive`, slowest", "ms", max(waits), at_most(1000))
    await trial.brain.get(SharedCounter, "afterwards").send(Add())
    await trial.brain.settle(30)
    await trial.check_none_lost(SharedCounter, 1)


async def few_connections(trial: Trial) -> None:
    # With the bystander they outnumber the connections, even if an actor needs only one.
    automatic, own = counter_ids(7, AutoCounter), counter_ids(CONNECTIONS_MAX - 7, OwnCounter)
    connections = "select count(*) from pg_stat_activity where backend_type = 'client backend'"
    last_change = (0, 0), time.monotonic()

    async def have_come_to_rest() -> bool:
        nonlocal last_change
        counts = await trial.sql.number(connections), await trial.waiting(OwnCounter)
        if counts != last_change[0]:
            last_change = counts, time.monotonic()
        return time.monotonic() - last_change[1] > trial.bench.size(8.0, 1.0)

    async def are_too_many() -> bool:
        live = "select count(*) from (select neuron from neurons union select target from outbox) as live"
        return await trial.sql.number(live) > await trial.sql.number("show max_connections")

    await trial.brain.send_many((neuron, Add()) for neuron in automatic + own)
    # What actors cost while they start is another trouble. Those that fail may never come to rest.
    await holds_within(trial.bench.size(25.0, 5.0), have_come_to_rest)
    async with repeating(limited(trial.brain.status), 0.5) as waits:
        await trial.measure("more neurons want an actor than the server takes connections", are_too_many)
    trial.add("`status`, slowest", "ms", max(waits), at_most(2000))
    waiting = await trial.waiting(AutoCounter) + await trial.waiting(OwnCounter)
    trial.note(
        f"{await trial.sql.number(connections)} connections of {CONNECTIONS_MAX} were in use, "
        f"and {waiting} of {len(automatic + own)} neurons had not taken their turns."
    )
    await trial.check_none_lost(AutoCounter, len(automatic))
    await trial.check_none_lost(OwnCounter, len(own))


async def open_reader(trial: Trial) -> None:
    count, turns = trial.bench.size(5000, 100), "select sum(turns) from neurons"

    async def ask_and_send(neuron: str) -> None:
        for _ in range(count // _SENDERS):
            await trial.brain.get(neuron).send(Add())
            await trial.brain.get(neuron).ask(Increment())

    async def is_open() -> bool:
        return await reader.number(turns) == turns_before

    with session(trial.database) as reader:
        is_sqlite = isinstance(trial.database, Path)
        await reader.run("begin" if is_sqlite else "begin isolation level repeatable read")
        turns_before = await reader.number(turns)
        await asyncio.gather(*map(ask_and_send, counter_ids(_SENDERS, SharedCounter)))
        await trial.measure("a reader keeps its old snapshot", is_open)
        if is_sqlite:
            trial.add("the WAL", "MB", Path(f"{trial.database}-wal").stat().st_size / 1e6)
    check("Deliveries that still wait", await trial.waiting(SharedCounter), 0)
    await trial.check_none_lost(SharedCounter, 2 * count)
