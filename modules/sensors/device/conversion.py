"""`Readings` as they were sent, in the base units that a device's neuron emits and stores."""

from __future__ import annotations

from collections.abc import Mapping

from brain import Refusal
from brain.contracts.sensors import SENSORS_MAX, Reading, Readings
from brain.modules.sensors.formats.base import SENSOR_CHARACTERS_MAX, STORED_MAX, VALUE_MAX, field_of
from brain.modules.sensors.wire.readings import ReadingRow, converted
from brain.modules.sensors.wire.units import Unit, unit_or_unknown


def in_base_units(
    sent: Readings, units: Mapping[str, Unit] | None, tags: dict[str, str]
) -> tuple[Readings, list[ReadingRow]]:
    """`units`, by sensor or else by token, overrule the readings' own."""
    if len(sent.readings) > SENSORS_MAX:
        reason = f"These are {len(sent.readings):,} readings, and one synapse may have {SENSORS_MAX}."
        raise Refusal("limit", reason, fix="Send them in several.")
    readings, rows = [], []
    for each in sent.readings:
        if (
            max(map(len, (each.sensor, each.state, each.token, each.unit or "", sent.node)))
            > SENSOR_CHARACTERS_MAX
        ):
            raise Refusal("limit", f"A name, state or unit may have {SENSOR_CHARACTERS_MAX} characters.")
        token, (base, factor, offset) = each.token or each.unit or "", _unit_of(each, units)
        value = each.value * factor + offset
        if abs(each.value) > VALUE_MAX or not abs(value) < STORED_MAX:
            raise Refusal("limit", f"The value of {each.sensor!r} is too large to be stored.")
        readings.append(each.model_copy(update={"value": value, "unit": base, "token": token}))
        rows.append(
            ReadingRow(
                each.sensor, sent.sensed_at, value, base, each.carried, sent.node, each.state, token,
                _sent_value(each),
            )
        )  # fmt: skip
    return sent.model_copy(update={"readings": readings, "tags": tags}), rows


def _unit_of(reading: Reading, units: Mapping[str, Unit] | None) -> Unit:
    named = reading.unit or reading.token
    if units and not _is_converted(reading):
        for name in (reading.sensor, field_of(reading.sensor), reading.token or named):
            if name in units:
                return units[name]
    return unit_or_unknown(named)


def _is_converted(reading: Reading) -> bool:
    """As by another device's neuron, whose readings a connection passes on."""
    return bool(reading.unit and reading.token) and unit_or_unknown(reading.token).base == reading.unit


def _sent_value(reading: Reading) -> float:
    return (
        converted(reading.value, *unit_or_unknown(reading.token)[1:])
        if _is_converted(reading)
        else reading.value
    )
