"""`Device`, mostly over real UDP against a hub that each test scripts."""

import json
import os
import queue
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from manual import blocks
from running import ROOT

from brain import Refusal, Unavailable
from brain.modules.sensors import Device
from brain.modules.sensors.wire.readings import readings_of
from brain.native.codec import Decoder
from brain.testing import Simulation

AIR = {"air": (21.5, "Cel")}
HUB_TIME = 1_800_000_000


class Hub:
    def __init__(self):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.settimeout(0.05)
        self.url = f"udp://127.0.0.1:{self.socket.getsockname()[1]}"
        self.frames, self.requests, self.is_open = queue.Queue(), [], True
        self.answers = lambda request: [self.usual_answer(request)]

    def usual_answer(self, request, aid=7):
        rest = {0x01: aid.to_bytes(4) + HUB_TIME.to_bytes(8), 0x09: b"", 0x0B: HUB_TIME.to_bytes(8)}
        return bytes([request[0] + 1]) + request[1:3] + rest[request[0]]

    def serve(self):
        while self.is_open:
            with suppress(TimeoutError):
                data, sender = self.socket.recvfrom(5000)
                if data[0] > 0x0E:
                    self.frames.put(data)
                    continue
                self.requests.append(data)
                for answer in self.answers(data):
                    self.socket.sendto(answer, sender)

    def decoded(self, count, aid=7):
        decoder = Decoder(aid)
        return [decoder.decode(self.frames.get(timeout=30)) for _ in range(count)]


@pytest.fixture
def hub():
    hub = Hub()
    (thread := threading.Thread(target=hub.serve)).start()
    yield hub
    hub.is_open = False
    thread.join()
    hub.socket.close()


def kinds(frames):
    return "".join(frame.kind[0] for frame in frames)


def test_it_joins_once_and_keeps_its_id(hub):
    for _ in range(2):
        with Device("north", hub.url, timeout=60) as device:
            device.transmit(AIR)
            assert device.id == 7
    stored = json.loads(Path("north.device.json").read_text())
    assert stored["id"] == 7
    assert [json.loads(request[3:])["serial"] for request in hub.requests] == [stored["serial"]]
    for frame in hub.decoded(2):
        assert (frame.kind, frame.node, readings_of(frame).readings[0].value) == ("FULL", "north", 294.65)


@pytest.mark.parametrize("none", [None, 0, 4294967295])
def test_without_an_id_nothing_is_sent(hub, none):
    hub.answers = lambda request: []
    Path("id").write_text(json.dumps({"serial": "s", "id": none}))
    with Device("north", hub.url, id=none, id_file="id", timeout=0.1) as device:
        with pytest.raises(Unavailable, match="cannot transmit without an id"):
            device.transmit(AIR)
        assert device.id is None
    with Device("other", hub.url, id=8) as device:
        frame = device.transmit(AIR)
    assert hub.frames.get(timeout=30) == frame


@pytest.mark.parametrize("aid", [0, 4294967295])
def test_a_hubs_id_that_means_none_is_refused(hub, aid):
    hub.answers = lambda request: [hub.usual_answer(request, aid)]
    with Device("north", hub.url, timeout=60) as device, pytest.raises(Refusal, match="which means none"):
        device.transmit(AIR)


def test_a_nack_ends_the_request(hub):
    hub.answers = lambda request: [b"\x06" + request[1:3] + b"ID_POOL_EXHAUSTED"]
    with Device("north", hub.url, timeout=60) as device, pytest.raises(Refusal, match="ID_POOL_EXHAUSTED"):
        device.join()


def test_a_lost_request_is_repeated_and_stray_answers_are_ignored(hub):
    stray = [b"", b"\x02", b"\x02\x77\x77\0\0\0\x09", b"\x06\0\0Unknown CMD 0x55"]
    hub.answers = lambda request: stray if len(hub.requests) == 1 else [hub.usual_answer(request)]
    with Device("north", hub.url, timeout=4) as device:
        assert device.join() == 7
    assert hub.requests[0] == hub.requests[1]


def test_devices_that_hear_each_others_answers_can_tell_them_apart(hub):
    """As on RS-485 or LoRa, where devices that were switched on together would take one id."""
    for name in "abc":
        with Device(name, hub.url, timeout=60) as device:
            device.join()
    assert len({request[1:3] for request in hub.requests}) > 1


def test_a_brain_can_be_the_hub_and_then_its_clock_stamps_the_frames():
    with Simulation() as simulation:
        brain = simulation.client()
        with Device("fridge", brain, id=42) as device:
            for celsius in (4, 4, 4, 4, 9):
                device.transmit({"air": (celsius, "Cel")})
                simulation.advance(minutes=1)
        rows = brain.sql("select substr(sensed_at, 12, 5), value from readings order by sequence")
        assert list(map(tuple, rows)) == [*((f"00:0{n}", 277.15) for n in range(4)), ("00:04", 282.15)]
        with pytest.raises(Refusal, match="Give the device a fixed id"):
            Device("fridge", brain).transmit(AIR)
        for wrong, options in ((brain, {"baud": 1}), (8080, {}), (simulation.async_client(), {})):
            with pytest.raises(ValueError, match="Brain"):
                Device("fridge", wrong, id=42, **options)
    assert list(Path().iterdir()) == []


def test_the_test_in_the_manual(simulate):
    exec(blocks(ROOT / "docs/devices.md", "python")[1], defined := {})
    defined["test_a_fridge_reports"](simulate)


def test_a_damaged_id_file_is_not_overwritten(hub):
    Path("id").write_text('{"serial": "s", "id": "7"')
    with pytest.raises(Refusal, match="does not hold a device's id"):
        Device("north", hub.url, id_file="id")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"full_every": 5}, "FFFDHDHFHDHD"),
        ({"diff": True}, "FFFDHDHHHDHD"),
        ({"diff": False, "full_every": 5}, "F" * 12),
    ],
)
def test_full_diff_and_heart(hub, options, expected):
    values = [0, 0, 0, 1, 1, 2, 2, 2, 2, 3, 3, 4]
    with Device("north", hub.url, id=7, **options) as device:
        for value in values:
            device.transmit({"count": (value, "1"), **AIR})
    frames = hub.decoded(12)
    assert kinds(frames) == expected
    assert [readings_of(frame).readings[0].value for frame in frames] == values
    assert len({frame.ts for frame in frames}) == 12
    assert list(Path().iterdir()) == []


def test_by_default_a_lost_frame_leaves_no_wrong_value(hub):
    sent = [(1, 1)] * 3 + [(2, 1), (2, 5), (2, 5)]
    with Device("north", hub.url, id=7) as device:
        frames = [device.transmit({"a": (a, "K"), "b": (b, "K")}) for a, b in sent]
    del sent[3], frames[3]
    decoder = Decoder(7)
    assert [tuple(r.value for r in readings_of(decoder.decode(data)).readings) for data in frames] == sent


def test_a_frame_that_may_be_lost_is_followed_by_a_full(hub, monkeypatch):
    def fail(_):
        raise Unavailable("The cable is out.")

    with Device("north", hub.url, id=7, diff=True) as device:
        for _ in range(4):
            device.transmit({"a": (1, "K"), "b": (1, "K")})
        with monkeypatch.context() as patch, pytest.raises(Unavailable):
            patch.setattr(type(device._link), "send", lambda _, frame: fail(frame))
            device.transmit({"a": (2, "K"), "b": (1, "K")})
        device.transmit({"a": (2, "K"), "b": (5, "K")})
    frames = hub.decoded(5)
    assert (kinds(frames), [reading[3] for reading in frames[-1].readings]) == ("FFFHF", [20000, 50000])


def test_times(hub):
    with Device("north", hub.url, id=7, timeout=60) as device:
        for at in (datetime(2024, 3, 9, 16, tzinfo=UTC), 1710000000.123, 1710000000124, 0):
            device.transmit(AIR, at=at)
        for wrong in (datetime(2024, 3, 9), datetime(1970, 1, 1, tzinfo=UTC), 5, -1, float("nan"), "now"):
            with pytest.raises(ValueError):
                device.transmit(AIR, at=wrong)
        assert 0 < device.ping() < 60
        device.sync_time()
        device.transmit(AIR)
    *given, synced = (frame.ts for frame in hub.decoded(5))
    assert given == [1710000000000, 1710000000123, 1710000000124, 0]
    assert 0 <= synced / 1000 - HUB_TIME < 60


def test_a_clock_that_was_never_set_takes_the_time_from_joining(hub, monkeypatch):
    with Device("north", hub.url, timeout=60) as device, monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: 12.0)
        device.transmit(AIR)
    assert 0 <= hub.decoded(1)[0].ts / 1000 - HUB_TIME < 60


def test_it_imports_neither_ray_nor_sqlalchemy(hub):
    code = f"""
import sys
from brain.modules.sensors import Device
Device("north", {hub.url!r}, id=7).transmit({{"light": (830, "lx")}})
print(sorted({{"ray", "sqlalchemy", "alembic"}} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    assert readings_of(hub.decoded(1)[0]).readings[0].unit == "lx"


def test_each_py_captures_input_gives_the_same_readings(hub, captures):
    devices, decoders, same_bytes, refused, better = {}, {}, 0, [], set()
    for capture in (capture for capture in captures if capture["dialect"] == "py"):
        given, wire, aid = capture["input"], capture["wire"], capture["input"]["aid"]
        if aid not in devices:
            devices[aid], decoders[aid] = (
                Device(given["node"], hub.url, id=aid, diff=True, precision=4),
                Decoder(aid),
            )
        extras = {"geohash": given.get("geohash"), "url": given.get("url"), "message": given.get("msg")}
        theirs = {reading[0]: reading for reading in wire["readings"]}
        try:
            data = devices[aid].transmit(given["readings"], at=given["t"], state=given["state"], **extras)
        except ValueError as error:
            sensor = str(error).split("'")[1]
            assert "would arrive as 0" in str(error) and theirs[sensor][3] == 0
            refused.append(sensor)
            continue
        frame, same_bytes = decoders[aid].decode(data), same_bytes + (data.hex() == capture["hex"])
        names = ("ts", "node", "state", "geohash", "url", "msg")
        assert [getattr(frame, name) for name in names] == [wire.get(name) for name in names]
        assert [reading[0] for reading in frame.readings] == [reading[0] for reading in given["readings"]]
        for sensor, state, token, n, *_ in frame.readings:
            _, their_state, their_token, their_n = theirs.get(sensor, (sensor, state, None, n))
            assert (state, n) == (their_state, their_n)
            if token != their_token:
                better.add((their_token, token))
    for device in devices.values():
        device.close()
    # The original drops lux, sends an area as a length and a rate as a time, and merges commands.
    assert better == {
        *((None, "lx"), ("6", "m2"), ("B", "1/s"), ("power_control", "D01")),
        *(("6/B", "m/s"), ("62", "m.m"), ("6/5O,datime", "m/h"), ("6/a,B", "m/ms")),
    }
    assert (len(refused), same_bytes) == (7, 154)


ORIGINAL_DECODER = """
import json, sys
from opensynaptic.core.pycore.unified_parser import OSVisualFusionEngine

json.dump({"RESOURCES": {"registry": sys.argv[1] + "/registry"}}, open("Config.json", "w"))
engine = OSVisualFusionEngine(sys.argv[1] + "/Config.json")
print(json.dumps([engine.decompress(bytes.fromhex(line)) for line in sys.stdin], default=str))
"""


@pytest.mark.parametrize("convert_units", [True, False])
def test_opensynaptics_decoder_reads_what_is_sent(hub, tmp_path, convert_units):
    celsius = [21.5, 21.5, 21.5, 22, 22, -3.25]
    with Device("north", hub.url, id=7, diff=True, convert_units=convert_units) as device:
        for step, value in enumerate(celsius):
            readings = [("air", value, "Cel"), ("light", "error", 830, "lx"), ("wind", 3.5, "m/s")]
            device.transmit(readings, at=1710000000 + step, message="hi")
    frames = [hub.frames.get(timeout=30) for _ in celsius]
    assert [frame[0] for frame in frames] == [0x3F, 0x3F, 0x3F, 0xAA, 0x7F, 0xAA]
    # Only its codec is built. A whole node would load transports.
    printed = subprocess.check_output(
        [sys.executable, "-c", ORIGINAL_DECODER, tmp_path],
        input="\n".join(frame.hex() for frame in frames),
        env={"HOME": str(tmp_path), "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")},
        text=True,
    )
    decoded = json.loads(printed.splitlines()[-1])
    unit, offset = ("temperature", 273.15) if convert_units else ("cel", 0)
    for step, (fact, value) in enumerate(zip(decoded, celsius, strict=True)):
        assert [[fact[f"s{n}_{field}"] for field in ("id", "s", "v", "u")] for n in (1, 2, 3)] == [
            ["air", "OK", pytest.approx(value + offset), unit],
            ["light", "ERROR", 830, "lx"],
            ["wind", "OK", 3.5, "m/s"],
        ]
        assert (fact["t_raw"], fact["msg"]) == (1710000000000 + 1000 * step, "hi")
