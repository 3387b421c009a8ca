"""An entry's `context` is what its turn saw and did that the entry's other columns do not show."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from pydantic_core import to_json

from brain.kernel.delivery import Delivery, Kind


class Context(NamedTuple):
    """Stored as a JSON array. These are the keys of `more`:

    key, original, is_replayed    as in the `Delivery`
    alarms    by sender, null if it was cancelled or else as `described_alarm` gives it
    delays    by the place of a send among those made, its delay
    calls     by place, the request's synapse id and, once answered, the answer's id, status, version and wait
    defaults  the fields of the state that a `default_factory` had just filled
    members   by id, the username and role that the handler saw, or null
    is_heard  by alias, what that said
    """

    kind: Kind
    id_suffix: str  # What the delivery's id has beyond the synapse's.
    source_sequence: int
    depth: int
    waited_us: int  # From `self.now` to the entry's time.
    delay_us: int  # From when it was sent to `self.now`.
    batch_place: int
    last_outgoing: int  # What the turn made follows this sequence, and its reply follows that.
    made: int
    more: dict[str, Any]

    @classmethod
    def load(cls, text: str) -> Context:
        return cls(*json.loads(text))


def dump_context(
    d: Delivery, now_us: int, batch_place: int, last_outgoing: int, made: int, more: dict[str, Any] | None
) -> str:
    if d.key is not None or d.original or d.replay_us is not None:
        more = {"key": d.key, "original": d.original, "is_replayed": d.replay_us is not None, **(more or {})}
    rest = to_json(more).decode() if more else "{}"
    # By hand, since each turn pays for it. Neither text can hold a quote.
    return (
        f'["{d.kind}","{d.id[len(d.synapse_id) :]}",{d.sequence},{d.depth},{now_us - d.ready_at},'
        f"{d.ready_at - d.at},{batch_place},{last_outgoing},{made},{rest}]"
    )


def described_alarm(alarm: Delivery) -> list[Any]:
    """Its alias, version, body, actor, time and delay."""
    return [alarm.alias, alarm.version, alarm.body, alarm.actor, alarm.ready_at, alarm.ready_at - alarm.at]
