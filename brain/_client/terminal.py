"""Stored text may hold anything, so it is never allowed to steer the terminal."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

_COLUMN_WIDTH_MAX = 60
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: str, *, kept: str = "") -> str:
    """With all that could steer a terminal escaped, except the characters in `kept`."""

    def escaped(found: re.Match[str]) -> str:
        return found[0] if found[0] in kept else json.dumps(found[0])[1:-1].replace("\x7f", "\\u007f")

    return _CONTROL.sub(escaped, text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Nothing is cut short. A long cell only pushes the rest of its own row aside."""
    lines = [["" if cell is None else safe(text_of(cell)) for cell in row] for row in (header, *rows)]
    widths = [min(max(map(len, column)), _COLUMN_WIDTH_MAX) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def text_of(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return value.hex() if isinstance(value, bytes) else str(value)


def as_json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=text_of)
    return "\n".join(map(safe, text.split("\n")))


def print_json(*values: Any) -> None:
    """Each on a line of its own."""
    for value in values:
        print(as_json(value), flush=True)
