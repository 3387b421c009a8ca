"""Deletes tables' rows in the order in which they came, whatever times they hold.

Each `find` is a scan, and returns no more than one short transaction can delete.

A segment is one neuron's rows of one hour of arrival. Going by arrival needs no second index, and holds when
a device's clock is wrong.
"""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from brain.kernel.api.tables import Definition
from brain.kernel.store.schema import OUTGOING, segments, sources, tables, trimmed
from brain.kernel.store.sql import Sql, Statement, constant, one_of
from brain.kernel.store.tables.layout import layout_of, load_definition

ROWS_AT_ONCE = 2000
_ANY = 2**62


class Segment(NamedTuple):
    table_name: str
    period: int
    source: int
    rows: int
    bytes: int
    first_number: int
    first_sequence: int
    last_number: int
    last_at: int
    min_time: Any
    max_time: Any


class Cut(NamedTuple):
    """Which of a segment's rows are to go."""

    segment: Segment
    number_max: int = _ANY
    sequence_max: int = _ANY


class Found(NamedTuple):
    cut: Cut
    rows: list[tuple[Any, int]]  # The time and number of each.
    is_all: bool


_of_table = segments.c.table_name == bindparam("table")
_DEFINITIONS = Statement(select(tables.c.definition).order_by(tables.c.name))
_WEIGHTS = Statement(
    select(segments.c.table_name, func.sum(segments.c.rows), func.sum(segments.c.bytes)).group_by(
        segments.c.table_name
    )
)
_OLDEST_PERIOD = select(func.min(segments.c.period)).where(_of_table).correlate(None).scalar_subquery()
_OLDEST = Statement(
    select(segments).where(_of_table, segments.c.period == _OLDEST_PERIOD).order_by(segments.c.source)
)
_OLDEST_END = Statement(
    select(func.max(segments.c.last_at)).where(_of_table, segments.c.period == _OLDEST_PERIOD)
)
_FIRST_TIME = Statement(select(func.min(segments.c.min_time)).where(_of_table))
_in_order = select(segments).order_by(segments.c.period, segments.c.source).limit(constant(ROWS_AT_ONCE))
_AGED = Statement(
    _in_order.where(
        _of_table, segments.c.period < bindparam("before"), segments.c.last_at < bindparam("before")
    )
)
_gone = (
    select(func.sum(trimmed.c.entries))
    .where(trimmed.c.neuron == sources.c.neuron, trimmed.c.direction == constant(OUTGOING))
    .scalar_subquery()
)
_WITHOUT_ENTRIES = Statement(
    _in_order.add_columns(_gone)
    .join_from(segments, sources, sources.c.id == segments.c.source)
    .where(_of_table, segments.c.first_sequence <= _gone)
)
_ERASED = Statement(
    select(sources.c.id, sources.c.table_name).where(sources.c.neuron.is_(None)).limit(constant(100))
)
_OF_SOURCES = Statement(_in_order.where(one_of(segments.c.source, "sources")))
_REMOVE_SOURCES = Statement(delete(sources).where(one_of(sources.c.id, "sources")))
_it = [segments.c[name] == bindparam(f"its_{name}") for name in ("table_name", "period", "source")]
# A commit may have added to it since it was read.
_REMOVE_SEGMENT = Statement(delete(segments).where(*_it, segments.c.last_number == bindparam("last")))
_SHRINK = Statement(
    update(segments)
    .where(*_it)
    .values(
        rows=segments.c.rows - bindparam("fewer"),
        bytes=segments.c.bytes - bindparam("smaller"),
        first_number=bindparam("number"),
        first_sequence=bindparam("sequence"),
    )
)


class _Statements:
    def __init__(self, definition: Definition) -> None:
        rows, labels, hours = layout_of(definition).all
        its_rows = rows.c._source == bindparam("source")
        self.find_rows = Statement(
            select(rows.c._time, rows.c._number)
            .where(its_rows, rows.c._time.between(bindparam("min_time"), bindparam("max_time")))
            .where(rows.c._number.between(bindparam("first"), bindparam("last")))
            .where(rows.c._sequence <= bindparam("sequence"))
            .order_by(rows.c._time)
            .limit(bindparam("limit"))
        )
        self.delete_rows = Statement(
            delete(rows).where(
                its_rows, one_of(rows.c._time, "times"), one_of(rows.c._number + constant(0), "numbers")
            )
        )
        self.count_hours = Statement(select(func.count()).select_from(hours))
        some_hours = select(hours.c._hour, hours.c._label).limit(bindparam("limit"))
        self.oldest_hours = Statement(
            some_hours.where(hours.c._last_time < bindparam("before")).order_by(hours.c._hour)
        )
        self.hours_of = Statement(some_hours.where(one_of(hours.c._label, "labels")))
        self.delete_hours = Statement(
            delete(hours).where(hours.c._hour == bindparam("hour"), hours.c._label == bindparam("label")),
            ("hour", "label"),
        )
        self.labels_of = Statement(
            select(labels.c._id).where(one_of(labels.c._source, "sources")).limit(constant(ROWS_AT_ONCE))
        )
        self.delete_labels = Statement(delete(labels).where(one_of(labels.c._id, "labels")))


_statements_of = lru_cache(256)(_Statements)


def read_definitions(sql: Sql) -> dict[str, Definition]:
    """Of all tables, also those whose modules are not running."""
    return {each.name: each for each in (load_definition(text) for (text,) in sql.rows(_DEFINITIONS))}


def weigh(sql: Sql) -> dict[str, tuple[int, int]]:
    """By table, its rows and roughly their bytes."""
    return {name: (int(rows), int(size)) for name, rows, size in sql.rows(_WEIGHTS)}


def first_period_end(sql: Sql, table: str) -> int | None:
    """When the last row of its first period came."""
    return sql.value(_OLDEST_END, table=table)  # type: ignore[no-any-return]


def find_oldest(sql: Sql, table: str, surplus_bytes: int) -> list[Cut]:
    """The first period's rows, or of each neuron's the same share, if that frees enough."""
    oldest = [Segment(*row) for row in sql.rows(_OLDEST, table=table)]
    share = surplus_bytes / max(1, sum(each.bytes for each in oldest))
    return [Cut(s, s.first_number + int(share * (s.last_number - s.first_number))) for s in oldest]


def find_aged(sql: Sql, table: str, before_us: int) -> list[Cut]:
    return [Cut(Segment(*row)) for row in sql.rows(_AGED, table=table, before=before_us)]


def find_without_entries(sql: Sql, table: str) -> list[Cut]:
    """The rows whose outgoing entries have been trimmed."""
    return [Cut(Segment(*row[:-1]), _ANY, int(row[-1])) for row in sql.rows(_WITHOUT_ENTRIES, table=table)]


def find_erased(sql: Sql) -> dict[str, list[int]]:
    """By table, some sources whose neurons have been erased."""
    found = defaultdict(list)
    for source, table in sql.rows(_ERASED):
        found[table].append(source)
    return found


def find_all_of(sql: Sql, some_sources: list[int]) -> list[Cut]:
    return [Cut(Segment(*row)) for row in sql.rows(_OF_SOURCES, sources=some_sources)]


def find_rows(sql: Sql, definition: Definition, cuts: list[Cut]) -> list[Found]:
    """For the first of the cuts."""
    found, left = [], ROWS_AT_ONCE
    for cut in cuts:
        segment = cut.segment
        numbers = {"first": segment.first_number, "last": min(cut.number_max, segment.last_number)}
        rows = sql.rows(
            _statements_of(definition).find_rows,
            **segment._asdict(),
            **numbers,
            sequence=cut.sequence_max,
            limit=left,
        )
        found.append(Found(cut, rows, len(rows) < left))
        # Each segment costs a few statements too.
        if (left := left - len(rows) - 10) <= 0:
            break
    return found


def delete_rows(sql: Sql, definition: Definition, found: list[Found]) -> None:
    for (segment, number_max, sequence_max), rows, is_all in found:
        times, numbers = list({time: None for time, _ in rows}), [number for _, number in rows]
        delete = _statements_of(definition).delete_rows
        count = sql.run(delete, source=segment.source, times=times, numbers=numbers) if rows else 0
        key = {f"its_{name}": getattr(segment, name) for name in ("table_name", "period", "source")}
        is_whole = number_max >= segment.last_number and sequence_max == _ANY
        is_empty = is_all and (is_whole or segment.last_number in numbers or count >= segment.rows)
        if is_empty and sql.run(_REMOVE_SEGMENT, **key, last=segment.last_number):
            continue
        number, sequence = segment.first_number, segment.first_sequence
        if is_all and sequence_max == _ANY:
            number = min(number_max, segment.last_number) + 1
        elif is_all:
            sequence = sequence_max + 1
        smaller = segment.bytes * count // max(1, segment.rows)
        sql.run(_SHRINK, **key, fewer=count, smaller=smaller, number=number, sequence=sequence)


def find_oldest_hours(sql: Sql, definition: Definition, limit: int) -> list[Any]:
    """Of those that have no row left."""
    before = sql.value(_FIRST_TIME, table=definition.name) or "9999-12-31T00:00:00.000Z"
    return sql.rows(
        _statements_of(definition).oldest_hours, before=before, limit=min(limit, ROWS_AT_ONCE // 4)
    )


def count_hours(sql: Sql, definition: Definition) -> int:
    return int(sql.value(_statements_of(definition).count_hours))


def delete_hours(sql: Sql, definition: Definition, hours: list[Any]) -> None:
    sql.run_many(_statements_of(definition).delete_hours, hours)


def delete_sources(sql: Sql, definition: Definition, some_sources: list[int]) -> bool:
    """Once their rows are gone. Returns whether it has ended, or is to be called again."""
    statements = _statements_of(definition)
    if not (labels := [label for (label,) in sql.rows(statements.labels_of, sources=some_sources)]):
        sql.run(_REMOVE_SOURCES, sources=some_sources)
        return True
    if hours := sql.rows(statements.hours_of, labels=labels, limit=ROWS_AT_ONCE // 4):
        delete_hours(sql, definition, hours)
    else:
        sql.run(statements.delete_labels, labels=labels)
    return False
