"""The times in a CSV log. A day that could be either of two is never guessed."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterable
from datetime import UTC, datetime, tzinfo
from decimal import Decimal

from brain import Refusal
from brain.modules.sensors.wire.readings import unix_ms

# Seconds, milliseconds, microseconds or nanoseconds since 1970, from 1973 to 2286.
_UNIX = re.compile(r"([0-9]{9,10}|[0-9]{12,13}|[0-9]{15,16}|[0-9]{18,19})(?:[.,]([0-9]+))?")
_DAY_AND_CLOCK = re.compile(
    r"(?P<first>\d{1,4})(?P<mark>[-/.]) ?(?P<second>\d{1,2})(?P=mark) ?(?P<third>\d{4}|\d{1,2})"
    r"(?:(?:,? +|T|_)(?P<hour>\d{1,2}):(?P<minutes>\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" *(?P<half>[AP]M)? *(?:UTC|GMT)?(?P<offset>[-+]\d\d(?::?\d\d)?)?(?P<utc>Z)?)?",
    re.ASCII | re.IGNORECASE,
)
_FIX = "Write it like 2030-01-31T12:00:00Z, or describe it, as in --time-format '%d/%m/%Y %H:%M'."


class LogTimes:
    def __init__(self, pattern: str | None, zone: tzinfo | None) -> None:
        self._pattern = pattern
        self._zone = zone
        self._last_ms = 0
        # What has a value at `_last_ms`, while that is in an hour that comes twice.
        self._last_series: set[Hashable] = set()
        self._is_day_first: bool | None = None
        self.has_assumed_utc = False

    def learn_order(self, sample: Iterable[str]) -> None:
        """One day above the 12th shows whether the file writes 31/01/2030 or 01/31/2030."""
        for text in sample:
            found = _DAY_AND_CLOCK.fullmatch(" ".join(text.split()))
            if found and len(found["third"]) == 4 and max(int(found["first"]), int(found["second"])) > 12:
                self._is_day_first = int(found["first"]) > 12
                return

    def unix_ms(self, cell: str, series: Collection[Hashable]) -> int:
        """`series` names what the row has values of."""
        text = " ".join(cell.split())
        if not self._pattern and (found := _UNIX.fullmatch(text)):
            places = 3 - 3 * ((len(found[1]) - 9) // 3)
            return round(Decimal(f"{found[1]}.{found[2] or 0}").scaleb(places))
        try:
            pattern = self._pattern
            time = datetime.strptime(text, pattern) if pattern else _parsed(text, self._is_day_first)
            self._last_ms = unix_ms(time if time.tzinfo else self._in_zone(time, series))
        except (ValueError, OverflowError, re.error):
            like = f" like {self._pattern!r}" if self._pattern else ""
            raise Refusal("invalid", f"{text[:40]!r} is not a time{like}.", fix=_FIX) from None
        return self._last_ms

    def _in_zone(self, time: datetime, series: Collection[Hashable]) -> datetime:
        self.has_assumed_utc |= self._zone is None
        first, second = (time.replace(tzinfo=self._zone or UTC, fold=fold) for fold in (0, 1))
        first_ms, second_ms = unix_ms(first), unix_ms(second)
        if first_ms >= second_ms:
            return first
        # When summer time ends an hour comes twice, and a log goes through both in order. In an hourly
        # log the time does not step back, and only a second value of one series shows the second hour.
        if first_ms != self._last_ms:
            self._last_series = set(series)
            return second if first_ms < self._last_ms <= second_ms else first
        is_repeated = not self._last_series.isdisjoint(series)
        self._last_series.update(series)
        return second if is_repeated else first


def _parsed(text: str, is_day_first: bool | None) -> datetime:
    if not (found := _DAY_AND_CLOCK.fullmatch(text)):
        if text.isdigit():  # ISO 8601 would read a day in it.
            raise ValueError
        return datetime.fromisoformat(text)
    if len(found["first"]) == 4:
        year, month, day = found["first"], found["second"], found["third"]
    elif len(found["third"]) == 4 and is_day_first is False:
        month, day, year = found["first"], found["second"], found["third"]
    elif len(found["third"]) == 4 and (is_day_first or found["mark"] == "."):
        day, month, year = found["first"], found["second"], found["third"]
    else:
        raise Refusal("invalid", f"{text[:40]!r} does not show which is the day and the month.", fix=_FIX)
    hour = int(found["hour"] or 0)
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if found["half"].upper() == "PM" else 0)
    zone = found["offset"] or ("Z" if text.upper().endswith(("Z", "UTC", "GMT")) else "")
    return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:02}:{found['minutes'] or '00'}{zone}")
