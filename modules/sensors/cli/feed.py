"""`brain sensors simulate`, `replay` and `encode`: the commands that make frames."""

from __future__ import annotations

import argparse
import io
import itertools
import json
import math
import shutil
import struct
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from random import Random
from typing import Any, cast

from brain import Refusal
from brain.commands import Commands
from brain.modules.sensors.device.neuron import addressed
from brain.modules.sensors.importing.frame_files import opened
from brain.modules.sensors.importing.recordings import (
    Recorded,
    add_log_options,
    captured,
    encoded,
    is_capture,
)
from brain.modules.sensors.transports.schemes import dial
from brain.modules.sensors.wire.packing import Packer

SIMULATED_ID_FIRST = 4_000_000_001
# A link gives no sign that the hub is behind, so a replay over one keeps to a pace that any hub can take.
LINK_FRAMES_PER_SECOND = 500
_BATCH_FRAMES = 4096
_SPOOLED = struct.Struct("IH")
# Each sensor's unit, middle, swing and decimals.
_SIMULATED = {
    "temperature": ("Cel", 21.0, 6.0, 1),
    "humidity": ("%", 55.0, 15.0, 0),
    "pressure": ("hPa", 1013.0, 8.0, 1),
    "light": ("lx", 600.0, 500.0, 0),
    "co2": ("[ppm]", 650.0, 200.0, 0),
}

Send = Callable[[list[Recorded]], None]


def add_commands(commands: Commands) -> None:
    def sending(name: str, run: Callable[[argparse.Namespace], None], summary: str) -> Any:
        add = commands.add(name, run, summary, "")
        add("--to", metavar="URL", help="a hub, such as udp://127.0.0.1:8080")
        add("--data", metavar="FOLDER", help="or else this brain (default: ./.brain)")
        return add

    add = sending("simulate", _simulate, "send the readings of made-up weather stations")
    add("--devices", type=_within(int, 1, 100_000), default=3, metavar="N", help="(default: 3)")
    add("--rate", type=_RATE, default=1, metavar="N", help="each one's frames a second (default: 1)")
    add("--count", type=_within(int, 1, 10**12), metavar="N", help="each one's frames (default: no end)")
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same values")

    add = sending("replay", _replay, "send a capture of frames, or a CSV log of readings")
    add("file", metavar="FILE", help="- is standard input")
    about_rate = f"frames a second (default: {LINK_FRAMES_PER_SECOND} with --to, and else no limit)"
    add("--rate", type=_RATE, metavar="N", help=about_rate)
    add_log_options(commands.parsers["replay"])

    add = commands.add("encode", _encode, "print a CSV log of readings as frames, in hex", "")
    add("file", metavar="FILE", help="- is standard input")
    add("--json", action="store_true", help='print objects with "device" and "hex"')
    add_log_options(commands.parsers["encode"])


def _within(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        with suppress(ValueError):
            if least <= (value := kind(text)) <= most:
                return value
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from {least:,} to {most:,}")

    return number


_RATE = _within(float, 0.001, 1_000_000)


def _encode(options: argparse.Namespace) -> None:
    with _checked(options.file, lambda file: encoded(file, options)) as recording:
        for aid, frame in recording:
            print(json.dumps({"device": str(aid), "hex": frame.hex()}) if options.json else frame.hex())


def _replay(options: argparse.Namespace) -> None:
    left_out: Counter[str] = Counter()

    def read(file: io.BufferedReader) -> Iterator[Recorded]:
        start = file.read(64 * 1024)
        file.seek(0)
        return captured(file, left_out) if is_capture(start) else encoded(file, options)

    rate = options.rate or (options.to and LINK_FRAMES_PER_SECOND)
    size = min(math.ceil(rate / 50), _BATCH_FRAMES) if rate else _BATCH_FRAMES
    with _checked(options.file, read) as recording, _destination(options) as send:
        batches = iter(lambda: list(itertools.islice(recording, size)), [])
        _send_all(_paced(batches, size / rate if rate else 0), send)
    if left_out:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in left_out.most_common())
        print(f"note: Lines that are no sound data frames were left out: {causes}.", file=sys.stderr)


def _simulate(options: argparse.Namespace) -> None:
    random = Random(options.seed)
    stations = [
        (aid, Packer(aid, f"station-{place}"), random.uniform(0, math.tau))
        for place, aid in enumerate(range(SIMULATED_ID_FIRST, SIMULATED_ID_FIRST + options.devices), 1)
    ]

    def sensed(angle: float) -> Iterator[tuple[str, float, str]]:
        for place, (sensor, (unit, middle, swing, decimals)) in enumerate(_SIMULATED.items()):
            wave = math.sin(angle + place) + random.uniform(-0.02, 0.02)
            yield sensor, round(middle + swing * wave, decimals), unit

    def rounds() -> Iterator[list[Recorded]]:
        at_ms = 0
        for step in _paced(range(options.count or sys.maxsize), 1 / options.rate):
            at_ms = max(int(time.time() * 1000), at_ms + 1)
            yield [
                Recorded(aid, packer.pack(sensed(phase + step / 20), at_ms))
                for aid, packer, phase in stations
            ]

    with _destination(options) as send, suppress(KeyboardInterrupt):
        if not options.count:
            print(f"Sending as the devices from {SIMULATED_ID_FIRST} on. Ctrl-C stops.", file=sys.stderr)
        _send_all(rounds(), send)


def _paced(steps: Iterable[Any], seconds_each: float) -> Iterator[Any]:
    due = time.monotonic()
    for step in steps:
        time.sleep(max(due - time.monotonic(), 0))
        # After a stall it does not catch up in a burst.
        due = max(due + seconds_each, time.monotonic())
        yield step


def _send_all(batches: Iterable[list[Recorded]], send: Send) -> None:
    sent: Counter[int] = Counter()
    try:
        for batch in batches:
            send(batch)
            sent.update(aid for aid, _ in batch)
    finally:
        frames, devices = sent.total(), len(sent)
        print(f"sent {frames:,} frame{'s' * (frames != 1)} of {devices:,} device{'s' * (devices != 1)}")


@contextmanager
def _destination(options: argparse.Namespace) -> Iterator[Send]:
    if options.to:
        try:
            link = dial(options.to)
        except ValueError as fault:
            raise Refusal("invalid", str(fault)) from None

        def send_over_link(batch: list[Recorded]) -> None:
            for _, frame in batch:
                link.send(frame)

        with link:
            yield send_over_link
        return
    from brain import Brain

    def send_to_brain(batch: list[Recorded]) -> None:
        by_device = defaultdict(list)
        for aid, frame in batch:
            by_device[str(aid)].append(frame)
        brain.send_many(addressed(by_device))

    with Brain(options.data) as brain:
        yield send_to_brain


@contextmanager
def _checked(
    path: str, read: Callable[[io.BufferedReader], Iterator[Recorded]]
) -> Iterator[Iterator[Recorded]]:
    """The whole file is read first, so that a bad row leaves nothing half sent."""
    with tempfile.TemporaryFile() as spool:
        with opened(path) as given, tempfile.TemporaryFile() as copy:
            if not given.seekable():
                shutil.copyfileobj(given, copy)
                copy.seek(0)
            for aid, frame in read(given if given.seekable() else cast(io.BufferedReader, copy)):
                spool.write(_SPOOLED.pack(aid, len(frame)) + frame)
        if not spool.tell():
            raise Refusal("invalid", f"{path!r} holds no readings.")
        spool.seek(0)
        heads = map(_SPOOLED.unpack, iter(lambda: spool.read(_SPOOLED.size), b""))
        yield (Recorded(aid, spool.read(size)) for aid, size in heads)
