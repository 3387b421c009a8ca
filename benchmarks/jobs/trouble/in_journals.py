"""Troubles in following, trimming and searching journals."""

from __future__ import annotations

import asyncio
from contextlib import AsyncExitStack
from functools import partial

from benchmarks.bench import WrongResult, check
from benchmarks.counters import Increment
from benchmarks.jobs.trouble.neurons import Produce, Record, SetAlarms, SharedCounter, SharedProducer
from benchmarks.jobs.trouble.trial import Trial
from benchmarks.jobs.trouble.waiting import Call, holds_within, limited, repeating, wait_until
from benchmarks.load import counter_ids
from benchmarks.results import at_most
from brain import AsyncBrain
from brain.kernel.store.schema import delayed

_CLIENTS = 10
_WRITER = SharedProducer.at("writer")
_WRITING_PAUSE_SECONDS = 0.05
_ENTRIES_A_TURN = 20
_ALARMS_A_NEURON = 5000


async def followers(trial: Trial) -> None:
    count, followed = trial.bench.size(500, 20), trial.brain.get(SharedCounter, "followed")
    seen, commits = [0] * count, 0

    async def follow(client: AsyncBrain, follower: int) -> None:
        async for entry in client.get(followed.id).incoming(follow=True):
            check("A follower's next entry", entry.sequence, seen[follower] + 1)
            seen[follower] += 1

    async def commit() -> None:
        nonlocal commits
        commits = (await followed.ask(Increment())).total

    async def are_following() -> bool:
        for task in tasks:
            if task.done():
                task.result()
                return False
        return True

    async def have_seen_all() -> bool:
        return await are_following() and min(seen) == commits

    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(AsyncBrain(trial.data)) for _ in range(_CLIENTS)]
        tasks = [asyncio.create_task(follow(clients[each % _CLIENTS], each)) for each in range(count)]
        for task in tasks:
            stack.callback(task.cancel)
        await commit()
        await wait_until("each follower had the first entry", 30, have_seen_all)
        async with repeating(commit, _WRITING_PAUSE_SECONDS):
            await trial.measure(f"{count} follow one journal", are_following)
        await wait_until("each follower had every entry", 30, have_seen_all)
    trial.note(f"each of {count} got all {commits} entries.")


async def alarms(trial: Trial) -> None:
    count = trial.bench.size(1_000_000, 20_000)
    request_id = await trial.brain.get(SharedCounter, "traced").send(Increment())

    async def look_up() -> None:
        check("The outcome", (await trial.brain.outcome(request_id)).total, 1)
        await trial.get(f"/brain/trace/{request_id}")

    async def are_pending() -> bool:
        return await trial.sql.number("select count(*) from alarms") == count

    async def first_kept() -> int:
        return await trial.sql.number(f"select min(sequence) from outgoing where neuron = '{_WRITER}'")

    async def is_trimmed() -> bool:
        return await first_kept() > 1

    await look_up()
    await _fill_journal(trial, await _entries_max(trial))
    await _set_alarms(trial, count)
    async with repeating(_writing(trial), _WRITING_PAUSE_SECONDS), repeating(limited(look_up), 0.1) as waits:
        await wait_until("the journal was being trimmed", 30, is_trimmed)
        before = await first_kept()
        await trial.measure(f"{count:,} alarms are pending", are_pending)
        if await first_kept() == before:
            raise WrongResult("The journal was not trimmed while the bystanders were asked.")
    trial.add("an outcome and a trace, slowest", "ms", max(waits))


async def delayed_send(trial: Trial) -> None:
    entries_max, bound = await _entries_max(trial), 1.05

    async def is_pending() -> bool:
        return await trial.waiting(SharedCounter) == 1

    async def kept() -> int:
        return await trial.sql.number(f"select count(*) from outgoing where neuron = '{_WRITER}'")

    async def is_trimmed() -> bool:
        return await kept() <= bound * entries_max

    await trial.brain.get(_WRITER).send(Produce(target=SharedCounter.at("later"), count=1, is_delayed=True))
    await _fill_journal(trial, entries_max * 6 // 5)
    async with repeating(_writing(trial), _WRITING_PAUSE_SECONDS):
        await trial.measure("a busy neuron has a delayed send pending", is_pending)
        await holds_within(trial.bench.size(5.0, 2.0), is_trimmed)
    name = f"{trial.name}: the sender's journal"
    trial.bench.compare(name, "entries", [await kept()], "its bound", [entries_max], at_most(bound))
    await trial.check_none_lost(SharedCounter, 1)


async def _set_alarms(trial: Trial, count: int) -> None:
    """One neuron sets its own, and the others get copies. On PostgreSQL, turns would take many minutes."""
    first, *others = counter_ids(count // _ALARMS_A_NEURON, SharedProducer)
    await trial.brain.get(first).send(SetAlarms(count=_ALARMS_A_NEURON))
    await trial.brain.settle(30)
    columns = [column.name for column in delayed.columns if not column.primary_key]
    for number, neuron in enumerate(others):
        changed = dict.fromkeys(("target", "source"), f"'{neuron}'")
        for column in ("id", "synapse_id", "correlation_id"):
            changed[column] = f"substr({column}, 1, 28) || '{number:04x}'"
        values = ", ".join(changed.get(column, column) for column in columns)
        originals = f"from _delayed where target = '{first}' and kind = 'alarm'"
        await trial.sql.run(f"insert into _delayed ({', '.join(columns)}) select {values} {originals}")


async def _entries_max(trial: Trial) -> int:
    types = {each["type"]: each for each in (await trial.brain.status())["types"]}
    return int(types[SharedProducer.__alias__]["retention"]["entries"])


async def _fill_journal(trial: Trial, entries: int) -> None:
    for _ in range(10):
        await trial.brain.get(_WRITER).ask(Record(entries=entries // 10))


def _writing(trial: Trial) -> Call:
    return partial(trial.brain.get(_WRITER).ask, Record(entries=_ENTRIES_A_TURN))
