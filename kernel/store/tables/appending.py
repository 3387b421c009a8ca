"""Adds the rows that turns have appended, inside their commit. The neuron's revision fences all of it."""

from __future__ import annotations

import hashlib
from functools import lru_cache
from typing import Any

from pydantic_core import to_json
from sqlalchemy import case, func, select

from brain.kernel.api.tables import Checked, Definition
from brain.kernel.clock import SECOND_US
from brain.kernel.store.schema import segments, sources
from brain.kernel.store.sql import Sql, Statement, inserting, one_of, upserting
from brain.kernel.store.tables.layout import FIGURES, layout_of
from brain.native import rows as native

_PERIOD_US_MAX = 3600 * SECOND_US
_IDS_KEPT_MAX = 2000

Labels = tuple[Any, ...]
# What a neuron's labels are numbered in one table. The key None has its source's id.
Ids = dict[Labels | None, int]


class Appended:
    """One neuron's new rows of one table."""

    __slots__ = ("at", "ids", "labels", "last_number", "neuron", "period", "sequences", "values")

    def __init__(self, neuron: str, at_us: int, age_seconds: float | None, ids: Ids) -> None:
        self.neuron = neuron
        self.at = at_us
        # Rows are trimmed by the period, so a short age needs short ones.
        length = (
            min(_PERIOD_US_MAX, max(1, int(age_seconds * SECOND_US / 10))) if age_seconds else _PERIOD_US_MAX
        )
        self.period = at_us - at_us % length
        self.ids = ids  # Known to be committed.
        self.labels: list[Labels] = []
        self.values: list[tuple[Any, ...]] = []
        self.last_number = 0
        self.sequences: list[int] = []

    def add(self, rows: Checked, sequence: int, last_number: int) -> None:
        """The first rows follow `last_number`, and later ones follow those."""
        self.last_number = (self.last_number or last_number) + len(rows.values)
        self.labels += rows.labels
        self.values += rows.values
        self.sequences += [sequence] * len(rows.values)

    def known_label_ids(self) -> list[int] | None:
        try:
            return list(map(self.ids.__getitem__, self.labels))
        except KeyError:
            return None

    def remember(self, ids: Ids) -> None:
        if len(self.ids) > _IDS_KEPT_MAX:
            self.ids.clear()
        self.ids |= ids


def _least(old: Any, new: Any) -> Any:
    return case(((new < old) | old.is_(None), new), else_=old)


def _greatest(old: Any, new: Any) -> Any:
    return case(((new > old) | old.is_(None), new), else_=old)


def _total(old: Any, new: Any) -> Any:
    return func.coalesce(old + new, old, new)


_SOURCES = Statement(
    select(sources.c.neuron, sources.c.id, sources.c.table_name).where(one_of(sources.c.neuron, "neurons"))
)
_ADD_SOURCE = inserting(sources, ("table_name", "neuron", "name"))
_MERGED = {
    "rows": _total,
    "bytes": _total,
    "last_number": _greatest,
    "last_at": _greatest,
    "min_time": _least,
    "max_time": _greatest,
}
_ADD_SEGMENT = upserting(
    segments, lambda new: {n: merge(segments.c[n], new[n]) for n, merge in _MERGED.items()}
)


class _Statements:
    def __init__(self, definition: Definition) -> None:
        layout = layout_of(definition)
        labels, hours = layout.labels, layout.hours
        merged = {"_count": _total, "_last_time": _greatest} | {
            f"{column.name}_{figure}": merge
            for column in layout.real_columns
            for figure, merge in zip(FIGURES, (_total, _least, _greatest, _total), strict=True)
        }
        self.add_row = inserting(layout.rows)
        self.add_labels = inserting(labels, labels.c.keys()[1:])
        self.find_labels = Statement(
            select(labels.c._digest, labels.c._id).where(one_of(labels.c._digest, "all"))
        )
        self.add_hour = upserting(
            hours, lambda new: {n: merge(hours.c[n], new[n]) for n, merge in merged.items()}
        )


_statements_of = lru_cache(256)(_Statements)


class Rows:
    """What is to be written to one table. Most of it is made before the transaction, to keep that short."""

    def __init__(self, definition: Definition, batch: list[Appended], dialect: str) -> None:
        self._definition, self._layout = definition, (layout := layout_of(definition))
        # A row's values begin with its time.
        places = {column.name: place for place, column in enumerate(layout.value_columns, 1)}
        self._texts = [places[column.name] for column in layout.value_columns if column.kind == "text"]
        self._reals = [places[column.name] for column in layout.real_columns]
        self._row_bytes = layout.row_bytes[dialect]
        self._rows: list[Any] = []
        self._hours: list[Any] = []
        self._segments: list[Any] = []
        self._lacking = []
        for each in batch:
            if label_ids := each.known_label_ids():
                self._add(each, each.ids[None], label_ids)
            else:
                self._lacking.append(each)

    def write(self, sql: Sql) -> dict[Appended, Ids]:
        """Once. Returns the ids that it had to look up, which hold only if this transaction commits."""
        statements, learned = (
            _statements_of(self._definition),
            _find_ids(sql, self._definition, self._lacking),
        )
        for each, ids in learned.items():
            self._add(each, ids[None], list(map(ids.__getitem__, each.labels)))
        sql.run_many(statements.add_row, self._rows)
        sql.run_many(statements.add_hour, self._hours)
        # Sorted, so that a commit and the trimmer cannot each hold a row that the other waits for.
        sql.run_many(_ADD_SEGMENT, sorted(self._segments))
        return learned

    def _add(self, each: Appended, source: int, label_ids: list[int]) -> None:
        count = len(each.values)
        first_number = each.last_number - count + 1
        joined, *times = native.join_rows(source, first_number, label_ids, each.sequences, each.values)
        self._rows += joined
        size = count * self._row_bytes + sum(len(row[at] or "") for at in self._texts for row in each.values)
        self._segments.append((
            self._definition.name, each.period, source, count, size, first_number, each.sequences[0],
            each.last_number, each.at, *times,
        ))  # fmt: skip
        if self._layout.has_hours:
            self._hours += native.sum_by_hour(label_ids, each.values, self._reals)


def _find_ids(sql: Sql, definition: Definition, lacking: list[Appended]) -> dict[Appended, Ids]:
    def read_sources() -> dict[str, int]:
        found = sql.rows(_SOURCES, neurons=[each.neuron for each in lacking])
        return {neuron: source for neuron, source, table in found if table == definition.name}

    if not lacking:
        return {}
    known = read_sources()
    if new := [each.neuron for each in lacking if each.neuron not in known]:
        sql.run_many(_ADD_SOURCE, [(definition.name, neuron, neuron.partition("/")[2]) for neuron in new])
        known = read_sources()

    names, statements = (
        [each.name for each in layout_of(definition).label_columns],
        _statements_of(definition),
    )
    wanted = {
        _digest(known[each.neuron], names, labels): (each, labels)
        for each in lacking
        for labels in dict.fromkeys(each.labels)
    }
    ids = dict(sql.rows(statements.find_labels, all=list(wanted)))
    if missing := [digest for digest in wanted if digest not in ids]:
        sql.run_many(statements.add_labels, [(known[wanted[d][0].neuron], d, *wanted[d][1]) for d in missing])
        ids |= sql.rows(statements.find_labels, all=missing)
    learned: dict[Appended, Ids] = {each: {None: known[each.neuron]} for each in lacking}
    for digest, (each, labels) in wanted.items():
        learned[each][labels] = ids[digest]
    return learned


def _digest(source: int, names: list[str], labels: Labels) -> str:
    """Without what is null, so that it stays the same when a field is added."""
    named = sorted(pair for pair in zip(names, labels, strict=True) if pair[1] is not None)
    return f"{source} {hashlib.blake2b(to_json(named), digest_size=12).hexdigest()}"
