"""A connection of the benchmark's own, which reads the database even while the gateway is stuck."""

from __future__ import annotations

import asyncio
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg

_STATEMENT_SECONDS_MAX = 20


class Session:
    def __init__(self, db_connection: Any) -> None:
        self._db_connection = db_connection

    async def run(self, statement: str) -> None:
        await asyncio.to_thread(self._db_connection.execute, statement)

    async def number(self, query: str) -> int:
        rows = await asyncio.to_thread(lambda: self._db_connection.execute(query).fetchall())
        return int(rows[0][0] or 0)


@contextmanager
def session(database: str | Path) -> Iterator[Session]:
    """`database` is PostgreSQL's URL or SQLite's file. Closing ends any transaction that is open."""
    db_connection: Any
    if isinstance(database, Path):
        db_connection = sqlite3.connect(
            database, timeout=_STATEMENT_SECONDS_MAX, isolation_level=None, check_same_thread=False
        )
    else:
        options = f"-c statement_timeout={_STATEMENT_SECONDS_MAX}s"
        db_connection = psycopg.connect(database, autocommit=True, connect_timeout=10, options=options)
    with closing(db_connection):
        yield Session(db_connection)
