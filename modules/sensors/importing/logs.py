"""CSV logs of readings: a row for each reading, or a row for each time and a column for each sensor."""

from __future__ import annotations

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from brain import Refusal
from brain.files import Needs, TextFile, TimeCell, Times, Unclear, loose, split_heading
from brain.modules.sensors.importing.layout import Layout
from brain.modules.sensors.importing.log_units import MISTAKEN, as_word, known_unit, unit_at_end
from brain.modules.sensors.importing.names import Names, sendable
from brain.modules.sensors.importing.quantities import usual_unit
from brain.modules.sensors.wire.readings import unix_ms
from brain.modules.sensors.wire.units import unit_named

_NO_VALUE = {"", "-", "--", "---", "na", "n/a", "#n/a", "nan", "null", "none", "unavailable", "unknown"}
_SWITCHED = {"true": 1.0, "false": 0.0, "on": 1.0, "off": 0.0}
_NUMBER_AND_UNIT = re.compile(r"([-+\u2212]?[\d.,]*\d)\s*([^\d\s.,].{0,20})")
# What a HOBO logger writes when its sensor fails.
_HOBO_ERROR = -888.88


class LoggedReading(NamedTuple):
    at_ms: int
    aid: int
    sensor: str
    value: float
    unit: str
    state: str
    row: int
    past_ms_us: int  # The part of its time that is not stored.
    offset_ms: int  # Of its zone, if that may come from --timezone.


class Log:
    """It goes on past what it cannot read, and adds that to `needs`."""

    def __init__(
        self, file: TextFile, options: Namespace, needs: Needs, stored_ids: Collection[str] = ()
    ) -> None:
        self._file, self._options, self._needs = file, options, needs
        given = (each.rpartition("=") for each in options.unit)
        self._given_units = {sensor.strip(): unit for sensor, _, unit in given}
        self._loose_units = {loose(sensor): unit for sensor, unit in self._given_units.items()}
        for unit in self._given_units.values():
            if not known_unit(unit):
                try:
                    unit_named(unit)
                except ValueError as fault:
                    needs.add(Refusal("invalid", f"--unit: {fault}"))
        if options.device and options.device_column:
            reason = "--device names one device for the whole log, and --device-column one for each row."
            raise Refusal("invalid", reason, fix="Give only one of them.")
        self._layout = layout = self._opened()
        self._loose_counts = Counter(loose(each.name) for each in layout.sensors.values())
        for unclear in layout.faults:
            needs.add(unclear)
        self._times = Times(options, self._time_cells, layout.table.said_of_time(*layout.time))
        self._no_value = _NO_VALUE | {text.strip().lower() for text in options.missing}
        self._missing = {float(text) for text in options.missing if re.fullmatch(r"-?\d+(\.\d+)?", text)}
        self.names = Names(stored_ids)
        self._notes: dict[str, None] = {}
        self._units: dict[tuple[str, str, str, bool], str | None] = {}
        self._numeric: set[str] = set()
        self._skipped_sensors: set[str] = set()
        # Sensors with words such as "heat" beside their "off", which is thus no 0. Their readings are void.
        self.wordy_sensors: list[str] = []
        self._first_texts: dict[str, tuple[int, str, str, bool]] = {}  # By sensor.
        self._first_labels: dict[tuple[int, str], list[str]] = {}  # By device and sensor.
        self._varying: dict[str, None] = {}

    def __iter__(self) -> Iterator[LoggedReading]:
        if self._layout.time and self._layout.sensors:
            for number, cells in self._layout.table:
                yield from self._readings(number, cells)
        self._judge_texts()
        for name, refusal in self._layout.not_columns.items():
            if name not in self._skipped_sensors:
                self._needs.add(refusal)

    def check_series(self, has_two_values_at_once: bool) -> None:
        """A column that is left out may be all that tells two devices apart."""
        # A time of day is never a device, and may be what the rows' times lack.
        varying = [name for name in self._varying if name not in self._layout.clocks]
        if self._layout.faults or not self._varying:
            return
        if not varying and has_two_values_at_once:
            column = next(iter(self._varying))
            reason = f"Only the times of day in {column!r} tell apart readings that have one time."
            self._needs.add(
                Refusal("invalid", reason, fix="Name it with --time-column too, or leave it out with --skip.")
            )
        elif varying and (has_two_values_at_once or self._layout.is_from_influx):
            column = varying[0]
            reason = f"The column {column!r} tells apart readings that would be stored as one series."
            instead = " in place of --device" if self._options.device else ""
            fix = f"Name it with --device-column{instead} or --sensor-column, or leave it out with --skip."
            self._needs.add(Unclear(reason, fix, "--device-column", column, instead_of="--device"))

    def notes(self) -> list[str]:
        layout = self._layout
        unused = [name for name in layout.labels if name not in layout.sensors] + layout.unused
        notes = [f"The column {name!r} was not used." for name in unused]
        if self._options.timezone and (zone := self._times.zone_in_file):
            notes.append(f"The file names the zone {zone}, and --timezone was used in its place.")
        return [*notes, *self._notes, *self.names.notes()]

    def _opened(self) -> Layout:
        return Layout(self._file.lines(), self._options, self._given_units)

    def _time_cells(self) -> Iterator[TimeCell]:
        layout = self._opened()
        for number, cells in layout.table:
            whose = [
                cells[layout.roles[role]] for role in ("device", "node", "sensor") if role in layout.roles
            ]
            filled = (name for name in layout.sensors if cells[name].strip().lower() not in self._no_value)
            yield number, layout.time_parts.text(cells), [(*whose, name) for name in filled]

    def _readings(self, row: int, cells: dict[str, str]) -> Iterator[LoggedReading]:
        layout, needs = self._layout, self._needs
        said = {role: cells[name].strip() for role, name in layout.roles.items()}
        values = []
        for column, (sensor, unit, _) in layout.sensors.items():
            sensor = said["sensor"] if layout.is_long else sensor
            if layout.is_long and sensor in layout.not_columns:
                self._skipped_sensors.add(sensor)
                continue
            try:
                if found := self._value(
                    row, column, sensor, cells[column].strip(), unit or said.get("unit", "")
                ):
                    values.append((sensor, *found))
            except Refusal as refusal:
                needs.add(refusal, f"Row {row}", column=column)
        if not values:
            return
        time = aid = None
        try:
            time = self._time(row, cells)
        except Refusal as refusal:
            needs.add(refusal, f"Row {row}")
        try:
            aid = self._aid(said)
            named = [
                (self.names.of_sensor(aid, each[0], is_cell=layout.is_long), *each[1:]) for each in values
            ]
        except Refusal as refusal:
            needs.add(refusal, "" if isinstance(refusal, Unclear) else f"Row {row}")
            return
        offset = time.utcoffset() if time and self._options.timezone else None
        offset_ms = round(offset.total_seconds() * 1000) if offset else 0
        labels = [cells[name].strip() for name in layout.labels]
        for sensor, value, known in named:
            if labels and (first := self._first_labels.setdefault((aid, sensor), labels)) != labels:
                pairs = zip(layout.labels, first, labels, strict=True)
                self._varying |= {name: None for name, one, other in pairs if one and other and one != other}
            if time and known:
                state = said.get("state") or "ok"
                yield LoggedReading(
                    unix_ms(time), aid, sensor, value, known, state, row, time.microsecond % 1000, offset_ms
                )

    def _time(self, row: int, cells: dict[str, str]) -> datetime:
        parts = self._layout.time_parts
        if (time := self._times.read(row, parts.text(cells), parts.zone(cells))).tzinfo is None:
            self._notes["Times that name no zone were read as UTC. --timezone gives another."] = None
            time = time.replace(tzinfo=UTC)
        return time

    def _aid(self, said: dict[str, str]) -> int:
        if said.get("device") == "":
            raise Refusal("invalid", "Its device is empty.", fix="Fill it in, or remove the row.")
        if not (device := said.get("device") or self._options.device or said.get("node")):
            fix = "Give --device an id or a name, or name their column with --device-column."
            raise Unclear("The log does not say whose readings these are.", fix, "--device", "NAME")
        return self.names.of_device(device, said.get("node"))

    def _value(
        self, row: int, column: str, sensor: str, text: str, unit: str
    ) -> tuple[float, str | None] | None:
        """The value and its unit, if the cell holds a reading."""
        if (word := text.lower()) in self._no_value:
            return None
        if not sensor:
            raise Refusal("invalid", "Its sensor is empty.", fix="Fill it in, or remove the row.")
        numerals = self._layout.table.numerals
        if (value := _SWITCHED.get(word)) is None:
            number = numerals.plain(text)
            if number is None and (found := _NUMBER_AND_UNIT.fullmatch(text)) and known_unit(found[2]):
                number, unit = numerals.plain(found[1]), found[2]
            if number is None:
                # With a column for each sensor, a column of units is not about those that hold text.
                own = unit if self._layout.is_long else self._layout.sensors[column].unit
                has_unit = bool(self._given_unit(column, sensor) or (own and known_unit(own)))
                self._first_texts.setdefault(sensor, (row, column, text, has_unit))
                return None
            value = float(number)
            if value in self._missing or (value == _HOBO_ERROR and "S/N:" in column.upper()):
                return None
            self._numeric.add(sensor)
        if (key := (column, sensor, unit, word in _SWITCHED)) not in self._units:
            self._units[key] = self._unit(*key)
        return value, self._units[key]

    def _given_unit(self, column: str, sensor: str) -> str | None:
        names = [sensor] if self._layout.is_long else [sensor, column]
        if sensor == column and split_heading(column).detail:  # One option serves Temp (min) and Temp (max).
            names.append(split_heading(column).name)
        exact = (self._given_units.get(name) for name in names)
        is_alone = self._loose_counts[loose(sensor)] < 2
        alike = (self._loose_units.get(loose(name)) for name in names if is_alone and loose(name))
        return next(filter(None, (*exact, *alike)), None)

    def _unit(self, column: str, sensor: str, in_file: str, is_switch: bool) -> str | None:
        if given := self._given_unit(column, sensor):
            unit = _as_given(given)
        elif (unit := known_unit(in_file) if in_file else None) in MISTAKEN:
            reason = f"The sensor {sensor!r} has the unit {unit}, which is {MISTAKEN[unit or '']}."
            meant = f"{sensor}={'Cel' if unit == 'C' else 'degF'}"
            self._needs.add(Unclear(reason, f"Say which you mean, as in --unit {meant!r}.", "--unit", meant))
            return None
        elif in_file and not unit:
            unit = as_word(in_file)
            note = f"The unit {in_file!r} is not known, so its values were stored as they are, in {unit}."
            self._notes[f"{note} --unit names another."] = None
        elif not unit and (word := self._layout.sensors[column].doubtful):
            reason = f"In {column!r}, {word!r} may be a unit or a label."
            fix = f"If it is the unit, give --unit {f'{sensor}={word}'!r}."
            fix += f" If not, give --unit {column + '=UNIT'!r}."
            self._needs.add(Unclear(reason, fix, "--unit", f"{sensor}=UNIT"))
        elif not unit and (unit := unit_at_end(sensor)):
            self._notes[f"{sensor!r} was read in {unit}, as its name says. --unit names another."] = None
        elif not unit and (is_switch or "" in self._given_units):
            unit = "1" if is_switch else _as_given(self._given_units[""])
        elif not unit:
            example = f"{sensor}={usual_unit(sensor) or 'UNIT'}"
            fix = f"Name it, as in --unit {example!r}. A plain number has the unit 1."
            fix += " --skip leaves it out."
            self._needs.add(Unclear(f"The sensor {sensor!r} has no unit.", fix, "--unit", f"{sensor}=UNIT"))
        if unit in MISTAKEN:
            self._notes[f"The unit {unit} was read as {MISTAKEN[unit]}."] = None
        return unit

    def _judge_texts(self) -> None:
        """Text among numbers is a fault. A sensor that has only text holds remarks or events."""
        layout = self._layout
        for sensor, (row, column, text, has_unit) in self._first_texts.items():
            if sensor in self._numeric or has_unit:
                reason = f"Row {row}: {text[:40]!r} in the column {column!r} is not a number."
                fix = "Correct it, or say with --missing that it stands for no value."
                fix += f" --skip {sensor if layout.is_long else column!r} leaves out all its values."
                self._needs.add(Refusal("invalid", reason, fix=fix))
            else:
                self.wordy_sensors += [sensor, sendable(sensor)]
                what = f"The sensor {sensor!r}" if layout.is_long else f"The column {column!r}"
                self._notes[f"{what} was not used, since it holds no numbers."] = None


def _as_given(unit: str) -> str | None:
    """An option's unit means what it does in a program, wherever it is valid there."""
    try:
        unit_named(unit)
    except ValueError:
        return known_unit(unit)
    return unit
