"""The table `readings`, with a row for each sensor of each frame."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from brain import Table
from brain.contracts.sensors import Readings
from brain.modules.sensors.settings import Settings
from brain.modules.sensors.wire.readings import sent_value_of


class ReadingRow(NamedTuple):
    sensor: str
    sensed_at: datetime
    value: float | None
    unit: str | None
    carried: bool
    node: str
    state: str
    token: str
    sent_value: float | None = None


def rows_of(frame: Readings, sent_values: list[Any]) -> list[ReadingRow]:
    at, node, new = frame.sensed_at, frame.node, tuple.__new__  # The class's own constructor is slow.
    return [
        new(ReadingRow, (r.sensor, at, r.value, r.unit, r.carried, node, r.state, r.token, sent))
        for r, sent in zip(frame.readings, sent_values, strict=True)
    ]


def _from_journal(frame: Readings, use: Callable[[Any], Any]) -> list[ReadingRow]:
    units = use(Settings).rules_of(int(frame.device)).units
    return rows_of(frame, [sent_value_of(reading, units) for reading in frame.readings])


READINGS = Table(
    "readings",
    ReadingRow,
    time="sensed_at",
    labels=["sensor", "unit", "carried", "node", "state", "token"],
    latest=["sensor"],
    hourly=["sensor", "unit", "token"],
    name_column="device",
    inherits_retention=True,
    backfill={Readings: _from_journal},
)
