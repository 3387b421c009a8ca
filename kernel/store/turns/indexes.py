"""The indexed fields of states: written with each commit that changes one, and read by `find`.

They are rows of their own, so that they follow defaults and `@upgrades`. On PostgreSQL an index on the
state's JSON would also slow every type's commit.
"""

from __future__ import annotations

from collections.abc import Callable

from sqlalchemy import bindparam, delete, select

from brain.kernel.store.schema import indexed, indexes, neurons
from brain.kernel.store.sql import Sql, Statement, constant, one_of, upserting
from brain.kernel.store.turns.neurons import NeuronRow, read_page_of

Keys = list[tuple[str, str]]  # Each a field and the text of its value.

# How many pages of an index one call may pass over, when several fields are asked for.
_ROUNDS_MAX = 50

_PUT = upserting(indexed, lambda new: {"value": new.value}, provided=lambda new: indexed.c.value != new.value)
_DIGESTS = Statement(select(indexes))
_SET_DIGEST = upserting(indexes, lambda new: {"digest": new.digest})
_REMOVE_DIGEST = Statement(delete(indexes).where(indexes.c.type == bindparam("type")))
_CLEAR = Statement(delete(indexed).where(one_of(indexed.c.neuron, "ids")))
_IDS = Statement(
    select(neurons.c.id)
    .where(
        neurons.c.id > bindparam("after"), neurons.c.id < bindparam("before"), neurons.c.turns > constant(0)
    )
    .order_by(neurons.c.id)
    .limit(constant(1000))
)
_MATCHES = Statement(
    select(indexed.c.neuron)
    .where(indexed.c.field == bindparam("field"), indexed.c.value == bindparam("value"))
    .where(indexed.c.neuron > bindparam("after"), indexed.c.neuron < bindparam("before"))
    .order_by(indexed.c.neuron)
    .limit(bindparam("limit"))
)
_AMONG = Statement(select(indexed).where(one_of(indexed.c.neuron, "ids")))


def put(sql: Sql, changed: list[tuple[str, Keys]]) -> None:
    sql.run_many(_PUT, [(neuron, *key) for neuron, keys in changed for key in keys])


def read_digests(sql: Sql) -> dict[str, str]:
    return dict(sql.rows(_DIGESTS))


def set_digest(sql: Sql, neuron_type: str, digest: str | None) -> None:
    if digest is None:
        sql.run(_REMOVE_DIGEST, type=neuron_type)
    else:
        sql.run_many(_SET_DIGEST, [(neuron_type, digest)])


def rebuild_some(sql: Sql, neuron_type: str, after: str, keys_of: Callable[[NeuronRow], Keys]) -> str | None:
    """Returns the id to go on from, or None at the end. "0" is the character after "/"."""
    ids = [neuron for (neuron,) in sql.rows(_IDS, after=after or f"{neuron_type}/", before=f"{neuron_type}0")]
    if not ids:
        return None
    rows = read_page_of(sql, ids)
    sql.run(_CLEAR, ids=list(rows))
    put(sql, [(neuron, keys_of(row)) for neuron, row in rows.items()])
    return max(rows)


def find(sql: Sql, keys: Keys, after: str, before: str, limit: int) -> tuple[list[str], str | None]:
    """Some ids between those two that have all the keys, and the id to go on from if there may be more.

    Each round goes by the index whose page reaches furthest, so the rarest value sets the cost.
    """
    if not keys:
        ids = [neuron for (neuron,) in sql.rows(_IDS, after=after, before=before)][:limit]
        return ids, ids[-1] if len(ids) == limit else None
    found: list[str] = []
    for _ in range(_ROUNDS_MAX):
        pages = [
            [
                row[0]
                for row in sql.rows(
                    _MATCHES, field=field, value=value, after=after, before=before, limit=limit
                )
            ]
            for field, value in keys
        ]
        rarest = max(pages, key=lambda page: (len(page) < limit, page[-1:]) if page else (True, [before]))
        matches = set(rarest)
        for page, (field, value) in zip(pages, keys, strict=True):
            if page is not rarest and matches:
                matches = {row[0] for row in sql.rows(_AMONG, ids=list(matches)) if row[1:] == (field, value)}
        found += sorted(matches)
        if len(found) >= limit:
            return found[:limit], found[limit - 1]
        if len(rarest) < limit:
            return found, None
        after = rarest[-1]
    return found, after
