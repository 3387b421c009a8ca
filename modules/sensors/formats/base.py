"""What all formats share: their options, the device's id, and the way from values to `Readings`."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator
from pydantic_core import from_json

from brain import Refusal
from brain.contracts.sensors import SENSORS_MAX, Reading, Readings
from brain.modules.sensors.device_ids import checked_text_id
from brain.modules.sensors.wire.units import unit_named, unit_or_unknown
from brain.values import dump_synapse

MESSAGE_BYTES_MAX = 256 * 1024
POINTS_MAX = 10_000
POINT_VALUES_MAX = 4096
SENSOR_CHARACTERS_MAX = 300
TEXT_CHARACTERS_MAX = 64 * 1024
VALUE_MAX = 1e100
STORED_MAX = 1e290  # In the base unit.

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# A clock that is further ahead is wrong, and its reading would stay the latest until that time.
_AHEAD_MAX = timedelta(days=1)
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_TOPIC_PART = re.compile(r"topic\[(-?[0-9]{1,3})\]")


class Message(NamedTuple):
    """`topic` is empty but with MQTT, and `sender` is empty where there is no IP address."""

    data: bytes
    arrived_at: datetime
    topic: str = ""
    sender: str = ""


class BadMessage(Exception):
    """`cause` names its counter."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


class TooMany(BadMessage):
    """None of the message is read, and a sender may try again with less."""


@dataclass
class Point:
    """One device's values at one time, as they were sent."""

    device: str
    sensed_at: datetime
    # By sensor: the value, the unit as sent, and our name for that unit if it has another.
    numbers: dict[str, tuple[float, str, str | None]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    local_time: datetime | None = None


def field_of(sensor: str) -> str:
    """The `Power` of `ENERGY.Power[0]`, or the `used` of `disk.used,path=/`."""
    return sensor.partition(",")[0].rpartition(".")[2].partition("[")[0]


def checked_sensor(name: str) -> str:
    """As names are put together, since a long part may be in thousands of them."""
    if len(name) > SENSOR_CHARACTERS_MAX:
        raise BadMessage("too_large", f"a sensor's name has over {SENSOR_CHARACTERS_MAX} characters")
    return name


class Format(BaseModel, ABC):
    """Its fields are options in a transport's table."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    # The placeholders that it adds to those for the topic and the sender. One with a dot takes a name.
    placeholders: ClassVar[tuple[str, ...]]

    device: str | None = None
    """A template for a device's id, such as `{tags.host}`, in place of the format's own rule."""
    units: dict[str, str] = {}
    """The units of values that come with none. A key is a sensor's name or its last part, such as
    `Temperature` for `AM2301.Temperature`.
    """
    ignore: list[str] = []
    """The MQTT topics that carry no readings, in which `*` stands for any text. Only a transport has topics.
    """

    _subscription: str = ""

    @field_validator("device")
    @classmethod
    def _has_known_placeholders(cls, template: str) -> str:
        known = ("topic", "sender", *cls.placeholders)
        for name in _PLACEHOLDER.findall(template):
            root, dot, rest = name.partition(".")
            if not _TOPIC_PART.fullmatch(name) and (root + dot not in known or (dot and not rest)):
                listed = ", ".join(f"{{{each}{'NAME' * each.endswith('.')}}}" for each in known)
                raise ValueError(f"it holds {{{name[:40]}}}. Use {{topic[1]}}, {listed}")
        if not _PLACEHOLDER.search(template):
            try:
                checked_text_id(template)
            except Refusal as refusal:
                raise ValueError(str(refusal).removesuffix(".")) from None
        return template

    @field_validator("units")
    @classmethod
    def _are_known(cls, units: dict[str, str]) -> dict[str, str]:
        for unit in units.values():
            try:
                unit_named(unit)
            except ValueError as error:
                raise ValueError(str(error).removesuffix(".")) from None
        return units

    def subscribe_to(self, topic: str | None) -> None:
        """Tells it the transport's topic, if that has one. Raises `ValueError` if `device` cannot fit."""
        self._subscription = topic or ""
        parts = self._subscription.split("/")
        for name in _PLACEHOLDER.findall(self.device or ""):
            if name.startswith("topic") and not topic:
                raise ValueError(f"device holds {{{name}}}, and this transport has no topic")
            part = _TOPIC_PART.fullmatch(name)
            if part and parts[-1] != "#" and not -len(parts) <= int(part[1]) < len(parts):
                raise ValueError(f"device holds {{{name}}}, and the parts of {topic} count from 0")

    def is_ignored(self, message: Message) -> bool:
        """An empty message only clears a retained one."""
        return not message.data.strip() or self.ignores(message.topic)

    def ignores(self, topic: str) -> bool:
        return any(fnmatchcase(topic, each) for each in self.ignore)

    def read(self, message: Message) -> Iterator[Readings | BadMessage]:
        """All that it yields can be sent. A bad part of a message harms no other part."""
        try:
            text = message.data.decode("utf-8-sig")
        except UnicodeDecodeError:
            yield BadMessage("bad_text", "it is not UTF-8 text")
            return
        try:
            for point in self._points(text, message):
                if isinstance(point, Point) and point.sensed_at - message.arrived_at > _AHEAD_MAX:
                    point.local_time, point.sensed_at = (
                        point.sensed_at.replace(tzinfo=None),
                        message.arrived_at,
                    )
                try:
                    yield from [point] if isinstance(point, BadMessage) else self._readings_of(point)
                except BadMessage as bad:
                    yield bad
        except BadMessage as bad:
            yield bad

    @abstractmethod
    def _points(self, text: str, message: Message) -> Iterator[Point | BadMessage]:
        """Raises `BadMessage`, before it yields any, if none of the message can be read."""

    def _unit_of(self, sensor: str) -> str:
        return self.units.get(sensor) or self.units.get(field_of(sensor), "")

    def _named_in_device(self, root: str) -> list[str]:
        """The `id` of `{body.id}`."""
        names = _PLACEHOLDER.findall(self.device or "")
        return [name.removeprefix(root) for name in names if name.startswith(root)]

    def _device_of(self, message: Message, values: Mapping[str, Any]) -> str:
        """By the option `device`. `values` are those of the format's own placeholders."""

        def fill(placeholder: re.Match[str]) -> str:
            name, parts = placeholder[1], message.topic.split("/")
            if (part := _TOPIC_PART.fullmatch(name)) and -len(parts) <= int(part[1]) < len(parts):
                return parts[int(part[1])]
            value = {"topic": message.topic, "sender": message.sender, **values}.get(name)
            if value is None or value == "":
                raise BadMessage("no_device", f"it has no {placeholder[0]}, which the option device names")
            return str(value)

        return _PLACEHOLDER.sub(fill, self.device or "")

    def _device_in_topic(self, message: Message) -> str:
        """The parts that the subscription's wildcards stand for. Empty if it has none."""
        wanted, parts = self._subscription.split("/"), message.topic.split("/")
        if wanted[0] == "$share":
            del wanted[:2]
        matched = [part for each, part in zip(wanted, parts, strict=False) if each == "+"]
        return "/".join(matched + (parts[len(wanted) - 1 :] if wanted[-1:] == ["#"] else []))

    def _readings_of(self, point: Point) -> list[Readings]:
        try:
            device = checked_text_id(point.device)
        except Refusal as refusal:
            fix = 'The option device makes the id, as in device = "node-{topic[1]}"'
            raise BadMessage("no_device", f"{refusal.reason[0].lower()}{refusal.reason[1:]} {fix}") from None
        if len(point.numbers) + len(point.texts) > POINT_VALUES_MAX:
            raise BadMessage("too_large", f"it has over {POINT_VALUES_MAX:,} values of one time")
        if sum(len(name) + len(text) for name, text in point.texts.items()) > TEXT_CHARACTERS_MAX:
            raise BadMessage("too_large", f"its texts have over {TEXT_CHARACTERS_MAX:,} characters")
        try:
            readings = []
            for sensor, (value, token, unit) in point.numbers.items():
                if abs(value) > VALUE_MAX:
                    raise BadMessage("bad_value", f"the value of {sensor!r} is beyond {VALUE_MAX:g}")
                token = token[:SENSOR_CHARACTERS_MAX] or self._unit_of(sensor)
                if abs(value) * unit_or_unknown(unit or token).factor >= STORED_MAX:
                    raise BadMessage("bad_value", f"the value of {sensor!r} is too large in its base unit")
                readings.append(Reading(sensor=sensor, value=float(value), unit=unit, token=token))
            made = [
                Readings(
                    device=device,
                    sensed_at=point.sensed_at,
                    readings=readings[start : start + SENSORS_MAX],
                    texts={} if start else point.texts,
                    tags=point.tags,
                    local_time=point.local_time,
                )
                for start in range(0, len(readings) or bool(point.texts), SENSORS_MAX)
            ]
            for each in made:
                dump_synapse(each)
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadMessage("bad_value", f"its {fault['loc'][0]} cannot be kept: {fault['msg']}") from None
        except Refusal as refusal:
            cause = "too_large" if refusal.code == "limit" else "bad_text"
            raise BadMessage(cause, refusal.reason.removesuffix(".")) from None
        return made


def parsed_json(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        raise BadMessage("bad_body", f"it is not JSON: {error}") from None


def require_few(points: int) -> None:
    if points > POINTS_MAX:
        raise TooMany("too_large", f"it has {points:,} points, and may have {POINTS_MAX:,}. Split it")


def time_since_1970(amount: float, per_second: int) -> datetime:
    try:
        if isinstance(amount, int):  # A float would blur the microseconds of a time in nanoseconds.
            return EPOCH + timedelta(microseconds=amount * 10**6 // per_second)
        return EPOCH + timedelta(seconds=amount / per_second)
    except (OverflowError, ValueError):
        raise BadMessage("bad_time", f"its time, {amount!s:.30}, is not in the years 1 to 9999") from None


def evident_time(amount: float) -> datetime | None:
    """In seconds, or thousandths of them and so on, whichever gives a time from 2001 to 2099."""
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**9 * per_second <= amount < 4_102_444_800 * per_second:
            return time_since_1970(amount, per_second)
    return None
