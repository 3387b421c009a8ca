"""A database that lasts as long as one simulation."""

from __future__ import annotations

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from pathlib import Path

from brain._runtime.settings import database_url
from brain.kernel.store.database import POSTGRESQL, Database
from brain.kernel.store.engines import open_database
from brain.kernel.store.engines.sqlite import Sqlite
from brain.kernel.store.maintenance.setup import prepare


def scratch_database(server: str | None) -> AbstractContextManager[Database]:
    return _on_postgres(server) if server else _on_sqlite()


@contextmanager
def _on_sqlite() -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="brain-simulation-") as folder:
        Path(folder, "brain.db").write_bytes(_empty_sqlite())
        with closing(Sqlite(f"{folder}/brain.db", is_synced=False)) as database:
            yield database


@cache
def _empty_sqlite() -> bytes:
    """Migrating takes longer than most simulations do, so it is done once."""
    with tempfile.TemporaryDirectory() as folder:
        with closing(Sqlite(f"{folder}/brain.db", is_synced=False)) as database:
            prepare(database)
        return Path(folder, "brain.db").read_bytes()


@contextmanager
def _on_postgres(server: str) -> Iterator[Database]:
    if not (server := database_url(server)).startswith(POSTGRESQL):
        raise ValueError("database names a PostgreSQL server, on which the simulation makes one of its own.")
    open_database(server).close()  # For its message, if the extra is missing.
    import psycopg

    from brain.kernel.store.engines.postgres import Postgres

    # A schema, since a database takes longer to create than most simulations take to run.
    name = f"brain_simulation_{secrets.token_hex(8)}"
    url = f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{name}"
    with psycopg.connect(server, autocommit=True) as db_connection:
        db_connection.execute(f"CREATE SCHEMA {name}")
        try:
            with closing(Postgres(url, is_threaded=False)) as database:
                yield database
        finally:
            db_connection.execute(f"DROP SCHEMA {name} CASCADE")
