"""The command `brain sensors decode`, which prints what a capture of frames holds."""

from __future__ import annotations

import argparse
import json
import sys

from brain.commands import Commands, safe
from brain.modules.sensors.importing.frame_files import BadLine, frame_in, numbered_lines, opened
from brain.modules.sensors.wire.readings import readings_of
from brain.native.codec import BadFrame, Decoder, Frame, device_of


def add_commands(commands: Commands) -> None:
    about = "Print what each frame holds, even a duplicate. A bad one is reported, and makes the exit code 1."
    argument = commands.add("decode", _decode, "print what a capture of frames holds", "", about=about)
    argument("file", metavar="FILE", help='hex lines, or JSON lines with "hex"; - is standard input')
    about_json = (
        "print one object per frame, with the fields as sent: kind, masked, aid, tid, ts, node, state, "
        "readings as [sensor, state, token, value times 10,000], and any geohash, url and msg"
    )
    argument("--json", action="store_true", help=about_json)


def _decode(options: argparse.Namespace) -> int:
    show = _as_json if options.json else _as_text
    decoders: dict[int, Decoder] = {}
    exit_code = 0
    with opened(options.file) as file:
        for number, line in numbered_lines(file):
            try:
                data = frame_in(line)
                aid = device_of(data)
                if aid not in decoders:
                    decoders[aid] = Decoder(aid)
                print(show(decoders[aid].decode(data)), flush=True)
            except (BadLine, BadFrame) as bad:
                print(f"line {number}: {bad}", file=sys.stderr)
                exit_code = 1
    if not decoders and not exit_code:
        print("The file holds no frames.", file=sys.stderr)
    return exit_code


def _as_json(frame: Frame) -> str:
    fields = {name: getattr(frame, name) for name in ("kind", "masked", "aid", "tid", "ts", "node", "state")}
    return json.dumps({**fields, "readings": [reading[:4] for reading in frame.readings], **_extras(frame)})


def _as_text(frame: Frame) -> str:
    sensed = readings_of(frame)
    time = (
        sensed.sensed_at.isoformat(timespec="milliseconds")
        if frame.sensed_ms
        else f"no clock (ts {frame.ts})"
    )
    kind = f"masked {frame.kind}" if frame.masked else frame.kind
    lines = [f"{kind}  device {frame.aid}  template {frame.tid}  {time}  {sensed.node}  {sensed.state}"]
    for reading in sensed.readings:
        unit = reading.unit or f"[{reading.token}]"
        remarks = [reading.state, reading.note, None if reading.carried else "inherited"]
        lines.append(f"  {reading.sensor} = {reading.value:.15g} {unit}  {'  '.join(filter(None, remarks))}")
    lines += [f"  {name}: {text}" for name, text in _extras(frame).items()]
    return "\n".join(map(safe, lines))


def _extras(frame: Frame) -> dict[str, str]:
    return {name: text for name in ("geohash", "url", "msg") if (text := getattr(frame, name)) is not None}
