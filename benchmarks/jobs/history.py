"""What history costs to write and to keep, and whether reading it slows down as it grows."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median
from typing import Any

from benchmarks import ledgers
from benchmarks.bench import SETTLE_SECONDS, Bench, check, check_totals, scalar, wait_for_placement
from benchmarks.frames import FIRST_SECOND, SENSORS, encode, temperatures
from benchmarks.ledgers import Book, Booking
from benchmarks.load import counter_ids, send_rate
from benchmarks.postgres import postgres
from benchmarks.results import at_least, at_most
from brain import AsyncBrain
from brain.modules.sensors.device.neuron import addressed
from brain.native.codec import Encoder

_DEVICES = 10
# So that 100,000 readings are one day of each device.
_FRAMES_PER_DAY = 1250
_HELD = 50
# The journals keep next to nothing, so that what is left is the table.
_SETTINGS = {
    "retention": {"sensors.device": {"entries": 1}},
    "brain": {"tables": {"readings": {"size": "none"}}},
}
_RELATIONS = "'_rows_readings', '_labels_readings', '_hours_readings', '_segments', '_sources'"

NewDatabase = Callable[[], dict[str, Any]]  # The settings for one.


async def on_sqlite(bench: Bench) -> None:
    await _readings(bench, dict, 80)
    await _find(bench, dict)


async def on_postgres(bench: Bench) -> None:
    with postgres(bench) as server:

        def new_database() -> dict[str, Any]:
            return {"database": server.new_database()}

        await _readings(bench, new_database, 130)
        await _find(bench, new_database)


async def past_states(bench: Bench) -> None:
    await _cost_of_states(bench, dict, "SQLite")
    with postgres(bench) as server:
        await _cost_of_states(bench, lambda: {"database": server.new_database()}, "PostgreSQL")


async def _cost_of_states(bench: Bench, new_database: NewDatabase, database: str) -> None:
    for name, sends, kept, plain in (
        ("a counter", bench.size(20_000, 500), ledgers.Small, ledgers.SmallWithout),
        ("a state of 2 kB", bench.size(8000, 500), ledgers.Large, ledgers.LargeWithout),
    ):
        # Each has a brain of its own. In one, only the first to be found busy might move to further actors.
        async with (
            bench.brain(ledgers, **new_database()) as ours,
            bench.brain(ledgers, **new_database()) as other,
        ):
            sides = ((ours, kept), (other, plain))
            contenders = {
                cls.__alias__: partial(send_rate, brain, counter_ids(neuron=cls), sends)
                for brain, cls in sides
            }
            for brain, cls in sides:
                await send_rate(brain, counter_ids(neuron=cls), 10 * sends)
                await wait_for_placement(brain)
            rates, baseline = (await bench.interleave(15, contenders)).values()
            await check_totals(ours, kept.__alias__, sends * (10 + len(rates)))
            check("Actors", len((await ours.status())["actors"]), len((await other.status())["actors"]))
            title = f"send_many to {name}, {database}"
            bench.compare(title, "turns/s", rates, "history=False", baseline, at_least(0.9))


async def _readings(bench: Bench, new_database: NewDatabase, bytes_max: int) -> None:
    days = bench.size(100, 2)
    count = days * _FRAMES_PER_DAY * _DEVICES * len(SENSORS)
    async with AsyncExitStack() as stack:
        full, least = [
            await stack.enter_async_context(bench.brain("sensors", **_SETTINGS, **new_database()))
            for _ in range(2)
        ]
        await _send_days(full, days)
        await _send_days(least, 1)
        check("Readings", sum(table["rows"] for table in (await full.status())["tables"]), count)
        bench.add(
            f"A reading's size among {count:,}",
            "bytes",
            [await _stored_bytes(full) / count],
            at_most(bytes_max),
        )

        async def latest(brain: AsyncBrain, days: int) -> None:
            rows = await brain.sql("select device, sensor, sensed_at, value from latest_readings")
            times = {datetime.fromisoformat(row["sensed_at"]) for row in rows}
            check(
                "The latest",
                (len(rows), times),
                (_DEVICES * len(SENSORS), {_time_of(days * _FRAMES_PER_DAY - 1)}),
            )

        async def one_day(brain: AsyncBrain, days: int) -> None:
            start = _time_of(days // 2 * _FRAMES_PER_DAY)
            query = """select count(*), avg(value) from readings
                where device = '3' and sensed_at >= ? and sensed_at < ?"""
            rows = await brain.sql(query, [start, start + timedelta(days=1)])
            check("A day's readings", rows[0][0], _FRAMES_PER_DAY * len(SENSORS))

        for name, read in (("Latest per sensor", latest), ("One device's day", one_day)):
            title = f"{name}, {count:,} readings"
            await _compare(
                bench, title, partial(read, full, days), f"{count // days:,}", partial(read, least, 1)
            )
    bench.note(
        f"Readings are of {_DEVICES} devices with {len(SENSORS)} sensors, a frame every 69 s from each."
    )


async def _send_days(brain: AsyncBrain, days: int) -> None:
    encoders, values = [Encoder(aid) for aid in range(1, _DEVICES + 1)], temperatures(_FRAMES_PER_DAY)
    for day in range(days):
        seconds = [
            int(_time_of(day * _FRAMES_PER_DAY + place).timestamp()) - FIRST_SECOND
            for place in range(len(values))
        ]
        frames = {
            str(aid): [encode(encoder, second, each) for second, each in zip(seconds, values, strict=True)]
            for aid, encoder in enumerate(encoders, 1)
        }
        await brain.send_many(addressed(frames))
        await brain.settle(SETTLE_SECONDS)


def _time_of(frame: int) -> datetime:
    return datetime.fromtimestamp(FIRST_SECOND + frame * 86400 // _FRAMES_PER_DAY, UTC)


async def _stored_bytes(brain: AsyncBrain) -> int:
    """With all indexes, and the hourly figures."""
    status = await brain.status()
    if not status["database"].startswith("postgresql"):
        return int(status["size"]["bytes"])
    return await scalar(
        brain, f"select sum(pg_total_relation_size(name)) from unnest(array[{_RELATIONS}]) name"
    )


async def _find(bench: Bench, new_database: NewDatabase) -> None:
    most, fewest = bench.size(1_000_000, 2000), 1000
    async with AsyncExitStack() as stack:
        full, least = [
            await stack.enter_async_context(bench.brain(ledgers, **new_database())) for _ in range(2)
        ]
        for brain, count in ((full, most), (least, fewest)):
            statuses = ("held" if number % (count // _HELD) == 0 else "paid" for number in range(count))
            await brain.send_many(
                (Booking.at(str(n)), Book(status=s, show=1)) for n, s in enumerate(statuses)
            )
            await brain.settle(SETTLE_SECONDS)
            await wait_for_placement(brain)

        async def find(brain: AsyncBrain, **where: Any) -> None:
            check(
                "The held seats",
                [m.state.status async for m in brain.find(Booking, **where)],
                ["held"] * _HELD,
            )

        for name, where in (("one field", {"status": "held"}), ("two fields", {"show": 1, "status": "held"})):
            title = f"find of {_HELD} by {name} among {most:,}"
            await _compare(
                bench, title, partial(find, full, **where), f"{fewest:,}", partial(find, least, **where)
            )


async def _compare(
    bench: Bench,
    name: str,
    full: Callable[[], Awaitable[None]],
    baseline: str,
    least: Callable[[], Awaitable[None]],
) -> None:
    async def milliseconds(read: Callable[[], Awaitable[None]]) -> float:
        times = []
        for _ in range(bench.size(20, 2)):
            started = time.perf_counter()
            await read()
            times.append(time.perf_counter() - started)
        return median(times) * 1000

    runs = await bench.interleave(
        7, {"full": partial(milliseconds, full), "least": partial(milliseconds, least)}
    )
    bench.compare(name, "ms", runs["full"], baseline, runs["least"], at_most(2))
