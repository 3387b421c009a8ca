import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from leaving import remove_member

from brain import Refusal
from brain.contracts.time import ArmSchedule, CancelSchedule, ScheduleTick
from brain.modules.time import Schedule
from brain.modules.time.occurrences import COUNTED_MAX, catch_up, first_due
from brain.testing import Simulation

BERLIN = ZoneInfo("Europe/Berlin")


def ticks(schedule):
    return [entry.synapse for entry in schedule.outgoing(ScheduleTick)]


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    "rhythm", [ArmSchedule(period_seconds=300), ArmSchedule(cron="*/5 * * * *", time_zone="Asia/Kolkata")]
)
def test_twelve_hours_of_downtime_give_one_tick_and_the_rhythm_keeps_its_phase(simulate, rhythm):
    simulation = simulate()
    schedule = simulation.client().get(Schedule, "a")
    first = schedule.ask(rhythm).next_due
    simulation.restart(downtime=timedelta(hours=12, minutes=2))
    simulation.advance(minutes=4)
    collapsed, following = ticks(schedule)
    assert (collapsed.due_at, collapsed.collapsed_periods, collapsed.resolution) == (first, 144, "recovered")
    assert collapsed.next_due == following.due_at == first + timedelta(hours=12)
    assert (following.collapsed_periods, following.resolution) == (1, "on-time")


def test_cron_fires_once_per_period_through_both_clock_changes():
    with Simulation(start=utc("2026-02-15"), settings={"idle_after": "52w"}) as simulation:
        monthly, nightly = (simulation.client().get(Schedule, name) for name in ("monthly", "nightly"))
        monthly.ask(ArmSchedule(cron="0 0 1 * *", time_zone="Europe/Berlin"))
        nightly.ask(ArmSchedule(cron="30 2 * * *", time_zone="Europe/Berlin"))
        simulation.advance(days=261)
        months, nights = ticks(monthly), ticks(nightly)

    assert [tick.due_at for tick in months] == [
        datetime(2026, month, 1, tzinfo=BERLIN) for month in range(3, 12)
    ]
    local = [tick.due_at.astimezone(BERLIN) for tick in nights]
    assert len(local) == 261 and all(b.date() - a.date() == timedelta(days=1) for a, b in pairwise(local))
    # Half past two does not exist on that day in March, and exists twice on that in October.
    assert [f"{at:%F %R}" for at in local if f"{at:%R}" != "02:30"] == ["2026-03-29 03:00"]
    assert utc("2026-10-25 00:30") in [tick.due_at for tick in nights]
    for tick in (*months, *nights):
        assert tick.collapsed_periods == 1
        assert timedelta(0) <= tick.observed_at - tick.due_at < timedelta(seconds=1)


@pytest.mark.parametrize(
    ("cron", "zone", "after", "expected"),
    [
        # Two skipped times and the one that ends the gap are a single instant.
        ("*/30 * * * *", "Europe/Berlin", "2026-03-29 00:15", ["00:30", "01:00", "01:30"]),
        ("*/30 * * * *", "Europe/Berlin", "2026-10-24 23:45", ["00:00", "00:30", "01:00"]),
        ("*/30 0-23 * * *", "Europe/Berlin", "2026-10-25 00:45", ["01:00", "01:30", "02:00"]),
        ("*/30 2 * * *", "Europe/Berlin", "2026-10-24 23:45", ["00:00", "00:30", "01:00"]),
        ("45 * * * *", "Australia/Lord_Howe", "2026-04-04 14:00", ["14:45", "15:15", "16:15"]),
        # Armed during the second 02:10, when the first 02:30 has passed.
        ("30 2,3 * * *", "Europe/Berlin", "2026-10-25 01:10", ["02:30", "01:30", "02:30"]),
        ("15 2 * * *", "Australia/Lord_Howe", "2026-10-03 00:00", ["15:30", "15:15", "15:15"]),
    ],
)
def test_occurrences_around_a_clock_change(cron, zone, after, expected):
    rhythm = ArmSchedule(cron=cron, time_zone=zone)
    due = [first_due(rhythm, utc(after))]
    for _ in range(2):
        due.append(catch_up(rhythm, due[-1], due[-1])[1])
    assert [f"{at:%R}" for at in due] == expected


def test_the_count_of_missed_cron_occurrences_is_bounded():
    rhythm = ArmSchedule(cron="* * * * *", time_zone="UTC")
    assert catch_up(rhythm, utc("2026-01-01"), utc("2036-01-01")) == (COUNTED_MAX, utc("2036-01-01 00:01"))


@pytest.mark.seeds(3)
def test_under_faults_every_period_is_counted_once_until_it_is_cancelled(brain_seed):
    with Simulation(seed=brain_seed, faults=True) as simulation:
        schedule = simulation.client().get(Schedule, "a")
        first = schedule.ask(ArmSchedule(period_seconds=1)).next_due
        simulation.advance(100)
        schedule.ask(CancelSchedule())
        heard = ticks(schedule)
        assert all(a.next_due == b.due_at for a, b in pairwise(heard))
        assert sum(tick.collapsed_periods for tick in heard) == (heard[-1].next_due - first).seconds > 90
        simulation.restart()
        simulation.advance(100)
        assert ticks(schedule) == heard and simulation.faults_fired


def test_arming_again_replaces_the_rhythm_and_a_bad_one_changes_nothing():
    with Simulation() as simulation:
        schedule = simulation.client().get(Schedule, "a")
        with pytest.raises(Refusal, match=r"conflict.*idle"):
            schedule.ask(CancelSchedule())
        schedule.ask(ArmSchedule(period_seconds=7))
        schedule.ask(ArmSchedule(period_seconds=60, note="slower"))
        for body, complaint in [
            ({}, "either period_seconds"),
            ({"cron": "* * * * *"}, "time_zone"),
            ({"period_seconds": 5, "time_zone": "UTC"}, "either"),
            ({"period_seconds": 0.001}, "greater than or equal to 0.1"),
            ({"cron": "* * * * * *", "time_zone": "UTC"}, "five fields"),
            ({"cron": "", "time_zone": "UTC"}, "five fields"),
            ({"cron": "0 24 * * *", "time_zone": "UTC"}, "Bad hour"),
            ({"cron": "0 0 30 2 *", "time_zone": "UTC"}, "Bad day-of-month"),
            ({"cron": "0 0 */30 2 1#5", "time_zone": "UTC"}, "never falls due"),
            ({"cron": "0 0 * * *", "time_zone": "berlin"}, "Did you mean Europe/Berlin"),
            ({"cron": "0 0 * * *", "time_zone": "Europe"}, "no time zone"),
            ({"cron": "0 0 * * *", "time_zone": "../zone"}, "no time zone"),
            ({"cron": "0 0 * * *", "time_zone": ""}, "IANA"),
        ]:
            with pytest.raises(Refusal, match=f"invalid.*{complaint}"):
                schedule.ask("time.arm-schedule", body)
        simulation.advance(61)
        assert [(tick.generation, tick.note) for tick in ticks(schedule)] == [(2, "slower")]


def test_removing_a_member_stops_their_schedules():
    with Simulation() as simulation:
        simulation.client("ann").get(Schedule, "a").ask(ArmSchedule(period_seconds=10))
        simulation.advance(15)
        remove_member(simulation, "ann")
        simulation.advance(100)
        sql = simulation.client().sql
        assert sql("select count(*) from outgoing where alias = 'time.schedule-tick'") == [(1,)]
        assert sql("select state ->> 'status' from neurons where type = 'time.schedule'") == [("cancelled",)]
        assert sql("select * from alarms") == []


def test_the_cron_library_is_imported_only_when_used():
    check = "import sys, brain.modules.time; sys.exit('cronsim' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
