"""The time zones of a stored value's datetimes. JSON has only offsets, so zones are kept beside it.

SQL's JSON then stays plain. A zone is kept by path and time, so it is found after an upgrade renames its
field.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from datetime import datetime, timezone, tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from pydantic_core import TzInfo

from brain.contracts.core.storable import field_names

# Before the name of a fixed offset, such as the CET of `datetime.now().astimezone()`.
_FIXED = "="


class Zoned(NamedTuple):
    path: str
    time: str
    zone: str


def name_of_zone(zone: tzinfo | None) -> str | None:
    """None if the offset says all, or if the zone has no name that would bring it back."""
    if type(zone) is timezone and (name := zone.tzname(None)) != timezone(zone.utcoffset(None)).tzname(None):
        return _FIXED + name
    return zone.key if isinstance(zone, ZoneInfo) else None


def find_zones(value: Any) -> list[Zoned]:
    found = []

    def note(path: str, moment: datetime) -> datetime:
        if name := name_of_zone(moment.tzinfo):
            found.append(Zoned(path, moment.isoformat(), name))
        return moment

    _visit(value, "", note)
    return found


def put_zones(
    loaded: Any, zones: Iterable[Zoned], *, may_have_moved: bool = False
) -> tuple[Any, list[Zoned]]:
    """The value with its zones again, and those that were put. It is changed in place where it can be."""
    by_place = {(path, time): zone for path, time, zone in zones}
    by_time: dict[str, str] = {}
    if may_have_moved:  # An upgrade or a validator has moved it, so the time itself says which it is.
        strays = dict(by_place)
        _visit(loaded, "", lambda path, moment: (strays.pop((path, moment.isoformat()), None), moment)[1])
        by_time = {time: zone for (_, time), zone in strays.items()}
    put = []

    def restore(path: str, moment: datetime) -> datetime:
        time = moment.isoformat()
        # Any other zone is a validator's choice.
        if type(moment.tzinfo) is TzInfo and (name := by_place.get((path, time)) or by_time.get(time)):
            moment = _in_zone(moment, name)
            put.append(Zoned(path, time, name))
        return moment

    return _visit(loaded, "", restore), sorted(put)


def _in_zone(moment: datetime, name: str) -> datetime:
    if name.startswith(_FIXED):
        return moment.replace(tzinfo=timezone(moment.utcoffset(), name.removeprefix(_FIXED)))  # type: ignore[arg-type]
    zone = ZoneInfo(name)
    for fold in (0, 1):  # Converting would move a local time that a clock change skips.
        if (local := moment.replace(tzinfo=zone, fold=fold)).utcoffset() == moment.utcoffset():
            return local
    return moment.astimezone(zone)  # The zone's rules have changed.


def _visit(value: Any, path: str, change: Callable[[str, datetime], datetime]) -> Any:
    if isinstance(value, datetime):
        return change(path, value)
    if value is None or isinstance(value, str | int | float):
        return value
    if (names := field_names(type(value))) is not None:
        for name in names:
            if (new := _visit(old := getattr(value, name, None), f"{path}.{name}", change)) is not old:
                object.__setattr__(value, name, new)
        _visit(getattr(value, "__pydantic_extra__", None), path, change)
    elif isinstance(value, dict):
        pairs = [
            (_visit(key, path, change), _visit(each, f"{path}.{key}", change)) for key, each in value.items()
        ]
        if _differ([part for pair in pairs for part in pair], [p for pair in value.items() for p in pair]):
            value.clear()
            for key, each in pairs:
                value[key] = each
    elif isinstance(value, list | tuple | deque | set | frozenset):
        is_set = isinstance(value, set | frozenset)
        parts = [_visit(each, path if is_set else f"{path}.{n}", change) for n, each in enumerate(value)]
        if _differ(parts, value):
            if isinstance(value, deque):
                return type(value)(parts, value.maxlen)
            return getattr(type(value), "_make", type(value))(parts)
    return value


def _differ(new: Iterable[Any], old: Iterable[Any]) -> bool:
    return any(first is not second for first, second in zip(new, old, strict=True))
