"""The loops that each row of a module's table goes through. A row's values begin with its time."""

from collections.abc import Callable, Sequence
from typing import Any

REAL_MAX: float  # So that no sum of an hour overflows.
_Rows = list[tuple[Any, ...]]

def split_rows(
    rows: list[Any],
    label_places: Sequence[int],
    value_places: Sequence[int],
    value_types: Sequence[tuple[type, bool]],
    checked_labels: Callable[[tuple[Any, ...]], tuple[Any, ...]],
) -> tuple[_Rows, _Rows] | None:
    """The labels and the values of rows that are tuples. Each type comes with whether None will do.

    It returns None unless each value is a number, a boolean or a time in UTC, of the very type, that fits.
    """

def join_rows(
    source: int, first_number: int, label_ids: list[int], sequences: list[int], values: _Rows
) -> tuple[_Rows, str, str]:
    """Each as source, number, label, sequence and values, and then the earliest and the latest time."""

def flatten(rows: Sequence[Sequence[Any]], count: int) -> list[list[Any]]:
    """The cells of each `count` rows in one list. Fewer at the end are left out.

    None becomes NaN, which SQLite takes as NULL, and which sqlite3 binds without looking for an adapter.
    """

def sum_by_hour(label_ids: list[int], values: _Rows, reals: Sequence[int]) -> list[list[Any]]:
    """Hour, label, count and last time, and for each of those places its count, least, greatest and sum."""
