from collections import Counter

import pytest

from brain.contracts.sensors import RECENT_FRAMES, Frames, Offline, Online, Readings
from brain.modules.sensors import Device, module, value_in
from brain.modules.sensors.device.neuron import DeviceNeuron
from brain.native.codec import Encoder
from brain.testing import Simulation

DIFF, HEART = 0xAA, 0x7F
TS = 1710000000000
BODY = "42;N1.1.x|T1>K.A:1|T2>K.A:2|"


@pytest.fixture
def sim():
    with Simulation("sensors") as sim:
        yield sim


def receive(sim, *frames, name="42"):
    brain = sim.client()
    brain.get(DeviceNeuron, name).send(Frames(frames=list(frames)))
    brain.settle()


def emitted(sim):
    return [entry.synapse for entry in sim.client().get(DeviceNeuron, "42").outgoing(Readings)]


def numbers(sim):
    return [[round(reading.value * 10000) for reading in each.readings] for each in emitted(sim)]


def bad_frames(sim):
    rows = sim.client().sql("select cause, frames from bad_frames where device = '42'")
    return dict(rows)


def test_templates_and_the_key_outlast_restarts(sim):
    encoder, sent = Encoder(42), []
    for step in range(12):
        sent.append([step // 4, step % 3][: 1 + step % 2])
        readings = [(f"T{place}", "ok", "A", n) for place, n in enumerate(sent[-1])]
        receive(sim, encoder.encode(TS + step, "N1", "online", readings))
        encoder.mask(TS)
        sim.restart()
    assert (numbers(sim), bad_frames(sim)) == (sent, {})


def test_bad_frames_are_counted_durably_and_harm_no_other(sim, framed):
    bad = [
        ("orphan", framed("", HEART, tid=9)),
        ("orphan", framed(b"\x02\x019", DIFF, tid=9)),
        ("bad_diff", framed(b"\x0a\x019", DIFF)),
        ("bad_value", framed(b"\x0a\x019\x01?", DIFF)),
        ("bad_text", framed("N\0.1.x|")),
        ("wrong_key", framed(BODY, 0x40)),
        ("wrong_device", Encoder(7).encode(TS, "N", "ok", [])),
        ("crc16", framed(BODY)[:-1]),
        ("too_large", framed(BODY * 200)),
        ("too_short", b""),
        ("control", b"\x09\0\1"),
    ]
    receive(sim, framed(BODY, 0x40), framed(BODY), *(data for _, data in bad), framed(b"\x08\x015", DIFF))
    sim.restart()
    assert numbers(sim) == [[1, 2], [1, 5]]
    assert bad_frames(sim) == Counter(cause for cause, _ in bad) + Counter(no_key=1)


def test_status_counts_causes_over_all_devices(sim):
    receive(sim, b"", b"")
    receive(sim, b"", b"junk", name="7")
    rows = sim.client().sql(module.counters["sensors.device.bad"])
    assert sorted(map(tuple, rows)) == [("too_short", 3), ("unknown_command", 1)]


def test_recent_frames_are_not_taken_twice(sim, framed):
    frames = [framed(BODY, ts=TS + step) for step in range(RECENT_FRAMES)]
    receive(sim, *frames)
    sim.restart()
    receive(sim, *frames)
    assert (len(emitted(sim)), bad_frames(sim)) == (RECENT_FRAMES, {"replay": RECENT_FRAMES})
    receive(sim, framed("", HEART, ts=TS + 99), frames[0])
    assert len(emitted(sim)) == RECENT_FRAMES + 2


def test_a_late_diff_or_heart_is_dropped_but_any_full_passes(sim, framed):
    receive(sim, framed(BODY), framed(b"\x02\x013", DIFF, ts=TS + 5))
    receive(sim, framed(b"\x02\x019", DIFF, ts=TS + 4), framed("", HEART, ts=TS + 4))
    # The same time is not late, a HEART does not age its template, and a restarted clock starts with FULL.
    receive(sim, framed("", HEART, ts=TS + 9), framed(b"\x02\x014", DIFF, ts=TS + 5))
    receive(sim, framed(BODY, ts=8), framed(b"\x02\x015", DIFF, ts=9))
    assert numbers(sim) == [[1, 2], [3, 2], [3, 2], [4, 2], [1, 2], [5, 2]]
    assert bad_frames(sim) == {"stale": 2}


def test_frames_with_no_clock_may_repeat_and_get_the_time_of_arrival(sim, framed):
    receive(sim, framed(BODY), framed("", HEART, ts=0))
    sim.advance(3600)
    receive(sim, framed("", HEART, ts=0))
    _, earlier, later = emitted(sim)
    assert (later.sensed_at - earlier.sensed_at).total_seconds() == pytest.approx(3600, abs=1)


def test_a_time_beyond_the_year_9999_silences_nothing(sim, framed):
    receive(sim, framed(BODY, ts=2**48 - 1), framed(b"\x02\x013", DIFF))
    assert numbers(sim) == [[1, 2], [3, 2]]


def test_a_frame_that_came_too_early_can_be_sent_again(sim, framed):
    diff = framed(b"\x02\x013", DIFF, ts=TS + 1)
    receive(sim, diff, framed(BODY), diff)
    assert (numbers(sim), bad_frames(sim)) == ([[1, 2], [3, 2]], {"orphan": 1})


@pytest.mark.parametrize("name", ["north", "042", "4294967296", "٤٢"])
def test_a_name_that_is_no_device_id_is_refused(sim, framed, name):
    receive(sim, framed(BODY), name=name)
    [(outcome, error)] = sim.client().sql(
        "select outcome, error from incoming where alias = 'sensors.frames'"
    )
    assert outcome == "refused"
    assert "32-bit id in decimal" in error


def facts(sim):
    entries = sim.client().get(DeviceNeuron, "42").outgoing(Online, Offline, Readings)
    return [getattr(entry.synapse, "reason", type(entry.synapse).__name__) for entry in entries]


def test_a_device_is_offline_after_five_silent_minutes_even_across_a_restart(sim, framed):
    receive(sim, framed(BODY))
    sim.advance(200)
    receive(sim, framed("", HEART, ts=TS + 1))
    heard_at = sim.now
    sim.restart()
    sim.advance(290)
    receive(sim, b"junk")
    assert facts(sim) == ["Online", "Readings", "Readings"]
    sim.advance(11)
    [offline] = [entry.synapse for entry in sim.client().get(DeviceNeuron, "42").outgoing(Offline)]
    assert (offline.device, offline.node) == ("42", "N1")
    assert abs((offline.last_heard_at - heard_at).total_seconds()) < 1
    sim.advance(days=1)
    receive(sim, framed("", HEART, ts=TS + 2))
    sim.advance(301)
    assert facts(sim)[3:] == ["silent", "Online", "Readings", "silent"]


def test_the_brains_own_downtime_makes_no_device_offline(sim, framed):
    receive(sim, framed(BODY))
    sim.restart(downtime="1h")
    sim.advance(290)
    receive(sim, framed("", HEART, ts=TS + 1))
    sim.restart(downtime="1h")
    sim.advance(290)
    assert facts(sim) == ["Online", "Readings", "Readings"]
    sim.advance(11)
    assert facts(sim)[3:] == ["silent"]


def test_a_device_can_report_that_it_is_offline(sim, framed):
    leaving = BODY.replace("N1.1", "N1.0")
    receive(sim, *(framed(body, ts=TS + step) for step, body in enumerate([BODY, leaving, leaving])))
    sim.advance(600)
    receive(sim, framed(BODY, ts=TS + 9))
    assert facts(sim) == ["Online", "Readings", "Readings", "reported", "Readings", "Online", "Readings"]


def test_the_strict_check_takes_only_later_frames(framed):
    with Simulation("sensors", settings={"sensors": {"replay": "strict"}}) as sim:
        receive(sim, framed(BODY, ts=TS + 5))
        sim.restart()
        receive(sim, *(framed(BODY.replace(":1", ":7"), ts=ts) for ts in (TS + 5, TS + 4, 0, TS + 6)))
        assert (numbers(sim), bad_frames(sim)) == ([[1, 2], [7, 2]], {"replay": 1, "stale": 2})


def test_settings_settle_what_a_token_cannot(framed):
    devices = {"42": {"units": {"g": "kg", "T": "Cel"}}, "40-49": {"scale": 100}}
    with Simulation("sensors", settings={"sensors": {"devices": devices}}) as sim:
        receive(sim, framed("N.U.x|M>U.g:1C|T>U.NA:1C|P>U.900:1C|"))
        readings = [(each.value, each.unit, each.token) for each in emitted(sim)[0].readings]
    assert readings == [(1, "kg", "g"), (274.15, "K", "NA"), (1, "Pa", "900")]


@pytest.mark.parametrize("units", [{"T": "Cel"}, {"1": "Cel"}])
def test_a_devices_settings_hold_for_a_value_with_many_decimals(units):
    with Simulation("sensors", settings={"sensors": {"devices": {"42": {"units": units}}}}) as sim:
        Device("N", sim.client(), id=42, precision=6).transmit({"T": (1.234567, "1")})
        sim.client().settle()
        assert value_in(emitted(sim)[0].readings[0], "Cel") == 1.234567


def test_past_the_limit_the_template_with_the_oldest_values_goes(framed):
    with Simulation("sensors", settings={"sensors": {"templates_max": 3}}) as sim:
        for step, tid in enumerate([5, 6, 7, 5, 8]):
            receive(sim, framed(BODY, tid=tid, ts=TS + step))
        kept = []
        for tid in (5, 6, 7, 8):
            before = len(emitted(sim))
            receive(sim, framed("", HEART, tid=tid, ts=TS + 9))
            kept += [tid] * (len(emitted(sim)) - before)
        assert (kept, bad_frames(sim)) == ([5, 7, 8], {"orphan": 1})
