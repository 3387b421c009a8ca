"""Users' own SQL: read-only, and bounded in time and size."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import choices
from brain.kernel.store.database import Database, Parameters, Result

SECONDS_DEFAULT = 10.0
RESULT_BYTES_MAX = 64 * 2**20

# How SQLite and PostgreSQL each say that a name is unknown, and how they list their views.
_VIEWS_BY_COMPLAINT = {
    r"no such table: (.+)\.$": "SELECT name FROM sqlite_master WHERE type = 'view'",
    r'failed: relation "(.+)" does not': "SELECT viewname FROM pg_views WHERE schemaname = current_schema()",
}


def run_query(
    database: Database, text: str, parameters: Parameters = (), seconds_max: float = SECONDS_DEFAULT
) -> tuple[list[str], list[Any]]:
    with open_query(database, text, parameters, seconds_max) as (columns, cursor):
        rows, size = [], 0
        for row in cursor:
            rows.append(row)
            size += sum(len(value) if isinstance(value, str | bytes) else 9 for value in row)
            if size > RESULT_BYTES_MAX:
                reason = f"The result is over {RESULT_BYTES_MAX // 2**20} MiB."
                raise Refusal("limit", reason, fix="Add a LIMIT, select fewer columns, or use --parquet.")
        return columns, rows


@contextmanager
def open_query(database: Database, text: str, parameters: Parameters, seconds_max: float) -> Iterator[Result]:
    """Its rows come as they are read, with no bound on their size."""
    try:
        with database.query(text, parameters, seconds_max) as result:
            yield result
    except TimeoutError:
        reason = f"The query ran for more than {seconds_max:g} s."
        raise Refusal("limit", reason, fix="Narrow it, or give a longer timeout.") from None
    except PermissionError:
        raise Refusal("forbidden", "SQL is read-only here.", fix="Send a synapse to change things.") from None
    except Refusal as refusal:
        for complaint, listing in _VIEWS_BY_COMPLAINT.items():
            if unknown := re.search(complaint, refusal.reason):
                with database.query(listing, (), SECONDS_DEFAULT) as (_, views):
                    fix = choices(unknown[1], (name for (name,) in views if name[0] != "_"))
                raise Refusal("invalid", refusal.reason, fix=fix) from None
        raise
