"""The one place where turns become durable: many neurons' changes in one transaction.

Each assumption that the turns made is checked by the write that depends on it. If one no longer
holds, `Stale` rolls everything back. That is all the fencing there is, so it is safe for two hosts
to run one neuron, and for a commit to land long after its host was given up.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

from sqlalchemy import bindparam, case, delete, func, select, update

from brain.contracts.core.outcomes import Outcome
from brain.contracts.graph import GRAPH
from brain.kernel.api.tables import Definition
from brain.kernel.delivery import ALARM, CALL, Delivery, stored_values
from brain.kernel.store import schema
from brain.kernel.store.schema import INCOMING, MEMBERSHIP, counters, deliveries, entries, items, neurons
from brain.kernel.store.sql import Sql, Stale, Statement, constant, inserting, one_of, upserting
from brain.kernel.store.tables.appending import Appended, Ids, Rows
from brain.kernel.store.turns import backlogs, calls, erasing, indexes, outbox
from brain.kernel.store.turns.calls import Answer, Call
from brain.kernel.store.turns.deduplication import COMPLETE_RECEIPT, Marks
from brain.kernel.store.turns.neurons import Item, NeuronRow, neuron_values, read_neurons

# Direction, sequence, time and delivery. For an incoming entry also outcome, duration, context and undo.
Journaled = tuple[int, int, int, Delivery, Outcome | None, int | None, str | None, str | None]


@dataclass(slots=True)
class Changes:
    """What one neuron has done since its last commit."""

    neuron: NeuronRow
    entries: list[Journaled] = field(default_factory=list)
    settled: list[Delivery] = field(default_factory=list)
    kept: list[Delivery] = field(default_factory=list)  # Inputs that must be in the outbox afterwards.
    dead: list[Delivery] = field(default_factory=list)
    outgoing: list[Delivery] = field(default_factory=list)
    alarms: dict[str, Delivery | None] = field(default_factory=dict)
    items: dict[tuple[str, str], Item | None] = field(default_factory=dict)
    callbacks: list[Callable[[], None]] = field(default_factory=list)  # For when it is durable.
    calls: list[Call] = field(default_factory=list)
    answers: list[tuple[Delivery, Answer]] = field(default_factory=list)  # For those who wait, or hold a key.
    forgotten_calls: list[tuple[str, int, int]] = field(
        default_factory=list
    )  # A turn, and a range of places.
    appended: dict[Definition, Appended] = field(default_factory=dict)
    index_keys: indexes.Keys | None = None
    has_output: bool = False
    has_same_state: bool = False  # As is stored.
    erased_turns: int = 0  # Set if its last turn has erased it.


@dataclass(slots=True)
class Commit:
    changes: list[Changes]
    outgoing: list[Delivery]  # All of them, with each emit replaced by its routes.
    unrouted: set[str]
    membership_revision: int
    graph_revision: int | None  # None if nothing was routed.
    now_us: int
    is_retry: bool = False  # A first try does not look for repeats, which only make it stale.
    learned: dict[Appended, Ids] = field(default_factory=dict)  # Filled when it is written.


_NEURON_COLUMNS = neurons.c.keys()
_STATE = _NEURON_COLUMNS.index("state")
_SAME = ""  # In place of a state that is stored already. PostgreSQL then leaves a large one where it is.

_REVISIONS = Statement(
    select(
        select(counters.c.value).where(counters.c.name == MEMBERSHIP).scalar_subquery(),
        func.coalesce(select(neurons.c.revision).where(neurons.c.id == GRAPH).scalar_subquery(), 0),
    )
)
SAVE_NEURON = upserting(
    neurons,
    lambda new: (
        {name: new[name] for name in _NEURON_COLUMNS[2:]}
        | {"state": case((new.state == constant(_SAME), neurons.c.state), else_=new.state)}
    ),
    provided=lambda new: neurons.c.revision + constant(1) == new.revision,
)
_TRY = ("tries", "crashes", "last_error", "retry_at")
_KEEP = Statement(
    update(deliveries)
    .values({name: bindparam(f"new_{name}") for name in _TRY})
    .where(deliveries.c.serial == bindparam("row")),
    (*(f"new_{name}" for name in _TRY), "row"),
)
_SETTLE = Statement(delete(deliveries).where(one_of(deliveries.c.serial, "rows")))
_CLEAR_ALARM = [
    Statement(
        delete(table).where(
            table.c.target == bindparam("target"),
            table.c.sender == bindparam("sender"),
            table.c.kind == constant(ALARM),
        ),
        ("target", "sender"),
    )
    # In the order in which a due alarm moves, so that it cannot slip between the two.
    for table in (schema.delayed, deliveries)
]
ADD_ENTRY = inserting(entries, entries.c.keys()[1:])
_PUT_ITEM = upserting(items, lambda new: {"value": new.value, "version": new.version, "zones": new.zones})
_ITEM_KEY = ("neuron", "collection", "key")
_REMOVE_ITEM = Statement(delete(items).where(*(items.c[n] == bindparam(n) for n in _ITEM_KEY)), _ITEM_KEY)


def prepare(commit: Commit, dialect: str) -> Callable[[Sql], None]:
    """Makes the rows that need nothing from the database, and returns what writes all in a transaction."""
    # Sorted, so that two transactions cannot each hold a row that the other waits for.
    saved = sorted(map(_neuron_row, commit.changes))
    batches: dict[Definition, list[Appended]] = defaultdict(list)
    for change in commit.changes:
        for definition, appended in change.appended.items():
            batches[definition].append(appended)
    tables = [Rows(each, batches[each], dialect) for each in sorted(batches, key=attrgetter("name"))]
    return partial(_write, commit, saved, _entry_rows(commit), tables)


def _write(commit: Commit, saved: list[Any], journaled: list[Any], tables: list[Rows], sql: Sql) -> None:
    changes = commit.changes
    sql.lock_rules(to_change=any(change.neuron.id == GRAPH for change in changes))
    membership, graph = sql.rows(_REVISIONS)[0]
    if membership != commit.membership_revision or commit.graph_revision not in (None, graph):
        raise Stale
    if sql.run_many(SAVE_NEURON, saved) != len(saved):
        raise Stale
    _write_inputs(sql, commit)
    _write_outputs(sql, commit)
    sql.run_many(ADD_ENTRY, journaled)

    write_items(sql, [(change.neuron.id, change.items) for change in changes if change.items])
    indexes.put(sql, [(change.neuron.id, change.index_keys) for change in changes if change.index_keys])
    for rows in tables:
        commit.learned |= rows.write(sql)
    if erased := [(change.neuron, change.erased_turns) for change in changes if change.erased_turns]:
        erasing.erase(sql, erased)
        erasing.schedule(sql, [row for row, _ in erased])


def write_items(sql: Sql, changed: list[tuple[str, dict[tuple[str, str], Item | None]]]) -> None:
    written = [(neuron, *key, *(item or ())) for neuron, some in changed for key, item in some.items()]
    sql.run_many(_PUT_ITEM, [row for row in written if len(row) > len(_ITEM_KEY)])
    sql.run_many(_REMOVE_ITEM, [row for row in written if len(row) == len(_ITEM_KEY)])


def find_stale(sql: Sql, changes: Sequence[Changes]) -> set[str]:
    """After `Stale`: the neurons whose turns must be discarded. The others can be committed again."""
    stored = read_neurons(sql, [change.neuron.id for change in changes])
    stale = {
        row.id
        for row in (change.neuron for change in changes)
        if row.revision != 1 + (stored[row.id].revision if row.id in stored else 0)
    }
    inputs = [delivery for change in changes for delivery in (*change.kept, *change.settled)]
    present = backlogs.present(sql, [d.row for d in inputs if d.row is not None])
    stale |= {d.target for d in inputs if d.row is not None and d.row not in present}
    offered = list(dict.fromkeys(d for d in inputs if d.row is None))
    marks = Marks(sql, offered)
    return stale | {d.target for d in offered if not marks.take(d) and _find(sql, d) is None}


def _neuron_row(changes: Changes) -> tuple[Any, ...]:
    values: tuple[Any, ...] = neuron_values(changes.neuron)
    return (*values[:_STATE], _SAME, *values[_STATE + 1 :]) if changes.has_same_state else values


def _write_inputs(sql: Sql, commit: Commit) -> None:
    kept = dict.fromkeys(delivery for change in commit.changes for delivery in change.kept)
    settled = [delivery for change in commit.changes for delivery in change.settled]
    rows = {delivery: delivery.row for delivery in (*kept, *settled)}

    # A script's request may have come straight from the hub, with no row. The hub may have stored it since.
    offered = sorted((delivery for delivery, row in rows.items() if row is None), key=attrgetter("number"))
    marks = Marks(sql, offered if commit.is_retry else ())
    for delivery in offered:
        if not marks.take(delivery):
            rows[delivery] = _find(sql, delivery)
            if rows[delivery] is None:
                raise Stale
        elif delivery in kept:
            sql.run_many(outbox.ADD, [stored_values(delivery)])
            rows[delivery] = _find(sql, delivery)
    marks.save(commit.now_us)

    tried = [(d.tries, d.crashes, d.last_error, d.retry_at, rows[d]) for d in kept]
    if sql.run_many(_KEEP, tried) != len(tried):
        raise Stale
    gone = [row for delivery in settled if (row := rows[delivery]) is not None]
    if gone and sql.run(_SETTLE, rows=gone) != len(gone):
        raise Stale
    dead = [(*stored_values(d), d.traceback) for change in commit.changes for d in change.dead]
    sql.run_many(outbox.ADD_DEAD, dead)


def _write_outputs(sql: Sql, commit: Commit) -> None:
    changes = commit.changes
    cleared = [(change.neuron.id, sender) for change in changes for sender in change.alarms]
    for statement in _CLEAR_ALARM:
        sql.run_many(statement, cleared)
    alarms = [alarm for change in changes for alarm in change.alarms.values() if alarm]
    later = [delivery for delivery in commit.outgoing if delivery.ready_at > delivery.at]
    sql.run_many(outbox.ADD_DELAYED, [stored_values(delivery) for delivery in (*later, *alarms)])
    sql.run_many(outbox.ADD, [stored_values(d) for d in commit.outgoing if d.ready_at <= d.at])

    sql.run_many(calls.ADD, [call for change in changes for call in change.calls])
    sql.run_many(calls.FORGET, [(c.neuron.id, *since) for c in changes for since in c.forgotten_calls])
    answers = [answer for change in changes for answer in change.answers]
    sql.run_many(calls.ANSWER, [(json.dumps(answer), d.id) for d, answer in answers if d.kind == CALL])
    sql.run_many(
        COMPLETE_RECEIPT,
        [(json.dumps(a.outcome), d.target, d.actor or "", d.key) for d, a in answers if d.key is not None],
    )


def _entry_rows(commit: Commit) -> list[tuple[Any, ...]]:
    unrouted = commit.unrouted
    rows = []
    for change in commit.changes:
        neuron = change.neuron.id
        for direction, sequence, at, d, outcome, duration, context, undo in change.entries:
            status: str | None
            if direction == INCOMING:
                assert outcome is not None
                peer, status = d.source, outcome.status
                error = None if status == "handled" else outcome.body
            else:
                peer, status, error = d.target, "unrouted" if d.id in unrouted else None, None
            rows.append((
                neuron, direction, sequence, at, d.alias, d.version, peer or None,
                d.synapse_id, d.correlation_id, d.causation_id, d.actor, status, error, d.body,
                duration, context, undo,
            ))  # fmt: skip
    return rows


def _find(sql: Sql, delivery: Delivery) -> int | None:
    return outbox.find(sql, delivery.target, delivery.id)
