"""Reads for introspection and metrics. They load no neuron."""

from __future__ import annotations

from sqlalchemy import bindparam, func, select

from brain.kernel.store.schema import INCOMING, deliveries, entries, neurons, trimmed
from brain.kernel.store.sql import Sql, Statement, one_of

_exists = (neurons.c.turns > 0) | neurons.c.halted.is_not(None)

_NEURONS = Statement(
    select(neurons.c.id, neurons.c.turns, neurons.c.updated_at, neurons.c.halted)
    .where(neurons.c.id > bindparam("after"), neurons.c.id < bindparam("before"))
    .where(_exists)
    .order_by(neurons.c.id)
    .limit(bindparam("limit"))
)
_COUNTS = Statement(select(neurons.c.type, func.count()).where(_exists).group_by(neurons.c.type))
_TRIMMED = Statement(
    select(neurons.c.type, func.sum(trimmed.c.entries))
    .join_from(trimmed, neurons, neurons.c.id == trimmed.c.neuron)
    .group_by(neurons.c.type)
)
_PENDING = Statement(
    select(deliveries.c.target, func.count())
    .where(one_of(deliveries.c.target, "ids"))
    .group_by(deliveries.c.target)
)
_BACKLOG = Statement(
    select(func.count()).select_from(
        select(deliveries.c.target)
        .where(deliveries.c.target >= bindparam("first"), deliveries.c.target < bindparam("last"))
        .limit(bindparam("limit"))
        .subquery()
    )
)
_SETTLED = Statement(
    select(entries.c.neuron, entries.c.peer, entries.c.synapse_id, entries.c.at, entries.c.duration).where(
        entries.c.position > bindparam("after"),
        entries.c.position <= bindparam("until"),
        entries.c.direction == INCOMING,
    )
)
_LONGEST = Statement(
    select(deliveries.c.target, func.count(), func.min(deliveries.c.ready_at))
    .group_by(deliveries.c.target)
    .order_by(func.count().desc(), deliveries.c.target)
    .limit(bindparam("limit"))
)
_DURATIONS = Statement(
    select(entries.c.neuron, entries.c.alias, entries.c.duration).where(
        entries.c.position > bindparam("after"), entries.c.duration.is_not(None)
    )
)


def longest_backlogs(sql: Sql, limit: int) -> list[tuple[str, int, int]]:
    """Each neuron with how many deliveries wait for it, and since when."""
    return sql.rows(_LONGEST, limit=limit)


def read_durations(sql: Sql, after: int) -> list[tuple[str, str, int]]:
    """Neuron, alias and microseconds of each handler's run since that position."""
    return sql.rows(_DURATIONS, after=after)


def page_neurons(sql: Sql, after: str, before: str, limit: int) -> list[tuple[str, int, int, str | None]]:
    """Id, turns, time of the last turn and what halts it, for the ids between these two."""
    return sql.rows(_NEURONS, after=after, before=before, limit=limit)


def count_neurons(sql: Sql) -> dict[str, int]:
    """By type."""
    return dict(sql.rows(_COUNTS))


def count_trimmed(sql: Sql) -> dict[str, int]:
    """Entries, by the type of their neuron."""
    return {alias: int(count) for alias, count in sql.rows(_TRIMMED)}


def count_pending(sql: Sql, ids: list[str]) -> dict[str, int]:
    return dict(sql.rows(_PENDING, ids=ids))


def read_settled(sql: Sql, after: int, until: int) -> list[tuple[str, str, str, int, int | None]]:
    """Receiver, source, synapse id, time and duration of the incoming entries between two positions."""
    return sql.rows(_SETTLED, after=after, until=until)


def count_backlog(sql: Sql, neuron_type: str, limit: int) -> int:
    # "0" is the character after "/".
    return sql.rows(_BACKLOG, first=f"{neuron_type}/", last=f"{neuron_type}0", limit=limit)[0][0]  # type: ignore[no-any-return]
