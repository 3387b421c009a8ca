"""Whether packed neurons use more than one core, or one thread, with no setting."""

from __future__ import annotations

import asyncio
import time
from itertools import cycle, islice
from types import ModuleType
from typing import Any

from benchmarks import burners, sleepers
from benchmarks.bench import Bench, WrongResult, check, handled_or_waiting, scalar
from benchmarks.counters import Add
from benchmarks.load import counter_ids
from benchmarks.postgres import postgres
from benchmarks.results import at_least
from benchmarks.servers import Postgres

_NEURONS = 200
_ROUNDS = 3
_BACKLOG_MIN = 6000
_TOP_UP_SECONDS_MAX = 2.0  # Each count costs the database a new connection, on the cores that are measured.


async def on_sqlite(bench: Bench) -> None:
    await _measure(bench, None)


async def on_postgres(bench: Bench) -> None:
    with postgres(bench) as server:
        await _measure(bench, server)


async def _measure(bench: Bench, server: Postgres | None) -> None:
    rates = await _steady_rates(bench, server, burners, burners.Burner)
    name = f"{_NEURONS} neurons that burn {1000 * burners.BURN_SECONDS:g} ms a turn"
    bench.compare(name, "turns/s", rates, "one core", [1 / burners.BURN_SECONDS] * len(rates), at_least(1.6))

    rates = await _steady_rates(bench, server, sleepers, sleepers.Sleeper)
    name = f"{_NEURONS} neurons with `blocking=True` that sleep {1000 * sleepers.SLEEP_SECONDS:g} ms a turn"
    one_thread = [1 / sleepers.SLEEP_SECONDS] * len(rates)
    bench.compare(name, "turns/s", rates, "one thread", one_thread, at_least(20))


async def _steady_rates(
    bench: Bench, server: Postgres | None, module: ModuleType, neuron_type: Any
) -> list[float]:
    """Committed turns a second in each round, after a warm-up, while work always waits."""
    warming_seconds, round_seconds = bench.size((6.0, 6.0), (1.0, 0.5))
    alias, targets = neuron_type.__alias__, cycle(counter_ids(_NEURONS, neuron_type))
    totals = "select sum(cast(state ->> 'total' as bigint)) from neurons where type = ?"
    sent, handled, backlog = 0, 0, _BACKLOG_MIN

    async def rate_over(seconds: float) -> float:
        nonlocal sent, handled, backlog
        first, began = await scalar(brain, totals, alias), time.monotonic()
        while (elapsed := time.monotonic() - began) < seconds:
            wanted = max(0, handled + backlog - sent)
            sent += await brain.send_many((target, Add()) for target in islice(targets, wanted))
            await asyncio.sleep(min(seconds, _TOP_UP_SECONDS_MAX))
            before, handled = handled, await scalar(brain, totals, alias)
            backlog = max(backlog, 3 * (handled - before))
        return (handled - first) / elapsed

    async with bench.brain(module, database=server and server.new_database()) as brain:
        await rate_over(warming_seconds)
        rates = []
        for _ in range(_ROUNDS):
            rates.append(await rate_over(round_seconds))
            if handled == sent:
                raise WrongResult(f"{alias} ran out of work, so its rate is that of the load.")
        found = await scalar(brain, handled_or_waiting(alias))
        check(f"Deliveries to {alias} that are handled or waiting", found, sent)
        check("Dead letters", await scalar(brain, "select count(*) from dead_letters"), 0)
        bench.note(f"Actors with {alias}: {len((await brain.status())['actors'])}.")
    return rates
