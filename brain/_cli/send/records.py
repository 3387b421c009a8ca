"""The records of a JSON Lines or CSV file, each as a neuron's id and a synapse's body."""

from __future__ import annotations

import math
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from brain._cli.send.cells import OMITTED, Field, load_json
from brain.contracts.core.bodies import dump_plain
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import checked_name, choices
from brain.files.numerals import DecimalMark
from brain.files.tables import Table

_PLACEHOLDER = re.compile(r"\{(?:body\.)?([^{}]+)\}")
_STARTS_AS_JSON = re.compile(r"\{|\[\s*(\{|$)")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TOTAL = re.compile(r"\s*((grand |sub-?)?totals?|sum|summe|gesamt|somme|totaa?le?|итого)\W*", re.IGNORECASE)
_JSON_LINES_FIX = "Write one whole object on each line. `jq -c '.[]'` makes that of an array."


class Record(NamedTuple):
    place: str  # Such as "Row 7".
    target: str
    body: str


class RecordReader:
    """`neuron` may hold `{column}`. Such a column is part of the body only if it is also a field."""

    def __init__(
        self,
        neuron: str,
        alias: str,
        fields: dict[str, Field],
        skip: Sequence[str],
        decimal: DecimalMark | None,
    ) -> None:
        self._type, _, self._name = neuron.partition("/")
        self._alias = alias
        self._fields = fields
        self._decimal = decimal
        self._naming: list[str] = _PLACEHOLDER.findall(self._name)
        self._left_out = {*skip, *(name for name in self._naming if name not in fields)}

    def read(self, lines: Iterator[str], file_name: str) -> Iterator[Record]:
        blanks = 0
        for first in lines:
            if first.strip():
                break
            blanks += 1
        else:
            return iter(())
        lines = chain(("\n" for _ in range(blanks)), [first], lines)
        is_json = file_name.lower().endswith(_JSON_SUFFIXES) or _STARTS_AS_JSON.match(first.strip())
        return self._from_json(lines) if is_json else self._from_table(lines)

    def _from_json(self, lines: Iterator[str]) -> Iterator[Record]:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            place = f"Line {number}"
            try:
                values = load_json(line.rstrip().removesuffix(","))
                if not isinstance(values, dict):
                    raise Refusal("invalid", "It is not a JSON object.")
            except Refusal as refusal:
                refusal.fix = _JSON_LINES_FIX
                raise refusal.at(place) from None
            body = {name: value for name, value in values.items() if name not in self._left_out}
            yield self._record(place, values, body)

    def _from_table(self, lines: Iterator[str]) -> Iterator[Record]:
        fields = self._fields
        numeric = [name for name, field in fields.items() if field.is_numeric and name not in self._left_out]
        table = Table(lines, {*fields, *self._left_out}, numeric=numeric, decimal=self._decimal)
        self._check_header(table)
        sums = dict.fromkeys(numeric, 0.0)
        for number, cells in table:
            body = {}
            for name, cell in cells.items():
                if name not in self._left_out:
                    try:
                        value = fields[name].value_of(cell, table.numerals)
                    except Refusal as refusal:
                        raise refusal.at(f"Row {number}, column {name}") from None
                    if value is not OMITTED:
                        body[name] = value
            if _adds_up(sums, body) and any(map(_TOTAL.fullmatch, cells.values())):
                raise Refusal("invalid", f"Row {number} is a total of the rows above it.", fix="Remove it.")
            yield self._record(f"Row {number}", {name: cells[name].strip() for name in self._naming}, body)

    def _check_header(self, table: Table) -> None:
        for name in table.columns:
            if name not in self._fields and name not in self._left_out:
                raise Refusal(
                    "invalid",
                    f"Row {table.header_row}: {self._alias} has no field for the column {name[:60]!r}.",
                    fix=f"Leave it out with --skip {shlex.quote(name[:60])}, or rename it. "
                    + choices(name.lower(), self._fields),
                )
        for name in (*self._naming, *(name for name, field in self._fields.items() if field.is_required)):
            if name not in table.columns:
                raise Refusal("invalid", f"Row {table.header_row}: The header has no column {name!r}.")

    def _record(self, place: str, values: dict[str, Any], body: dict[str, Any]) -> Record:
        def part_of_name(placeholder: re.Match[str]) -> str:
            value = values.get(placeholder[1])
            if type(value) not in (str, int) or value == "":
                raise Refusal(
                    "invalid", f"{placeholder[1]} names the neuron, so it needs text or an integer."
                )
            return str(value)

        try:
            name = checked_name(_PLACEHOLDER.sub(part_of_name, self._name))
            return Record(place, f"{self._type}/{name}", dump_plain(body, self._alias))
        except Refusal as refusal:
            raise refusal.at(place) from None


def _adds_up(sums: dict[str, float], body: dict[str, Any]) -> bool:
    """Whether one of its numbers is the sum of its column so far. Adds them to the sums."""
    is_sum = False
    for name, so_far in sums.items():
        with suppress(TypeError, ValueError, OverflowError):
            value = float(body.get(name, 0))
            is_sum |= so_far != 0 and math.isclose(value, so_far, abs_tol=0.005)
            sums[name] += value
    return is_sum
