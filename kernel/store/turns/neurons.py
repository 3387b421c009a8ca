"""A neuron's own rows: its state and its collections."""

from __future__ import annotations

from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from sqlalchemy import Table, bindparam, func, null, select

from brain.contracts.core.ids import type_of
from brain.contracts.graph import GRAPH
from brain.kernel.store.schema import items, neurons
from brain.kernel.store.sql import Sql, Statement, constant, one_of


@dataclass(slots=True)
class NeuronRow:
    id: str
    type: str
    revision: int = 0
    state: str | None = None
    version: int = 1
    extents: str | None = None
    turns: int = 0
    updated_at: int = 0
    incoming: int = 0
    outgoing: int = 0
    incoming_bytes: int = 0
    outgoing_bytes: int = 0
    halted: Literal["paused", "parked"] | None = None
    reason: str | None = None
    zones: str | None = None
    appended: int = 0


neuron_values = attrgetter(*neurons.c.keys())


Item = tuple[str, int, str | None]  # A collection's value as JSON, its version and its time zones.


def with_revision(table: Table, *columns: Any, where: Any) -> Statement:
    """A neuron's rows of the table, each after the revision that the neuron had when they were read."""
    joined = neurons.outerjoin(table, (table.c.neuron == neurons.c.id) & where)
    return Statement(
        select(neurons.c.revision, *columns).select_from(joined).where(neurons.c.id == bindparam("neuron"))
    )


def read_fenced(sql: Sql, statement: Statement, neuron: str, **values: Any) -> tuple[int, list[Any]]:
    """The revision, and the rows."""
    rows = sql.rows(statement, neuron=neuron, **values)
    return rows[0][0] if rows else 0, [row[1:] for row in rows if row[1] is not None]


_in_collection = items.c.collection == bindparam("collection")

_ROWS = Statement(select(neurons).where(one_of(neurons.c.id, "ids")))
_PAGE = Statement(
    select(*(func.coalesce(c, constant("")).label("body") if c.name == "state" else c for c in neurons.c))
    .where(one_of(neurons.c.id, "ids"))
    .order_by(neurons.c.id)
)
without_state = select(*(null().label(c.name) if c.name in ("state", "zones") else c for c in neurons.c))
_WITHOUT_STATE = Statement(without_state.where(one_of(neurons.c.id, "ids")))
_GRAPH_REVISION = Statement(select(neurons.c.revision).where(neurons.c.id == GRAPH))
_HALTED = Statement(
    select(neurons.c.id, neurons.c.halted, neurons.c.reason)
    .where(neurons.c.halted.is_not(None))
    .order_by(neurons.c.id)
    .limit(1000)
)
_OF_TYPE = Statement(
    select(neurons.c.id, neurons.c.turns)
    .where(neurons.c.id > bindparam("after"), neurons.c.id < bindparam("before"), neurons.c.turns > 0)
    .order_by(neurons.c.id)
    .limit(bindparam("limit"))
)
_ITEM = with_revision(
    items,
    items.c.value,
    items.c.version,
    items.c.zones,
    where=_in_collection & (items.c.key == bindparam("key")),
)
_ITEMS = with_revision(
    items, items.c.key, items.c.value, items.c.version, items.c.zones, where=_in_collection
)
_SOME_ITEMS = with_revision(
    items,
    items.c.key,
    items.c.value,
    items.c.version,
    items.c.zones,
    where=_in_collection & one_of(items.c.key, "keys"),
)
_KEYS = with_revision(items, items.c.key, where=_in_collection)
_VALUES = Statement(
    select(items.c.value).where(items.c.neuron == bindparam("neuron"), _in_collection).order_by(items.c.key)
)


def read_neurons(sql: Sql, ids: list[str]) -> dict[str, NeuronRow]:
    return {row[0]: NeuronRow(*row) for row in sql.rows(_ROWS, ids=ids)}


def read_page_of(sql: Sql, ids: list[str]) -> dict[str, NeuronRow]:
    """As many of these as fill a page with their states. One that is not stored gets an empty row."""
    page, is_whole = sql.page(_PAGE, 3, ids=ids)
    rows = {row[0]: NeuronRow(*row) for row in page}
    for row in rows.values():
        row.state = row.state or None
    return {n: rows.get(n) or NeuronRow(n, type_of(n)) for n in ids if is_whole or n <= page[-1][0]}


def read_without_state(sql: Sql, ids: list[str]) -> list[NeuronRow]:
    return [NeuronRow(*row) for row in sql.rows(_WITHOUT_STATE, ids=ids)] if ids else []


def list_halted(sql: Sql) -> list[tuple[str, str, str | None]]:
    return sql.rows(_HALTED)


def list_neurons(sql: Sql, neuron_type: str, limit: int) -> list[tuple[str, int]]:
    """Ids with their numbers of turns. "0" is the character after "/"."""
    return sql.rows(_OF_TYPE, after=f"{neuron_type}/", before=f"{neuron_type}0", limit=limit)


def read_item(sql: Sql, neuron: str, collection: str, key: str) -> tuple[int, Item | None]:
    revision, rows = read_fenced(sql, _ITEM, neuron, collection=collection, key=key)
    return revision, rows[0] if rows else None


def read_items(sql: Sql, neuron: str, collection: str) -> tuple[int, dict[str, Item]]:
    revision, rows = read_fenced(sql, _ITEMS, neuron, collection=collection)
    return revision, {row[0]: row[1:] for row in rows}


def read_some_items(sql: Sql, neuron: str, collection: str, keys: list[str]) -> tuple[int, dict[str, Item]]:
    revision, rows = read_fenced(sql, _SOME_ITEMS, neuron, collection=collection, keys=keys)
    return revision, {row[0]: row[1:] for row in rows}


def read_keys(sql: Sql, neuron: str, collection: str) -> tuple[int, set[str]]:
    revision, rows = read_fenced(sql, _KEYS, neuron, collection=collection)
    return revision, {key for (key,) in rows}


def read_graph_revision(sql: Sql) -> int:
    return sql.value(_GRAPH_REVISION) or 0


def read_graph(sql: Sql) -> tuple[int, list[str]]:
    """The graph's revision, read first so that it is never newer than the connections that follow."""
    revision = read_graph_revision(sql)
    return revision, [row[0] for row in sql.rows(_VALUES, neuron=GRAPH, collection="connections")]
