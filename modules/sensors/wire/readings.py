"""A decoded frame as the synapse that users see: base units, whole words and real times."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, TypeVar

from pydantic import BaseModel

from brain.contracts.sensors import Reading, Readings
from brain.modules.sensors.wire.units import Unit, unit_named, unit_of
from brain.native.codec import STATE_LETTERS, Frame

ModelT = TypeVar("ModelT", bound=BaseModel)

WIRE_SCALE = 10_000
# A float's further digits are blurred by the conversion of its unit.
SURE_DIGITS = 14

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_POWER_OF_TEN = re.compile(r"10\*-([0-9]{1,2})\.")
_MILLISECOND = timedelta(milliseconds=1)
_STATE_WORDS = {letter: word.upper() for word, letter in STATE_LETTERS.items()}


def unix_ms(time: datetime) -> int:
    return (time - _EPOCH) // _MILLISECOND


def _unchecked(model: type[ModelT]) -> Callable[[dict[str, Any]], ModelT]:
    """Makes the model from all its fields, as `model_construct` does but several times as fast.

    The codec has checked them, and validating them again would cost a sixth of a frame's way to SQL.
    """
    slots = vars(BaseModel)
    set_fields, set_names = slots["__dict__"].__set__, slots["__pydantic_fields_set__"].__set__
    set_extra, set_private = slots["__pydantic_extra__"].__set__, slots["__pydantic_private__"].__set__
    names = set(model.model_fields)  # Shared, since the models are frozen.

    def make(fields: dict[str, Any]) -> ModelT:
        made = object.__new__(model)
        set_fields(made, fields)
        set_names(made, names)
        set_extra(made, None)
        set_private(made, None)
        return made

    return make


_reading, _readings = _unchecked(Reading), _unchecked(Readings)


def readings_of(frame: Frame, units: Mapping[str, Unit] | None = None, scale: int = WIRE_SCALE) -> Readings:
    """`units`, by sensor or else by token, overrule the tokens."""
    readings, has_aid_prefix = [], frame.has_aid_prefix
    for (sensor, state, token, n, note, carried_ms), carried in zip(
        frame.readings, frame.carried, strict=True
    ):
        given = units and _given_unit(units, sensor, token)
        base, factor, offset = given or unit_of(token, has_aid_prefix)
        fields = {
            "sensor": sensor,
            "state": _STATE_WORDS.get(state) or state.upper(),
            "value": n / scale * factor + offset,
            "unit": base,
            "token": token,
            "carried": carried,
            "carried_at": None if carried else _EPOCH + carried_ms * _MILLISECOND,
            "note": note,
        }
        readings.append(_reading(fields))
    return _readings(
        {
            "device": str(frame.aid),
            "node": frame.node,
            "state": _STATE_WORDS.get(frame.state) or frame.state.upper(),
            "sensed_at": _EPOCH + frame.sensed_ms * _MILLISECOND,
            "readings": readings,
            "geohash": frame.geohash,
            "url": frame.url,
            "message": frame.msg,
        }
    )


def _given_unit(units: Mapping[str, Unit], sensor: str, token: str) -> Unit | None:
    """A `Device` sends more than four decimals as a power of ten before the token, which must stay."""
    power = _POWER_OF_TEN.match(token)
    if power and (unit := units.get(sensor) or units.get(token[power.end() :])):
        return unit._replace(factor=unit.factor / 10 ** int(power[1]))
    return units.get(sensor) or units.get(token)


def value_in(reading: Reading, unit: str) -> float:
    """The reading in another unit, such as Cel. A unit of another quantity raises `ValueError`."""
    base, factor, offset = unit_named(unit)
    if base != reading.unit:
        held = f"is in {reading.unit}" if reading.unit else "has no known unit"
        raise ValueError(f"The sensor {reading.sensor!r} {held}, so it cannot be given in {unit}.")
    return _converted(reading.value, factor, offset)


def sent_value_of(reading: Reading, units: Mapping[str, Unit] | None) -> float | None:
    """Worked back from the value in its base unit. None if the token no longer leads to that unit."""
    given = _given_unit(units, reading.sensor, reading.token) if units else None
    for base, factor, offset in filter(
        None, (given, unit_of(reading.token, True), unit_of(reading.token, False))
    ):
        if base == reading.unit:
            return _converted(reading.value, factor, offset)
    return None


def _converted(value: float, factor: float, offset: float) -> float:
    # Without the last digits, which the way to the base unit and back has blurred, 8 Cel is 8 again.
    size = max(abs(value), abs(offset)) / factor
    return round((value - offset) / factor, SURE_DIGITS - Decimal(size).adjusted() - 1) + 0.0
