"""CSV logs of readings: a row for each reading, or a row for each time and a column for each sensor."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from brain import Refusal
from brain.errors import choices
from brain.files import DecimalMark, Numerals, Table
from brain.modules.sensors.importing.log_times import LogTimes
from brain.modules.sensors.wire.units import unit_named

_ROLES = {
    "time": ("time", "timestamp", "sensed_at", "datetime", "date/time", "created_at", "ts", "at"),
    "date": ("date",),
    "device": ("device", "device_id"),
    "node": ("node",),
    "sensor": ("sensor", "sensor_id"),
    "value": ("value",),
    "unit": ("unit", "units"),
    "state": ("state",),
}
# The view `readings` has these too, so that what is exported from it can be replayed.
_IGNORED = ("carried", "token", "neuron", "sequence")
_NAME_AND_UNIT = re.compile(r"(.*?\S)\s*(?:\((.+)\)|\[(.+)\])", re.DOTALL)
_WIDE_BRACKETS = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")
_NO_VALUE = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_VALUE_SIGN = re.compile(r"[0-9]|true|false", re.IGNORECASE)
_SAMPLE_ROWS = 1000
MISTAKEN = {"C": "the coulomb. Celsius is Cel", "F": "the farad. Fahrenheit is degF"}


class Observation(NamedTuple):
    """What one device sensed at one time, from the row `row` on."""

    row: int
    device: str | None
    node: str | None
    at_ms: int
    readings: list[tuple[str, str, float, str]]


class Log:
    """`units` gives units by sensor, with "" for all that name none. `skipped` names columns to leave out."""

    def __init__(
        self,
        lines: Iterable[str],
        times: LogTimes,
        *,
        units: Mapping[str, str],
        skipped: Iterable[str] = (),
        time_column: str | None = None,
        decimal: DecimalMark | None = None,
    ) -> None:
        roles = _ROLES | ({"time": (time_column,), "date": ()} if time_column else {})
        try:
            table = Table(lines, [*chain(*roles.values()), *_IGNORED])
        except Refusal as refusal:
            if refusal.reason.startswith("No header"):
                refusal.fix = "A log needs a header with a column `time`. Name another with --time-column."
            raise
        columns = _without(table.columns, skipped)
        self._times, self._units = times, units
        self._column = {
            role: found for role, names in roles.items() if (found := _one_of(names, columns, role))
        }
        if not self._column.keys() & {"time", "date"}:
            fix = f"Name it with --time-column. {choices('time', columns)}"
            raise Refusal("invalid", f"Row {table.header_row} has no column for the time.", fix=fix)
        self._is_long = {"sensor", "value"} <= self._column.keys()
        if "sensor" in self._column and not self._is_long:
            # With a column for each quantity, a log's "sensor" is what measured them all.
            self._column.setdefault("device", self._column.pop("sensor"))
        self._sensors = {
            name: self._sensor_and_unit(name)
            for name in ([] if self._is_long else columns)
            if name == "value" or name not in (*self._column.values(), *_IGNORED)
        }
        if not (self._is_long or self._sensors):
            fix = "Give it the columns sensor, value and unit, or one for each sensor, as in T1 (Cel)."
            raise Refusal("invalid", f"Row {table.header_row} names no sensor.", fix=fix)
        rows = iter(table)
        sample = list(islice(rows, _SAMPLE_ROWS))
        self._rows = chain(sample, rows)
        for name, (sensor, unit) in list(self._sensors.items()):
            # A column that has neither a unit nor a digit holds remarks.
            texts = "".join(cells[name] for _, cells in sample)
            if not (unit or sensor in units or _VALUE_SIGN.search(texts) or name == "value"):
                del self._sensors[name]
        self.unused_columns = [
            name for name in columns if name not in (*self._column.values(), *self._sensors, *_IGNORED)
        ]
        self.units_seen: set[str] = set()
        numeric = ["value"] if self._is_long else self._sensors
        numbers = (cells[name] for _, cells in sample for name in numeric)
        self._numerals = Numerals(decimal, numbers, trusts_points=table.delimiter != ";")
        times.learn_order(self._when(cells) for _, cells in sample)

    def __iter__(self) -> Iterator[Observation]:
        """Rows that follow each other with one device and time are one observation."""
        observation = None
        for row in self._rows:
            later = self._observation(row)
            if observation and _continues(observation, later):
                observation.readings.extend(later.readings)
            elif later.readings:
                if observation:
                    yield observation
                observation = later
        if observation:
            yield observation

    def _sensor_and_unit(self, column: str) -> tuple[str, str]:
        if not (found := _NAME_AND_UNIT.fullmatch(column.translate(_WIDE_BRACKETS))):
            return column, ""
        if found[2]:
            return found[1], found[2]
        # Square brackets may be the header's, or part of a UCUM code such as [in_i].
        for unit in (found[3], f"[{found[3]}]"):
            with suppress(ValueError):
                unit_named(unit)
                return found[1], unit
        return found[1], found[3]

    def _observation(self, row: tuple[int, dict[str, str]]) -> Observation:
        number, cells = row
        said = {role: cells[name].strip() for role, name in self._column.items()}
        named = {"value": (said["sensor"], "")} if self._is_long else self._sensors
        readings = []
        try:
            for column, (sensor, unit) in named.items():
                if (value := self._value(column, cells[column].strip())) is not None:
                    unit = self._unit(sensor, unit or said.get("unit", ""))
                    readings.append((sensor, said.get("state") or "ok", value, unit))
            series = [(said.get("device"), said.get("node"), reading[0]) for reading in readings]
            at_ms = self._times.unix_ms(self._when(cells), series) if readings else 0
            if readings and said.get("device") == "":
                raise Refusal("invalid", "Its device is empty.", fix="Fill it in, or remove the row.")
        except Refusal as refusal:
            raise refusal.at(f"Row {number}") from None
        return Observation(number, said.get("device"), said.get("node") or None, at_ms, readings)

    def _when(self, cells: dict[str, str]) -> str:
        return " ".join(cells[self._column[role]] for role in ("date", "time") if role in self._column)

    def _value(self, column: str, text: str) -> float | None:
        if text.lower() in _NO_VALUE:
            return None
        if text.lower() in ("true", "false"):
            return float(text.lower() == "true")
        if (number := self._numerals.plain(text)) is None:
            fix = "Correct it." if self._is_long else f"Correct it, or leave it out with --skip {column!r}."
            raise Refusal("invalid", f"{text[:40]!r} in the column {column!r} is not a number.", fix=fix)
        return float(number)

    def _unit(self, sensor: str, in_file: str) -> str:
        if not sensor:
            raise Refusal("invalid", "Its sensor is empty.", fix="Fill it in, or remove the row.")
        if not (unit := self._units.get(sensor) or in_file or self._units.get("")):
            fix = f"Name it, as in --unit {sensor + '=Cel'!r}. A plain number has the unit 1."
            fix += "" if self._is_long else " --skip leaves a column out."
            raise Refusal("invalid", f"The sensor {sensor!r} has no unit.", fix=fix)
        if in_file in MISTAKEN and sensor not in self._units:
            reason = f"The sensor {sensor!r} has the unit {unit}, which is {MISTAKEN[unit]}."
            raise Refusal("invalid", reason, fix=f"Say which you mean, as in --unit {sensor + '=Cel'!r}.")
        self.units_seen.add(unit)
        return unit


def _without(columns: list[str], skipped: Iterable[str]) -> list[str]:
    kept = {name.casefold(): name for name in columns}
    for name in skipped:
        if name.casefold() not in map(str.casefold, columns):
            raise Refusal("invalid", f"There is no column {name!r} to skip.", fix=choices(name, columns))
        kept.pop(name.casefold(), None)
    return [name for name in columns if name.casefold() in kept]


def _one_of(names: tuple[str, ...], columns: list[str], role: str) -> str | None:
    found = [name for name in columns if name in names]
    if len(found) > 1:
        reason = f"Both {found[0]!r} and {found[1]!r} may be the {role}."
        raise Refusal("invalid", reason, fix="Leave one out with --skip.")
    return found[0] if found else None


def _continues(observation: Observation, later: Observation) -> bool:
    # So many fit in a frame even if their names are long.
    if observation[1:4] != later[1:4] or len(observation.readings) + len(later.readings) > 32:
        return False
    return not {reading[0] for reading in observation.readings} & {reading[0] for reading in later.readings}
