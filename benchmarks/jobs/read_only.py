"""Read-only asks beside writing asks of the same neurons. Each read must see every write before it."""

from __future__ import annotations

from functools import partial
from itertools import cycle
from random import Random

from benchmarks import readers
from benchmarks.bench import Bench, check, check_totals, scalar, wait_for_placement
from benchmarks.load import COUNTERS, IN_FLIGHT, Ask, brain_asker, counter_ids, keep_calling
from benchmarks.readers import AddProducts, Inventory, ReadableCounter, ReadStock, ReadTotal, Restock
from benchmarks.results import at_least
from brain import AsyncBrain

_ROUNDS = 5
_ROWS = 10_000


async def beside_writes(bench: Bench) -> None:
    journaled = 0
    for measure, read in ((_counters, ReadTotal), (_large_state, ReadStock)):
        async with bench.brain(readers) as brain:
            await measure(bench, brain)
            journaled += await scalar(brain, "select count(*) from incoming where alias = ?", read.__alias__)
    check("Read-only asks in the journals", journaled, 0)


async def _counters(bench: Bench, brain: AsyncBrain) -> None:
    ids = counter_ids(neuron=ReadableCounter)
    writer, handles = brain_asker(brain, ids), cycle(enumerate(map(brain.get, ids)))

    async def read() -> None:
        counter, handle = next(handles)
        check("The total that was read", (await handle.ask(ReadTotal())).total, writer.totals[counter])

    await writer(COUNTERS, 0.1)
    await wait_for_placement(brain)
    name = f"Read-only asks, 100 counters, {IN_FLIGHT} in flight"
    await _compare(bench, name, partial(keep_calling, read), writer, IN_FLIGHT, 1.5)
    await check_totals(brain, ReadableCounter.__alias__, sum(writer.totals))


async def _large_state(bench: Bench, brain: AsyncBrain) -> None:
    inventory, stocks, random = brain.get(Inventory, "0"), list(range(_ROWS)), Random(0)

    async def write() -> None:
        row = random.randrange(_ROWS)
        stocks[row] += 1
        check("The new stock", (await inventory.ask(Restock(row=row))).total, stocks[row])

    async def read() -> None:
        row = random.randrange(_ROWS)
        check("The stock that was read", (await inventory.ask(ReadStock(row=row))).total, stocks[row])

    await inventory.send(AddProducts(count=_ROWS))
    await write()
    await wait_for_placement(brain)
    name = f"Read-only asks, a state of {_ROWS:,} rows, one at a time"
    await _compare(bench, name, partial(keep_calling, read), partial(keep_calling, write), 1, 10)
    check("The committed stocks", [product.stock for product in (await inventory.state()).rows], stocks)


async def _compare(bench: Bench, name: str, read: Ask, write: Ask, in_flight: int, bound: float) -> None:
    async def rate(ask: Ask) -> float:
        return (await ask(in_flight, bench.size(1.5, 0.3))).per_second

    contenders = {"read": partial(rate, read), "write": partial(rate, write)}
    for warm_up in contenders.values():
        await warm_up()
    rates = await bench.interleave(_ROUNDS, contenders)
    bench.compare(name, "asks/s", rates["read"], "writing asks", rates["write"], at_least(bound))
