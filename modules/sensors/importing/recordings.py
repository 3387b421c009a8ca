"""A file that `replay` or `encode` is given, as frames: a capture as it is, or a CSV log encoded."""

from __future__ import annotations

import argparse
import io
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from brain import Refusal
from brain.files import read_lines
from brain.modules.sensors.importing.frame_files import BadLine, frame_in, numbered_lines
from brain.modules.sensors.importing.log_times import LogTimes
from brain.modules.sensors.importing.logs import MISTAKEN, Log, Observation
from brain.modules.sensors.wire.packing import PRECISION_MAX, Packer
from brain.native.codec import BadFrame, device_of

DEVICES_MAX = 100_000
# What the wire uses as separators. A log's names were not chosen with the wire in mind.
_UNSENDABLE = re.compile(r"[|;>:.@#&!\x00-\x1f\x7f-\x9f]")


class Recorded(NamedTuple):
    aid: int
    frame: bytes


def add_log_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for a CSV log").add_argument
    add("--device", metavar="ID", help="an id or a name, if the log has no column `device`")
    add("--unit", action="append", default=[], metavar="[SENSOR=]UNIT", help="one sensor's, or a default")
    add("--skip", action="append", default=[], metavar="COLUMN", help="leave this column out")
    add("--time-column", metavar="COLUMN", help="(default: time, timestamp, date and the like)")
    add("--time-format", metavar="PATTERN", help="for strptime, such as '%%d/%%m/%%Y %%H:%%M'")
    add("--timezone", type=_zone, metavar="ZONE", help="of times that name none (default: UTC)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , if the numbers do not show it")
    add("--encoding", help="such as cp1252 (default: UTF-8, -16 or -32)")
    about = "the decimals to round to (default: keep 14 digits)"
    add("--precision", type=int, choices=range(PRECISION_MAX + 1), metavar="N", help=about)


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise argparse.ArgumentTypeError(f"{name!r} is not a time zone, such as Europe/Berlin") from None


def is_capture(start: bytes) -> bool:
    """A capture has a frame among its first lines, and a CSV log has none."""
    for _, line in islice(numbered_lines(io.BufferedReader(io.BytesIO(start))), 100):
        with suppress(BadLine, BadFrame):
            if line.startswith("{") or device_of(frame_in(line)) >= 0:
                return True
    return False


def captured(file: io.BufferedReader, left_out: Counter[str]) -> Iterator[Recorded]:
    """A capture holds all that was on the wire. Whatever is not a sound data frame is counted by cause."""
    for number, line in numbered_lines(file):
        try:
            frame = frame_in(line)
            yield Recorded(device_of(frame), frame)
        except BadLine as bad:
            raise Refusal("invalid", f"Line {number}: {bad}") from None
        except BadFrame as bad:
            left_out[bad.cause] += 1


def encoded(file: io.BufferedReader, options: argparse.Namespace) -> Iterator[Recorded]:
    times = LogTimes(options.time_format, options.timezone)
    log = Log(
        read_lines(file, options.encoding),
        times,
        units={sensor.strip(): unit for sensor, _, unit in (each.rpartition("=") for each in options.unit)},
        skipped=options.skip,
        time_column=options.time_column,
        decimal=options.decimal,
    )
    fleet = _Fleet(options.device, options.precision)
    for observation in log:
        try:
            yield fleet.pack(observation)
        except ValueError as fault:
            raise Refusal("invalid", f"Row {observation.row}: {fault}") from None
    notes = [f"The column {name!a} was not used." for name in log.unused_columns]
    notes += [f"{name!a} was sent as {sent!a}." for sent, name in fleet.names.items() if name != sent]
    notes += [f"The unit {unit} was read as {MISTAKEN[unit]}." for unit in MISTAKEN.keys() & log.units_seen]
    if times.has_assumed_utc:
        notes.append("Times that name no zone were read as UTC. --timezone gives another.")
    for note in notes:
        print(f"note: {note}", file=sys.stderr)


class _Fleet:
    """The devices of one log."""

    def __init__(self, default_device: str | None, precision: int | None) -> None:
        self._default_device = default_device
        self._precision = precision
        self._packers: dict[int, tuple[str, Packer]] = {}
        self.names: dict[str, str] = {}  # Maps each name as sent to the name in the log.

    def pack(self, observation: Observation) -> Recorded:
        device = observation.device or self._default_device or observation.node
        if not device:
            raise ValueError(
                "The log does not say whose readings these are. Add --device, with an id or name."
            )
        aid = _id_of(device := unicodedata.normalize("NFC", device))
        if aid not in self._packers:
            if len(self._packers) == DEVICES_MAX:
                raise ValueError(f"A log may have {DEVICES_MAX:,} devices. Split it.")
            name = self._sendable(observation.node or (str(aid) if _is_id(device) else device))
            # The hub converts units, so that --precision counts decimals of the log's own unit.
            self._packers[aid] = device, Packer(aid, name, convert_units=False, precision=self._precision)
        owner, packer = self._packers[aid]
        if owner != device and not (_is_id(owner) and _is_id(device)):
            raise ValueError(f"{device!r} and {owner!r} would get the same id. Rename one.")
        readings = [(self._sendable(sensor), *rest) for sensor, *rest in observation.readings]
        return Recorded(aid, packer.pack(readings, observation.at_ms or -1))

    def _sendable(self, name: str) -> str:
        sent = _UNSENDABLE.sub("_", name := unicodedata.normalize("NFC", name))
        if self.names.setdefault(sent, name) != name:
            raise ValueError(f"{name!r} and {self.names[sent]!r} would both be sent as {sent!r}. Rename one.")
        return sent


def _is_id(device: str) -> bool:
    """pandas writes 42.0 for a whole number."""
    return re.fullmatch(r"[0-9]{1,10}(\.0+)?", device) is not None and 0 < float(device) < 2**32 - 1


def _id_of(device: str) -> int:
    """A name always gets the same id, from the upper half, which a hub gives out last."""
    if _is_id(device):
        return int(float(device))
    return 2**31 + int.from_bytes(blake2b(device.encode(), digest_size=8).digest()) % (2**31 - 1)
