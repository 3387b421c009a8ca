"""Whether writing and reading slow down as the journals grow. They are filled through the client too."""

from __future__ import annotations

import time
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import workloads
from benchmarks.bench import Bench, check, check_totals, handled_or_waiting, scalar, wait_for_placement
from benchmarks.jobs.footprint import compare_starts
from benchmarks.load import COUNTERS, counter_ids, send_rate
from benchmarks.results import at_least, at_most
from benchmarks.workloads import AddOnes, Recorder
from brain import AsyncBrain

# Filling with many rows a turn takes less time. The turns that are timed write two.
_FILLING_EMITS = 9
_ROWS_PER_TURN = 1 + _FILLING_EMITS
# What each neuron has when 10,000,000 rows are spread over 100,000.
_TURNS_LEAST = 10
_PAGE_ENTRIES = 50
_FILLING_SENDS = 100_000


async def small(bench: Bench) -> None:
    await _measure(bench, bench.size(100_000, 10_000), COUNTERS, bench.size(10_000, 1000), times_start=False)


async def big(bench: Bench) -> None:
    await _measure(
        bench, bench.size(10_000_000, 20_000), COUNTERS, bench.size(50_000, 1000), times_start=True
    )


async def wide(bench: Bench) -> None:
    rows, neurons = bench.size((10_000_000, 100_000), (20_000, 200))
    await _measure(bench, rows, neurons, bench.size(100_000, 1000), times_start=False, bound=0.8)


async def _measure(
    bench: Bench, rows: int, neurons: int, sends: int, *, times_start: bool, bound: float = 0.7
) -> None:
    ids, turns, data = counter_ids(neurons, Recorder), rows // _ROWS_PER_TURN, bench.folder()
    what = f"{rows:,} rows over {neurons:,} neurons"

    async def write(folder: Path | None) -> float:
        """Each run starts a brain, since the one that filled the journals has gained further hosts."""
        async with bench.brain(workloads, folder) as brain:
            before = await scalar(brain, handled_or_waiting(Recorder.__alias__))
            await send_rate(brain, ids, neurons)
            await wait_for_placement(brain)
            rate = await send_rate(brain, ids, sends)
            await check_totals(brain, Recorder.__alias__, before + neurons + sends)
            return rate

    async with bench.brain(workloads, data) as full:
        started = time.perf_counter()
        await _fill(full, ids, turns)
        bench.note(f"Filling took {time.perf_counter() - started:,.0f} s.")
        stored = [await scalar(full, f"select count(*) from {view}") for view in ("incoming", "outgoing")]
        check("Incoming and outgoing rows", stored, [turns, turns * _FILLING_EMITS])
        await _compare_reads(bench, what, full, ids, turns // neurons)
        await check_totals(full, Recorder.__alias__, turns * _FILLING_EMITS)
    rates = await bench.interleave(3, {"full": partial(write, data), "empty": partial(write, None)})
    bench.compare(f"Writing, {what}", "turns/s", rates["full"], "empty", rates["empty"], at_least(bound))
    megabytes = sum(file.stat().st_size for file in data.glob("brain.db*")) / 1e6
    bench.note(f"The database came to {megabytes:,.0f} MB, and was in the system's cache if that had room.")
    bench.note(
        f"Filling writes {_ROWS_PER_TURN} rows a turn, which is also a trace. Timed turns write two. "
        "Each timed run is in a brain that has just started, where each neuron has taken one turn since."
    )
    if times_start:
        await compare_starts(bench, what, data)


async def _fill(brain: AsyncBrain, ids: list[str], turns: int) -> None:
    for done in range(0, turns, _FILLING_SENDS):
        await send_rate(brain, ids, min(_FILLING_SENDS, turns - done), lambda: AddOnes(times=_FILLING_EMITS))
    await wait_for_placement(brain)


async def _compare_reads(bench: Bench, what: str, full: AsyncBrain, ids: list[str], turns: int) -> None:
    random, reads = Random(0), bench.size(100, 10)

    async def read(brain: AsyncBrain, ids: list[str], turns: int) -> tuple[float, float]:
        """Milliseconds for a page from anywhere, and for the trace of one of its entries."""
        pages, traces, entries = [], [], turns * _FILLING_EMITS
        for _ in range(reads):
            neuron, after = brain.get(random.choice(ids)), random.randrange(entries - _PAGE_ENTRIES + 1)
            started = time.perf_counter()
            page = [entry async for entry in neuron.outgoing(after=after, limit=_PAGE_ENTRIES)]
            paged = time.perf_counter()
            # What `brain trace` asks; the client has no public method for it.
            flow = await brain._read("trace", random.choice(page).correlation_id)
            traces.append(time.perf_counter() - paged)
            pages.append(paged - started)
            totals = [entry.synapse.total for entry in page]
            check("A page", totals, list(range(after + 1, after + _PAGE_ENTRIES + 1)))
            check("A trace's entries", len(flow["entries"]), _ROWS_PER_TURN)
        return median(pages) * 1000, median(traces) * 1000

    async with bench.brain(workloads) as least:
        few = ids[:COUNTERS]
        await _fill(least, few, len(few) * _TURNS_LEAST)
        times = await bench.interleave(
            5, {"full": partial(read, full, ids, turns), "least": partial(read, least, few, _TURNS_LEAST)}
        )
    baseline = f"{len(few) * _TURNS_LEAST * _ROWS_PER_TURN:,} rows"
    for place, name in enumerate([f"A page of {_PAGE_ENTRIES}", "A trace"]):
        ours, theirs = ([run[place] for run in times[side]] for side in ("full", "least"))
        bench.compare(f"{name}, {what}", "ms", ours, baseline, theirs, at_most(2))
