"""Whether cost stays flat as neurons and keys grow a thousandfold and more."""

from __future__ import annotations

import asyncio
import time
from functools import partial
from random import Random
from statistics import median

from benchmarks import counters, workloads
from benchmarks.bench import (
    SETTLE_SECONDS,
    Bench,
    Contenders,
    check,
    check_totals,
    scalar,
    wait_for_placement,
)
from benchmarks.counters import Counter
from benchmarks.load import counter_ids, send_rate
from benchmarks.processes import family_memory_mb
from benchmarks.results import Curve, at_least, at_most
from benchmarks.workloads import Fill, Tally, Update
from brain import AsyncBrain

_FEW_NEURONS = 1000
_FEW_KEYS = 100
_KEYS_IN_A_FILL = 5000


async def many_neurons(bench: Bench) -> None:
    """Each round touches neurons that never were, while a second brain goes over the same 1,000."""
    rounds, per_round = 10, bench.size(100_000, 2000)
    warm_up = 3 * per_round  # So that both brains gain the further hosts of a busy type, and not just one.
    memory, touched = Curve(name="Memory", unit="MB"), 0

    async with bench.brain(counters) as many, bench.brain(counters) as few:
        for brain in (many, few):
            await send_rate(brain, counter_ids(_FEW_NEURONS), warm_up)
            await wait_for_placement(brain)
        pid, began = (await many.status())["pid"], time.monotonic()

        async def watch_memory() -> None:
            while True:
                memory.values.append(await asyncio.to_thread(family_memory_mb, pid))
                memory.seconds.append(time.monotonic() - began)
                await asyncio.sleep(bench.size(2.0, 0.1))

        async def touch_new() -> float:
            nonlocal touched
            ids = [Counter.at(f"new-{number}") for number in range(touched, touched + per_round)]
            touched += per_round
            return await send_rate(many, ids, per_round)

        watching = asyncio.create_task(watch_memory())
        revisit = partial(send_rate, few, counter_ids(_FEW_NEURONS), per_round)
        contenders: Contenders = {"many": touch_new, "few": revisit}
        rates = await bench.interleave(rounds, contenders)
        if watching.done():
            watching.result()
        watching.cancel()

        neurons = await scalar(many, "select count(*) from neurons where type = ?", Counter.__alias__)
        check("Neurons", neurons, _FEW_NEURONS + touched)
        await check_totals(many, Counter.__alias__, warm_up + touched)
        await check_totals(few, Counter.__alias__, warm_up + per_round * len(rates["few"]))
        ours, theirs = [len((await brain.status())["actors"]) for brain in (many, few)]
        bench.note(f"Actors: {ours}, and {theirs} in the brain with {_FEW_NEURONS:,} neurons.")

    name = f"{touched:,} neurons touched"
    bench.compare(name, "turns/s", rates["many"], f"{_FEW_NEURONS:,} neurons", rates["few"], at_least(0.4))
    bench.add(f"{name}, peak memory", "MB", [max(memory.values)], at_most(2000))
    bench.expect_level(memory)
    bench.note("Memory is the proportional set size of `brain up` and all of Ray, without the client.")


async def big_map(bench: Bench) -> None:
    sizes = {"big": bench.size(1_000_000, 10_000), "small": _FEW_KEYS}
    asks, sends = bench.size((200, 5000), (20, 200))
    folders = {name: bench.folder() for name in sizes}
    for name, keys in sizes.items():
        # Filled by an earlier brain, so that the one measured holds none of it in memory.
        async with bench.brain(workloads, folders[name]) as brain:
            starts = range(0, keys, _KEYS_IN_A_FILL)
            fills = (Fill(start=start, stop=min(keys, start + _KEYS_IN_A_FILL)) for start in starts)
            await brain.get(Tally, "0").send_many(fills)
            await brain.settle(SETTLE_SECONDS)
    random = Random(0)

    async def update(brain: AsyncBrain, keys: int) -> tuple[float, float]:
        """Milliseconds for one asked alone, and for each of many sent together."""
        tally, waits = brain.get(Tally, "0"), []
        for _ in range(asks):
            started = time.perf_counter()
            await tally.ask(Update(key=random.randrange(keys)))
            waits.append(time.perf_counter() - started)
        rate = await send_rate(brain, [tally.id], sends, lambda: Update(key=random.randrange(keys)))
        return median(waits) * 1000, 1000 / rate

    async with (
        bench.brain(workloads, folders["big"]) as big,
        bench.brain(workloads, folders["small"]) as small,
    ):
        brains = {"big": big, "small": small}
        for brain in brains.values():
            await brain.get(Tally, "0").ask(Update(key=0))
            await wait_for_placement(brain)
        costs = await bench.interleave(
            5, {name: partial(update, brains[name], sizes[name]) for name in sizes}
        )
        for name, brain in brains.items():
            rows = "from items where collection = 'counts'"
            check("Keys", await scalar(brain, f"select count(*) {rows}"), sizes[name])
            total = await scalar(brain, f"select sum(cast(value as bigint)) {rows}")
            check("The map's total", total, 1 + (asks + sends) * len(costs[name]))

    for place, (how, target) in enumerate([("asked alone", at_most(2)), ("among many sent", None)]):
        ours, baseline = ([cost[place] for cost in costs[name]] for name in sizes)
        figure = f"One update of {sizes['big']:,} keys, {how}"
        bench.compare(figure, "ms", ours, f"{_FEW_KEYS} keys", baseline, target)
