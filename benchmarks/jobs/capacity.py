"""What one turn costs each part on PostgreSQL. A capacity model divides each part's budget by these."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from functools import partial

from benchmarks import workloads
from benchmarks.bench import Bench, check_totals, wait_for_placement
from benchmarks.load import COUNTERS, IN_FLIGHT, brain_asker, counter_ids, send_rate
from benchmarks.postgres import postgres, read_value
from benchmarks.processes import cpu_seconds, family_cpu_seconds
from benchmarks.workloads import CHAIN_LENGTH, PlainCounter, Recorder, SharedLink

_WAL_BYTES = "select pg_current_wal_insert_lsn() - '0/0'"
_DATABASE_BYTES = "select pg_database_size(current_database())"
_WARM_UP_ROUNDS = 2

# By name and unit.
Usage = dict[tuple[str, str], float]


async def cost_per_turn(bench: Bench) -> None:
    sends, seconds = bench.size((30_000, 3.0), (2000, 0.5))
    with postgres(bench) as server:
        url = server.new_database()
        async with bench.brain(workloads, database=url) as brain:
            ask, recorders = (
                brain_asker(brain, counter_ids(neuron=PlainCounter)),
                counter_ids(neuron=Recorder),
            )

            async def asks() -> int:
                return (await ask(IN_FLIGHT, seconds)).asks

            async def send(targets: list[str], turns_per_send: int) -> int:
                await send_rate(brain, targets, sends // turns_per_send)
                return sends

            await ask(COUNTERS, 0.1)
            await send_rate(brain, recorders, COUNTERS)
            await wait_for_placement(brain)

            async def usage() -> Usage:
                status = await brain.status()  # A busy type gets more hosts as the job goes on.
                gateway = cpu_seconds(status["pid"])
                hosts = sum(cpu_seconds(actor["pid"]) for actor in status["actors"])
                parts = {
                    "client": time.process_time(),
                    "gateway": gateway,
                    "hosts": hosts,
                    "Ray's daemons": family_cpu_seconds(status["pid"]) - gateway - hosts,
                    "database": family_cpu_seconds(server.pid),
                }
                return {(f"CPU of {part}", "µs/turn"): used * 1e6 for part, used in parts.items()} | {
                    ("WAL", "bytes/turn"): float(read_value(url, _WAL_BYTES)),
                    ("database growth", "bytes/turn"): float(read_value(url, _DATABASE_BYTES)),
                }

            async def cost_of(work: Callable[[], Awaitable[int]]) -> Usage:
                await wait_for_placement(brain)
                before, started = await usage(), time.perf_counter()
                turns = await work()
                rate = turns / (time.perf_counter() - started)
                return {("rate", "turns/s"): rate} | {
                    key: (used - before[key]) / turns for key, used in (await usage()).items()
                }

            works: dict[str, Callable[[], Awaitable[int]]] = {
                f"Asks, {IN_FLIGHT} in flight": asks,
                "send_many, each turn emits": partial(send, recorders, 1),
                f"A chain of {CHAIN_LENGTH}": partial(send, [SharedLink.at("0")], CHAIN_LENGTH),
            }
            # The start of a further host is no cost of a turn, so it has its chance before the count.
            for work in [*works.values()] * _WARM_UP_ROUNDS:
                await work()
            costs = await bench.interleave(3, {name: partial(cost_of, work) for name, work in works.items()})
            sent = sends * (_WARM_UP_ROUNDS + len(next(iter(costs.values()))))
            host_count = len((await brain.status())["actors"])
            await check_totals(brain, PlainCounter.__alias__, sum(ask.totals))
            await check_totals(brain, Recorder.__alias__, COUNTERS + sent)
            await check_totals(brain, SharedLink.__alias__, sent)

    for title, runs in costs.items():
        for name, unit in runs[0]:
            bench.add(f"{title}: {name}", unit, [run[name, unit] for run in runs])
    bench.note(f"Hosts at the end: {host_count}. The gateway's process also holds the hub and Ray's driver.")
