"""Converts a value that leaves the sandbox to JSON data of a bounded size."""

from __future__ import annotations

import math
from datetime import date, time
from decimal import Decimal
from typing import Any

VALUE_BYTES_MAX = 64 * 1024
_DEPTH_MAX = 50


def bounded_json(value: Any) -> Any:
    """Raises `ValueError`. It counts as it goes, since lists that share items can spell terabytes."""
    left = VALUE_BYTES_MAX

    def spend(size: int) -> None:
        nonlocal left
        if (left := left - size) < 0:
            raise ValueError(f"it is over {VALUE_BYTES_MAX // 1024} KiB as JSON")

    def walk(value: Any, depth: int) -> Any:
        if depth > _DEPTH_MAX:
            raise ValueError(f"it is nested more than {_DEPTH_MAX} levels deep")
        if isinstance(value, date | time):
            value = value.isoformat()
        elif isinstance(value, Decimal):
            value = str(value)
        if isinstance(value, str):
            spend(len(value[:VALUE_BYTES_MAX].encode()) + 3)
            if "\0" in value:
                raise ValueError("it holds NUL")
            return value
        if isinstance(value, list | tuple):
            spend(3)
            return [walk(each, depth + 1) for each in value]
        if isinstance(value, dict):
            spend(3)
            if not all(isinstance(key, str) for key in value):
                raise ValueError("a dict's keys must be text")
            return {walk(key, depth): walk(each, depth + 1) for key, each in value.items()}
        if isinstance(value, int) and value.bit_length() > 64:
            raise ValueError("it holds an integer of more than 64 bits")
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(f"it holds {value}")
        if value is None or isinstance(value, int | float):
            spend(len(str(value)) + 1)
            return value
        raise ValueError(f"it holds a {type(value).__name__}, which is not plain data")

    return walk(value, 0)
