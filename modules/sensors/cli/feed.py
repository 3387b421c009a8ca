"""`brain sensors simulate`, `replay` and `encode`: the commands that make frames."""

from __future__ import annotations

import argparse
import json
import math
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import islice
from random import Random
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter
from tqdm import tqdm

from brain import BrainError, Refusal, Seconds
from brain.commands import Commands, safe
from brain.files import Needs, TextFile, Unclear, add_file_options, open_text
from brain.modules.sensors.importing import delivery, ordering, stored
from brain.modules.sensors.importing.locks import devices_locked
from brain.modules.sensors.importing.logs import Log
from brain.modules.sensors.importing.recordings import Recorded, Recording, captured, is_capture
from brain.modules.sensors.importing.sorted_log import SortedLog
from brain.modules.sensors.transports.schemes import dial
from brain.modules.sensors.wire.packing import PRECISION_MAX, Packer

if TYPE_CHECKING:
    from brain import Brain

SIMULATED_ID_FIRST = 4_000_000_001
# A link gives no sign that the hub is behind, so a replay over one keeps to a pace that any hub can take.
LINK_FRAMES_PER_SECOND = 500
_BATCH_FRAMES = 4096
_NOTES_MAX = 30
# Keeping order takes some milliseconds a step, so past this many the user is told of a quicker way.
_QUICK_STEPS_MAX = 5000
# Each sensor's unit, middle, swing and decimals.
_SIMULATED = {
    "temperature": ("Cel", 21.0, 6.0, 1),
    "humidity": ("%", 55.0, 15.0, 0),
    "pressure": ("hPa", 1013.0, 8.0, 1),
    "light": ("lx", 600.0, 500.0, 0),
    "co2": ("[ppm]", 650.0, 200.0, 0),
}

Send = Callable[[list[Recorded]], list[Recorded]]  # Returns the frames that it has sent.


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
    about_order = (
        "keep time order across devices only between spans of this length, such as 1h: it is quicker"
    )
    add("--order-by", type=_milliseconds, metavar="DURATION", help=about_order)
    about_conflicts = "what to do with a reading that is stored with another value (default: send nothing)"
    add("--conflicts", choices=["skip", "add"], help=about_conflicts)
    add("--again", action="store_true", help="also send what the brain has already")
    _add_log_options(commands.parsers["replay"])

    add = commands.add("encode", _encode, "print a CSV log of readings as frames, in hex", "")
    add("file", metavar="FILE", help="- is standard input")
    add("--json", action="store_true", help='print objects with "device" and "hex"')
    _add_log_options(commands.parsers["encode"])


def _add_log_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("for a CSV log").add_argument
    add("--device", metavar="ID", help="an id or a name, if the log has no column for it")
    about = (
        "(default: device or device_id; without --device also node, device_name, station, station_id, "
        "meter_id or logger)"
    )
    add("--device-column", metavar="COLUMN", help=about)
    about = (
        "with a row for each reading (default: sensor, sensor_id, entity_id, _field, metric, parameter, "
        "variable or quantity)"
    )
    add("--sensor-column", metavar="COLUMN", help=about)
    about = "with a row for each reading (default: value, _value, reading, or state beside entity_id)"
    add("--value-column", metavar="COLUMN", help=about)
    about = "one sensor's unit, which overrules the file, or the unit of the sensors that have none"
    add("--unit", action="append", default=[], metavar="[SENSOR=]UNIT", help=about)
    about = (
        "stands for no value, such as -9999, as do an empty cell, -, --, NA, NaN, null, unknown, "
        "unavailable and a HOBO logger's -888.88"
    )
    add("--missing", action="append", default=[], metavar="TEXT", help=about)
    about = "the decimals to round to, in the log's own unit (default: keep 14 digits)"
    add("--precision", type=int, choices=range(PRECISION_MAX + 1), metavar="N", help=about)
    add("--whole-milliseconds", action="store_true", help="store equal values within a millisecond once")
    add_file_options(add)


def _milliseconds(text: str) -> int:
    with suppress(ValueError):
        return max(round(1000 * TypeAdapter(Seconds).validate_python(text)), 1)
    raise argparse.ArgumentTypeError(f"{text!r} is not a duration, such as 1ms, 10s or 1h")


def _within(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        with suppress(ValueError):
            if least <= (value := kind(text)) <= most:
                return value
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from {least:,} to {most:,}")

    return number


_RATE = _within(float, 0.001, 1_000_000)


def _encode(options: argparse.Namespace) -> None:
    with ExitStack() as stack:
        recording, _ = _read_log(_opened(options, stack), options, None, stack)
        for aid, frame, *_ in recording:
            print(json.dumps({"device": str(aid), "hex": frame.hex()}) if options.json else frame.hex())


def _replay(options: argparse.Namespace) -> None:
    rate = options.rate or (options.to and LINK_FRAMES_PER_SECOND)
    size = min(math.ceil(rate / 50), _BATCH_FRAMES) if rate else _BATCH_FRAMES
    with ExitStack() as stack:
        file = _opened(options, stack)
        brain = None if options.to else stack.enter_context(_brain(options))
        may_query = brain is not None and delivery.may_query(brain)
        if is_log := not is_capture(file):
            recording, skipped = _read_log(file, options, brain if may_query else None, stack)
        else:
            recording, skipped = _read_capture(file, options, stack), 0
        batches = ordering.steps(recording, {}, 1, size)
        if brain is None:
            send = stack.enter_context(_link(options.to))
        else:
            ids = recording.frames_by_device
            tags = ordering.tags_of_devices(brain) if may_query and len(ids) > 1 else {}
            if in_order := bool(options.order_by):
                batches = ordering.steps(recording, dict.fromkeys(ids, "all"), options.order_by, size)
            elif in_order := bool(ordering.shared_listeners(brain, ids, tags)):
                batches = _in_time_order(brain, recording, size, tags if may_query else None)
            by_key = not options.again and not (is_log and may_query)
            send = _sender(brain, by_key=by_key, in_order=in_order, may_query=may_query)
        steps = _paced(batches, lambda step: len(step) / rate if rate else 0)
        try:
            _send_all(steps, send, recording.frames_by_device.total(), skipped)
        except (BrainError, KeyboardInterrupt):
            if brain and not options.again:
                print("Run the same command again to send the rest.", file=sys.stderr)
            raise


def _opened(options: argparse.Namespace, stack: ExitStack) -> TextFile:
    try:
        file = stack.enter_context(open_text(options.file, options.encoding))
    except OSError as error:
        reason = f"Cannot read {options.file!r}: {error.strerror}."
        raise Refusal("not_found", reason, fix="Name a file, or - for standard input.") from None
    _print_notes(list(file.notes))
    return file


def _read_log(
    file: TextFile, options: argparse.Namespace, brain: Brain | None, stack: ExitStack
) -> tuple[Recording, int]:
    """The frames of what `brain` lacks, and how many readings it has already."""
    needs, skipped = Needs(), 0
    readings = stack.enter_context(closing(SortedLog()))
    stored_ids = stored.nodes_by_device(brain) if brain else {}
    try:
        readings.fill(log := Log(file, options, needs, stored_ids))
    except Refusal as refusal:
        needs.add(refusal)
        needs.refuse_if_any()
    readings.remove_sensors(log.wordy_sensors)
    if (merged := readings.merge_within_milliseconds()) and not options.whole_milliseconds:
        reason = "It has an earlier row's value less than 1 ms later, and only whole milliseconds are stored."
        fix = "--whole-milliseconds stores such a value once."
        needs.add(Unclear(reason, fix, "--whole-milliseconds"), f"Row {min(merged)}")
    log.check_series(readings.has_two_values_at_once())
    if brain:
        ids = [log.names.id_of(aid) for aid in log.names.nodes]
        stack.enter_context(devices_locked(brain.sql("select id from brain_identity")[0][0], ids))
        # What an earlier run has sent is in `readings` only once it is handled.
        delivery.wait_until_handled(brain, ids)
        known = stored.check_names(brain, readings, log.names, needs)
        if not options.again and stored.check_zone(brain, readings, known, options, needs):
            skipped = stored.remove_stored(brain, readings, known, options, needs)
    frames = readings.frames(log.names, options.precision, needs)
    recording = Recording(stack.enter_context(tempfile.TemporaryFile()), frames)  # noqa: SIM115
    needs.refuse_if_any()
    repeats = [f"Left out {_counted(readings.repeats, 'reading')} that the log has twice."] * bool(
        readings.repeats
    )
    if merged:
        repeats.append(f"Left out {_counted(len(merged), 'reading')} with another's value and millisecond.")
    _print_notes([*repeats, *log.notes()])
    if not brain and "to" in options and (hashed := log.names.hashed()):
        aid, name = next(iter(hashed.items()))
        note = f"Names were sent as numbers, {name!r} as {aid}. If a device has such a name as its text id,"
        _print_notes([f"{note} only the Owner's replay without --to can find that device."])
    if log.names.text_ids and options.again:
        _print_notes(
            ["A device with a text id drops exact repeats of its last 16,384 messages, even with --again."]
        )
    if not readings.count:
        raise Refusal("invalid", f"{options.file!r} holds no readings.")
    return recording, skipped


def _read_capture(file: TextFile, options: argparse.Namespace, stack: ExitStack) -> Recording:
    left_out: Counter[str] = Counter()
    recording = Recording(stack.enter_context(tempfile.TemporaryFile()), captured(file, left_out))  # noqa: SIM115
    if left_out:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in left_out.most_common())
        _print_notes([f"Lines that are no sound data frames were left out: {causes}."])
    if not recording.frames_by_device:
        raise Refusal("invalid", f"{options.file!r} holds no readings.")
    return recording


def _in_time_order(
    brain: Brain, recording: Recording, size: int, tags: ordering.Tags | None
) -> Iterator[list[Recorded]]:
    """Each step must be handled before the next is taken. `tags` is None if they cannot be looked up."""
    ids, done = recording.frames_by_device, 0
    # A new device's first frame shows its tags, and so whom it reaches.
    if tags is not None and (unheard := ids.keys() - tags.keys()):
        for step in ordering.steps(recording, ordering.shared_listeners(brain, ids, tags), 1, size):
            yield step
            done += len(step)
            unheard.difference_update(each.device for each in step)
            if not unheard:
                break
        tags = ordering.tags_of_devices(brain)
    groups = ordering.shared_listeners(brain, ids, tags or {})
    steps = sum(1 for _ in ordering.steps(islice(recording, done, None), groups, 1, _BATCH_FRAMES))
    if groups and steps > _QUICK_STEPS_MAX:
        note = f"{min(groups.values())} hears several devices, so the file goes in time order"
        note += f", in {steps:,} steps."
        _print_notes([f"{note} If it only needs the hours in order, --order-by 1h is quicker."])
    yield from ordering.steps(islice(recording, done, None), groups, 1, size)


def _print_notes(notes: list[str]) -> None:
    more = [f"And {len(notes) - _NOTES_MAX:,} more."] * (len(notes) > _NOTES_MAX)
    for note in (*notes[:_NOTES_MAX], *more):
        print("note:", safe(note), file=sys.stderr)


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
        for step in _paced(range(options.count or sys.maxsize), lambda _: 1 / options.rate):
            at_ms = max(int(time.time() * 1000), at_ms + 1)
            yield [
                Recorded(aid, packer.pack(sensed(phase + step / 20), at_ms))
                for aid, packer, phase in stations
            ]

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        send = (
            stack.enter_context(_link(options.to))
            if options.to
            else _sender(stack.enter_context(_brain(options)))
        )
        if not options.count:
            print(f"Sending as the devices from {SIMULATED_ID_FIRST} on. Ctrl-C stops.", file=sys.stderr)
        _send_all(rounds(), send)


def _paced(steps: Iterable[Any], seconds_of: Callable[[Any], float]) -> Iterator[Any]:
    due = time.monotonic()
    for step in steps:
        time.sleep(max(due - time.monotonic(), 0))
        # After a stall it does not catch up in a burst.
        due = max(due + seconds_of(step), time.monotonic())
        yield step


def _send_all(
    batches: Iterable[list[Recorded]], send: Send, total: int = 0, skipped_readings: int = 0
) -> None:
    sent: Counter[int] = Counter()
    offered = 0
    try:
        # It is shown only on a terminal.
        with tqdm(
            total=total, unit=" frames", unit_scale=True, leave=False, disable=None if total else True
        ) as bar:
            for batch in batches:
                sent.update(each.aid for each in send(batch))
                offered += len(batch)
                bar.update(len(batch))
    finally:
        summary = f"sent {_counted(sent.total(), 'frame')} of {_counted(len(sent), 'device')}"
        if skipped_readings:
            summary += f", and skipped {_counted(skipped_readings, 'reading')} stored before"
        elif offered > sent.total():
            summary += f", and skipped {offered - sent.total():,} sent before"
        print(summary)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _brain(options: argparse.Namespace) -> Brain:
    from brain import Brain

    return Brain(options.data)


def _sender(brain: Brain, *, by_key: bool = False, in_order: bool = False, may_query: bool = False) -> Send:
    if in_order:
        return partial(delivery.send_and_wait, brain, by_key=by_key, may_query=may_query)
    return partial(delivery.send, brain, by_key=by_key)


@contextmanager
def _link(url: str) -> Iterator[Send]:
    try:
        link = dial(url)
    except ValueError as fault:
        raise Refusal("invalid", str(fault)) from None

    def send(batch: list[Recorded]) -> list[Recorded]:
        for each in batch:
            link.send(each.frame)
        return batch

    with link:
        yield send
