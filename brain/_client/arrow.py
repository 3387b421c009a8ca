"""Rows as Arrow tables. It is imported only when one is asked for, since pyarrow is an extra."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from types import NoneType
from typing import Any

from brain._client.columns import Column
from brain.contracts.core.errors import Refusal

try:
    import pyarrow
except ImportError as error:
    _FIX = "Install it: pip install 'durable-brain[arrow]'"
    raise Refusal("unconfigured", f"Arrow and Parquet need the extra `arrow` ({error}).", fix=_FIX) from None

_TYPES = {
    NoneType: pyarrow.null(),
    bool: pyarrow.bool_(),
    int: pyarrow.int64(),
    float: pyarrow.float64(),
    datetime: pyarrow.timestamp("us", "UTC"),
    str: pyarrow.string(),
    bytes: pyarrow.binary(),
}


class TableBuilder:
    """It must `see` every row before it builds, since the last one may change a column's type."""

    def __init__(self, names: Sequence[str], query: str) -> None:
        self._columns = [Column(name, query) for name in names]

    def see(self, rows: Sequence[Sequence[Any]]) -> None:
        for place, column in enumerate(self._columns):
            column.see([row[place] for row in rows])

    def build(self, rows: Sequence[Sequence[Any]]) -> pyarrow.Table:
        return pyarrow.table(
            {
                column.name: _array([row[place] for row in rows], column.type)
                for place, column in enumerate(self._columns)
            }
        )


def table_of(names: Sequence[str], rows: Sequence[Sequence[Any]], query: str) -> pyarrow.Table:
    builder, plain = TableBuilder(names, query), list(map(list, rows))  # A list is indexed faster than a Row.
    builder.see(plain)
    return builder.build(plain)


def _array(values: list[Any], kind: type) -> pyarrow.Array:
    if kind is datetime:
        return pyarrow.array(values, pyarrow.string()).cast(_TYPES[kind])
    if kind is bool:
        values = [None if each is None else bool(each) for each in values]
    elif kind in (str, bytes):
        values = [each if each is None or isinstance(each, str | bytes) else _text(each) for each in values]
    return pyarrow.array(values, _TYPES[kind])


def _text(value: Any) -> str:
    """A number keeps all its digits. An array of PostgreSQL's becomes JSON, as it would be on SQLite."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=bytes.hex)
