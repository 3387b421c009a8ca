"""What a person may do to a neuron from outside its turns. Each act fences its host, and is journaled."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select, update

from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import type_of
from brain.kernel.delivery import CALL, Delivery, stored_values
from brain.kernel.store import schema
from brain.kernel.store.history import undo
from brain.kernel.store.journals.retention import forget_journals
from brain.kernel.store.schema import INCOMING, entries, neurons
from brain.kernel.store.sql import Sql, Statement, inserting, one_of
from brain.kernel.store.turns import backlogs, dead_letters, erasing, indexes, outbox
from brain.kernel.store.turns.commit import ADD_ENTRY, SAVE_NEURON, write_items
from brain.kernel.store.turns.neurons import Item, NeuronRow, read_neurons, read_some_items

_ADD_IF_NEW = inserting(neurons, if_new=True)
_fenced = update(neurons).values(revision=neurons.c.revision + 1)
_FENCE = Statement(_fenced.where(neurons.c.id == bindparam("neuron")))
_FENCE_AT = Statement(
    _fenced.where(neurons.c.id == bindparam("neuron"), neurons.c.revision == bindparam("seen"))
)
_UNPARK = Statement(
    _fenced.values(halted=None, reason=None).where(
        neurons.c.halted.is_not(None), neurons.c.halted == "parked", one_of(neurons.c.type, "types")
    )
)
_RECORDED = Statement(select(entries.c.neuron).where(entries.c.correlation_id == bindparam("id")).limit(1))


_FORGET_KEYS = Statement(
    delete(schema.receipts).where(
        schema.receipts.c.target == bindparam("neuron"), schema.receipts.c.outcome.is_not(None)
    )
)


@dataclass(frozen=True)
class Act:
    id: str  # Chosen by the client, so that a resent act is known.
    verb: str
    source: str
    actor: str | None
    at: int


class Replacement(NamedTuple):
    state: Item | None
    extents: str | None
    items: dict[tuple[str, str], Item | None]  # Those that change.
    index_keys: list[tuple[str, str]]


def is_done(sql: Sql, act_id: str) -> bool:
    return sql.value(_RECORDED, id=act_id) is not None


def change_neuron(
    sql: Sql, act: Act, neuron: str, tell_of_deletion: Callable[[NeuronRow], list[Delivery]]
) -> list[str]:
    row, told = take_over(sql, neuron), []
    if is_done(sql, act.id):
        return [neuron]
    if act.verb == "pause":
        row = replace(row, halted="paused", reason=None)
    elif act.verb == "resume":
        row = replace(row, halted=None, reason=None)
    else:
        if not (row.turns or row.halted):
            raise Refusal("not_found", f"There is no {neuron}.")
        told = tell_of_deletion(row)
        sql.run_many(outbox.ADD, [stored_values(delivery) for delivery in told])
        erasing.erase(sql, [(row, row.turns)])
        sql.run(_FORGET_KEYS, neuron=neuron)
        forget_journals(sql, neuron)
        erasing.blank(row)
    _record(sql, act, row, "{}", None if act.verb == "delete" else "")
    return [neuron, *(delivery.target for delivery in told)]


def replace_state(sql: Sql, act: Act, neuron: str, revision: int, new: Replacement) -> list[str]:
    """The neuron must be paused, and as it was at that revision."""
    row = take_over(sql, neuron)
    if is_done(sql, act.id):
        return [neuron]
    if row.halted != "paused" or row.revision != revision + 1:
        reason = f"{neuron} has been changed or resumed since the replay read it."
        raise Refusal("conflict", reason, fix="Pause it, and replay again.")
    found = {}
    for name in sorted({name for name, _ in new.items}):
        first, size, _ = json.loads(row.extents or "{}").get(name) or (0, 0, "")
        keys = [key for collection, key in new.items if collection == name]
        stored = read_some_items(sql, neuron, name, keys)[1]
        found[name] = undo.Collection(first, size, {key: stored.get(key) for key in keys})
    before = undo.document_of(row.state, row.version, row.zones)
    row.state, row.version, row.zones = new.state or (None, 1, None)
    row.extents = new.extents
    change = undo.change(undo.document_of(row.state, row.version, row.zones), before)
    write_items(sql, [(neuron, new.items)])
    indexes.put(sql, [(neuron, new.index_keys)])
    _record(sql, act, row, "{}", (undo.items_part(found, new.items) if found else "") + change)
    return [neuron]


def expire(
    sql: Sql, idle: list[tuple[str, int]], tell_of_deletion: Callable[[NeuronRow], list[Delivery]]
) -> list[str]:
    """Erase those that are still at that revision and have no input. Returns who is told of it."""
    rows = [row for neuron, revision in sorted(idle) if (row := _take_if_idle(sql, neuron, revision))]
    told = [delivery for row in rows for delivery in tell_of_deletion(row)]
    sql.run_many(outbox.ADD, [stored_values(delivery) for delivery in told])
    erasing.erase(sql, [(row, row.turns) for row in rows])
    erasing.schedule(sql, rows)
    for row in rows:
        erasing.blank(row)
        row.revision += 1
    sql.run_many(SAVE_NEURON, [astuple(row) for row in rows])
    return [delivery.target for delivery in told]


def handle_dead(sql: Sql, act: Act, letter: Delivery, refuse_told: Callable[[str], None]) -> list[str]:
    """`refuse_told` is given the neuron that has heard of the failure, and may raise."""
    # A caller may be in a turn that has seen the failure, and that must not commit once it is undone.
    fenced = sorted({letter.target, letter.source} if letter.kind == CALL else {letter.target})
    rows = {neuron: take_over(sql, neuron) for neuron in fenced}
    if is_done(sql, act.id):
        return fenced
    if (found := dead_letters.find(sql, letter.id)) is None:
        raise Refusal("not_found", f"The dead letter {letter.id} has just been dealt with.")
    if act.verb == "discard":
        dead_letters.discard(sql, found)
    else:
        if found.told_neuron:
            refuse_told(found.told_neuron)
        dead_letters.redrive(sql, found)
    _record(sql, act, rows[letter.target], json.dumps({"delivery": letter.id}))
    return fenced


def park(sql: Sql, neuron: str, reason: str) -> None:
    """From outside a turn, for a neuron whose commit the database will not take."""
    row = take_over(sql, neuron)
    if not row.halted:
        sql.run_many(
            SAVE_NEURON, [astuple(replace(row, revision=row.revision + 1, halted="parked", reason=reason))]
        )


def unpark(sql: Sql, types: list[str]) -> None:
    sql.run(_UNPARK, types=types)


def take_over(sql: Sql, neuron: str) -> NeuronRow:
    """Locks the row first, so that no busy host can get in between."""
    sql.run_many(_ADD_IF_NEW, [astuple(NeuronRow(neuron, type_of(neuron)))])
    sql.run(_FENCE, neuron=neuron)
    return read_neurons(sql, [neuron])[neuron]


def _take_if_idle(sql: Sql, neuron: str, revision: int) -> NeuronRow | None:
    if backlogs.has_input(sql, neuron) or not sql.run(_FENCE_AT, neuron=neuron, seen=revision):
        return None
    return read_neurons(sql, [neuron])[neuron]


def _record(sql: Sql, act: Act, row: NeuronRow, body: str, undone: str | None = "") -> None:
    row.revision, row.updated_at = row.revision + 1, act.at
    row.incoming, row.incoming_bytes = row.incoming + 1, row.incoming_bytes + len(body) + len(undone or "")
    sql.run_many(SAVE_NEURON, [astuple(row)])
    sql.run_many(ADD_ENTRY, [(
        row.id, INCOMING, row.incoming, act.at, f"db.{act.verb}", 1, act.source,
        act.id, act.id, None, act.actor, "handled", None, body, None, None, undone,
    )])  # fmt: skip
