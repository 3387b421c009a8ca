"""The captured frames go in over UDP, and their readings are read from SQL."""

import json
from datetime import datetime

import pytest
from sensor_hub import SensorHub

STATE_WORDS = {"1": "ONLINE", "0": "OFFLINE", "K": "OK", "E": "ERROR"}
COMPOUND_TOKENS = {"6/B": "m/s", "62": "m2"}


def expected_reading(sensor, state, token, n, dialect, table):
    """From the reference unit table, without the module's help."""
    unit, value = None, n / 10000
    listed = [each for each in table["units"] if token in (each["symbol"], each["key"])]
    if dialect in ("py", "rs") and token in table["py_tokens"] | COMPOUND_TOKENS:
        unit = (table["py_tokens"] | COMPOUND_TOKENS)[token]
    elif token in ("lx", "ppm"):
        unit = {"lx": "lx", "ppm": "[ppm]"}[token]
    elif listed:
        unit, value = listed[0]["base"], value * listed[0]["factor"] + listed[0]["offset"]
    return [sensor, STATE_WORDS.get(state, state.upper()), value, unit, token]


def test_every_capture_becomes_one_row_across_a_restart(captures, unit_table, framed):
    frames = [bytes.fromhex(capture["hex"]) for capture in captures]
    junk = [b"", b"hello", frames[0][:-1], frames[0].ljust(5000), framed("N\0.1.x|"), b"\x09\0\1"]
    junk += [framed("", 0x7F), frames[183]]

    with SensorHub(udp=0) as hub:
        started = hub.sim.now
        for half in (frames[:184], frames[184:200] + junk + frames[200:]):
            with hub.dial() as link:
                for data in half:
                    link.send(data)
            hub.stop()
            hub.sim.restart()
            hub.start()
        hub.client.settle()
        counters, ended = {**hub.counters, **hub.client.status()["counters"]}, hub.sim.now
        rows = hub.client.sql(
            "select neuron, body from outgoing where alias = 'sensors.readings' order by 1, sequence"
        )

    assert {name: count for name, count in counters.items() if name.startswith("sensors.")} == {
        "sensors.udp.received": len(frames) + len(junk),
        "sensors.udp.control": 1,
        "sensors.udp.bad.too_short": 1,
        "sensors.udp.bad.unknown_command": 1,
        "sensors.udp.bad.crc16": 1,
        "sensors.udp.bad.too_large": 1,
        "sensors.udp.bad.bad_text": 1,
        "sensors.device.bad.orphan": 1,
        "sensors.device.bad.replay": 1,
    }
    assert len(rows) == 367
    by_device = sorted(captures, key=lambda capture: str(capture["wire"]["aid"]))
    for (neuron, body), capture in zip(rows, by_device, strict=True):
        wire, body = capture["wire"], json.loads(body)
        assert (neuron, body["device"]) == (f"sensors.device/{wire['aid']}", str(wire["aid"]))
        assert (body["node"], body["state"]) == (wire["node"], STATE_WORDS.get(wire["state"], wire["state"]))
        assert [body.get(name) for name in ("geohash", "url", "message")] == [
            wire.get(name) for name in ("geohash", "url", "msg")
        ]
        assert [
            [reading[name] for name in ("sensor", "state", "value", "unit", "token")]
            for reading in body["readings"]
        ] == [expected_reading(*reading, capture["dialect"], unit_table) for reading in wire["readings"]]
        if wire["kind"] != "DIFF":
            assert all(reading["carried"] == (wire["kind"] == "FULL") for reading in body["readings"])
        sensed_at = datetime.fromisoformat(body["sensed_at"])
        if wire["ts"] <= 10**6:
            assert started.replace(microsecond=0) <= sensed_at <= ended
        else:
            seconds = wire["ts"] if capture["dialect"].startswith("fx") else wire["ts"] / 1000
            assert sensed_at.timestamp() == pytest.approx(seconds, abs=1e-4)
