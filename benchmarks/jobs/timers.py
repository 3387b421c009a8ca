"""What pending timers cost while nothing is due, and how late they fire under load."""

from __future__ import annotations

import asyncio
from datetime import UTC, datetime, timedelta

from benchmarks.bench import SETTLE_SECONDS, Bench, check, scalar, wait_for_placement
from benchmarks.processes import family_cpu_seconds
from benchmarks.results import at_most
from brain import AsyncBrain
from brain.contracts.time import StartTimer
from brain.modules.time import Timer

_DUE_PER_SECOND = 1000
_ELAPSED = "from outgoing where alias = 'time.timer-elapsed'"


async def pending_and_firing(bench: Bench) -> None:
    pending, firing = bench.size((100_000, 10_000), (2000, 1000))
    async with bench.brain("time") as brain:
        await wait_for_placement(brain)
        without = await _idle_shares(bench, brain, "with no timers")

        began = datetime.now(UTC)
        far_off = StartTimer(duration_seconds=86400, note="tomorrow")
        await brain.send_many((Timer.at(f"pending {number}"), far_off) for number in range(pending))
        await brain.settle(SETTLE_SECONDS)
        arming = (datetime.now(UTC) - began) / pending
        check("Pending timers", await scalar(brain, "select count(*) from alarms"), pending)
        beside = await _idle_shares(bench, brain, "with pending timers")

        first_due = datetime.now(UTC) + 1.5 * firing * arming + timedelta(seconds=1)
        due = [first_due + timedelta(seconds=number / _DUE_PER_SECOND) for number in range(firing)]
        await brain.send_many(
            (Timer.at(f"firing {number}"), StartTimer(due_at=at, note="soon"))
            for number, at in enumerate(due)
        )
        await asyncio.sleep((due[-1] - datetime.now(UTC)).total_seconds())
        await brain.settle(SETTLE_SECONDS)
        # The entry's time is that of the turn, so it counts the wait for the host as well as for the clock.
        rows = await brain.sql(f"select at, body ->> 'due_at' {_ELAPSED}", timeout=300)

    late = sorted(
        (datetime.fromisoformat(at) - datetime.fromisoformat(due_at)).total_seconds() for at, due_at in rows
    )
    check("Timers that fired", len(late), firing)
    check(
        "Timers that fired early", sum(seconds < -0.001 for seconds in late), 0
    )  # The view has milliseconds.
    name = f"An idle brain with {pending:,} pending timers"
    bench.compare(name, "% of a core", beside, "with none", without, at_most(1, allowance=1))
    name = f"{firing:,} more, due at {_DUE_PER_SECOND:,} a second"
    bench.add(f"{name}: lateness, median", "ms", [1000 * late[firing // 2]])
    bench.add(f"{name}: lateness, worst", "ms", [1000 * late[-1]], at_most(1000))
    bench.add("Starting timers", "timers/s", [1 / arming.total_seconds()])


async def _idle_shares(bench: Bench, brain: AsyncBrain, when: str) -> list[float]:
    status = await brain.status()
    pid, seconds = status["pid"], bench.size(5.0, 0.5)
    bench.note(f"Actors {when}: {len(status['actors'])}.")
    await asyncio.sleep(seconds)  # Ray is still busy just after a start.
    shares = []
    for _ in range(2):
        before = family_cpu_seconds(pid)
        await asyncio.sleep(seconds)
        shares.append((family_cpu_seconds(pid) - before) / seconds * 100)
    return shares
