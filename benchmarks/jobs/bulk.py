"""`send_many` to 100 counters, until all are handled, beside the floor on the same kind of database."""

from __future__ import annotations

from functools import partial

from benchmarks import workloads
from benchmarks.bench import Bench, Contenders, check, check_totals, scalar, wait_for_placement
from benchmarks.load import counter_ids, send_rate
from benchmarks.peers.floor import floor
from benchmarks.postgres import postgres
from benchmarks.processes import in_child
from benchmarks.results import at_least
from benchmarks.workloads import PlainCounter, Recorder

_ROUNDS = 7  # The floor's rate varies by a factor of two on a shared machine.
_WARMING_SENDS = 1000


async def on_sqlite(bench: Bench) -> None:
    await _beside_floor(bench, "SQLite", None, str(bench.folder() / "floor.db"), (0.6, 0.65))


async def on_postgres(bench: Bench) -> None:
    with postgres(bench) as server:
        await _beside_floor(bench, "PostgreSQL", server.new_database(), server.new_database(), (0.45, 0.5))


async def _beside_floor(
    bench: Bench, kind: str, database: str | None, floor_database: str, bounds: tuple[float, float]
) -> None:
    """The bounds are for plain counters, and for those that emit."""
    sends = bench.size(200_000, 3000)
    # The floor writes two journal rows a turn, and so does a counter that emits. The plain one writes one.
    counters = {"plain": PlainCounter, "each turn emits": Recorder}
    async with (
        bench.brain(workloads, database=database) as brain,
        in_child(floor, floor_database) as take_turns,
    ):
        contenders: Contenders = {"the floor": partial(take_turns, sends)}
        for name, neuron in counters.items():
            await send_rate(brain, counter_ids(neuron=neuron), _WARMING_SENDS)
            contenders[name] = partial(send_rate, brain, counter_ids(neuron=neuron), sends)
        await take_turns(_WARMING_SENDS)
        await wait_for_placement(brain)
        rates = await bench.interleave(_ROUNDS, contenders)

        turns = _WARMING_SENDS + sends * len(rates["plain"])
        for neuron in counters.values():
            await check_totals(brain, neuron.__alias__, turns)
        check("Incoming rows", await scalar(brain, "select count(*) from incoming"), 2 * turns)
        emitted = "select count(*) from outgoing where alias = 'bench.total'"
        check("Emitted rows", await scalar(brain, emitted), turns)
    for name, bound in zip(counters, bounds, strict=True):
        figure = f"send_many of {sends:,} on {kind}, {name}"
        bench.compare(figure, "turns/s", rates[name], "the floor", rates["the floor"], at_least(bound))
