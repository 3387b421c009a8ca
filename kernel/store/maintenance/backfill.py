"""Fills a new table from the journals, one transaction's worth at a time, before any turn appends to it."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import bindparam, select, update

from brain.kernel.api.tables import Checked, Definition
from brain.kernel.store.schema import OUTGOING, entries, neurons, tables
from brain.kernel.store.sql import Sql, Stale, Statement, constant, one_of, unindexed
from brain.kernel.store.tables.appending import Appended, Rows
from brain.kernel.store.turns.neurons import read_without_state


class Emitted(NamedTuple):
    position: int
    neuron: str
    sequence: int
    at: int
    alias: str
    version: int
    body: str


_is_named = tables.c.name == bindparam("table")
_CURSOR = Statement(select(tables.c.backfilled).where(_is_named))
_MOVE = Statement(
    update(tables)
    .where(_is_named, tables.c.backfilled == bindparam("old"))
    .values(backfilled=bindparam("new"))
)
_ENTRIES = Statement(
    select(*(entries.c[name] for name in Emitted._fields))
    .where(entries.c.position > bindparam("after"), entries.c.direction == constant(OUTGOING))
    .where(unindexed(entries.c.neuron).between(bindparam("first"), bindparam("last")))
    .where(one_of(entries.c.alias, "aliases"))
    .order_by(entries.c.position)
    .limit(constant(1000))
)
_COUNT = Statement(
    update(neurons)
    .where(neurons.c.id == bindparam("neuron"))
    .values(appended=bindparam("count"), revision=neurons.c.revision + constant(1)),
    ("count", "neuron"),
)


def read_cursor(sql: Sql, table: str) -> int | None:
    return sql.value(_CURSOR, table=table)  # type: ignore[no-any-return]


def read_entries(sql: Sql, neuron_type: str, aliases: list[str], after: int) -> list[Emitted]:
    ids = {"first": f"{neuron_type}/", "last": f"{neuron_type}0"}  # "0" is the character after "/".
    return [Emitted(*row) for row in sql.page(_ENTRIES, -1, after=after, aliases=aliases, **ids)[0]]


def fill(
    sql: Sql,
    definition: Definition,
    after: int,
    made: list[tuple[Emitted, Checked]],
    age_seconds: float | None,
) -> None:
    """With nothing made, the backfill has ended."""
    if not sql.run(_MOVE, table=definition.name, old=after, new=made[-1][0].position if made else None):
        raise Stale
    counts = {row.id: row.appended for row in read_without_state(sql, list({e.neuron for e, _ in made}))}
    periods: dict[int, dict[str, Appended]] = defaultdict(dict)
    # By time, so that a period's numbers follow each other even if the clock was set back.
    for entry, rows in sorted(made, key=lambda each: each[0].at):
        if rows.values:
            new = Appended(entry.neuron, entry.at, age_seconds, {})
            each = periods[new.period].setdefault(entry.neuron, new)
            each.at = entry.at
            each.add(rows, entry.sequence, counts[entry.neuron])
            counts[entry.neuron] += len(rows.values)
    sql.run_many(_COUNT, [(count, neuron) for neuron, count in sorted(counts.items())])
    for batch in periods.values():
        Rows(definition, list(batch.values()), sql.dialect.name).write(sql)
