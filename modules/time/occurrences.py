"""When a schedule falls due. All times that come in and go out are in UTC."""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import islice

from brain import Refusal
from brain.contracts.time import ArmSchedule

# Cron occurrences are counted one by one, and a turn must stay short.
COUNTED_MAX = 100_000

_CHANGE_MAX = timedelta(hours=2)  # No zone's clocks go back by more.
_CRON_FIX = "Give minute, hour, day of month, month and day of week, as in '30 2 * * MON-FRI'."


def first_due(rhythm: ArmSchedule, now: datetime) -> datetime:
    """When a schedule that is armed now first falls due."""
    if rhythm.period_seconds:
        return now + timedelta(seconds=rhythm.period_seconds)
    if due := next(_occurrences(rhythm, now), None):
        return due
    raise Refusal("invalid", f"The cron expression {rhythm.cron!r} never falls due.", fix=_CRON_FIX)


def catch_up(rhythm: ArmSchedule, due_at: datetime, now: datetime) -> tuple[int, datetime]:
    """How many occurrences lie from `due_at` up to now, and when the next one is."""
    if rhythm.period_seconds:
        period = timedelta(seconds=rhythm.period_seconds)
        count = (now - due_at) // period + 1
        return count, due_at + count * period
    for count, due in enumerate(islice(_occurrences(rhythm, due_at), COUNTED_MAX), 1):
        if due > now:
            return count, due
    return COUNTED_MAX, first_due(rhythm, now)


def _occurrences(rhythm: ArmSchedule, after: datetime) -> Iterator[datetime]:
    from cronsim import CronSim, CronSimError

    assert rhythm.cron is not None and rhythm.time_zone is not None
    zone = _zone_named(rhythm.time_zone)
    try:
        if len(rhythm.cron.split()) != 5:
            raise CronSimError("It must have five fields")
        # The library gets naive times, since with a zone its handling of clock changes varies by expression.
        wall_times = CronSim(
            rhythm.cron, min(_wall_time(after + ahead, zone) - ahead for ahead in (timedelta(), _CHANGE_MAX))
        )
    except CronSimError as error:
        raise Refusal(
            "invalid", f"{rhythm.cron!r} is not a cron expression: {error}.", fix=_CRON_FIX
        ) from None
    # As in cron, a job for every hour runs in a repeated one too, and one for a time of day does not.
    is_hourly = rhythm.cron.split()[1].startswith("*") or len(wall_times.hours) == 24
    repeats: deque[datetime] = deque()
    for wall_time in wall_times:
        first = _first_instant(wall_time, zone)
        second = wall_time.replace(tzinfo=zone, fold=1).astimezone(UTC)
        instants = [repeats.popleft() for _ in range(bisect_left(repeats, first))]
        if is_hourly and second > first:
            repeats.append(second)
        for instant in (*instants, first):
            if instant > after:
                yield (after := instant)


def _wall_time(instant: datetime, zone: tzinfo) -> datetime:
    return instant.astimezone(zone).replace(tzinfo=None)


def _first_instant(wall_time: datetime, zone: tzinfo) -> datetime:
    """When the zone's clocks first show this time, or jump past it."""
    while True:
        instant = wall_time.replace(tzinfo=zone, fold=0).astimezone(UTC)
        if _wall_time(instant, zone) == wall_time:
            return instant
        wall_time += timedelta(minutes=1)


def _zone_named(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo, available_timezones

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError, RecursionError):
        from difflib import get_close_matches

        known = {
            spelling.lower(): zone
            for zone in sorted(available_timezones())
            for spelling in (zone, zone.split("/")[-1])
        }
        near = [known[match] for match in get_close_matches(name.lower(), known, n=1, cutoff=0.8)]
        fix = f"Did you mean {near[0]}?" if near else "Give an IANA name, such as Europe/Berlin or UTC."
        raise Refusal("invalid", f"There is no time zone {name!r}.", fix=fix) from None
