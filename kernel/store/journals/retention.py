"""Forgetting: journals past their bounds, and records that have outlived their use."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from sqlalchemy import Table, bindparam, delete, func, literal_column, select

from brain.kernel.clock import SECOND_US
from brain.kernel.options import Retention
from brain.kernel.store import schema
from brain.kernel.store.journals import traffic
from brain.kernel.store.journals.reads import in_journal
from brain.kernel.store.schema import INCOMING, OUTGOING, deliveries, entries, neurons, trimmed
from brain.kernel.store.sql import Sql, Stale, Statement, one_of, upserting
from brain.kernel.store.turns import erasing
from brain.kernel.store.turns.erasing import Erasure
from brain.kernel.store.turns.neurons import NeuronRow, without_state

# Bounds each transaction, so that turns never wait long behind one.
ROWS_AT_ONCE = 2000

_DAY_US = 86400 * SECOND_US
_is_unsettled = [
    select(table.c.id)
    .where(table.c.target == schema.calls.c.neuron, table.c.id == schema.calls.c.turn)
    .exists()
    for table in (deliveries, schema.dead)
]
# Each with what must hold besides: no record goes while the input that it guards can still run.
_LIFETIMES: tuple[tuple[Table, Any, int, list[Any]], ...] = (
    (schema.dead, schema.dead.c.retry_at, 30 * _DAY_US, []),
    (schema.calls, schema.calls.c.at, 30 * _DAY_US, [~found for found in _is_unsettled]),
    (schema.receipts, schema.receipts.c.at, 7 * _DAY_US, [schema.receipts.c.outcome.is_not(None)]),
    (schema.marks, schema.marks.c.at, 7 * _DAY_US, []),
)

_TRIMMED = Statement(
    select(func.coalesce(func.sum(trimmed.c.entries), 0), func.coalesce(func.sum(trimmed.c.bytes), 0)).where(
        in_journal(trimmed)
    )
)
_size: Any = literal_column("length(body) + coalesce(length(context), 0) + coalesce(length(undo), 0)")
_described = (entries.c.sequence, entries.c.at, entries.c.alias, _size)
_OLDEST = Statement(
    select(*_described).where(in_journal(entries)).order_by(entries.c.sequence).limit(bindparam("limit"))
)
_OLDEST_OF_ALL = Statement(
    select(entries.c.position, entries.c.neuron, entries.c.direction, *_described)
    .where(entries.c.position > bindparam("after"))
    .order_by(entries.c.position)
    .limit(ROWS_AT_ONCE)
)
_DELETE = Statement(delete(entries).where(in_journal(entries), entries.c.sequence <= bindparam("until")))
_TALLY = upserting(
    trimmed, lambda new: {"entries": trimmed.c.entries + new.entries, "bytes": trimmed.c.bytes + new.bytes}
)
_PENDING = Statement(
    select(deliveries.c.source, func.min(deliveries.c.sequence))
    .where(one_of(deliveries.c.source, "sources"), deliveries.c.sequence > 0)
    .group_by(deliveries.c.source)
)
_ALL_NEURONS = Statement(
    without_state.where(neurons.c.id > bindparam("after")).order_by(neurons.c.id).limit(500)
)
_EXPIRED = [
    (
        Statement(
            select(*table.primary_key, since)
            .where(since < bindparam("before"), *provided)
            .limit(ROWS_AT_ONCE)
        ),
        lifetime,
    )
    for table, since, lifetime, provided in _LIFETIMES
]
# By its time too, since a record may have been renewed after it was found.
_EXPIRE = [
    Statement(delete(table).where(*(c == bindparam(c.name) for c in found)), [c.name for c in found])
    for table, since, _, _ in _LIFETIMES
    for found in [(*table.primary_key, since)]
]


def may_be_overgrown(row: NeuronRow, bounds: Retention) -> bool:
    """By lifetime totals alone, so that a host can tell with no read."""
    return (bounds.entries is not None and max(row.incoming, row.outgoing) > bounds.entries) or (
        bounds.size is not None and max(row.incoming_bytes, row.outgoing_bytes) > bounds.size
    )


def read_neurons_after(sql: Sql, after: str) -> list[NeuronRow]:
    return [NeuronRow(*row) for row in sql.rows(_ALL_NEURONS, after=after)]


def first_pending(sql: Sql, sources: list[str]) -> dict[str, int]:
    """For each neuron, the oldest outgoing entry whose delivery is due and waits. It scans the outbox."""
    return dict(sql.rows(_PENDING, sources=sources)) if sources else {}


def trim(sql: Sql, row: NeuronRow, bounds: Retention, pending: int | None, now_us: int, limit: int) -> int:
    """Delete up to `limit` of a neuron's oldest entries that are past its bounds. Returns how many."""
    count = 0
    oldest_kept = now_us - int(bounds.age * SECOND_US) if bounds.age else 0
    for direction, total, total_bytes in (
        (INCOMING, row.incoming, row.incoming_bytes),
        (OUTGOING, row.outgoing, row.outgoing_bytes),
    ):
        journal = {"neuron": row.id, "direction": direction}
        gone, gone_bytes = map(int, sql.rows(_TRIMMED, **journal)[0])
        surplus = total - gone - bounds.entries if bounds.entries else 0
        surplus_bytes = total_bytes - gone_bytes - bounds.size if bounds.size else 0
        wanted = limit - count if surplus_bytes > 0 or _starts_before(sql, journal, oldest_kept) else surplus
        if wanted <= 0:
            continue
        doomed = []
        for entry in sql.rows(_OLDEST, **journal, limit=min(wanted, limit - count)):
            sequence, at, _, size = entry
            is_pending = direction == OUTGOING and pending is not None and sequence >= pending
            if is_pending or sequence > total or (surplus <= 0 and surplus_bytes <= 0 and at >= oldest_kept):
                break
            surplus, surplus_bytes = surplus - 1, surplus_bytes - size
            doomed.append(entry)
        count += _forget(sql, row.id, direction, doomed)
    return count


def trim_oldest(sql: Sql, after: int, before_us: int, may_trim: Callable[[str], bool]) -> int | None:
    """Delete the oldest entries of any neuron. Returns the position to go on from, or None at the end."""
    oldest = list(takewhile(lambda row: row[4] < before_us, sql.rows(_OLDEST_OF_ALL, after=after)))
    doomed: dict[tuple[str, int], list[Any]] = defaultdict(list)
    for _, neuron, direction, *entry in oldest:
        if may_trim(neuron):
            doomed[neuron, direction].append(entry)
    for journal, some in doomed.items():
        # On PostgreSQL an earlier entry may have come to light behind the position.
        if sql.rows(_OLDEST, neuron=journal[0], direction=journal[1], limit=1)[0][0] == some[0][0]:
            _forget(sql, *journal, some)
    return oldest[-1][0] if oldest else None


def forget_some(sql: Sql, neuron: str) -> bool:
    """Delete one transaction's worth of a neuron's oldest entries. False if it has no more than that."""
    for direction in (INCOMING, OUTGOING):
        oldest = sql.rows(_OLDEST, neuron=neuron, direction=direction, limit=ROWS_AT_ONCE + 1)
        if len(oldest) > ROWS_AT_ONCE:
            return bool(_forget(sql, neuron, direction, oldest[:-1]))
    return False


def forget_erased(sql: Sql, erasures: list[Erasure]) -> None:
    """Delete one transaction's worth of their entries."""
    left = ROWS_AT_ONCE
    for erasure in erasures:
        for direction, last in ((INCOMING, erasure.incoming), (OUTGOING, erasure.outgoing)):
            oldest = sql.rows(_OLDEST, neuron=erasure.neuron, direction=direction, limit=left)
            left -= _forget(sql, erasure.neuron, direction, [row for row in oldest if row[0] <= last])
            if left <= 0:
                return
        traffic.erase(sql, erasure.neuron)
        erasing.finish(sql, erasure)


def forget_journals(sql: Sql, neuron: str) -> None:
    for direction in (INCOMING, OUTGOING):
        while _forget(
            sql, neuron, direction, sql.rows(_OLDEST, neuron=neuron, direction=direction, limit=50_000)
        ):
            pass
    traffic.erase(sql, neuron)


def _forget(sql: Sql, neuron: str, direction: int, oldest: Sequence[Sequence[Any]]) -> int:
    """Delete a journal's first entries, and keep their tallies."""
    if not oldest:
        return 0
    if direction == INCOMING:
        traffic.count_trimmed(sql, neuron, oldest[-1][0])
    if sql.run(_DELETE, neuron=neuron, direction=direction, until=oldest[-1][0]) != len(oldest):
        raise Stale  # Another process is trimming too.
    counts, sizes = Counter[str](), Counter[str]()
    for _, _, alias, size in oldest:
        counts[alias] += 1
        sizes[alias] += size
    sql.run_many(_TALLY, [(neuron, direction, alias, count, sizes[alias]) for alias, count in counts.items()])
    return len(oldest)


def find_expired(sql: Sql, now_us: int) -> list[list[Any]]:
    """One transaction's worth of each kind of record, for `expire`."""
    found = [sql.rows(statement, before=now_us - lifetime) for statement, lifetime in _EXPIRED]
    return [*found, traffic.find_old_hours(sql, now_us, ROWS_AT_ONCE)]


def expire(sql: Sql, found: list[list[Any]]) -> None:
    *records, hours = found
    for statement, rows in zip(_EXPIRE, records, strict=True):
        sql.run_many(statement, rows)
    traffic.merge_hours(sql, hours)


def _starts_before(sql: Sql, journal: dict[str, object], at_us: int) -> bool:
    return bool(at_us) and any(row[1] < at_us for row in sql.rows(_OLDEST, **journal, limit=1))
