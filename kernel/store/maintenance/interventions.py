"""What a person may do to a neuron from outside its turns. Each act fences its host, and is journaled."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace

from sqlalchemy import bindparam, delete, select, update

from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import type_of
from brain.kernel.delivery import ALARM, CALL, Delivery, stored_values
from brain.kernel.store import schema
from brain.kernel.store.journals.retention import forget_journals
from brain.kernel.store.schema import INCOMING, dead, entries, neurons
from brain.kernel.store.sql import Sql, Statement, constant, inserting, one_of, upserting
from brain.kernel.store.turns import dead_letters, outbox
from brain.kernel.store.turns.commit import ADD_ENTRY, SAVE_NEURON
from brain.kernel.store.turns.neurons import NeuronRow, read_neurons

DELETED_TURNS = "turns of deleted "  # Before a type, it names a counter. A metric of turns must never fall.

_COUNT = upserting(schema.counters, lambda new: {"value": schema.counters.c.value + new.value})
_ADD_IF_NEW = inserting(neurons, if_new=True)
_fenced = update(neurons).values(revision=neurons.c.revision + 1)
_FENCE = Statement(_fenced.where(neurons.c.id == bindparam("neuron")))
_UNPARK = Statement(
    _fenced.values(halted=None, reason=None).where(
        neurons.c.halted.is_not(None), neurons.c.halted == "parked", one_of(neurons.c.type, "types")
    )
)
_RECORDED = Statement(select(entries.c.neuron).where(entries.c.correlation_id == bindparam("id")).limit(1))
_DELETE = [
    Statement(delete(schema.items).where(schema.items.c.neuron == bindparam("neuron"))),
    Statement(
        delete(schema.calls).where(
            schema.calls.c.neuron == bindparam("neuron"),
            schema.calls.c.turn.in_(select(dead.c.id).where(dead.c.target == bindparam("neuron"))),
        )
    ),
    Statement(delete(dead).where(dead.c.target == bindparam("neuron"))),
    Statement(
        delete(schema.receipts).where(
            schema.receipts.c.target == bindparam("neuron"), schema.receipts.c.outcome.is_not(None)
        )
    ),
    *(
        Statement(delete(table).where(table.c.target == bindparam("neuron"), table.c.kind == constant(ALARM)))
        for table in (schema.delayed, schema.deliveries)
    ),
]


@dataclass(frozen=True)
class Act:
    id: str  # Chosen by the client, so that a resent act is known.
    verb: str
    source: str
    actor: str | None
    at: int


def is_done(sql: Sql, act_id: str) -> bool:
    return sql.value(_RECORDED, id=act_id) is not None


def change_neuron(
    sql: Sql, act: Act, neuron: str, tell_of_deletion: Callable[[NeuronRow], list[Delivery]]
) -> list[str]:
    row, told = _take_over(sql, neuron), []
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
        for statement in _DELETE:
            sql.run(statement, neuron=neuron)
        forget_journals(sql, neuron)
        sql.run_many(_COUNT, [(DELETED_TURNS + row.type, row.turns)])
        # The row stays, so that neither its revision nor its journals' numbers are ever used again.
        row = replace(row, state=None, zones=None, extents=None, turns=0, halted=None, reason=None)
    _record(sql, act, row, "{}")
    return [neuron, *(delivery.target for delivery in told)]


def handle_dead(sql: Sql, act: Act, letter: Delivery, refuse_told: Callable[[str], None]) -> list[str]:
    """`refuse_told` is given the neuron that has heard of the failure, and may raise."""
    # A caller may be in a turn that has seen the failure, and that must not commit once it is undone.
    fenced = sorted({letter.target, letter.source} if letter.kind == CALL else {letter.target})
    rows = {neuron: _take_over(sql, neuron) for neuron in fenced}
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
    row = _take_over(sql, neuron)
    if not row.halted:
        sql.run_many(
            SAVE_NEURON, [astuple(replace(row, revision=row.revision + 1, halted="parked", reason=reason))]
        )


def unpark(sql: Sql, types: list[str]) -> None:
    sql.run(_UNPARK, types=types)


def _take_over(sql: Sql, neuron: str) -> NeuronRow:
    """Locks the row first, so that no busy host can get in between."""
    sql.run_many(_ADD_IF_NEW, [astuple(NeuronRow(neuron, type_of(neuron)))])
    sql.run(_FENCE, neuron=neuron)
    return read_neurons(sql, [neuron])[neuron]


def _record(sql: Sql, act: Act, row: NeuronRow, body: str) -> None:
    row.revision, row.updated_at = row.revision + 1, act.at
    row.incoming, row.incoming_bytes = row.incoming + 1, row.incoming_bytes + len(body)
    sql.run_many(SAVE_NEURON, [astuple(row)])
    sql.run_many(ADD_ENTRY, [(
        row.id, INCOMING, row.incoming, act.at, f"db.{act.verb}", 1, act.source,
        act.id, act.id, None, act.actor, "handled", None, body,
    )])  # fmt: skip
