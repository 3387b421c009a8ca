"""Erases a neuron. Its state goes at once, and its journals and tables' rows in later transactions."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, null, select, update

from brain.kernel.delivery import ALARM
from brain.kernel.store import schema
from brain.kernel.store.schema import dead, deliveries, erasures, sources
from brain.kernel.store.sql import Sql, Statement, constant, upserting
from brain.kernel.store.turns.neurons import NeuronRow

DELETED_TURNS = "turns of deleted "  # Before a type, it names a counter. A metric of turns must never fall.

_it: Any = bindparam("neuron")
_COUNT = upserting(schema.counters, lambda new: {"value": schema.counters.c.value + new.value})
_ERASE = [
    Statement(delete(schema.items).where(schema.items.c.neuron == _it)),
    Statement(delete(schema.indexed).where(schema.indexed.c.neuron == _it)),
    Statement(
        update(sources).where(sources.c.neuron == bindparam("its_neuron")).values(neuron=null(), name=null())
    ),
    Statement(
        delete(schema.calls).where(
            schema.calls.c.neuron == _it,
            schema.calls.c.turn.in_(select(dead.c.id).where(dead.c.target == _it)),
        )
    ),
    Statement(delete(dead).where(dead.c.target == _it)),
    *(
        Statement(delete(table).where(table.c.target == _it, table.c.kind == constant(ALARM)))
        for table in (schema.delayed, deliveries)
    ),
]
_SCHEDULE = upserting(erasures, lambda new: {name: new[name] for name in ("incoming", "outgoing", "at")})
_OLDEST = Statement(select(erasures).order_by(erasures.c.at).limit(constant(200)))
_DONE = Statement(
    delete(erasures).where(erasures.c.neuron == _it, erasures.c.incoming == bindparam("incoming"))
)


class Erasure(NamedTuple):
    neuron: str
    incoming: int
    outgoing: int
    at: int


def blank(row: NeuronRow) -> None:
    """The row stays, so that neither its revision nor its journals' numbers are ever used again."""
    row.state = row.zones = row.extents = row.halted = row.reason = None
    row.turns = 0


def erase(sql: Sql, erased: list[tuple[NeuronRow, int]]) -> None:
    """Each row is given with the turns that it had before it was made `blank`. The caller saves it."""
    turns = Counter[str]()
    for row, count in erased:
        turns[DELETED_TURNS + row.type] += count
        for statement in _ERASE:
            sql.run(statement, neuron=row.id, its_neuron=row.id)
    sql.run_many(_COUNT, sorted(turns.items()))


def schedule(sql: Sql, rows: list[NeuronRow]) -> None:
    """Have the trimmer delete their journals as far as they go now."""
    sql.run_many(_SCHEDULE, [(row.id, row.incoming, row.outgoing, row.updated_at) for row in rows])


def read_scheduled(sql: Sql) -> list[Erasure]:
    return [Erasure(*row) for row in sql.rows(_OLDEST)]


def finish(sql: Sql, erasure: Erasure) -> None:
    sql.run(_DONE, neuron=erasure.neuron, incoming=erasure.incoming)
