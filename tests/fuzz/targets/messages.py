"""What must hold for a device's message in any text format."""

from datetime import UTC, datetime, timedelta

from brain.contracts.sensors import Readings
from brain.modules.sensors.device.conversion import in_base_units
from brain.modules.sensors.formats.base import BadMessage, Message
from brain.values import dump_synapse

ARRIVED_AT = datetime(2030, 6, 1, tzinfo=UTC)


def read(text_format, data, topic=""):
    """The good parts, once each has gone the way to the device's table, and the bad parts."""
    good, bad = [], []
    for part in text_format.read(Message(data, ARRIVED_AT, topic, "127.0.0.1")):
        if isinstance(part, BadMessage):
            assert part.cause and str(part).encode()
            bad.append(part)
            continue
        assert Readings.model_validate_json(dump_synapse(part)) == part
        assert part.sensed_at <= ARRIVED_AT + timedelta(days=1)
        dump_synapse(in_base_units(part, None, part.tags)[0])
        good.append(part)
    return good, bad


def is_accepted(draw, *formats):
    text_format, topic = draw.pick(*((each, topic) for each in formats for topic in ("", "tele/a/SENSOR")))
    good, bad = read(text_format, draw.rest(), topic)
    return bool(good) and not bad


def require_values(draw, text_format, text, expected):
    """`expected` has the values by device, time and sensor."""
    good, bad = read(text_format, draw.show(text).encode())
    found = [
        ((part.device, part.sensed_at, sensor), value)
        for part in good
        for sensor, value in (*((each.sensor, each.value) for each in part.readings), *part.texts.items())
    ]
    assert not bad and len(found) == len(expected) and dict(found) == expected, (bad, found, expected)
    return True


def past_time(draw):
    return ARRIVED_AT - timedelta(seconds=draw.below(25 * 365 * 86400))
