"""Rows from a CSV file as people save it. What cannot be read for sure is refused by its row."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, islice, pairwise

from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import choices
from brain.files.headings import split_heading
from brain.files.names import loose
from brain.files.numerals import DecimalMark, Numerals
from brain.files.text import LINE_CHARACTERS_MAX

HEADER_LINES_MAX = 50
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 4 * 2**20

# For a file of one column, where a comma belongs to the cell. No line holds NUL.
_NO_DELIMITER = "\0"
_DELIMITERS = (_NO_DELIMITER, ",", ";", "\t", "|")
_UNIT_ROWS_MAX = 3
_STARTS_AS_NUMBER = re.compile(r"\s*[-+\u2212]?[.,]?\d[\d\s.,:/TZ+-]*([AP]M)?\s*$")
_ROW_NUMBERS = {"#", "no", "no.", "nr", "nr.", "row", "index", "record", "recno", "entryid", "scan"}
_INFLUX_COLUMNS = {"result", "table", "start", "stop"}
_INFLUX_ANNOTATIONS = ("#datatype", "#group", "#default")
_ZONE_LABEL = re.compile(
    r"[#\s]*(time ?zone|tz|utc[ _]offset(?P<seconds>_seconds)?)\s*([:=](?P<zone>.*))?", re.I
)

Row = tuple[int, dict[str, str]]  # Its number as a spreadsheet shows it, and its cells by column.


class Table:
    """The header is the line that names the most of `known`, and it also shows the delimiter.

    `columns` are the header's names, spelt as in `known` where they differ only in case, spaces, dashes
    or underscores. `numerals` reads numbers, with the decimal mark that the `numeric` columns show.
    `sample` has the first rows. With `any_header`, a header need name none of `known`.
    """

    def __init__(
        self,
        lines: Iterable[str],
        known: Collection[str],
        *,
        numeric: Collection[str] = (),
        decimal: DecimalMark | None = None,
        any_header: bool = False,
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARACTERS_MAX))
        self._known = known
        self._by_loose_name = {loose(name): name for name in known}
        lines = iter(lines)
        top = list(islice(lines, HEADER_LINES_MAX))
        self.header_row, self.delimiter, header = self._find_header(top, any_header)
        self._header = [self._column(cell) for cell in header]
        self.columns = [name for name in self._header if name]
        if len(set(self.columns)) < len(self.columns):
            twice = next(name for name in self.columns if self.columns.count(name) > 1)
            raise Refusal(
                "invalid", f"Row {self.header_row} names {twice!r} twice.", fix="Rename one column."
            )
        # Spaces around a cell are part of its text, unless the header has them too.
        self._is_padded = any(cell != cell.strip() for cell in header if cell.strip())

        self._titles = [_cells(line, self.delimiter) for line in top[: self.header_row - 1]]
        self._unit_rows: list[dict[str, str]] = []

        self._rest = self._read(chain(top[self.header_row :], lines))
        self.sample = list(_first_of(self._rest))
        self.read_numbers_as_in(numeric, decimal)
        self._rows = self._data_rows()

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def read_numbers_as_in(self, numeric: Collection[str], decimal: DecimalMark | None) -> None:
        """For a reader that learns from the header which columns are `numeric`."""
        numbers = (text for _, cells in self.sample for name, text in cells.items() if name in numeric)
        self.numerals = Numerals(decimal, numbers, trusts_points=self.delimiter != ";")

    def take_unit_rows(self, is_data: Callable[[dict[str, str]], bool]) -> list[Row]:
        """Takes out the rows right under the header that hold no data, but units or the like."""
        is_toa5 = bool(self._titles) and self._titles[0][:1] == ["TOA5"]
        taken = []
        for number, cells in self.sample[:_UNIT_ROWS_MAX]:
            if not (is_toa5 and number <= self.header_row + 2) and is_data(cells):
                break
            taken.append((number, cells))
        self._unit_rows = [cells for _, cells in taken]
        self.sample = [row for row in self.sample if row[1] not in self._unit_rows]
        return taken

    def is_bookkeeping(self, column: str) -> bool:
        """Whether it holds only the rows' numbers, a logger's events or the details of an InfluxDB query."""
        texts = [cells[column].strip() for _, cells in self.sample]
        if loose(column) in _ROW_NUMBERS and column != "NO":  # That is nitric oxide.
            if not all(re.fullmatch(r"[0-9]{1,18}(\.0)?", text) for text in texts):
                return False
            # A logger that restarts counts from the beginning again.
            steps = [float(later) - float(earlier) for earlier, later in pairwise(texts)]
            return 2 * max(steps.count(1), steps.count(-1)) >= len(steps)
        if split_heading(column).serials:
            return not split_heading(column).detail and not any(map(_STARTS_AS_NUMBER.match, texts))
        names = set(map(loose, self.columns))
        return loose(column) in _INFLUX_COLUMNS and {"result", "table", "time"} <= names

    def said_of_time(self, *columns: str) -> list[str]:
        """For `Times`: these columns' headings and units, and any zone that is named above the header."""
        said = [*columns, *(cells[column] for cells in self._unit_rows for column in columns)]
        for row, below in pairwise([*self._titles, []]):
            for place, cell in enumerate(row):
                if not (found := _ZONE_LABEL.fullmatch(cell.strip())):
                    continue
                for text in filter(
                    None, [found["zone"], *row[place + 1 : place + 2], *below[place : place + 1]]
                ):
                    if found["seconds"] and re.fullmatch(r"-?\d{1,5}", text):
                        hours, minutes = divmod(abs(int(text)) // 60, 60)
                        text = f"{'-' if int(text) < 0 else '+'}{hours}:{minutes:02}"
                    said.append(f"({text.strip()})")
        return said

    def _data_rows(self) -> Iterator[Row]:
        yield from self.sample
        yield from (row for row in self._rest if row[1] not in self._unit_rows)

    def _column(self, cell: str) -> str:
        name = cell.strip()
        return name if name in self._known or not name else self._by_loose_name.get(loose(name), name)

    def _find_header(self, top: list[str], any_header: bool) -> tuple[int, str, list[str]]:
        candidates, places = [], {name: place for place, name in reversed(list(enumerate(self._known)))}
        for delimiter in _DELIMITERS:
            rows = [_cells(line, delimiter) for line in top]
            # The widths of the rows that hold values.
            widths = [len(cells) for cells in rows if any(map(_STARTS_AS_NUMBER.match, cells))]
            for number, cells in enumerate(rows, 1):
                exact = {self._column(cell) for cell in cells} & set(self._known)
                named = {self._column(split_heading(cell).name) for cell in cells} & set(self._known)
                has_values = any(map(_STARTS_AS_NUMBER.match, cells))
                fits = len(cells) > 1 and widths[-1:] == [len(cells)] and not has_values
                # Above the header, a line such as "Date,2030-01-31" or "Station,Shed" may name a column too.
                if known := len(exact | named):
                    first = min(places[name] for name in exact | named)
                    rank = (
                        0.5 if has_values and known == 1 else known,
                        fits,
                        -first,
                        len(exact),
                        -number,
                        len(cells),
                    )
                    candidates.append((rank, (number, delimiter, cells)))
                elif any_header and fits and "".join(cells).strip():
                    rank = (0.75, fits, 0, sum(bool(cell.strip()) for cell in cells), -number, len(cells))
                    candidates.append((rank, (number, delimiter, cells)))
        if candidates:
            return max(candidates, key=lambda candidate: candidate[0])[1]
        start = next((line.strip() for line in top if line.strip()), None)
        if start is None:
            raise Refusal("invalid", "It is empty.")
        raise Refusal(
            "invalid",
            f"No header names a known column in its first {HEADER_LINES_MAX} rows. It starts {start[:60]!r}.",
            fix=f"Put the columns' names above the rows. {choices(start.lower(), self._known)}",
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
        """Or a title, as in files that were joined. With one column, it may as well be a value."""
        return len(self.columns) > 1 and (
            cells in self._titles
            or (cells[0] in _INFLUX_ANNOTATIONS and not self._header[0])
            or all(self._column(cell) == name for cell, name in zip(cells, self._header, strict=False))
        )


def _first_of(rows: Iterator[Row]) -> Iterator[Row]:
    size = 0
    for row in islice(rows, _SAMPLE_ROWS):
        yield row
        if (size := size + sum(map(len, row[1].values()))) > _SAMPLE_CHARACTERS:
            return


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        # Some tools write the header as a comment.
        line = re.sub(r"^# (?=[^,;\t|])", "", line)
        return [_unquoted(cell) for cell in next(csv.reader([line], delimiter=delimiter))]
    return []


def _unquoted(cell: str) -> str:
    """After a space, the csv module takes quotes for text."""
    return re.sub(r'^(\s+)"(.*)"', r"\1\2", cell)
