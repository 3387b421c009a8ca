"""Makes a user's query on SQLite compare times as times.

The views give text such as `2030-01-02T08:00:00.000Z`. SQLite's own functions, and most people, write a space
and no zone, and such texts do not sort together. So in each comparison:

- what stands opposite a view's time is put in the views' form, which keeps indexes in use, or is refused;
- anything else that may be a time is compared under a collation that reads both sides.

The views themselves stay as they are, since their format is promised and other tools read the file.
"""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from itertools import pairwise
from typing import Any

from brain.contracts.core.errors import Refusal
from brain.kernel.store.database import Parameters
from brain.kernel.store.engines.sqlite_arrows import TOKEN

_OPERATORS = {"<", "<=", ">", ">=", "=", "==", "!=", "<>", "is", "between", "in", "like", "glob"}
_COMPARING = {"min", "max", "nullif"}
# An operand follows each of these.
_OPENING = re.compile(r"[,;]|all|and|by|distinct|else|from|having|not|on|or|select|then|when|where")
# A word that follows a value ends its operand, unless it belongs to a window function.
_ENDS_IN_VALUE = re.compile(r"""(?<!\bover)(?<!\bfilter)(?<=[\w)'"`\]?])$""", re.I)
_TIME = re.compile(r"\s*(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[Tt ]\s*(\d\d.*?))?)?)?\s*(?: UTC)?")
_LOOKS_LIKE_TIME = re.compile(
    r"\d{4}-\d\d-\d\d[Tt ]\d|\b(datetime\s*\(|strftime\s*\(|current_timestamp\b)", re.I
)
_WHOLE_TIME = re.compile(r"\s*('\d{4}-\d\d-\d\d[Tt ]\d|datetime\s*\(|current_timestamp\b)", re.I)
_AFTER_COLUMNS = {"from", "where", "union", "except", "intersect", "order", "group", "limit"}
_TIME_NAME = re.compile(r"(\w+_)?at")
_NAME = r"""(?:\w+|"[^"]+")"""
_COLUMN = re.compile(rf"(?:(?:min|max)\s*\(\s*)?(?:{_NAME}\s*\.\s*)?(?P<name>{_NAME})\s*\)?", re.I)
_SPELLING = "Write a time like '2030-01-02 08:00:00', in UTC, or like datetime('now', '-1 hour')."


class Times:
    """For one query."""

    def __init__(self, db_connection: sqlite3.Connection, query: str, parameters: Parameters) -> None:
        self.refusal: Refusal | None = None  # SQLite passes on no error of a function.
        self._replaced: list[tuple[str, str]] = []
        self._tokens = _joined(TOKEN.findall(query))
        names = [_plain(token) for token in self._tokens if not _is_blank(token)]
        self._columns, self._ambiguous = _time_columns(db_connection, names)
        values = parameters.values() if isinstance(parameters, Mapping) else parameters
        self._has_time_parameter = any(
            isinstance(each, str) and _LOOKS_LIKE_TIME.match(each) for each in values
        )
        if self._has_time_parameter or _LOOKS_LIKE_TIME.search(query):
            _refuse_join_by_name(" ".join(names), self._ambiguous)
        db_connection.create_function("brain_time", 1, self._as_in_views, deterministic=True)
        db_connection.create_collation("brain_time", _compare)

    def rewritten(self) -> str:
        groups: list[list[str]] = [[]]
        openers: list[str] = []
        for token in self._tokens:
            if token.lower() in ("(", "case"):
                groups.append([])
                openers.append(token)
            elif openers and (openers[-1].lower(), token.lower()) in (("(", ")"), ("case", "end")):
                parts = groups.pop()
                before = next((part for part in reversed(groups[-1]) if not _is_blank(part)), "")
                inner = self._mended(parts, token.lower() == "end" or before.lower() in _COMPARING)
                groups[-1].append(f"{openers.pop()}{inner}{token}")
            else:
                groups[-1].append(token)
        return "".join(self._tokens) if openers else self._mended(groups[0])

    def as_written(self, column: str) -> str:
        """SQLite names a column after its expression, which may have been rewritten."""
        for new, old in reversed(self._replaced):
            column = column.replace(new, old)
        return column

    def _replace(self, pieces: list[str], place: int, form: str) -> None:
        """Each form is in parentheses, since the operand may touch a word."""
        old = pieces[place].strip()
        new = form.format(old)
        self._replaced.append((new, old))
        pieces[place] = pieces[place].replace(old, new)

    def _mended(self, parts: list[str], is_comparing: bool = False) -> str:
        """Of one level of parentheses. Operands and the words between them take turns in `pieces`.

        `is_comparing` is for a CASE, and for the arguments of a function that compares them.
        """
        pieces = [""]
        for part in parts:
            word, last = part.lower(), pieces[-1].rstrip()
            is_after_value = (
                _ENDS_IN_VALUE.search(last[-8:])
                and re.fullmatch(f"{_NAME}|'.*'", part)
                and (last.lower() != "x" or part[0] != "'")
            )
            is_bound = word in _OPERATORS or _OPENING.fullmatch(word) or is_after_value
            if is_bound and word not in ("over", "filter") and not last.endswith("."):
                pieces += [part, ""]
            else:
                pieces[-1] += " " if part.startswith(("--", "/*")) else part
        words = [piece.lower() for piece in pieces]
        for place in range(1, len(pieces), 2):
            is_listed = is_comparing and words[1] in (",", "when") and words[place] == words[1]
            if is_listed and "select" not in words:
                self._mend(pieces, "=", 0, [place + 1])
            elif words[place] in _OPERATORS and "collate" not in words[max(0, place - 4) : place + 3]:
                left = (
                    place - 3
                    if place > 2 and words[place - 2] == "not" and not pieces[place - 1].strip()
                    else place - 1
                )
                is_range = words[place] == "between" and words[place + 2 : place + 3] == ["and"]
                self._mend(pieces, words[place], left, [place + 1, place + 3] if is_range else [place + 1])
        self._mend_compound(pieces, words)
        return "".join(pieces)

    def _mend_compound(self, pieces: list[str], words: list[str]) -> None:
        """UNION, EXCEPT and INTERSECT compare the columns that their arms have in the same place."""
        arms: list[list[int]] = []
        is_listing = False
        for place in range(1, len(pieces), 2):
            if words[place] == "select":
                arms.append([place + 1])
            elif is_listing and words[place] in (",", "distinct"):
                arms[-1][len(arms[-1]) - (words[place] != ",") :] = [place + 1]
            is_listing = words[place] == "select" or (is_listing and words[place] not in _AFTER_COLUMNS)
        for places in zip(*arms, strict=False):
            if any(self._is_time_column(pieces[place].strip()) for place in places):
                for place in places:
                    is_given = self._has_time_parameter and re.match(r"\s*[?:@$]", pieces[place])
                    if is_given or _WHOLE_TIME.match(pieces[place]):
                        self._replace(pieces, place, "(brain_time({}))")

    def _mend(self, pieces: list[str], operator: str, left: int, rights: list[int]) -> None:
        operands = {place: pieces[place].strip() for place in (left, *rights)}
        if not all(operands.values()) or (operator == "is" and "null" in operands[rights[0]].lower()):
            return
        are_times = [place for place, operand in operands.items() if self._is_time_column(operand)]
        rows = {place: _row_of(operand) for place, operand in operands.items()}
        # What follows IN is a list, though it looks like a row.
        if are_rows := [place for place in operands if rows[place] and (place == left or operator != "in")]:
            values = [value for place in operands for value in rows[place] or [operands[place]]]
            if any(self._is_time_column(value) or self._may_be_time(value) for value in values):
                for place in are_rows:
                    row = (v if "collate" in v.lower() else f"({v}) COLLATE brain_time" for v in rows[place])
                    self._replace(pieces, place, f"({', '.join(row)})".replace("{", "{{").replace("}", "}}"))
        elif operator in ("like", "glob"):
            if are_times == [left]:
                self._replace(pieces, rights[0], "(replace({}, ' ', 'T'))")
        elif are_times and operator != "in":
            for place in operands.keys() - are_times:
                self._replace(pieces, place, "(brain_time({}))")
        elif operands[left].startswith("((") and operands[left].endswith(") COLLATE brain_time)"):
            return  # Each WHEN of a CASE has the same left side, and SQLite limits nested parentheses.
        elif are_times or any(map(self._may_be_time, operands.values())):
            self._replace(pieces, left, "(({}) COLLATE brain_time)")

    def _is_time_column(self, operand: str) -> bool:
        return (found := _COLUMN.fullmatch(operand)) is not None and _plain(found["name"]) in self._columns

    def _may_be_time(self, operand: str) -> bool:
        column = _COLUMN.fullmatch(operand)
        return bool(
            _LOOKS_LIKE_TIME.search(operand)
            or (column and (_TIME_NAME.fullmatch(name := _plain(column["name"])) or name in self._ambiguous))
            or (self._has_time_parameter and re.search(r"[?:@$]", operand))
        )

    def _as_in_views(self, value: Any) -> str | None:
        if value is None or value == "":
            return value  # type: ignore[no-any-return]
        if isinstance(value, str) and (time := _read_time(value)):
            return time[:23] + "Z"
        fix = _SPELLING
        if isinstance(value, int | float):
            fix = f"{_SPELLING} For a Unix time, write datetime(SECONDS, 'unixepoch')."
        self.refusal = Refusal(
            "invalid", f"The query compares a time with {value!r:.60}, which is none.", fix=fix
        )
        raise self.refusal


def _time_columns(db_connection: sqlite3.Connection, names: list[str]) -> tuple[set[str], set[str]]:
    """The times among the columns of the views that the query names.

    The second set has those whose names the query or another view also uses for something else.
    """
    if {*_OPERATORS, *_COMPARING, "case", "using", "natural", "union", "except", "intersect"}.isdisjoint(
        names
    ):
        return set(), set()
    times: set[str] = set()
    others = {
        name
        for before, name in pairwise(names)
        if _ENDS_IN_VALUE.search(before)
        and not _OPENING.fullmatch(before)
        and before not in (*_OPERATORS, "case")
    }
    spaced = " ".join(names)
    for listed in re.findall(r"\( ([\w ,]+) \) as \(", spaced):  # A WITH clause may name its columns.
        others.update(listed.split(" , "))
    for view, text in db_connection.execute(
        "SELECT name, sql FROM sqlite_master WHERE type = 'view'"
    ).fetchall():
        for _, column, *_ in db_connection.execute(f'PRAGMA table_info("{view}")') if view in names else ():
            named = rf'\s+AS\s+"?{re.escape(column)}\b'
            is_formatted = _TIME_NAME.fullmatch(column) and re.search(
                rf"%fZ'.{{0,200}}?\){named}", text, re.I | re.S
            )
            is_stored = re.search(rf"(\._time|\._hour|/\* time \*/){named}", text)
            (times if is_formatted or is_stored else others).add(column)
    return times - others, times & others


def _refuse_join_by_name(spaced: str, ambiguous: set[str]) -> None:
    """Such a join has no operand that could be mended."""
    used = {name for listed in re.findall(r"using \( ([\w ,]+) \)", spaced) for name in listed.split(" , ")}
    for name in sorted(ambiguous if " natural " in spaced else ambiguous & used):
        reason = f"The query joins by the name {name}, whose two sides may spell their times differently."
        raise Refusal("invalid", reason, fix=f"Write ON a.{name} = b.{name}, which compares them as times.")


@lru_cache(4096)
def _read_time(text: str) -> str | None:
    """In UTC and in full, so that such texts sort as their times do."""
    if not (found := _TIME.fullmatch(text)):
        return None
    year, month, day, rest = found.groups()
    try:
        moment = datetime.fromisoformat(f"{year}-{month or '01'}-{day or '01'}T{(rest or '00').upper()}")
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat("T", "microseconds")
    except (ValueError, OverflowError):
        return None


def _compare(left: str, right: str) -> int:
    if (
        min(len(left), len(right)) >= len("2030-01-02")
        and (a := _read_time(left))
        and (b := _read_time(right))
    ):
        left, right = a, b
    return (left > right) - (left < right)


def _row_of(operand: str) -> list[str]:
    """The values of a row such as `(lower(name), at)`, or none if it is no row."""
    if not (operand.startswith("(") and "," in operand) or re.match(
        r"\(\s*(select|with|values)\b", operand, re.I
    ):
        return []
    values, depth = [""], 0
    for token in TOKEN.findall(operand[1:-1]):
        if (depth := depth + (token == "(") - (token == ")")) < 0:
            return []
        if token == "," and not depth:
            values.append("")
        else:
            values[-1] += token
    return [value.strip() for value in values] if len(values) > 1 and not depth else []


def _joined(tokens: list[str]) -> list[str]:
    """With each operator of two characters as one token."""
    joined: list[str] = []
    for token in tokens:
        if joined and joined[-1] + token in ("<=", ">=", "==", "!=", "<>", "<<", ">>"):
            joined[-1] += token
        else:
            joined.append(token)
    return joined


def _is_blank(token: str) -> bool:
    return token.isspace() or token.startswith(("--", "/*"))


def _plain(name: str) -> str:
    return name.strip('"`[]').lower() or name
