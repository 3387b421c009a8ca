"""The SQL tables behind a module's table.

_rows_NAME      a row for each, in the order of its neuron and its time, so that a commit touches few pages
_labels_NAME    each combination of labels that a neuron has used
_hours_NAME     figures for each hour and combination, if the table has `latest` or `hourly`

On SQLite a time is stored as the text that the view shows, so that a filter on the view can use the index.
"""

from __future__ import annotations

import hashlib
import json
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from brain.kernel.api.tables import Column, Definition
from brain.kernel.store.schema import Key, Serial, Time

FIGURES = ("count", "min", "max", "sum")
_TYPES: dict[str, Any] = {
    "text": sa.Text(),
    "integer": sa.BigInteger(),
    "real": sa.Double(),
    "boolean": sa.Boolean(),
    "time": Time,
}


class Layout:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        name, metadata = definition.name, sa.MetaData()
        self.label_columns = [each for each in definition.columns if each.is_label]
        self.value_columns = [each for each in definition.columns if not each.is_label]
        self.real_columns = [each for each in self.value_columns if each.kind == "real"]
        self.rows = sa.Table(
            f"_rows_{name}",
            metadata,
            *_numbers("_source", "_number", "_label", "_sequence"),
            sa.Column("_time", Time, nullable=False),
            *map(_column, self.value_columns),
            # PostgreSQL needs no key, and its index is half the size without the number.
            sa.PrimaryKeyConstraint("_source", "_time", "_number").ddl_if(dialect="sqlite"),
            sa.Index(f"_by_time_{name}", "_source", "_time").ddl_if(dialect="postgresql"),
            *(
                sa.Index(_index_name(name, index), *("_time" if n == definition.time else n for n in index))
                for index in definition.indexes
            ),
            sqlite_with_rowid=False,
        )
        self.labels = sa.Table(
            f"_labels_{name}",
            metadata,
            sa.Column("_id", Serial, primary_key=True),
            *_numbers("_source"),
            sa.Column("_digest", Key, nullable=False),
            *map(_column, self.label_columns),
            sa.Index(f"_by_digest_{name}", "_digest", unique=True),
            sa.Index(f"_by_source_{name}", "_source"),
            sqlite_autoincrement=True,
        )
        self.hours = sa.Table(
            f"_hours_{name}",
            metadata,
            # With the hour first, the rows that commits keep changing lie together.
            sa.Column("_hour", Time, primary_key=True),
            sa.Column("_label", sa.BigInteger(), primary_key=True, autoincrement=False),
            *_numbers("_count"),
            sa.Column("_last_time", Time, nullable=False),
            *(
                sa.Column(f"{each.name}_{figure}", sa.BigInteger() if figure == "count" else sa.Double())
                for each in self.real_columns
                for figure in FIGURES
            ),
            sa.Index(f"_by_label_{name}", "_label", "_hour"),
            sqlite_with_rowid=False,
        )
        self.has_hours = definition.latest is not None or definition.hourly is not None
        self.all = [self.rows, self.labels, self.hours]
        # Roughly, with indexes. A text's characters come on top.
        self.row_bytes = {
            "sqlite": 56 + 10 * len(self.value_columns) + 60 * len(definition.indexes),
            "postgresql": 96 + 8 * len(self.value_columns) + 40 * len(definition.indexes),
        }
        self.hour_bytes = 130 + 32 * len(self.real_columns)


layout_of = lru_cache(256)(Layout)


def dump_definition(definition: Definition) -> str:
    return json.dumps(definition._asdict())


def load_definition(text: str) -> Definition:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    found = Definition(**{name: frozen(value) for name, value in json.loads(text).items()})
    return found._replace(columns=tuple(Column(*each) for each in found.columns))


def _column(column: Column) -> sa.Column[Any]:
    """Nullable, since its field may be removed."""
    return sa.Column(column.name, _TYPES[column.kind])


def _numbers(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.BigInteger(), nullable=False, autoincrement=False) for name in names]


def _index_name(table: str, index: tuple[str, ...]) -> str:
    return f"_by_{hashlib.sha256(repr(index).encode()).hexdigest()[:12]}_{table}"
