"""Influx line protocol. Each line is a point of its own, so a repeat is known in whatever batch it comes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from brain.modules.sensors.formats.base import (
    BadMessage,
    Format,
    Message,
    Point,
    checked_sensor,
    evident_time,
    require_few,
    time_since_1970,
)

Precision = Literal["ns", "us", "ms", "s"]

_PER_SECOND = {"ns": 10**9, "us": 10**6, "ms": 10**3, "s": 1}
_LINE_CHARACTERS_MAX = 64 * 1024
# Telegraf's tag `device` is a disk of its host, so that comes last.
_DEVICE_TAGS = ("device_id", "sensor_id", "host", "device")
# A field's text may hold line breaks. Before the fields, a quote is a character like any other.
_LINE = re.compile(
    r"[ \t]*#[^\n]*|(?=[^\n])[^\S\n]*+(?:\\[^\n]|[^ \n])*+"
    r"""(?:="(?:[^"\\]|\\[\s\S])*+"(?=[\s,]|\Z)|\\[^\n]|[^\n])*+"""
)
_SEPARATOR = re.compile(r"[,=\\]")


def line_parser() -> Any:
    """Raises `ValueError` without the extra."""
    try:
        import line_protocol_parser
    except ModuleNotFoundError:
        raise ValueError("Influx line protocol needs its parser. Install durable-brain[influx]") from None
    return line_protocol_parser


class Influx(Format):
    placeholders = ("measurement", "tags.")

    tags: list[str] = []  # noqa: RUF012
    """The Influx tags that become the device's tags. Any other tag becomes part of the sensor's name."""
    precision: Precision | None = None
    """The unit of timestamps, unless the request names one. By default it is whichever gives a time from
    2001 to 2099, or else nanoseconds.
    """

    def _points(self, text: str, message: Message) -> Iterator[Point | BadMessage]:
        parser = line_parser()
        lines = [line for line in map(str.strip, _LINE.findall(text)) if line and line[0] != "#"]
        require_few(len(lines))
        for line in lines:
            try:
                # The parser's time grows with the square of a line's tags and fields.
                if len(line) > _LINE_CHARACTERS_MAX:
                    raise BadMessage("too_large", f"it has over {_LINE_CHARACTERS_MAX:,} characters")
                if "\0" in line:
                    raise BadMessage("bad_text", "it holds NUL")
                yield self._point(parser.parse_line(line), message)
            except parser.LineFormatError as error:
                yield BadMessage("bad_body", f"{line[:80]!r} is not line protocol: {error}".removesuffix("."))
            except BadMessage as bad:
                yield BadMessage(bad.cause, f"{line[:80]!r}: {bad}")

    def _point(self, line: dict[str, Any], message: Message) -> Point:
        tags, measurement = line["tags"], line["measurement"]
        point = Point(self._take_device(tags, measurement, message), self._time_of(line["time"], message))
        point.tags = {name: tags.pop(name) for name in self.tags if name in tags}
        series = "".join(f",{_escaped(name)}={_escaped(value)}" for name, value in sorted(tags.items()))
        prefix = (
            "" if "{measurement}" in (self.device or "") or point.device == measurement else f"{measurement}."
        )
        for name, value in sorted(line["fields"].items()):
            sensor = checked_sensor(prefix + name + series)
            if isinstance(value, str):
                point.texts[sensor] = value
            else:
                # A unit that is set for the measurement serves those whose one field is `value`.
                unit = self.units.get(prefix + name) or self.units.get(
                    measurement if name == "value" else name
                )
                point.numbers[sensor] = value, unit or "", None
        return point

    def _take_device(self, tags: dict[str, str], measurement: str, message: Message) -> str:
        if self.device:
            named = {f"tags.{name}": tags.pop(name, None) for name in self._named_in_device("tags.")}
            return self._device_of(message, named | {"measurement": measurement})
        for name in _DEVICE_TAGS:
            if name in tags:
                return tags.pop(name)
        return self._device_in_topic(message) or measurement

    def _time_of(self, timestamp: int | None, message: Message) -> datetime:
        if timestamp is None:
            return message.arrived_at
        evident = None if self.precision else evident_time(timestamp)
        return evident or time_since_1970(timestamp, _PER_SECOND[self.precision or "ns"])


def _escaped(text: str) -> str:
    return _SEPARATOR.sub(r"\\\g<0>", text)
