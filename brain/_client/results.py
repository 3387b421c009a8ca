"""The rows of a query."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar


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

    def __reduce__(self) -> Any:
        return _one_row, (list(self._columns), tuple(self))


def rows_of(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Row]:
    places: dict[str, int] = {}
    for place, name in enumerate(columns):
        places[f"{name}:{place}" if name in places else name] = place
    shaped = type("Row", (Row,), {"_columns": places, "__slots__": ()})
    return [shaped(row) for row in rows]


def _one_row(columns: Sequence[str], values: Sequence[Any]) -> Row:
    return rows_of(columns, [values])[0]
