"""A neuron's past turns as its journals have them, and its data before the first of those."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import bindparam, select

from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import type_of
from brain.kernel.delivery import Delivery
from brain.kernel.store.history import undo
from brain.kernel.store.history.context import Context
from brain.kernel.store.history.states import state_at, why_unknown
from brain.kernel.store.journals.reads import EntryRow, in_journal
from brain.kernel.store.schema import INCOMING, OUTGOING, entries, items, neurons
from brain.kernel.store.sql import Sql, Statement
from brain.kernel.store.turns.neurons import Item, NeuronRow

REPLACED = "db.replace"
_ACTS = ("db.pause", "db.resume", REPLACED)

Items = dict[tuple[str, str], Item | None]
Extents = dict[str, tuple[int, int, str]]


class Input(NamedTuple):
    entry: EntryRow
    duration: int | None
    context: Context | None  # None for an act, and for the answer to a call.
    undo: str | None


class RecordedTurn(NamedTuple):
    """With no inputs, it is an act of a person."""

    inputs: list[Input]
    answers: dict[str, EntryRow]  # By synapse id, in the order in which they were heard.
    state_change: str  # From the state before it.
    items: Items  # Those that it changed.


@dataclass
class Recording:
    row: NeuronRow  # As it is now.
    last_items: Items
    # Its data before the first of the turns.
    state: str
    items: Items
    extents: Extents
    turns: list[RecordedTurn] = field(default_factory=list)
    outgoing: dict[int, EntryRow] = field(default_factory=dict)
    requests: dict[str, EntryRow] = field(default_factory=dict)  # The same, by synapse id.
    why_no_earlier: str | None = None


_ROW = (neurons.c.revision, neurons.c.incoming, neurons.c.outgoing, neurons.c.extents, neurons.c.halted)
# One statement, so that all of it is of one moment.
_DATA = Statement(
    select(*_ROW, items.c.collection, items.c.key, items.c.value, items.c.version, items.c.zones)
    .select_from(neurons.outerjoin(items, items.c.neuron == neurons.c.id))
    .where(neurons.c.id == bindparam("neuron"))
)
_BACKWARDS = Statement(
    select(*(entries.c[name] for name in (*EntryRow._fields, "duration", "context", "undo")))
    .where(in_journal(entries), entries.c.sequence <= bindparam("last"))
    .order_by(entries.c.sequence.desc())
    .limit(500)
)


def read_present(sql: Sql, neuron: str) -> Recording:
    """With no turns."""
    if not (rows := sql.rows(_DATA, neuron=neuron)) or not rows[0][1]:
        raise Refusal("not_found", f"{neuron} has had no turn.", fix="See `brain topology`.")
    revision, incoming, outgoing, extents, halted = rows[0][: len(_ROW)]
    stored = state_at(sql, neuron, incoming)
    text, version, zones = stored or (None, 1, None)
    row = NeuronRow(
        neuron,
        type_of(neuron),
        revision,
        text,
        version,
        extents,
        incoming=incoming,
        outgoing=outgoing,
        halted=halted,
        zones=zones,
    )
    found: Items = {(row[5], row[6]): row[7:] for row in rows if row[5]}
    return Recording(
        row, found, undo.document_of(text, version, zones), dict(found), json.loads(extents or "{}")
    )


def read_recording(sql: Sql, neuron: str, since_us: int | None) -> Recording:
    """From that time on. With None, from the last replacement of its state, or as far back as is known."""
    recording = read_present(sql, neuron)
    for each in _read_backwards(sql, neuron, OUTGOING, recording.row.outgoing):
        recording.outgoing[each.entry.sequence] = recording.requests[each.entry.synapse_id] = each.entry
    recording.why_no_earlier = _go_back(sql, recording, since_us)
    recording.turns.reverse()
    return recording


def _go_back(sql: Sql, recording: Recording, since_us: int | None) -> str | None:
    """Undoes turn after turn. Returns why it could go no further, unless it has gone far enough."""
    inputs: list[Input] = []
    answers: list[EntryRow] = []
    expected, last_trimmed = recording.row.incoming, recording.row.outgoing - len(recording.outgoing)
    for each in _read_backwards(sql, recording.row.id, INCOMING, expected):
        entry, context = each.entry, each.context
        is_act = context is None and entry.alias in _ACTS
        if entry.sequence != expected:
            break
        if since_us is not None and entry.at < since_us and not inputs:
            return None
        if each.undo is None:
            return why_unknown(entry.sequence, entry.alias, context is not None)
        if since_us is None and is_act and entry.alias == REPLACED:
            return f"its state was replaced at entry {entry.sequence}. Give --since to begin before that"
        expected -= 1
        if context:
            calls = (call[0] for call in context.more.get("calls", {}).values())
            if context.last_outgoing < last_trimmed or not all(call in recording.requests for call in calls):
                return "what earlier turns sent has been trimmed"
            inputs.append(each)
        elif not is_act:
            answers.append(entry)
        if is_act or (context and context.batch_place == 0):
            if each.undo.startswith(undo.UNKNOWN_ITEMS):
                return f"what entry {entry.sequence} did to its collections is not kept"
            _undo(recording, each.undo, inputs[::-1], answers[::-1])
            inputs, answers = [], []
    return "its earlier entries have been trimmed or erased" if expected or inputs or answers else None


def _undo(recording: Recording, text: str, inputs: list[Input], answers: list[EntryRow]) -> None:
    items_part, change = undo.split(text)
    after, changed = recording.state, {}
    recording.state = undo.changed(after, change)
    for name, (first, size, found) in undo.items_before(items_part, recording.items).items():
        recording.extents[name] = first, size, recording.extents[name][2]
        for key, item in found.items():
            changed[name, key], recording.items[name, key] = recording.items.get((name, key)), item
    heard = {answer.synapse_id: answer for answer in answers}
    recording.turns.append(RecordedTurn(inputs, heard, undo.change(recording.state, after), changed))


def _read_backwards(sql: Sql, neuron: str, direction: int, last: int) -> Iterator[Input]:
    while page := sql.rows(_BACKWARDS, neuron=neuron, direction=direction, last=last):
        for *entry, duration, context, undone in page:
            yield Input(EntryRow(*entry), duration, Context.load(context) if context else None, undone)
        last = EntryRow(*entry).sequence - 1


def delivery_of(recorded: Input) -> Delivery:
    entry, context = recorded.entry, recorded.context
    assert context is not None
    ready_at, source = entry.at - context.waited_us, entry.peer or ""
    return Delivery(
        entry.synapse_id + context.id_suffix, entry.neuron, source, context.kind, entry.alias, entry.version,
        entry.body, entry.synapse_id, source, context.source_sequence, ready_at - context.delay_us, ready_at,
        entry.correlation_id, entry.causation_id, entry.actor, context.depth,
        context.more.get("key"), context.more.get("original"),
        replay_us=0 if context.more.get("is_replayed") else None,
    )  # fmt: skip
