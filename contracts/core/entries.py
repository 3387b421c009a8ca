"""Journal entries, as readers get them."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from brain.contracts.core.bodies import load_synapse
from brain.contracts.core.errors import Refusal

T_co = TypeVar("T_co", covariant=True)

Direction = Literal["incoming", "outgoing"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_datetime(microseconds: int) -> datetime:
    """From microseconds since 1970, in UTC."""
    return _EPOCH + timedelta(microseconds=microseconds)


def to_microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def microseconds_of(time: datetime | str, what: str) -> int:
    """For a time that a user gives. A date alone is its midnight in UTC."""
    example = "Write it like 2030-01-31T12:00Z, or 2030-01-31T13:00+01:00."
    try:
        moment = time if isinstance(time, datetime) else datetime.fromisoformat(time.strip().upper())
    except (ValueError, AttributeError):
        raise Refusal("invalid", f"{what} cannot be {time!r:.60}.", fix=example) from None
    if isinstance(time, str) and len(time.strip()) == len("2030-01-31"):
        moment = moment.replace(tzinfo=UTC)
    if moment.utcoffset() is None:
        raise Refusal("invalid", f"{what} must have a time zone, and {time} has none.", fix=example)
    return to_microseconds(moment)


def time_text(microseconds: int) -> str:
    return to_datetime(microseconds).isoformat(timespec="microseconds").replace("+00:00", "Z")


def stored_time(moment: datetime) -> str:
    """As SQL views show a time: in UTC, to the millisecond."""
    return moment.astimezone(UTC).isoformat("T", "milliseconds")[:-6] + "Z"


@dataclass(frozen=True)
class Entry(Generic[T_co]):
    """`sequence` is its place in one journal, and `position` its place among all of them.

    `outcome` is `handled`, `refused` or `abandoned` for an incoming entry, and `unrouted` for an emit
    that nobody heard. `error` is the reason for a refusal or abandonment.
    """

    position: int
    neuron: str
    direction: Direction
    sequence: int
    at: datetime
    alias: str
    source: str
    target: str | None
    synapse_id: str
    correlation_id: str
    causation_id: str | None
    actor: str | None
    outcome: str | None
    error: str | None
    schema_version: int
    _json: str = field(repr=False)

    @cached_property
    def body(self) -> dict[str, Any]:
        return json.loads(self._json)  # type: ignore[no-any-return]

    @cached_property
    def synapse(self) -> T_co:
        """The body as an instance of its class, or as a dict if that class has not been imported."""
        return load_synapse(self.alias, self._json, self.schema_version)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Reset:
    """The journal as it stands, for a reader whose cursor no longer fits it.

    The cursor fell off the start, lies beyond the end, or, if `restored`, counts entries now undone.
    """

    total_recorded: int
    last_sequence: int
    earliest_retained_sequence: int
    retained_count: int
    tallies: dict[str, int]
    restored: bool = False
