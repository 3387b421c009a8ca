"""Troubles that come from neurons' own work: its size, its failures and its pace."""

from __future__ import annotations

import asyncio

from benchmarks.bench import Bench, check
from benchmarks.counters import Add
from benchmarks.jobs.trouble.neurons import (
    Blocking,
    Cart,
    Failing,
    Fill,
    OwnCounter,
    Produce,
    Producer,
    SharedCounter,
    SharedProducer,
    Slow,
)
from benchmarks.jobs.trouble.trial import Trial
from benchmarks.jobs.trouble.waiting import holds_within, wait_until
from benchmarks.load import counter_ids
from brain import AsyncBrain

PRODUCER = Producer.at("producer")
_CARTS_FILLED_AT_ONCE = 20


def _carts(bench: Bench) -> list[str]:
    return counter_ids(bench.size(300, 20), Cart)


async def fill_carts(bench: Bench, brain: AsyncBrain) -> None:
    carts = _carts(bench)
    for first in range(0, len(carts), _CARTS_FILLED_AT_ONCE):
        await brain.send_many((cart, Fill()) for cart in carts[first : first + _CARTS_FILLED_AT_ONCE])
        await brain.settle(60)


async def big_states(trial: Trial) -> None:
    carts = _carts(trial.bench)
    is_big = f"type = '{Cart.__alias__}' and length(cast(state as text)) >= 450000"
    check("Big states", await trial.sql.number(f"select count(*) from neurons where {is_big}"), len(carts))

    async def are_waking() -> bool:
        return await trial.waiting(Cart) > 0

    async def are_done() -> bool:
        return not await are_waking()

    await trial.brain.send_many((cart, Add()) for cart in carts)
    await trial.measure("neurons with big states wait for their turns", are_waking, may_end=True)
    await holds_within(20, are_done)  # The hosts' memory may peak late.
    trial.note(f"{len(carts) - await trial.waiting(Cart)} of {len(carts)} had taken their turns by the end.")
    await trial.check_none_lost(Cart, len(carts))


async def failing_deliveries(trial: Trial) -> None:
    count = trial.bench.size(10_000, 200)

    async def are_failing() -> bool:
        # The first may be given up before the last have been tried.
        return await trial.waiting(Failing, "tries > 0") >= 0.9 * count

    async def are_all_tried() -> bool:
        return not await trial.waiting(Failing, "tries = 0")

    await trial.brain.send_many((neuron, Add()) for neuron in counter_ids(count, Failing))
    await wait_until("each delivery had failed once", 60, are_all_tried)
    await trial.measure("failed deliveries wait for their next try", are_failing)
    failing = f"where target like '{Failing.__alias__}/%'"
    kept = f"select (select count(*) from outbox {failing}) + (select count(*) from dead_letters {failing})"
    check("Deliveries that wait or are dead letters", await trial.sql.number(kept), count)


async def backlog(trial: Trial) -> None:
    producers, each = counter_ids(5, SharedProducer), trial.bench.size(100_000, 2500)
    count = len(producers) * each

    async def are_produced() -> bool:
        query = f"select count(*) from neurons where type = '{SharedProducer.__alias__}'"
        return await trial.sql.number(query) == len(producers)

    async def is_long() -> bool:
        return await trial.waiting(Slow) >= 0.95 * count

    produce = Produce(target=Slow.at("slow"), count=each)
    await trial.brain.send_many((producer, produce) for producer in producers)
    await wait_until("the backlog was made", 120, are_produced)
    await asyncio.sleep(trial.bench.size(2.0, 0.5))  # The slow neuron's own actor starts meanwhile.
    await trial.measure(f"about {count:,} deliveries wait for one neuron", is_long)
    await trial.check_none_lost(Slow, count)


async def blocking_handlers(trial: Trial) -> None:
    neurons = 2 * counter_ids(trial.bench.size(2000, 200), Blocking)

    async def have_begun() -> bool:
        return await trial.waiting(Blocking) < len(neurons)

    async def have_work() -> bool:
        return await trial.waiting(Blocking) > 0

    await trial.brain.send_many((neuron, Add()) for neuron in neurons)
    await wait_until("a handler that blocks had taken a turn", 30, have_begun)
    await trial.measure("handlers that block have work", have_work)
    await trial.check_none_lost(Blocking, len(neurons))


async def own_names(trial: Trial) -> None:
    neurons = counter_ids(trial.bench.size(40, 3), OwnCounter)

    async def are_starting() -> bool:
        return await trial.waiting(OwnCounter) > 0

    async def have_started() -> bool:
        return not await are_starting()

    await trial.brain.send_many((neuron, Add()) for neuron in neurons)
    await trial.measure("neurons wait for actors of their own", are_starting, may_end=True)
    await holds_within(25, have_started)  # Those for which there is no memory may wait for good.
    trial.note(f"{await trial.waiting(OwnCounter)} of {len(neurons)} still waited for an actor at the end.")
    await trial.check_none_lost(OwnCounter, len(neurons))


async def paused_consumer(trial: Trial) -> None:
    count, consumer = 12_000, trial.brain.get(SharedCounter, "consumer")  # Back pressure starts at 10,000.

    async def are_all_waiting() -> bool:
        return await trial.waiting(SharedCounter) == count

    async def are_all_handled() -> bool:
        return not await trial.waiting(SharedCounter)

    await consumer.pause()
    await trial.brain.get(PRODUCER).send(Produce(target=consumer.id, count=count))
    await wait_until("the producer had sent its deliveries", 30, are_all_waiting)
    await asyncio.sleep(trial.bench.size(3.0, 1.0))  # The hub counts backlogs only now and then.
    await trial.measure(f"{count:,} deliveries wait for a paused neuron", are_all_waiting)
    await consumer.resume()
    await wait_until("the resumed consumer had caught up", 30, are_all_handled)
    await trial.check_none_lost(SharedCounter, count)
