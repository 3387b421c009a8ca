"""Dates and times as files spell them. One that could be either of two is never read by a guess.

dateutil reads the names of months and the clock. Left to itself, it would also swap a day and a month
row by row, fill in what is missing from today, and drop a zone that it does not know.
"""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cached_property, lru_cache

from brain.contracts.core.errors import Refusal
from brain.files.clock_changes import LocalTime, find_folds, offset_change
from brain.files.needs import Unclear
from brain.files.zones import OFFSET, PLACE, ZONE_FIX, abbreviated_zone, is_abbreviation, zone_in, zone_named

# A row's number, its time as text, and what it holds values of, such as a sensor or a neuron.
TimeCell = tuple[int, str, Collection[Hashable]]

TIME_NAMES = ("time", "timestamp", "sensed_at", "datetime", "date/time", "created_at", "ts", "at")

_CHARACTERS_MAX = 100
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Seconds, milliseconds, microseconds or nanoseconds since 1970, from 1973 to 2286.
_UNIX = re.compile(r"([0-9]{9,10}|[0-9]{12,13}|[0-9]{15,16}|[0-9]{18,19})(?:[.,]([0-9]+))?")
_RUN_TOGETHER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-4])([0-5]\d){0,2}")
_ISO = re.compile(r"\d{4}-(\d\d-\d\d|W\d\d-\d)($|[T ]\d\d)|\d{8}[T ]\d\d")
_CLOCK = re.compile(
    r"(?:^|(?<=\d)[T_]|[\s,])(?P<clock>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]\.? ?M\b\.?)?)"
    rf" ?(?:(?P<offset>{OFFSET})(?: ?(?:\[{PLACE}\]|\([\w ]+\)|[A-Z]{{3,5}}\b))?"
    rf"|(?P<zone>{PLACE}|[A-Z]{{1,5}}\b))?",
    re.ASCII | re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(\d{4}|\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d?)\.?", re.ASCII)
_ORDER_IN_HEADING = re.compile(r"\b([dmy])\1+[-/.]([dmy])\2+[-/.]([dmy])\3+\b")
_ORDERS = ("dmy", "mdy", "ymd")
_FIX = "Write it like 2030-01-31T12:00:00Z, or describe it, as in --time-format '%d/%m/%Y %H:%M'."


class Times:
    """The times of one column. `options` are those of `add_file_options`.

    `cells` reads the column anew from its top, and is called only for a time that needs the other rows.
    `said` is the text that may name the column's zone or order of dates, the nearest to it first.
    """

    def __init__(
        self, options: Namespace, cells: Callable[[], Iterable[TimeCell]], said: Sequence[str] = ()
    ) -> None:
        self._options, self._cells = options, cells
        self._pattern: str | None = options.time_format
        self.zone_in_file = next(filter(None, map(zone_in, said)), None)
        shown = next(filter(None, (_ORDER_IN_HEADING.search(text.lower()) for text in said)), None)
        self._order: str | None = options.date_order or (shown and "".join(shown.groups()))

    def read(self, row: int, cell: str, zone_of_row: str = "") -> datetime:
        """It has no zone if neither the file nor the options name one."""
        time = self._as_written(cell)
        if zone_of_row and not time.tzinfo:
            time = self._with_zone(time, zone_of_row)
        if time.tzinfo or not (zone := self._zone_at(time)):
            return time
        if (change := offset_change(time, zone)) > 0:
            kept = timezone(zone.utcoffset(time) or timedelta())
            reason = f"{cell.strip()!r} is a time that the clocks of {zone} skip."
            fix = f"If the file's clock keeps no summer time, give its offset: --timezone {kept}."
            raise Unclear(reason, fix, "--timezone", "OFFSET", instead_of="--timezone")
        if change < 0:
            if (fold := self._folds.get(row)) is None and not self._options.repeated_time:
                reason = f"{cell.strip()!r} comes twice in {zone}, and the rows' order does not show which."
                raise Unclear(
                    reason, "Say whether it is the earlier or the later.", "--repeated-time", "WHICH"
                )
            time = time.replace(fold=self._options.repeated_time == "later" if fold is None else fold)
        return time.replace(tzinfo=timezone(zone.utcoffset(time) or timedelta()), fold=0)

    def read_date(self, cell: str) -> date | None:
        """None if it has a time of day too."""
        time = self._as_written(cell)
        return time.date() if time.time() == datetime.min.time() else None

    def _zone_at(self, time: datetime) -> tzinfo | None:
        if self._options.timezone or not (name := self.zone_in_file):
            return self._options.timezone  # type: ignore[no-any-return]
        return _zone(name, time, None, is_of_all_rows=True)

    def _as_written(self, cell: str) -> datetime:
        text = " ".join(cell.split())
        try:
            if len(text) > _CHARACTERS_MAX:
                raise ValueError
            time = self._parsed(text)
            # No zone has such an offset. It is the end of a span, as in 00:00-00:15.
            behind = -(time.utcoffset() or timedelta()) / timedelta(hours=1)
            if behind > 0 and (behind % 0.5 or not 1 <= behind <= 12):
                raise ValueError
        except (ValueError, OverflowError, re.error):
            like = f" like {self._pattern!r}" if self._pattern else ""
            raise Refusal("invalid", f"{text[:40]!r} is not a time{like}.", fix=_FIX) from None
        return time

    def _parsed(self, text: str) -> datetime:
        if self._pattern not in (None, "unix"):
            return self._by_pattern(text, self._pattern or "")
        if found := _UNIX.fullmatch(text):
            if not self._pattern and _RUN_TOGETHER.fullmatch(text) and self._may_be_run_together:
                pattern = "%Y%m%d%H%M"[: len(text) - 2]
                reason = f"{text!r} may be a date and a time run together, or count from 1970."
                fix = f"Say which: --time-format {pattern} or --time-format unix."
                raise Unclear(reason, fix, "--time-format", "PATTERN")
            places = 6 - 3 * ((len(found[1]) - 9) // 3)
            return _EPOCH + timedelta(microseconds=int(Decimal(f"{found[1]}.{found[2] or 0}").scaleb(places)))
        if len(text) == 14 and _RUN_TOGETHER.fullmatch(text):
            return datetime.strptime(text, "%Y%m%d%H%M%S")
        if _ISO.match(text):
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        day, clock, zone = _parts(text)
        return self._with_zone(self._day(day) + _since_midnight(clock), zone)

    def _by_pattern(self, text: str, pattern: str) -> datetime:
        if not re.search("%[YyGcx]", pattern):
            raise ValueError
        # strptime reads the name of a zone, and then drops it.
        if pattern.endswith(" %Z") and "%z" not in pattern:
            text, _, zone = text.rpartition(" ")
            return self._with_zone(datetime.strptime(text, pattern.removesuffix(" %Z")), zone)
        return datetime.strptime(text, pattern)

    def _with_zone(self, time: datetime, name: str) -> datetime:
        if not name:
            return time
        zone = _zone(name, time, self._options.timezone, is_of_all_rows=False)
        if offset_change(time, zone):
            reason = f"A change of the clocks repeats or skips {time:%Y-%m-%d %H:%M} in {name}."
            raise Refusal("invalid", reason, fix="Write that time with its offset.")
        return time.replace(tzinfo=zone)

    def _day(self, text: str) -> datetime:
        if not (found := _NUMERIC_DATE.fullmatch(text)):
            return _day_in_words(text, self._order == "ymd")
        if not (days := _days(text)):
            raise ValueError
        if len(found[1]) == 4:
            return days["ymd"]
        orders = {self._order} if self._order else self._orders
        # Only those who write the day first put dots between the numbers.
        orders = {"dmy"} if found[2] == "." and "dmy" in orders else orders
        if len(fitting := {days[order] for order in orders & days.keys()}) == 1:
            return fitting.pop()
        if not fitting:
            reason = f"{text!r} does not fit this file's order of dates, {' or '.join(sorted(orders))}."
            raise Refusal("invalid", reason, fix="Write all dates in one order.")
        either = " or ".join(f"{days[order]:%Y-%m-%d} ({order})" for order in sorted(orders & days.keys()))
        reason = f"{text!r} does not show which is the day and the month, and no other row does."
        raise Unclear(reason, f"It may be {either}.", "--date-order", "ORDER")

    @cached_property
    def _orders(self) -> set[str]:
        """Those that all the column's dates allow. One day above the 12th mostly leaves one."""
        orders = set(_ORDERS)
        for _, cell, _ in self._cells():
            day = _parts(" ".join(cell.split())[:_CHARACTERS_MAX])[0]
            if (found := _NUMERIC_DATE.fullmatch(day)) and len(found[1]) < 4:
                orders = orders & _days(day).keys() or orders
            if len(orders) == 1:
                break
        return orders

    @cached_property
    def _may_be_run_together(self) -> bool:
        return all(_RUN_TOGETHER.fullmatch(cell.strip()) for _, cell, _ in self._cells() if cell.strip())

    @cached_property
    def _folds(self) -> dict[int, int]:
        def local_times() -> Iterator[LocalTime]:
            for row, cell, series in self._cells():
                with suppress(Refusal):  # It is reported when its own row is read.
                    if not (time := self._as_written(cell)).tzinfo:
                        yield LocalTime(row, time, series)

        zone = self._options.timezone or zone_named(self.zone_in_file or "")
        assert zone
        return find_folds(local_times(), zone)


def looks_like_date(cell: str, *, or_unix: bool = False) -> bool:
    """With or without a time of day, and whether or not it shows its order."""
    text = " ".join(cell.split())[:_CHARACTERS_MAX]
    if _ISO.match(text) or (or_unix and _UNIX.fullmatch(text)):
        return True
    day = _parts(text)[0]
    with suppress(ValueError, OverflowError):
        return bool(_days(day) if _NUMERIC_DATE.fullmatch(day) else _day_in_words(day, False))
    return False


def looks_like_clock(cell: str) -> bool:
    """A time of day with no date."""
    return bool(_CLOCK.fullmatch(cell.strip()[:_CHARACTERS_MAX]))


def _zone(name: str, time: datetime, given: tzinfo | None, *, is_of_all_rows: bool) -> tzinfo:
    if is_abbreviation(name):
        hour = time.replace(minute=0, second=0, microsecond=0)
        return abbreviated_zone(name, hour, given, is_of_all_rows=is_of_all_rows)
    if zone := zone_named(name):
        return zone
    raise Unclear(f"{name!r} is not a known zone.", ZONE_FIX, "--timezone", "ZONE", instead_of="--timezone")


def _parts(text: str) -> tuple[str, str, str]:
    """The date, the time of day and the zone."""
    if not (found := _CLOCK.search(text)):
        return text, "", ""
    day = f"{text[: found.start()].strip(' ,-')} {text[found.end() :]}".strip(" ,")
    return day, found["clock"], found["offset"] or found["zone"] or ""


@lru_cache(maxsize=4096)
def _days(text: str) -> dict[str, datetime]:
    """What a date in numbers stands for, in each order in which it is one."""
    numbers, days = re.findall(r"\d+", text), {}
    for order in _ORDERS:
        day, month, year = (numbers[order.index(letter)] for letter in "dmy")
        with suppress(ValueError):
            days[order] = datetime.strptime(f"{day} {month} {year}", "%d %m %Y" if year[2:] else "%d %m %y")
    return days


@lru_cache(maxsize=4096)
def _day_in_words(text: str, is_year_first: bool) -> datetime:
    from dateutil.parser import parse

    if not re.search("[A-Za-z]{3}", text) or len(re.findall(r"\d+", text)) != 2:
        raise ValueError
    # What the text lacks comes from the default, so two defaults show it.
    day, other = (
        parse(text, default=default, ignoretz=True, dayfirst=not is_year_first, yearfirst=is_year_first)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if day != other:
        raise ValueError
    return day  # type: ignore[no-any-return]


@lru_cache(maxsize=4096)
def _since_midnight(clock: str) -> timedelta:
    from dateutil.parser import parse

    if not clock or re.fullmatch(r"24:00(:00)?", clock):  # Meters end a day with 24:00.
        return timedelta(days=bool(clock))
    midnight = datetime(2000, 1, 1)
    return parse(re.sub(r"\.? M", "M", clock.upper()), default=midnight, ignoretz=True) - midnight  # type: ignore[no-any-return]
