"""A worker's limits, and its cron expression."""

import asyncio
from datetime import UTC, datetime

import pytest

from brain.modules.execution import Run, queue, worker
from brain.testing import Simulation

begun = []


def declare(**options):
    async def note(name: str) -> None:
        begun.append((name, round(asyncio.get_running_loop().time())))

    async def work(run: Run, seconds: float) -> None:
        await run.operation("begin", note, run.name, safe_to_repeat=True)
        await run.sleep(seconds)

    begun.clear()
    return worker(alias="queues.work", **options)(work)


def test_concurrency_and_priority_hold_through_a_restart(simulate):
    simulation = simulate(declared := declare(concurrency=2))
    brain = simulation.client()
    priorities = {"a": 0, "b": 0, "low": -1, "c": 0, "gone": 9, "d": 0, "high": 1}
    handles = {name: declared.start(brain, 100, name=name, priority=p) for name, p in priorities.items()}
    assert (handles["c"].snapshot().state, handles["gone"].cancel().state) == ("pending", "cancelled")
    simulation.advance(50), simulation.restart(), simulation.advance(400)
    assert sorted(begun, key=lambda each: each[::-1]) == [
        ("a", 0), ("b", 0), ("c", 100), ("high", 100), ("d", 200), ("low", 200)
    ]  # fmt: skip


@pytest.mark.seeds(3)
def test_no_fault_lets_more_run_or_loses_a_place(brain_seed):
    with Simulation(declared := declare(concurrency=3), seed=brain_seed, faults=True) as simulation:
        brain, counts = simulation.client(), []
        for number in range(12):
            declared.start(brain, 60, name=str(number))
        while not counts or counts[-1]:
            simulation.advance(20)
            counts += brain.sql("select count(*) from executions where state in ('running', 'waiting')")[0]
            if (
                not counts[-1]
                and brain.sql("select 1 from executions where state = 'pending'")
                and len(counts) < 99
            ):
                counts[-1] = 1
    assert (max(counts), len(dict(begun))) == (3, 12)


def test_a_rate_counts_starts_in_any_such_span():
    with Simulation(declared := declare(rate="2/10s")) as simulation:
        for number in range(5):
            declared.start(simulation.client(), 0, name=str(number))
        simulation.advance(5), simulation.restart(), simulation.advance(60)
    assert [at for _, at in begun] == [0, 0, 10, 10, 20]


def test_a_deleted_execution_and_new_limits_make_room():
    with Simulation(declared := declare(concurrency=1)) as simulation:
        brain = simulation.client()
        first, *_ = [declared.start(brain, 86400, name=name) for name in "abcd"]
        brain.get(first.id).delete()
        simulation.advance(5)
        assert list(dict(begun)) == ["a", "b"]
        simulation.restart(declare())
        simulation.advance(5)
        assert sorted(dict(begun)) == ["c", "d"]


def test_a_cron_starts_one_at_each_time_and_for_each_that_it_missed():
    async def report(run: Run, due_at: datetime) -> str:
        return f"{due_at.astimezone(UTC):%d %H}"

    def daily(cron):
        return worker(alias="queues.report", cron=cron, time_zone="Europe/Berlin")(report)

    with Simulation(daily("0 9 * * *"), start=datetime(2026, 3, 27, 12, tzinfo=UTC)) as simulation:
        simulation.advance(days=2), simulation.restart(downtime="3d")
        simulation.advance(1), simulation.restart(daily("0 20 * * *")), simulation.advance(days=1)
        simulation.restart(daily(None)), simulation.advance(days=3)
        rows = simulation.client().sql("select result, scope from executions order by name")
    times = ("28 08", "29 07", "30 07", "31 07", "01 07", "01 18")
    assert rows == [(f'"{at}"', "workspace") for at in times]


@pytest.mark.parametrize(("goal", "started"), [(None, 1), (datetime, 5)])
def test_a_cron_catches_up_within_a_limit_and_only_if_it_takes_the_time(goal, started, monkeypatch, caplog):
    async def sweep(run: Run, _: goal) -> None: ...

    monkeypatch.setattr(queue, "_CAUGHT_UP_MAX", 5)
    with Simulation(worker(alias="queues.sweep", cron="0 * * * *")(sweep)) as simulation:
        simulation.advance(1), simulation.restart(downtime="1d"), simulation.advance(1)
        assert simulation.client().sql("select count(*) from executions") == [(started,)]
    assert ("missed too many" in caplog.text) == (started == 5)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"concurrency": 0}, "concurrency must be 1 or more"),
        ({"rate": "fast"}, 'such as "2/10s"'),
        ({"rate": "2/0s"}, "more than 0"),
        ({"cron": "daily"}, "not a cron expression"),
        ({"cron": "0 9 * * *", "time_zone": "Berlin"}, "Europe/Berlin"),
        ({"cron": "0 9 * * *"}, "annotate its goal as None"),
        ({"concurency": 1}, "concurency"),
    ],
)
def test_mistakes(options, complaint):
    with pytest.raises(TypeError, match=complaint):
        declare(**options)
