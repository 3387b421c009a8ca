"""The counters of `asks`, with each sync of Brain and of Restate taking 5 ms more."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from benchmarks.bench import Bench, WrongResult
from benchmarks.duels import Opener, duels
from benchmarks.jobs.asks import RATE_SECONDS, packed
from benchmarks.load import IN_FLIGHT, Ask, Round
from benchmarks.machine import sync_ms
from benchmarks.peers import installed, runtimes
from benchmarks.processes import in_child
from benchmarks.slow_disk import delayed_syncs

_DELAY_MS = 5


async def throughput(bench: Bench) -> None:
    ours, peers = {"Brain": partial(_slowed, "Brain", packed)}, {"Restate": _restate}
    async for duel in duels(bench, ours, peers, {IN_FLIGHT: RATE_SECONDS}):
        name = f"100 counters, {IN_FLIGHT} in flight, each sync {_DELAY_MS} ms slower"
        duel.report(name, "asks/s", "per_second", IN_FLIGHT)
    bench.note("A seccomp filter holds back each fsync and fdatasync, and no other call.")


@asynccontextmanager
async def _restate(bench: Bench) -> AsyncIterator[Ask]:
    installed.restate()  # In the child, a missing peer would fail the job instead of being left out.
    async with _slowed("Restate", runtimes.restate_counters, bench) as ask:
        yield ask


@asynccontextmanager
async def _slowed(name: str, opener: Opener, bench: Bench) -> AsyncIterator[Ask]:
    async with in_child(_open_slowed, name, opener, bench) as ask_child:

        async def ask(in_flight: int, seconds: float) -> Round:
            measured, notes = await ask_child(in_flight, seconds)
            for note in notes:
                bench.note(note)
            return measured

        yield ask


@asynccontextmanager
async def _open_slowed(
    name: str, opener: Opener, bench: Bench
) -> AsyncIterator[Callable[[int, float], Awaitable[tuple[Round, list[str]]]]]:
    """This `bench` is the child's copy, so its notes go back with each round."""
    with delayed_syncs(_DELAY_MS / 1000) as count_syncs:
        probe_ms = sync_ms(bench.folder())
        async with opener(bench) as ask:
            before = count_syncs()
            alone = await ask(1, bench.size(1.0, 0.3))
            syncs = (count_syncs() - before) / alone.asks
            found = (
                f"A delayed sync took {probe_ms:.1f} ms for {name}. One ask at a time made {syncs:.1f} "
                f"of them, and took {alone.p50_ms:.1f} ms."
            )
            if syncs < 1 or min(probe_ms, alone.p50_ms) < _DELAY_MS:
                raise WrongResult(f"Not every ask waits for a delayed sync. {found}")
            bench.note(found)

            async def ask_with_notes(in_flight: int, seconds: float) -> tuple[Round, list[str]]:
                return await ask(in_flight, seconds), bench.result.notes

            yield ask_with_notes
