"""Serial lines, on pseudo-terminals."""

import os
import select
import threading
import tty
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

import pytest
from running import wait_until
from sensor_hub import TS, SensorHub, frames_of

from brain.contracts.core.errors import Unavailable
from brain.modules.sensors import Device
from brain.modules.sensors.transports.schemes import dial
from brain.modules.sensors.transports.serial_framing import Deframer, wrapped
from brain.native.codec import FRAME_BYTES_MAX, BadFrame, Decoder, Encoder

FRAMINGS = ["bare", "stx-etx", "stx-sum-etx"]
AID = 0x02030203


@contextmanager
def port(name):
    """A port at ./name, and the far end of its line."""
    far, near = os.openpty()
    tty.setraw(near)
    Path(name).symlink_to(os.ttyname(near))
    try:
        yield far
    finally:
        Path(name).unlink()
        os.close(far)
        os.close(near)


@contextmanager
def cable(one, other):
    """Two ports, joined."""
    with port(one) as left, port(other) as right:
        is_cut = threading.Event()

        def carry():
            with suppress(OSError):
                while not is_cut.is_set():
                    for end in select.select([left, right], [], [], 0.02)[0]:
                        os.write(left + right - end, os.read(end, 4096))

        (thread := threading.Thread(target=carry)).start()
        try:
            yield
        finally:
            is_cut.set()
            thread.join()


def noise(random, frame):
    cut_short = frame[: random.randrange(len(frame) - 2)] + b"\xff"
    return random.choice([b"", b"\x02", b"\x03\x02\x02", b"\0\0", cut_short, random.randbytes(30)])


def deframed(line, random):
    deframer, frames, place = Deframer(), [], 0
    while place < len(line):
        size = random.randint(1, 90)
        frames += deframer.feed(line[place : place + size])
        place += size
    decoder, accepted = Decoder(AID, session_ts=TS), []
    for frame in frames + deframer.pause():
        with suppress(BadFrame):
            decoder.decode(frame)
            accepted.append(frame)
    return accepted, deframer.take_noise()


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("is_masked", [False, True])
def test_every_frame_is_found_whole_on_a_clean_line(framing, is_masked):
    random, encoder = Random(1), Encoder(AID, full_every=8)
    if is_masked:
        encoder.mask(TS)
    readings = ([("T1", "ok", "A", random.randrange(3) * 7919)] for _ in range(2000))
    frames = [encoder.encode(TS + step, "N", "online", each) for step, each in enumerate(readings)]
    # Such a frame's checksum holds one byte early too.
    assert any(frame.endswith(b"\0") for frame in frames)
    assert deframed(b"".join(wrapped(frame, framing) for frame in frames), random) == (frames, 0)


@pytest.mark.parametrize("seed", range(3))
def test_noise_and_damage_cost_only_the_frames_that_they_touch(seed):
    random, line, intact = Random(seed), b"", []
    for frame in frames_of(AID, range(1000)):
        if intact and random.random() < 0.1:
            place = random.randrange(len(frame))
            frame = frame[:place] + bytes([frame[place] ^ 1 << random.randrange(8)]) + frame[place + 1 :]
        else:
            intact.append(frame)
        line += noise(random, frame) + wrapped(frame, random.choice(FRAMINGS))
    frames, noise_bytes = deframed(line, random)
    assert frames == intact and noise_bytes > 5000


def test_a_pause_inside_a_frame_does_not_cut_it():
    frame = frames_of(AID, [1])[0]
    for cut in range(1, len(frame)):
        deframer = Deframer()
        found = [
            *deframer.feed(frame[:cut]),
            *deframer.pause(),
            *deframer.feed(frame[cut:]),
            *deframer.pause(),
        ]
        assert found == [frame]


def test_endless_starts_take_bounded_memory():
    deframer, frame = Deframer(), frames_of(AID, [1])[0]
    assert deframer.feed(b"\x3f\x01" * 6000 + bytes(9000)) == []
    assert len(deframer._held) <= 2 * FRAME_BYTES_MAX
    assert deframer.feed(frame) + deframer.pause() == [frame]


def test_a_noisy_line_gives_every_reading_and_no_reply():
    random = Random(5)
    with port("tty") as far, SensorHub(transports={"line": {"url": "uart://tty"}}) as hub:
        for frame in frames_of(AID, range(200)):
            os.write(far, noise(random, frame) + wrapped(frame, random.choice(FRAMINGS)))
        wait_until(lambda: 199 in hub.values(AID))
        assert hub.values(AID) == list(range(200))
        assert hub.counters["sensors.line.noise_bytes"] > 1000
        assert select.select([far], [], [], 0)[0] == []


@pytest.mark.parametrize(
    ("scheme", "sent"), [("uart", "02ff0303"), ("rs485", "02ff030203"), ("lora", "ff03")]
)
def test_a_device_wraps_frames_as_opensynaptic_does(scheme, sent):
    with port("tty") as far, dial(f"{scheme}://tty") as link:
        link.send(b"\xff\x03")
        assert (os.read(far, 99).hex(), link.has_replies) == (sent, False)


def has_joined(device):
    with suppress(Unavailable):
        return device.join()
    return None


@pytest.mark.parametrize("scheme", ["uart", "rs485", "lora"])
def test_with_replies_a_device_joins_over_the_line(scheme):
    options = {"replies": True, "gap": 0.02}
    with (
        cable("hub", "node"),
        SensorHub(transports={"line": {"url": f"{scheme}://hub", **options}}) as hub,
        Device("north", f"{scheme}://node", **options) as device,
    ):
        # A request has no checksum, so it is lost if a stalled machine splits it with a pause.
        wait_until(lambda: has_joined(device))
        for kelvin in range(20):
            device.transmit({"air": (kelvin, "K")})
        wait_until(lambda: len(hub.values(1)) == 20)
        assert (device.id, hub.values(1)) == (1, list(range(20)))


def test_both_ends_find_a_port_that_is_plugged_in_again():
    frames = frames_of(42, range(2))
    with SensorHub(transports={"line": {"url": "uart://hub"}}) as hub, dial("uart://node") as link:
        for count, frame in enumerate(frames, 1):
            wait_until(lambda: "down" in hub.reports["line"])
            with pytest.raises(Unavailable, match="Cannot send to uart://node"):
                link.send(frame)
            with cable("hub", "node"):
                wait_until(lambda: hub.reports["line"] == "hub")
                link.send(frame)
                hub.wait_for("line.received", count)
        assert hub.values(42) == [0, 1]
