import json

import pytest

from brain.contracts.core.bodies import dump_synapse
from brain.contracts.sensors import FRAMES_MAX, Frames, Reading, Readings
from brain.modules.sensors import value_in
from brain.modules.sensors.wire.readings import readings_of
from brain.modules.sensors.wire.units import unit_named
from brain.native.codec import FRAME_BYTES_MAX, SENSORS_MAX, Decoder


def test_what_is_stored(framed):
    decoder = Decoder(42)
    decoder.decode(framed("42;N1.1.x|T1>K.A01:TVK|L>warn.foo:1|@aGk"))
    frame = decoder.decode(framed(b"\x08\x042!ok", 0xAA, ts=1710000003250))
    assert json.loads(dump_synapse(readings_of(frame))) == {
        "device": "42",
        "node": "N1",
        "state": "ONLINE",
        "sensed_at": "2024-03-09T16:00:03.250000Z",
        "message": "hi",
        "readings": [
            {
                "sensor": "T1",
                "state": "OK",
                "value": pytest.approx(294.65),
                "unit": "K",
                "token": "A01",
                "carried": False,
                "carried_at": "2024-03-09T16:00:00Z",
            },
            {
                "sensor": "L",
                "state": "WARN",
                "value": 0.0002,
                "unit": None,
                "token": "foo",
                "carried": True,
                "note": "!ok",
            },
        ],
    }


@pytest.mark.parametrize("ts", [0, 1710000000, 253_402_300_799_999, 2**48 - 1])
def test_readings_are_as_validation_would_make_them(framed, ts):
    decoder = Decoder(42)
    full = framed("42;é.1.x|T1>K.A01:-aZl8N0y58M8!low|>:aZl8N0y58M7|&u4pr|#YQ|@aGk", ts=ts)
    for data in (full, framed(b"\x08\x011", 0xAA, ts=ts), framed("T|Cel|5"), framed("")):
        made = readings_of(decoder.decode(data, 1710000000000))
        validated = Readings.model_validate_json(dump_synapse(made))
        assert made == validated == made.model_copy(deep=True)
        assert dump_synapse(made) == dump_synapse(validated)


def test_readings_are_easy_to_make_by_hand():
    made = Readings(device=42, readings=[Reading(sensor="T1", value=300, unit="K")])
    assert (made.device, made.readings[0].value, made.readings[0].carried) == ("42", 300.0, True)
    assert Readings.model_validate_json(dump_synapse(made)) == made


def test_the_largest_synapses_can_be_stored(framed):
    # JSON spells the byte 1 with six characters. Names fill the FULL, and DIFFs then fill the slots.
    decoder = Decoder(42)
    decoder.decode(framed("N.1.x|" + ("\x01" * 11 + ">:1|") * SENSORS_MAX))
    for sensor in range(15):
        decoder.decode(framed((1 << 2 * sensor).to_bytes(64) + b"\xff" + b"\x01" * 255, 0xAA))
    largest = readings_of(decoder.decode(framed("", 0x7F)))
    assert 64 * 1024 < len(dump_synapse(largest)) < 128 * 1024
    assert len(dump_synapse(Frames(frames=[bytes(FRAME_BYTES_MAX)] * FRAMES_MAX))) < 256 * 1024


def test_given_units_and_scale_overrule_the_frame(framed):
    frame = Decoder(42).decode(framed("N.1.x|a>K.g:1C|b>K.g:1C|c>K.V:1C|"))
    made = readings_of(frame, {"g": unit_named("kg"), "b": unit_named("Cel")}, scale=100)
    assert [(each.value, each.unit) for each in made.readings] == [(1, "kg"), (274.15, "K"), (1, "V")]


@pytest.mark.parametrize("unit", ["Cel", "°F", "hPa", "km/h", "µg/m³", "kWh", "ppm"])
def test_a_reading_comes_back_in_its_own_unit_as_it_was_sent(unit):
    base, factor, offset = unit_named(unit)
    values = [tenths / 10 for tenths in range(-400, 1200)]
    readings = [Reading(sensor="x", value=value * factor + offset, unit=base) for value in values]
    assert [value_in(reading, unit) for reading in readings] == values


@pytest.mark.parametrize(("unit", "told"), [("Pa", "'x' is in Pa, so it"), (None, "'x' has no known unit")])
def test_a_reading_of_another_quantity_is_not_converted(unit, told):
    with pytest.raises(ValueError, match=told):
        value_in(Reading(sensor="x", value=1, unit=unit), "Cel")


def test_the_view_has_a_row_for_each_reading(simulate, framed):
    brain = simulate().client()
    frames = [framed("42;N1.1.x|T1>K.A:cmwc|L>E.foo:2Bi|"), framed(b"\x02\x04cnOQ", 0xAA, ts=1710000003250)]
    brain.get("sensors.device/42").send(Frames(frames=frames))
    brain.settle()
    rows = brain.sql("select * from readings where neuron = 'sensors.device/42' order by sequence, sensor")
    first, second = "2024-03-09T16:00:00.000Z", "2024-03-09T16:00:03.250Z"
    assert [tuple(row)[:9] for row in rows] == [
        ("42", "L", first, 1.0, None, True, "N1", "ERROR", "foo"),
        ("42", "T1", first, 294.65, "K", True, "N1", "OK", "A"),
        ("42", "L", second, 1.0, None, False, "N1", "ERROR", "foo"),
        ("42", "T1", second, 295.15, "K", True, "N1", "OK", "A"),
    ]
    assert rows[0].keys()[:6] == ["device", "sensor", "sensed_at", "value", "unit", "carried"]
