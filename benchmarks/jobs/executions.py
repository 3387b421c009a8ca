"""Executions of three empty operations: one at a time and in a burst. Then long ones, and many that wait."""

from __future__ import annotations

import statistics
import sys
import time

from benchmarks.bench import SETTLE_SECONDS, Bench, check, scalar
from benchmarks.processes import family_memory_mb
from benchmarks.results import at_most
from brain.contracts.execution import Start
from brain.modules.execution import Execution, Run, worker

_OPERATIONS = 3
_MEASURED = 200


async def _increment(number: int) -> int:
    return number + 1


@worker(alias="bench.steps")
async def steps(run: Run, number: int) -> int:
    for step in range(_OPERATIONS):
        number = await run.operation(str(step), _increment, number)
    return number


@worker(alias="bench.long-lived")
async def long_lived(run: Run, length: int) -> int:
    for step in range(length + _MEASURED):
        if step == length:
            await run.wait_for_approval("Measure steps?")
        await run.operation(str(step), _increment, step)
    await run.wait_for_approval("Measure waits?")
    for _ in range(_MEASURED):
        await run.sleep(0.001)
    return length + _MEASURED


@worker(alias="bench.patient")
async def patient(run: Run, number: int) -> None:
    await run.operation("prepare", _increment, number)
    await run.wait_for_approval(f"Go on with {number}?", expires_in="30d")


async def rate_and_latency(bench: Bench) -> None:
    singles, burst = bench.size((100, 3000), (5, 100))
    async with bench.brain(sys.modules[__name__]) as brain:
        waits = []
        for number in range(singles):
            began = time.perf_counter()
            check("The result", await (await steps.start(brain, number)).result(), number + _OPERATIONS)
            waits.append(time.perf_counter() - began)

        began = time.perf_counter()
        await brain.send_many(
            (Execution.at(str(n)), Start(worker=steps.__alias__, goal=n)) for n in range(burst)
        )
        await brain.settle(SETTLE_SECONDS)
        seconds = time.perf_counter() - began
        untroubled = "select count(*) from executions where state = 'succeeded' and attempts = 1"
        check("Executions that succeeded at once", await scalar(brain, untroubled), singles + burst)
        commits = await scalar(brain, "select max(revision) from _neurons where type = 'db.execution'")
    bench.add(
        f"An Execution of {_OPERATIONS} operations, start to result, p50",
        "ms",
        [1000 * statistics.median(waits)],
    )
    bench.add(f"{burst:,} of them started at once", "Executions/s", [burst / seconds])
    bench.add("Commits for one of them, at most", "commits", [commits], at_most(5))


async def long_and_waiting(bench: Bench) -> None:
    lengths, count = bench.size(((10, 10_000), 100_000), ((10, 50), 200))
    async with bench.brain(sys.modules[__name__]) as brain:

        async def cost(length: int) -> list[float]:
            handle = await long_lived.start(brain, length)
            costs = []
            for _ in ("steps", "waits"):
                await handle.wait()
                began = time.perf_counter()
                await handle.unblock()
                await handle.wait()
                costs.append(1000 * (time.perf_counter() - began) / _MEASURED)
            check("The result", await handle.result(), length + _MEASURED)
            return costs

        runs = [[await cost(length) for length in lengths] for _ in range(3)]
        for place, name in enumerate(("A step", "A wait")):
            short, long = ([run[which][place] for run in runs] for which in (0, 1))
            bench.compare(f"{name} after {lengths[1]:,} steps", "ms", long, "after 10", short, at_most(2))

    async with bench.brain(sys.modules[__name__]) as brain:
        pid = (await brain.status())["pid"]
        empty = family_memory_mb(pid)
        await brain.send_many(
            (Execution.at(str(n)), Start(worker=patient.__alias__, goal=n)) for n in range(count)
        )
        await brain.settle(SETTLE_SECONDS)
        used = family_memory_mb(pid)
        check("Actors", len((await brain.status())["actors"]), 1)
        waiting = "select count(*) from executions where blocker = 'approval-required'"
        check("Executions that wait", (await brain.sql(waiting, timeout=120))[0][0], count)
    bench.add(f"{count:,} that wait, memory over an empty brain's", "MB", [used - empty], at_most(500))
    bench.add("The same, all memory of `brain up` and Ray", "MB", [used])
