"""The load on counters and workflows: the same loop calls Brain and every peer, and checks every reply."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from statistics import quantiles
from typing import Any

from benchmarks.bench import SETTLE_SECONDS, check
from benchmarks.counters import Add, Counter, Increment
from brain import AsyncBrain, Synapse

COUNTERS = 100
IN_FLIGHT = 64
STEPS = 3


@dataclass(frozen=True)
class Round:
    asks: int
    per_second: float
    p50_ms: float
    p99_ms: float


# Takes how many are in flight, and for how many seconds.
Ask = Callable[[int, float], Awaitable[Round]]


async def keep_calling(call: Callable[[], Awaitable[None]], in_flight: int, seconds: float) -> Round:
    waits: list[float] = []

    async def caller() -> None:
        while (asked := time.perf_counter()) < started + seconds or len(waits) < 2:
            await call()
            waits.append(time.perf_counter() - asked)

    started = time.perf_counter()
    await asyncio.gather(*(caller() for _ in range(in_flight)))
    elapsed = time.perf_counter() - started
    percentiles = quantiles(waits, n=100, method="inclusive")
    return Round(len(waits), len(waits) / elapsed, percentiles[49] * 1000, percentiles[98] * 1000)


class Asker:
    """`increment` durably adds 1 to the counter of that number, and returns its new total."""

    def __init__(self, increment: Callable[[int], Awaitable[int]]) -> None:
        self._increment = increment
        self._counters = cycle(range(COUNTERS))
        self.totals = [0] * COUNTERS

    async def __call__(self, in_flight: int, seconds: float) -> Round:
        replies: list[list[int]] = [[] for _ in range(COUNTERS)]

        async def ask() -> None:
            counter = next(self._counters)
            replies[counter].append(await self._increment(counter))

        measured = await keep_calling(ask, in_flight, seconds)
        for counter, totals in enumerate(replies):
            first = self.totals[counter] + 1
            check(f"Counter {counter}'s replies", sorted(totals), list(range(first, first + len(totals))))
            self.totals[counter] += len(totals)
        return measured


class Starter:
    """`execute` starts a workflow that adds 1 to its number in each step, and returns the result.

    No number is given twice, so it can be the workflow's id.
    """

    def __init__(self, execute: Callable[[int], Awaitable[int]]) -> None:
        self._execute = execute
        self.started = 0

    async def __call__(self, in_flight: int, seconds: float) -> Round:
        return await keep_calling(self._start, in_flight, seconds)

    async def _start(self) -> None:
        number = self.started = self.started + 1
        check("A workflow's result", await self._execute(number), number + STEPS)


def counter_ids(count: int = COUNTERS, neuron: Any = Counter) -> list[str]:
    return [neuron.at(str(number)) for number in range(count)]


def brain_asker(brain: AsyncBrain, ids: Sequence[str]) -> Asker:
    handles = [brain.get(neuron) for neuron in ids]

    async def increment(counter: int) -> int:
        return (await handles[counter].ask(Increment())).total

    return Asker(increment)


async def send_rate(
    brain: AsyncBrain, targets: Iterable[str], count: int, synapse: Callable[[], Synapse] = Add
) -> float:
    """Synapses per second, sent to the targets in rotation, until all that follows from them is handled."""
    started = time.perf_counter()
    sent = await brain.send_many((target, synapse()) for target in islice(cycle(targets), count))
    await brain.settle(SETTLE_SECONDS)
    elapsed = time.perf_counter() - started
    check("Synapses sent", sent, count)
    return count / elapsed
