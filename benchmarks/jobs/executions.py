"""Executions of three empty operations, beside the peers' workflows. Then long ones, and many that wait."""

from __future__ import annotations

import sys
import time
from contextlib import nullcontext
from functools import partial
from typing import Any

from benchmarks.bench import SETTLE_SECONDS, Bench, check, scalar, wait_for_placement
from benchmarks.duels import Opener, duels
from benchmarks.load import IN_FLIGHT, STEPS, Starter
from benchmarks.peers import runtimes
from benchmarks.processes import family_memory_mb
from benchmarks.results import at_least, at_most
from brain.contracts.execution import Start
from brain.modules.execution import Execution, Run, worker

_MEASURED = 200
# By the number in flight, how long a round lasts.
_SECONDS = {IN_FLIGHT: 1.5, 1: 0.5}
_PEERS: dict[str, Opener] = {
    "Restate": runtimes.restate_workflows,
    "DBOS": runtimes.dbos_workflows,
    "Temporal": runtimes.temporal_workflows,
}


async def _increment(number: int) -> int:
    return number + 1


@worker(alias="bench.steps")
async def steps(run: Run, number: int) -> int:
    for step in range(STEPS):
        number = await run.operation(str(step), _increment, number)
    return number


@worker(alias="bench.safe-steps")
async def safe_steps(run: Run, number: int) -> int:
    for step in range(STEPS):
        number = await run.operation(str(step), _increment, number, safe_to_repeat=True)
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
    async with bench.brain(sys.modules[__name__]) as brain:

        async def execute(kind: Any, number: int) -> int:
            return int(await (await kind.start(brain, number)).result())

        safe, unsafe = Starter(partial(execute, safe_steps)), Starter(partial(execute, steps))
        for start in (safe, unsafe):
            await start(IN_FLIGHT, bench.size(2.0, 0.1))
        await wait_for_placement(brain)
        ours: dict[str, Opener] = {
            "safe": lambda _: nullcontext(safe),
            "unsafe": lambda _: nullcontext(unsafe),
        }
        targets = {"safe": ({"Restate": at_least(1.5)}, {"Restate": at_most(1)}), "unsafe": ({}, {})}
        async for duel in duels(bench, ours, _PEERS, _SECONDS):
            for kind, (rate, wait) in targets.items():
                name = f"An Execution of {STEPS} {kind} operations"
                duel.report(
                    f"{name}, {IN_FLIGHT} in flight", "Executions/s", "per_second", IN_FLIGHT, rate, kind
                )
                duel.report(f"{name}, one at a time, p50", "ms", "p50_ms", 1, wait, kind)

        untroubled = "select count(*) from executions where state = 'succeeded' and attempts = 1"
        check(
            "Executions that succeeded at once",
            await scalar(brain, untroubled),
            safe.started + unsafe.started,
        )
        commits = await scalar(brain, "select max(revision) from _neurons where type = 'db.execution'")
    bench.note(
        "Each is timed from start to result. Safe operations have `safe_to_repeat=True`, and like the peers' "
        "steps may run again after a crash. Unsafe ones are the default, and never do."
    )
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
        actors = [actor["actor"] for actor in (await brain.status())["actors"]]
        check(
            "Executions with an actor", [name for name in actors if name.startswith(Execution.__alias__)], []
        )
        waiting = "select count(*) from executions where blocker = 'approval-required'"
        check("Executions that wait", (await brain.sql(waiting, timeout=120))[0][0], count)
    bench.add(f"{count:,} that wait, memory over an empty brain's", "MB", [used - empty], at_most(500))
    bench.add("The same, all memory of `brain up` and Ray", "MB", [used])
    bench.note(
        f"Actors: {len(actors)}, of which the empty brain had one. Memory is read just after the starts."
    )
