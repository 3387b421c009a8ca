import math
from decimal import Decimal
from random import Random

import pytest

from brain.contracts.sensors import Frames
from brain.modules.sensors.wire.packing import Packer
from brain.modules.sensors.wire.readings import readings_of
from brain.modules.sensors.wire.units import table, unit_named
from brain.native.codec import Decoder
from brain.testing import Simulation

TS = 1710000000000
UNITS = [
    *(unit["key"] for unit in table()["units"]),
    *("lux", "ppm", "m/s", "km/h", "kW.h", "[degF]", "ug/m3", "L/min", "dB[SPL]", "pH", "°C", "mA", "kPa"),
    *("C", "B", "A/m", "C/s", "A2", "1", "9", "{rssi}", "/s", "Cel/h"),
]


def received(value, unit, **options):
    frame = Decoder(42).decode(Packer(42, "N", **options).pack({"x": (value, unit)}, TS))
    (reading,) = readings_of(frame).readings
    return reading.value, reading.unit, reading.token


@pytest.mark.parametrize(
    ("value", "unit", "options", "expected"),
    [
        (21.5, "Cel", {}, (294.65, "K", "A")),
        (2, "A", {}, (2, "A", "electric current")),
        (1.5, "kW.h", {}, (5.4e6, "J", "energy")),
        (830, "lux", {}, (830, "lx", "lx")),
        (420, "ppm", {}, (420, "[ppm]", "[ppm]")),
        (36, "km/h", {}, (10, "m/s", "km/h")),
        (12, "µg/m³", {}, (1.2e-8, "kg/m3", "ug/m3")),
        (3, "C", {}, (3, "C", "(C)")),
        (0, "pow.off", {}, (0, None, "D02")),
        (True, "1", {}, (1, "1", "1")),
        (Decimal("1.25"), "V", {}, (1.25, "V", "voltage")),
        (-459.67, "degF", {}, (0, "K", "A")),
        (21.5, "Cel", {"convert_units": False}, (294.65, "K", "A01")),
        (40, "uA", {"convert_units": False}, (4e-5, "A", "uA")),
        (1, "atm", {"convert_units": False}, (101325, "Pa", "atm")),
        (1.26, "V", {"precision": 1}, (1.3, "V", "voltage")),
        (149, "uA", {}, (149e-6, "A", "10*-2.A")),
        (1.26, "mA", {}, (0.00126, "A", "10*-1.A")),
        (52.520008, "1", {}, (52.520008, "1", "10*-2.1")),
        (0.1 + 0.2, "V", {}, (0.3, "V", "voltage")),
        (40, "uA", {"precision": 6}, (4e-5, "A", "10*-2.A")),
        (21.123456, "Cel", {"precision": 6, "convert_units": False}, (294.273456, "K", "10*-2.Cel")),
    ],
)
def test_what_a_hub_reads(value, unit, options, expected):
    assert received(value, unit, **options) == (pytest.approx(expected[0], rel=1e-12, abs=0), *expected[1:])


@pytest.mark.parametrize("convert_units", [True, False])
def test_by_default_a_value_keeps_its_digits_in_any_unit(convert_units):
    random = Random(1)
    for unit in UNITS:
        base, factor, offset = unit_named(unit)
        for power in (-12, -6, -3, 0, 3):
            value = random.uniform(-10, 10) * 10**power
            if abs(meant := value * factor + offset) < 9e14:
                close = pytest.approx(meant, rel=1e-12, abs=abs(offset) * 1e-12)
                assert received(value, unit, convert_units=convert_units)[:2] == (close, base), unit


@pytest.mark.parametrize("precision", [2, 4, 7])
@pytest.mark.parametrize("convert_units", [True, False])
def test_every_unit_arrives_as_what_was_meant_or_is_refused(convert_units, precision):
    random, refused = Random(precision), set()
    for unit in UNITS:
        value, (base, factor, offset) = random.uniform(50, 100), unit_named(unit)
        try:
            arrived = received(value, unit, convert_units=convert_units, precision=precision)
        except ValueError as error:
            assert "would arrive as 0" in str(error) or "within ±9.22e14" in str(error)
            refused.add(unit)
            continue
        step = 10**-precision * max(factor, 1)
        assert arrived[:2] == (pytest.approx(value * factor + offset, abs=step, rel=1e-12), base), unit
    assert refused <= ({"count", "Gau", "ang", "u", "AU"} if convert_units else set())


@pytest.mark.parametrize(
    ("readings", "fault"),
    [
        ({"I": (40, "uA")}, "Sensor 'I': 40 uA would arrive as 0, with 4 decimals. Raise the precision"),
        ({"I": (1e-320, "pA")}, "would arrive as 0"),
        ({"L": (1, "lumens")}, "Sensor 'L': The unit 'lumens' is not known"),
        ({"L": (1, None)}, "Its unit must be text"),
        ({"T": (math.nan, "K")}, "must be finite"),
        ({"T": (10**400, "K")}, "Sensor 'T': int too large"),
        ({"T": (1e15, "K")}, "within ±9.22e14"),
        ({"T": ("21", "K")}, "must be a number"),
        ({"T": (None, "K")}, "must be a number"),
        ({"T": 21}, "is not a reading"),
        ({"PM2.5": (1, "K")}, "cannot hold '.'"),
        ([("T", 1, "K"), ("T", 2, "K")], "'T' is there twice"),
    ],
)
def test_what_the_wire_would_lose_is_an_error_and_changes_nothing(readings, fault):
    packer, untouched = (Packer(42, "N", precision=4, full_every=64) for _ in range(2))
    for step in range(6):
        with pytest.raises(ValueError) as error:
            packer.pack(readings, TS + step)
        assert fault in str(error.value)
        assert packer.pack({"T": (step, "K")}, TS + step) == untouched.pack({"T": (step, "K")}, TS + step)


@pytest.mark.parametrize("seed", range(3))
def test_times_that_repeat_or_go_back_leave_no_wrong_value_at_the_hub(seed):
    random, packer, frames, sent = Random(seed), Packer(42, "N", full_every=64), [], set()
    for step in range(300):
        at_ms, values = (
            TS + step // 2 - random.choice([0, 0, 0, 3]),
            (random.randrange(2), random.randrange(2)),
        )
        frames.append(Frames(frames=[packer.pack({"a": (values[0], "K"), "b": (values[1], "K")}, at_ms)]))
        sent.add((at_ms, *values))
    with Simulation() as simulation:
        brain = simulation.client()
        (device := brain.get("sensors.device/42")).send_many(frames)
        brain.settle()
        read = [entry.synapse for entry in device.outgoing("sensors.readings")]
    assert {(round(r.sensed_at.timestamp() * 1000), *(x.value for x in r.readings)) for r in read} == sent


def test_a_url_arrives_as_it_is_or_is_refused():
    packer, decoder = Packer(42, "N"), Decoder(42)
    for url in ("https://example.org/n/7", "https://example.org/?from=http://a.test"):
        assert decoder.decode(packer.pack([], TS, url=url)).url == url
    for url in ("http://example.org", "HTTPS://example.org", "https://example.org/?from=https://a.test"):
        with pytest.raises(ValueError, match="would not arrive as it is"):
            packer.pack([], TS, url=url)
