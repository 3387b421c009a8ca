"""Finds the neurons that have had no turn for long, and for which nothing waits."""

from __future__ import annotations

from sqlalchemy import bindparam, func, select, union

from brain.kernel.store.schema import dead, delayed, neurons
from brain.kernel.store.sql import Sql, Statement, constant, one_of

_of_type = (
    neurons.c.id > bindparam("after"),
    neurons.c.id < bindparam("before"),
    neurons.c.turns > constant(0),
)
_IDLE = Statement(
    select(neurons.c.id, neurons.c.revision)
    .where(*_of_type, neurons.c.halted.is_(None), neurons.c.updated_at <= bindparam("since"))
    .order_by(neurons.c.id)
    .limit(constant(2000))
)
_FIRST_TURN = Statement(select(func.min(neurons.c.updated_at)).where(*_of_type))
_AWAITED = Statement(union(*(select(t.c.target).where(one_of(t.c.target, "ids")) for t in (delayed, dead))))


def find_idle(
    sql: Sql, neuron_type: str, after: str, since_us: int
) -> tuple[list[tuple[str, int]], str | None]:
    """Ids with their revisions, and the id to go on from. "0" is the character after "/"."""
    rows = sql.rows(_IDLE, after=after or f"{neuron_type}/", before=f"{neuron_type}0", since=since_us)
    awaited = {neuron for (neuron,) in sql.rows(_AWAITED, ids=[row[0] for row in rows])} if rows else ()
    return [row for row in rows if row[0] not in awaited], rows[-1][0] if rows else None


def idle_longest_since(sql: Sql, neuron_type: str) -> int | None:
    return sql.value(_FIRST_TURN, after=f"{neuron_type}/", before=f"{neuron_type}0")  # type: ignore[no-any-return]
