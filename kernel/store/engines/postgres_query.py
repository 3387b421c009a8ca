"""A user's query on PostgreSQL, with the parameters and the kinds of value that it has on SQLite."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import psycopg
from psycopg.types.string import TextLoader

from brain.contracts.core.errors import Refusal
from brain.kernel.store.database import Parameters, Result
from brain.kernel.store.sql import outage

# What is quoted or commented out is matched too, so that it is passed over.
_PARAMETER = re.compile(
    r"""\bE'(?:\\.|''|[^'\\])*'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|::"""
    r"|(?<![\w$])(?P<tag>\$(?:[a-z_]\w*)?\$).*?(?P=tag)"
    r"|(?P<place>\?)|:(?P<name>[a-z_]\w*)",
    re.IGNORECASE | re.DOTALL,
)
_WRITING = re.compile(
    r"\s*(insert|update|delete|merge|create|drop|alter|truncate|grant|revoke|vacuum)\b", re.I
)
_ROWS_AT_ONCE = 200
_QUOTE = (
    "Names and ids are text, so write device = '42'. For a field of JSON, write CAST(body ->> 'n' AS bigint)."
)


@contextmanager
def user_query(
    connect: Callable[[], psycopg.Connection[Any]],
    setup: str,
    text: str,
    parameters: Parameters,
    seconds_max: float,
) -> Iterator[Result]:
    # For the message alone: a cursor takes one SELECT, here in a read-only transaction.
    if _WRITING.match(text):
        raise PermissionError
    if "\0" in text:
        raise Refusal("invalid", "The query failed: it holds NUL.")
    deadline = time.monotonic() + seconds_max
    try:
        db_connection = connect()
    except psycopg.Error as error:
        raise outage(error) from error

    def rows() -> Iterator[Sequence[Any]]:
        while time.monotonic() < deadline:
            some = cursor.fetchmany(_ROWS_AT_ONCE)
            yield from ([_plain(value) for value in row] for row in some)
            if len(some) < _ROWS_AT_ONCE:
                return
        raise TimeoutError

    with closing(db_connection), psycopg.RawServerCursor(db_connection, "answer") as cursor:
        try:
            db_connection.read_only = True
            limit_ms = max(1, int(min(seconds_max, 86400) * 1000))
            db_connection.execute(
                f"SET LOCAL statement_timeout = {limit_ms}; SET LOCAL TIME ZONE 'UTC'; {setup}"
            )
            for kind in ("json", "jsonb"):
                cursor.adapters.register_loader(kind, TextLoader)
            cursor.execute(*_numbered(text, parameters))
            yield [column.name for column in cursor.description or ()], rows()
        except psycopg.errors.QueryCanceled:
            raise TimeoutError from None
        except psycopg.errors.ReadOnlySqlTransaction:
            raise PermissionError from None
        except (psycopg.Error, ValueError) as error:
            if db_connection.broken:
                raise outage(error) from error
            cause = str(error).splitlines()[0].rstrip(".")
            fix = (
                _QUOTE
                if re.search(r"operator does not exist: (text . \w*(int|numeric)|\w*int\w* . text)", cause)
                else None
            )
            raise Refusal("invalid", f"The query failed: {cause}.", fix=fix) from None


def _numbered(text: str, parameters: Parameters) -> tuple[str, list[Any]]:
    """`?` and `:name` as `$1`. With no parameters, `?` is left to be PostgreSQL's operator."""
    values: list[Any] = []

    def number(found: re.Match[str]) -> str:
        key: Any = found["name"] if isinstance(parameters, Mapping) else found["place"] and len(values)
        if key is None:
            return found[0]
        try:
            values.append(parameters[key])
        except LookupError:
            raise ValueError(f"no value was given for {found[0]}") from None
        # A name may hold $, so LIMIT$1 would be one word.
        return " " * bool(re.match(r"[\w$]", text[found.start() - 1 : found.start()])) + f"${len(values)}"

    text = _PARAMETER.sub(number, text) if parameters else text
    if not isinstance(parameters, Mapping) and len(values) != len(parameters):
        raise ValueError(f"it has {len(values)} parameters, and {len(parameters)} values were given")
    return text, values


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float | bytes):
        return value
    if isinstance(value, Decimal):
        is_whole = value.is_finite() and value == value.to_integral_value() and abs(value) < 2**63
        return int(value) if is_whole else float(value)
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else str(value)
