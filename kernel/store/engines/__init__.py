"""SQLite and PostgreSQL behind the one interface `Database`."""

from brain.contracts.core.errors import Unavailable
from brain.kernel.store.database import SQLITE, Database


def open_database(url: str, *, may_be_standby: bool = False) -> Database:
    if url.startswith(SQLITE):
        from brain.kernel.store.engines.sqlite import Sqlite

        return Sqlite(url.removeprefix(SQLITE))
    try:
        from brain.kernel.store.engines.postgres import Postgres
    except ImportError as error:
        raise Unavailable(
            f'PostgreSQL needs an extra: pip install "durable-brain[postgres]" ({error})'
        ) from None
    return Postgres(url, may_be_standby=may_be_standby)
