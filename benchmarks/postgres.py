"""PostgreSQL as the jobs use it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

from benchmarks.bench import Bench, Missing, check
from benchmarks.servers import NotInstalled, Postgres

# On a disk, unlike many a /tmp, and open to the user that the server runs as.
_PARENT = Path("/var/tmp")


@contextmanager
def postgres(bench: Bench, **settings: str) -> Iterator[Postgres]:
    try:
        server = Postgres(_PARENT, **settings)
    except NotInstalled as error:
        raise Missing(str(error)) from None
    with server:
        for setting in ("fsync", "synchronous_commit"):
            check(setting, read_value(server.url(), f"show {setting}"), "on")
        version = read_value(server.url(), "show server_version")
        changed = ", ".join(f"{name} = {value}" for name, value in settings.items())
        bench.note(f"PostgreSQL {version} with {changed or 'default settings'}, on the same cores.")
        yield server


def read_value(url: str, query: str) -> str:
    with psycopg.connect(url) as db_connection:
        return str(db_connection.execute(query.encode()).fetchall()[0][0])
