"""Printing CSV, and asking before what cannot be undone."""

from __future__ import annotations

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from brain._client.terminal import safe, text_of
from brain.contracts.core.errors import Refusal

# What a spreadsheet would run. A signed number is none, and PostgreSQL gives those from JSON as text.
_FORMULA = re.compile(r"(?![-+][\d.]+(e[-+]?\d+)?\Z)\s*[-+=@\uff1d\uff0b\uff0d\uff20]", re.IGNORECASE)


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that would be a formula gets an apostrophe before it."""

    def shown(cell: Any) -> Any:
        if cell is None or isinstance(cell, int | float):
            return cell
        text = safe(text_of(cell)) if is_terminal else text_of(cell)
        return f"'{text}" if _FORMULA.match(text) else text

    is_terminal = sys.stdout.isatty()
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(shown, row) for row in (header, *rows))


def confirm(question: str, otherwise: str) -> None:
    """Refuses with `otherwise` unless somebody at a terminal says yes."""
    if not (sys.stdin.isatty() and input(f"{safe(question)} [y/N] ").lower() in ("y", "yes")):
        raise Refusal("invalid", otherwise, fix="Confirm with --yes.")
