"""The rows of a query."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, SupportsIndex, overload

from brain._client.columns import annotation_of, unique_names

if TYPE_CHECKING:
    import pyarrow


class Row(tuple[Any, ...]):
    """A tuple that also answers to its columns' names: `row[0]`, `row["neuron"]` or `dict(row)`."""

    __slots__ = ()
    _columns: ClassVar[dict[str, int]] = {}

    def keys(self) -> list[str]:
        return list(self._columns)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._columns[key] if isinstance(key, str) else key)

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{name}={self[name]!r}' for name in self._columns)})"


class _NamedRow(Row):
    """pandas and polars take it for a named tuple. Columns are not attributes, since one may be `keys`."""

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]]
    _types: ClassVar[tuple[Any, ...]]
    _field_defaults: ClassVar[dict[str, Any]] = {}

    # Code that sees `_fields`, such as `dataclasses.asdict`, passes the values one by one.
    def __new__(cls, *values: Any) -> Self:
        return tuple.__new__(cls, values if len(values) == len(cls._fields) else values[0])

    def _replace(self, /, **changes: Any) -> Self:
        values = list(self)
        for name, value in changes.items():
            values[self._columns[name]] = value
        return tuple.__new__(type(self), values)

    def __reduce__(self) -> Any:
        return _one_row, (self._fields, tuple(self), self._types)


class Rows(list[Row]):
    """A query's result. It is a list of rows that knows its columns, even when it is empty."""

    _names: Sequence[str] = ()
    _query = ""

    @property
    def columns(self) -> list[str]:
        """A name that comes again has its place added, as in `neuron:3`."""
        return self[0].keys() if self and isinstance(self[0], Row) else list(self._names)

    def to_arrow(self) -> pyarrow.Table:
        """A table for pandas, polars or DuckDB, with times as UTC timestamps. It needs the extra `arrow`.

        Times are kept to the millisecond. Integers become `int64`. Floats, also among integers, become
        `float64`, or text if an integer is beyond 2^53. Text, JSON, and text among numbers become text, or
        binary if the column has any bytes. Booleans become `bool`, but an expression such as `a > b` is
        `int64` on SQLite. A column with no values has the type of the built-in column of that name, or else
        `null`.
        """
        from brain._client.arrow import table_of

        return table_of(self.columns, self, self._query)

    @overload
    def __getitem__(self, key: SupportsIndex) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> Rows: ...
    def __getitem__(self, key: SupportsIndex | slice) -> Row | Rows:
        if not isinstance(key, slice):
            return super().__getitem__(key)
        part = Rows(super().__getitem__(key))
        part._names, part._query = self._names, self._query
        return part

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)


def rows_of(columns: Sequence[str], rows: Sequence[Sequence[Any]], query: str = "") -> Rows:
    names = unique_names(columns)
    types = tuple(annotation_of([row[place] for row in rows]) for place in range(len(names)))
    shaped = _row_class(names, types)
    result = Rows([tuple.__new__(shaped, row) for row in rows])
    result._names, result._query = names, query
    return result


@lru_cache(maxsize=256)
def _row_class(names: tuple[str, ...], types: tuple[Any, ...]) -> type[Row]:
    members = {
        "__slots__": (),
        "__annotations__": dict(zip(names, types, strict=False)),
        "_columns": {name: place for place, name in enumerate(names)},
        "_fields": names,
        "_types": types,
    }
    return type("Row", (_NamedRow,), members)


def _one_row(columns: Sequence[str], values: Sequence[Any], types: tuple[Any, ...]) -> Row:
    return tuple.__new__(_row_class(tuple(columns), types), values)
