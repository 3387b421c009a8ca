"""What an Execution has done and been told, in order of time. It takes no turn."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from math import inf
from typing import Any

from brain import AsyncBrain
from brain.contracts.execution import (
    EXECUTION,
    Cancel,
    ResolveOperation,
    RetryExecution,
    Snapshot,
    Unblock,
    Waiting,
)
from brain.modules.execution.record import DELAY, WAIT, End, OperationRow, WaitRow

EVENTS_PER_PAGE = 100

Event = dict[str, Any]

_KINDS = {
    Unblock.__alias__: "decision",
    Cancel.__alias__: "cancel",
    RetryExecution.__alias__: "retry",
    ResolveOperation.__alias__: "resolution",
}
_ITEMS = """
    SELECT collection, key, CAST(value AS text) FROM items
    WHERE neuron = :id AND (collection IN ('operations', 'past')
        OR (collection = 'waits' AND value -> 'end' ->> 'at' IS NOT NULL))
    ORDER BY coalesce(value ->> 'updated_at', value -> 'end' ->> 'at') DESC LIMIT :most"""
# Whatever it takes from outside its own module is a signal.
_TOLD = f"""
    SELECT alias, "at", duration_ms, CAST(body AS text), username FROM incoming
    WHERE neuron = :id AND outcome = 'handled'
        AND (substr(alias, 1, 3) <> 'db.' OR alias IN ({", ".join(f"'{alias}'" for alias in _KINDS)}))
        AND coalesce(source, '') <> :id
    ORDER BY sequence DESC LIMIT :most"""
_WAITED = f"""
    SELECT "at", CAST(body AS text) FROM outgoing
    WHERE neuron = :id AND alias = '{Waiting.__alias__}' AND target IS NULL
    ORDER BY sequence DESC LIMIT :most"""
_UNCERTAIN = """
    SELECT CAST(value AS text) FROM items WHERE neuron = :id AND collection = 'operations'
        AND value ->> 'phase' = 'uncertain' ORDER BY key LIMIT 100"""


async def read_timeline(system: AsyncBrain, snapshot: Snapshot, page: int) -> dict[str, Any]:
    """A page of events, the latest first. The uncertain Operations are given apart, whatever their age."""
    first = page * EVENTS_PER_PAGE
    own = {"id": snapshot.execution_id}
    given = own | {"most": first + EVENTS_PER_PAGE + 1}
    events = [event for row in await system.sql(_ITEMS, given) for event in _of_item(*row)]
    for at, body in await system.sql(_WAITED, given):
        # An entry is timed in whole milliseconds, and a wait must stand after the steps of its turn.
        began = datetime.fromisoformat(at) + timedelta(microseconds=999)
        events.append({"kind": "wait", "at": began, "blocker": json.loads(body)["blocker"]})
    events += [_of_input(*row) for row in await system.sql(_TOLD, given)]
    # An earlier Execution may have had the same name.
    events = [
        each
        for each in events
        if each["at"] >= snapshot.started_at - timedelta(seconds=1) or each["kind"] == "signal"
    ]
    # Steps that end in one millisecond stand in the order in which the function was told.
    events.sort(key=lambda each: (each["at"], each.get("serial", inf)), reverse=True)
    return {
        "events": events[first : first + EVENTS_PER_PAGE],
        "has_earlier": len(events) > first + EVENTS_PER_PAGE,
        "uncertain": [
            OperationRow.model_validate_json(text).public().model_dump()
            for (text,) in await system.sql(_UNCERTAIN, own)
        ],
    }


def _of_item(collection: str, key: str, text: str) -> Iterator[Event]:
    if collection != "waits":
        made = OperationRow.model_validate_json(text)
        is_child = made.target.startswith(f"{EXECUTION}/") and made.response == made.target
        when = _when(made.end) if made.end else {"at": made.updated_at}
        yield {"kind": "child" if is_child else "operation", "operation": made.public().model_dump(), **when}
        return
    row = WaitRow.model_validate_json(text)
    assert row.end
    if isinstance(row.value, dict) and "finished" in row.value:
        yield {"kind": "joined", "finished": row.value["finished"], **_when(row.end)}
    elif key.startswith(DELAY):
        return
    elif row.value is None and key.startswith(WAIT) and row.end.how == "outcome":
        yield {"kind": "timeout" if key.startswith(f"{WAIT}signal ") else "woke", **_when(row.end)}


def _when(end: End) -> Event:
    return {"at": end.at, "serial": end.serial}


def _of_input(alias: str, at: str, duration_ms: float | None, body: str, username: str | None) -> Event:
    # An entry is timed at the end of its turn, in whole milliseconds, and must stand before what that did.
    began = datetime.fromisoformat(at) - timedelta(milliseconds=(duration_ms or 0) + 1)
    return {
        "kind": _KINDS.get(alias, "signal"),
        "at": began,
        "alias": alias,
        "body": json.loads(body),
        "by": username,
    }
