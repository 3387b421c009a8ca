"""Brain beside one rival at a time, in rounds that alternate."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass
from functools import partial

from benchmarks.bench import Bench, Missing
from benchmarks.load import IN_FLIGHT, Ask, Round
from benchmarks.results import Target

Opener = Callable[[Bench], AbstractAsyncContextManager[Ask]]
# By contender and number in flight.
Runs = dict[tuple[str, int], list[Round]]

_ROUNDS = 5
# These are slow to start and far behind, so more rounds would only make the jobs long.
_FEWER_ROUNDS = {"DBOS": 3, "Temporal": 3}


@dataclass(frozen=True)
class Duel:
    bench: Bench
    rival: str | None
    runs: Runs

    def report(
        self,
        name: str,
        unit: str,
        field: str,
        in_flight: int,
        targets: Mapping[str, Target] | None = None,
        ours: str = "Brain",
    ) -> None:
        """Add a figure from one field of the rounds. The targets are by rival."""

        def values(contender: str) -> list[float]:
            return [getattr(run, field) for run in self.runs[contender, in_flight]]

        if self.rival is None:
            self.bench.add(name, unit, values(ours))
        else:
            target = (targets or {}).get(self.rival)
            self.bench.compare(name, unit, values(ours), self.rival, values(self.rival), target)


async def duels(
    bench: Bench,
    ours: Mapping[str, Opener],
    peers: Mapping[str, Opener],
    seconds: Mapping[int, float],
    baselines: Mapping[str, Opener] | None = None,
) -> AsyncIterator[Duel]:
    """`seconds` is a round's length for each number in flight. If there is no rival, Brain runs alone."""
    had_rival = False
    chosen = {name: peer for name, peer in peers.items() if name in bench.peers}
    for name, rival in {**(baselines or {}), **chosen}.items():
        try:
            runs = await _rounds(bench, {name: rival, **ours}, seconds, _FEWER_ROUNDS.get(name, _ROUNDS))
        except Missing as missing:
            bench.note(f"{name} was left out: {missing}")
        else:
            had_rival = True
            yield Duel(bench, name, runs)
    if not had_rival:
        yield Duel(bench, None, await _rounds(bench, ours, seconds, _ROUNDS))


async def _rounds(
    bench: Bench, openers: Mapping[str, Opener], seconds: Mapping[int, float], count: int
) -> Runs:
    async with AsyncExitStack() as stack:
        asks = {name: await stack.enter_async_context(opener(bench)) for name, opener in openers.items()}
        for ask in asks.values():
            await ask(IN_FLIGHT, bench.size(max(seconds.values()), 0.3))
        contenders = {
            (name, in_flight): partial(ask, in_flight, bench.size(length, 0.3))
            for in_flight, length in seconds.items()
            for name, ask in asks.items()
        }
        return await bench.interleave(count, contenders)
