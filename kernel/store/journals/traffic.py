"""Who sent what to whom, counted as incoming entries are trimmed, so that a turn pays nothing for it."""

from __future__ import annotations

from typing import Any

from sqlalchemy import bindparam, case, delete, func, literal_column, select

from brain.contracts.core.outcomes import CAPABILITY_REQUESTED
from brain.kernel.store.schema import INCOMING, entries, traffic
from brain.kernel.store.sql import Sql, Stale, Statement, constant, upserting

_HOUR_US = 3600 * 10**6
# Older hours are merged into hour 0, so that the table grows with the graph and not with time.
_HOURS_APART = 48


def method_called(dialect: str) -> str:
    """SQL for the capability that an entry calls, or else the empty text."""
    method = "json_extract(body, '$.method')" if dialect == "sqlite" else "CAST(body AS jsonb) ->> 'method'"
    return f"CASE WHEN alias = '{CAPABILITY_REQUESTED}' THEN {method} ELSE '' END"


def _counting(dialect: str) -> Any:
    method: Any = literal_column(method_called(dialect))
    hour: Any = literal_column(f"at / {_HOUR_US}")
    key = (entries.c.neuron, entries.c.peer, entries.c.alias, method, entries.c.outcome, hour)
    return (
        select(*key, func.count(), func.min(entries.c.at), func.max(entries.c.at))
        .where(entries.c.neuron == bindparam("neuron"), entries.c.direction == constant(INCOMING))
        .where(entries.c.sequence <= bindparam("until"))
        .group_by(*key)
    )


_COUNT = Statement(_counting)
_ADD = upserting(
    traffic,
    lambda new: {
        "entries": traffic.c.entries + new.entries,
        "first_at": case((new.first_at < traffic.c.first_at, new.first_at), else_=traffic.c.first_at),
        "last_at": case((new.last_at > traffic.c.last_at, new.last_at), else_=traffic.c.last_at),
    },
)
_OLD = Statement(
    select(traffic)
    .where(traffic.c.hour > constant(0), traffic.c.hour < bindparam("before"))
    .limit(bindparam("limit"))
)
_AS_READ = (*(column.name for column in traffic.primary_key), "entries")
_REMOVE = Statement(delete(traffic).where(*(traffic.c[n] == bindparam(n) for n in _AS_READ)), _AS_READ)
_ERASE = Statement(delete(traffic).where(traffic.c.neuron == bindparam("neuron")))


def count_trimmed(sql: Sql, neuron: str, until: int) -> None:
    """To be called just before a neuron's incoming entries up to that sequence are deleted."""
    sql.run_many(_ADD, sql.rows(_COUNT, neuron=neuron, until=until))


def find_old_hours(sql: Sql, now_us: int, limit: int) -> list[Any]:
    return sql.rows(_OLD, before=now_us // _HOUR_US - _HOURS_APART, limit=limit)


def merge_hours(sql: Sql, old: list[Any]) -> None:
    if sql.run_many(_REMOVE, [row[: len(_AS_READ)] for row in old]) != len(old):
        raise Stale  # Another process is trimming too.
    merged: dict[tuple[str, ...], tuple[int, int, int]] = {}
    for *key, _, count, first_at, last_at in old:
        so_far = merged.get(tuple(key), (0, first_at, last_at))
        merged[tuple(key)] = so_far[0] + count, min(so_far[1], first_at), max(so_far[2], last_at)
    sql.run_many(_ADD, [(*key, 0, *figures) for key, figures in merged.items()])


def erase(sql: Sql, neuron: str) -> None:
    sql.run(_ERASE, neuron=neuron)
