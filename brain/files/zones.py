"""Time zones as files name them: by a place, an offset or an abbreviation."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from brain.files.needs import Unclear

OFFSET = r"(?:(?:UTC|GMT) ?)?[-+\u2212]\d\d?(?::?\d\d)?"
PLACE = r"(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US)/[\w/+-]+"
ZONE_FIX = "Name the zone, as in --timezone Europe/Berlin or --timezone UTC-04:00."

_OFFSET = re.compile(r"(?:(?:UTC|GMT) ?)?([-+\u2212])(\d\d?)(?::?([0-5]\d))?", re.IGNORECASE)
# After a time column's name, a bare offset could as well be part of that name. One that has lost its sign,
# as in R's Date.Time..GMT.04.00, is found too, so that it does not pass for UTC.
_IN_HEADING = re.compile(
    rf"(?<![a-z])(?:(?=UTC|GMT|(?<=[(\[])){OFFSET}|(?:UTC|GMT)(?:[ ._]*\d[\d:._]*)?|{PLACE})(?![a-z0-9])",
    re.IGNORECASE,
)
_ABBREVIATION = re.compile(r"(?<![^\W_])[A-Z]{2,4}[TZ](?![^\W_])", re.IGNORECASE)
_GERMAN = {"MEZ": "CET", "MESZ": "CEST"}
# In lower case, others such as "east" are more likely words.
_COMMON = {"CET", "CEST", "EET", "EEST", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT", *_GERMAN}


@lru_cache(maxsize=256)
def zone_named(name: str) -> tzinfo | None:
    """UTC-4 is four hours behind UTC, as people mean it, and not ahead, as POSIX and dateutil have it."""
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    # `ZoneInfo` imports a package for each part of a name, so one with hundreds of parts overflows the stack.
    with suppress(KeyError, ValueError, OSError, RecursionError):
        if found := _OFFSET.fullmatch(name):
            offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
            return timezone(offset if found[1] == "+" else -offset)
        return ZoneInfo(name)
    return None


def zone_in(heading: str) -> str | None:
    """The part of a heading that names a zone, such as GMT-04:00 in "Date Time, GMT-04:00"."""
    if found := _IN_HEADING.search(heading):
        return found[0]
    words = (word for word in _ABBREVIATION.findall(heading) if word.isupper() or word.upper() in _COMMON)
    return next((word for word in words if _users_of(word.upper(), datetime.now(UTC).year)), None)


def is_abbreviation(name: str) -> bool:
    return name.isalpha() and name.upper() not in ("Z", "UTC", "GMT")


@lru_cache(maxsize=1024)
def abbreviated_zone(name: str, hour: datetime, given: tzinfo | None, *, is_of_all_rows: bool) -> tzinfo:
    """What an abbreviation such as CET stands for at that local hour. `given` settles one with two meanings.

    Above a whole column, CET may also stand for the place's time, so it holds only while the two agree.
    """
    users = _users_of(name.upper(), hour.year)
    for zone in [given] if given else []:
        for time in (hour.replace(tzinfo=zone, fold=fold) for fold in (0, 1)):
            if time.tzname() == name.upper() or time.utcoffset() in users.values():
                return timezone(time.utcoffset() or timedelta())
    offsets = set(users.values())
    if len(offsets) != 1:
        reason = f"{name!r} is the name of several zones." if offsets else f"{name!r} is not a known zone."
        raise Unclear(reason, ZONE_FIX, "--timezone", "ZONE", instead_of="--timezone")
    (offset,) = offsets
    if is_of_all_rows and any(hour.replace(tzinfo=zone).utcoffset() != offset for zone in users):
        reason = f"The file names the zone {name}, and not all its places keep that on {hour:%Y-%m-%d}."
        raise Unclear(reason, ZONE_FIX, "--timezone", "ZONE", instead_of="--timezone")
    return timezone(offset)


def _users_of(abbreviation: str, year: int) -> dict[ZoneInfo, timedelta]:
    return _abbreviations(year).get(_GERMAN.get(abbreviation, abbreviation), {})


@lru_cache(maxsize=64)
def _abbreviations(year: int) -> dict[str, dict[ZoneInfo, timedelta]]:
    users: dict[str, dict[ZoneInfo, timedelta]] = {}
    for zone in _zones():
        for time in (datetime(year, month, 15, tzinfo=zone) for month in (1, 7)):
            users.setdefault(time.tzname() or "", {})[zone] = time.utcoffset() or timedelta()
    return users


@cache
def _zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in available_timezones()]
