"""Rows from a CSV file as people save it. What cannot be read for sure is refused by its row."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, islice

from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import choices
from brain.files.numerals import DecimalMark, Numerals
from brain.files.text import LINE_CHARACTERS_MAX

HEADER_LINES_MAX = 50
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 4 * 2**20

# For a file of one column, where a comma belongs to the cell. No line holds NUL.
_NO_DELIMITER = "\0"
_DELIMITERS = (_NO_DELIMITER, ",", ";", "\t", "|")

Row = tuple[int, dict[str, str]]  # Its number as a spreadsheet shows it, and its cells by column.


class Table:
    """The header is the line that names the most of `known`, and it also shows the delimiter.

    `columns` are the header's names, spelt as in `known` where they differ only in case, spaces, dashes
    or underscores. `numerals` reads numbers, with the decimal mark that the `numeric` columns show.
    """

    def __init__(
        self,
        lines: Iterable[str],
        known: Collection[str],
        *,
        numeric: Collection[str] = (),
        decimal: DecimalMark | None = None,
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARACTERS_MAX))
        self._known = known
        self._by_loose_name = {_loose(name): name for name in known}
        lines = iter(lines)
        top = list(islice(lines, HEADER_LINES_MAX))
        self.header_row, self.delimiter, header = self._find_header(top)
        self._header = [self._column(cell) for cell in header]
        self.columns = [name for name in self._header if name]
        if len(set(self.columns)) < len(self.columns):
            twice = next(name for name in self.columns if self.columns.count(name) > 1)
            raise Refusal(
                "invalid", f"Row {self.header_row} names {twice!r} twice.", fix="Rename one column."
            )
        # Spaces around a cell are part of its text, unless the header has them too.
        self._is_padded = any(cell != cell.strip() for cell in header if cell.strip())

        rows = self._read(chain(top[self.header_row :], lines))
        sample = list(_first_of(rows))
        self._rows = chain(sample, rows)
        numbers = (text for _, cells in sample for name, text in cells.items() if name in numeric)
        self.numerals = Numerals(decimal, numbers, trusts_points=self.delimiter != ";")

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def _column(self, cell: str) -> str:
        name = cell.strip()
        return name if name in self._known or not name else self._by_loose_name.get(_loose(name), name)

    def _find_header(self, top: list[str]) -> tuple[int, str, list[str]]:
        candidates = []
        for number, line in enumerate(top, 1):
            for delimiter in _DELIMITERS:
                with suppress(csv.Error):
                    # Some tools write the header as a comment.
                    cells = next(csv.reader([line.removeprefix("# ")], delimiter=delimiter))
                    cells = [_unquoted(cell) for cell in cells]
                    if named := len({self._column(cell) for cell in cells} & set(self._known)):
                        candidates.append(((named, -number, len(cells)), (number, delimiter, cells)))
        if candidates:
            return max(candidates, key=lambda candidate: candidate[0])[1]
        first = next((line.strip() for line in top if line.strip()), None)
        if first is None:
            raise Refusal("invalid", "It is empty.")
        raise Refusal(
            "invalid",
            f"No header names a known column in its first {HEADER_LINES_MAX} rows. It starts {first[:60]!r}.",
            fix=f"Put the columns' names above the rows. {choices(first.lower(), self._known)}",
        )

    def _read(self, lines: Iterator[str]) -> Iterator[Row]:
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self._is_padded, strict=True)
        header = self._header
        width = max(place for place, name in enumerate(header, 1) if name)
        # An unnamed first column is the index that pandas and R write.
        unnamed = [place for place, name in enumerate(header[:width]) if place and not name]
        for number in count(self.header_row + 1):
            try:
                cells = next(reader, None)
            except csv.Error as error:
                reason = f"Row {number} has a quote that does not close its cell ({error})."
                raise Refusal("invalid", reason, fix='Inside a quoted cell, write a quote as "".') from None
            if cells is None:
                return
            if not "".join(cells).strip() or self._repeats_header(cells):
                continue
            if len(cells) < width or "".join(cells[width:]).strip():
                raise Refusal(
                    "invalid",
                    f"Row {number} does not have the header's {width} cells, but {len(cells)}.",
                    fix=f"Give each row every cell, and quote one that holds {self.delimiter!r}.",
                )
            for place in unnamed:
                if cells[place].strip():
                    reason = f"Row {number} has a value in column {place + 1}, which has no name."
                    raise Refusal("invalid", reason, fix=f"Name it in row {self.header_row}.")
            named = zip(header, map(str.strip, cells) if self._is_padded else cells, strict=False)
            yield number, {name: cell for name, cell in named if name}

    def _repeats_header(self, cells: list[str]) -> bool:
        """As in files that were joined. With one column, it may as well be a value."""
        return len(self.columns) > 1 and all(
            self._column(cell) == name for cell, name in zip(cells, self._header, strict=False)
        )


def _first_of(rows: Iterator[Row]) -> Iterator[Row]:
    size = 0
    for row in islice(rows, _SAMPLE_ROWS):
        yield row
        if (size := size + sum(map(len, row[1].values()))) > _SAMPLE_CHARACTERS:
            return


def _unquoted(cell: str) -> str:
    """After a space, the csv module takes quotes for text."""
    return re.sub(r'^(\s+)"(.*)"', r"\1\2", cell)


def _loose(name: str) -> str:
    return re.sub(r"[\s_\u200b-]+", "", unicodedata.normalize("NFKC", name).casefold())
