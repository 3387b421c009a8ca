"""What every job is handed: sizes, folders, brains, and a place for its figures."""

from __future__ import annotations

import asyncio
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from benchmarks.results import Curve, Figure, JobResult, Target, at_most
from brain import AsyncBrain

T = TypeVar("T")
K = TypeVar("K")
# By name, what makes one run and returns its figure.
Contenders = dict[str, Callable[[], Awaitable[float]]]

SETTLE_SECONDS = 900.0
# Growth that goes on at a steady pace from nothing would come to 1.5.
_LEVEL_RATIO_MAX = 1.05


class WrongResult(Exception):
    """The work was not done right, so its speed means nothing."""


class Missing(Exception):
    """A peer or server is not installed. The text says how to install it."""


def check(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise WrongResult(f"{what}: expected {expected!r:.300}, found {found!r:.300}.")


@dataclass
class Bench:
    result: JobResult
    scratch: Path
    peers: Sequence[str]  # The other makers' systems to run.
    only: Sequence[str] = ()  # The troubles to run, if not all.

    def size(self, full: T, quick: T) -> T:
        return quick if self.result.is_quick else full

    def folder(self) -> Path:
        """A new one, which is removed when the job ends."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    @asynccontextmanager
    async def brain(
        self, module: ModuleType | str, data: Path | None = None, **settings: Any
    ) -> AsyncIterator[AsyncBrain]:
        async with AsyncBrain.start(module, data=data or self.folder(), **settings) as brain:
            yield brain

    async def interleave(
        self, rounds: int, contenders: Mapping[K, Callable[[], Awaitable[T]]]
    ) -> dict[K, list[T]]:
        """Each contender's runs. The order turns round each time, so that a drift favours nobody."""
        runs: dict[K, list[T]] = {name: [] for name in contenders}
        order = list(contenders)
        for _ in range(self.size(rounds, 2)):
            for name in order:
                runs[name].append(await contenders[name]())
            order.reverse()
        return runs

    def add(self, name: str, unit: str, runs: list[float], target: Target | None = None) -> None:
        self.result.figures.append(Figure(name=name, unit=unit, runs=runs, target=target))

    def compare(
        self,
        name: str,
        unit: str,
        runs: list[float],
        baseline: str,
        baseline_runs: list[float],
        target: Target | None = None,
    ) -> None:
        self.result.figures.append(
            Figure(
                name=name, unit=unit, runs=runs, baseline=baseline, baseline_runs=baseline_runs, target=target
            )
        )

    def expect_level(self, curve: Curve) -> None:
        third = max(1, len(curve.values) // 3)
        middle, last = max(curve.values[-2 * third : -third]), max(curve.values[-third:])
        name = f"{curve.name}, peak of the last third"
        self.compare(name, curve.unit, [last], "the middle third", [middle], at_most(_LEVEL_RATIO_MAX))
        self.result.curves.append(curve)

    def note(self, text: str) -> None:
        if text not in self.result.notes:
            self.result.notes.append(text)


async def wait_for_placement(brain: AsyncBrain) -> None:
    """Until the actors are up and stay the same. Starting one takes a core for about a second."""
    deadline, before = time.monotonic() + 120, None
    while True:
        actors = (await brain.status())["actors"]
        if actors == before and all(actor["up"] for actor in actors):
            return
        if time.monotonic() > deadline:
            raise TimeoutError(f"The brain's actors did not come to rest: {actors}")
        before = actors
        await asyncio.sleep(0.5)


async def scalar(brain: AsyncBrain, query: str, *params: Any) -> int:
    return int((await brain.sql(query, params, timeout=300))[0][0] or 0)


def handled_or_waiting(neuron_type: str) -> str:
    """A query for the `total` of a type plus its waiting deliveries. One statement sees both at one time."""
    total = f"select sum(cast(state ->> 'total' as bigint)) from neurons where type = '{neuron_type}'"
    waiting = f"select count(*) from outbox where target like '{neuron_type}/%'"
    return f"select coalesce(({total}), 0) + ({waiting})"


async def check_totals(brain: AsyncBrain, neuron_type: str, expected: int) -> None:
    """The committed `total` of all neurons of a type adds up, and nothing was given up on."""
    query = "select sum(cast(state ->> 'total' as bigint)) from neurons where type = ?"
    check(f"The total of {neuron_type}", await scalar(brain, query, neuron_type), expected)
    check("Dead letters", await scalar(brain, "select count(*) from dead_letters"), 0)
