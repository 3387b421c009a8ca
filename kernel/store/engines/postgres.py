"""PostgreSQL through psycopg. No connection keeps state between transactions, so a pooler may share them.

A batch is one JSON parameter. `COPY` is a tenth faster, but a process that stalls in it is not idle, and so
would keep its locks.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.exc import DBAPIError

from brain.contracts.core.errors import Unavailable
from brain.kernel.store.database import Database, Lead, Parameters, Result, T, split_schema, with_schema
from brain.kernel.store.engines.postgres_lease import PostgresLease
from brain.kernel.store.engines.postgres_query import user_query
from brain.kernel.store.engines.readers import Readers
from brain.kernel.store.sql import PAGE_BYTES_MAX, Sql, StoreUnavailable, Unreachable, Violation, outage

# A URL may override these. They bound how long a server that has vanished is waited for.
_DEFAULTS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
}
# The server ends a writer that stalls, which frees its locks. A commit is synced whatever the default is.
_BEGIN = """BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = 3000; SET LOCAL lock_timeout = 5000;
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"""
# The outbox changes too fast for statistics, so the server overrates a query, and compiles it for far longer
# than it runs. A scan takes one core, and a read does not wait long for a lock.
# A pooler gives a process id of its own, and so its connections are left as they are.
_SET_UP = """SELECT set_config('jit', 'off', false), set_config('lock_timeout', '2000', false),
        set_config('max_parallel_workers_per_gather', '0', false)
    WHERE pg_backend_pid() = $1"""
_PAGE = f"""SELECT * FROM (
        SELECT *, sum(octet_length(body)) OVER (ROWS UNBOUNDED PRECEDING) - octet_length(body) AS bytes_before
        FROM (%s) AS wanted
    ) AS counted WHERE bytes_before <= {PAGE_BYTES_MAX}"""
# A transaction takes this lock before it draws a position, and keeps it until its entries are visible.
_WRITERS = """SELECT virtualtransaction FROM pg_locks
    WHERE relation = CAST('{}_entries' AS regclass) AND mode = 'RowExclusiveLock'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
# Files do not shrink when rows are deleted, so journals, tables and the outbox are reckoned by the row.
_ENTRY_OVERHEAD_BYTES = 400
_USED_BYTES = f"""SELECT
    (SELECT coalesce(sum(incoming_bytes + outgoing_bytes), 0)
        + {_ENTRY_OVERHEAD_BYTES} * coalesce(sum(incoming + outgoing), 0) FROM {{0}}_neurons)
    - (SELECT coalesce(sum(bytes + {_ENTRY_OVERHEAD_BYTES} * entries), 0) FROM {{0}}_trimmed)
    + (SELECT coalesce(sum(octet_length(body) + {_ENTRY_OVERHEAD_BYTES}), 0) FROM {{0}}_deliveries)
    + (SELECT coalesce(sum(bytes), 0) FROM {{0}}_segments)
    + (SELECT sum(pg_total_relation_size(CAST('{{0}}' || name AS regclass))) FROM unnest(
        ARRAY['_neurons', '_items', '_indexed', '_delayed', '_dead', '_receipts', '_marks', '_trimmed']
        || ARRAY(SELECT unnest(ARRAY['_labels_', '_hours_']) || name FROM {{0}}_tables)) AS name)"""
_OLD_READER = """SELECT pid, age(backend_xmin) FROM pg_stat_activity
    WHERE datname = current_database() AND usesysid IS NOT NULL AND age(backend_xmin) > 5000
    ORDER BY 2 DESC LIMIT 1"""
_SPARE_CONNECTIONS = """SELECT least(
        CAST(current_setting('max_connections') AS int) - count(datid)
            - CAST(current_setting('superuser_reserved_connections') AS int)
            - coalesce(CAST(current_setting('reserved_connections', true) AS int), 0),
        (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user)
            - count(*) FILTER (WHERE usename = session_user),
        (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database())
            - count(*) FILTER (WHERE datname = current_database())
    ) FROM pg_stat_activity"""
_RIGHTS = """SELECT current_user, current_schema() IS NOT NULL,
    has_schema_privilege(current_schema(), 'CREATE'), to_regclass('_format') IS NOT NULL"""
_ALTERING_LOCK = int.from_bytes(b"brain")

_RULES_LOCK = int.from_bytes(b"rule")
_LOCK_RULES = f"SELECT pg_advisory_xact_lock%s({_RULES_LOCK}, hashtext(current_schema()))"
# Broken constraints, values that do not fit, limits of a row, and what a trigger raises.
_VIOLATIONS = ("22", "23", "54", "P0")
# Lost connections, deadlocks, want of room or of a lock, and shutdowns, which a trigger may meet too.
_PASSING = ("08", "25", "40", "53", "55", "57", "58")

_DIALECT = PGDialect_psycopg(paramstyle="numeric_dollar", dbapi=psycopg)  # type: ignore[no-untyped-call]


class _Sql(Sql):
    def __init__(self, connect: Callable[..., psycopg.Connection[Any]], schema: str | None) -> None:
        super().__init__(_DIALECT, schema)
        self._connect = connect
        self._db_connection: psycopg.Connection[Any] | None = None
        self.is_pooled = False

    def close(self) -> None:
        if self._db_connection:
            self._db_connection.close()

    def lock_rules(self, *, to_change: bool) -> None:
        # Not a lock on their rows, whose readers could keep a writer waiting for ever.
        self.run_text(_LOCK_RULES % ("" if to_change else "_shared"))

    def _failure(self, error: Any) -> StoreUnavailable:
        state, is_from_trigger = error.sqlstate or "", " function " in (error.diag.context or "")
        if state.startswith(_VIOLATIONS) or (is_from_trigger and not state.startswith(_PASSING)):
            return Violation(error.diag.message_primary)  # The details quote the row, which may be private.
        if not state and isinstance(error, psycopg.OperationalError):
            return Unreachable(*outage(error).args)
        return outage(error)

    def _execute(self, text: str, values: list[Any]) -> Any:
        known = self._db_connection
        if known and not known.closed:
            is_in_transaction = known.pgconn.transaction_status != psycopg.pq.TransactionStatus.IDLE
            try:
                return known.execute(text, values or None)
            except psycopg.Error:
                # A server that has restarted is noticed only now. Outside a transaction nothing is lost.
                if is_in_transaction or not known.closed:
                    raise
        self._db_connection = fresh = self._connect(autocommit=True, cursor_factory=psycopg.RawCursor)
        self.is_pooled = not fresh.execute(_SET_UP, [fresh.info.backend_pid]).rowcount
        return fresh.execute(text, values or None)

    def _execute_many(self, text: str, rows: Sequence[Sequence[Any]]) -> int:
        assert self._db_connection is not None, "only inside a transaction"
        cursor = self._db_connection.cursor()
        cursor.executemany(text, rows)
        return cursor.rowcount

    def _stream(self, text: str, values: list[Any]) -> Iterable[Any]:
        return [row[:-1] for row in self._execute(_PAGE % text, values).fetchall()]

    @staticmethod
    def _size(body: Any, /) -> int:
        return len(body) if body.isascii() else len(body.encode())


class Postgres(Database):
    def __init__(self, url: str, *, is_threaded: bool = True, may_be_standby: bool = False) -> None:
        """Only a simulation, which must replay, writes on the event loop."""
        url, self._schema = split_schema(url)
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:  # Its text may quote the password.
            raise Unavailable("Write the database like postgresql://user:password@host:5432/name.") from None
        if not may_be_standby and given.get("target_session_attrs") != "primary":
            # After a switchover the old address may answer as a standby, and a reader would stay with it.
            given["target_session_attrs"] = "read-write"
        # Only for one transaction, since a pooler would pass a session's setting on to others.
        self._set_path = f'SET LOCAL search_path = "{self._schema}"' if self._schema else ""
        self._prefix = f'"{self._schema}".' if self._schema else ""
        self._options: dict[str, Any] = {
            **_DEFAULTS,
            "application_name": f"brain {os.getpid()}",
            **given,
            "client_encoding": "utf8",
        }
        place = ":".join(str(given[key]) for key in ("host", "port") if key in given)
        self.description = f"postgresql://{place}/{given.get('dbname', '')}"
        self.description = with_schema(self.description, self._schema)
        # A prepared statement would outlive a pooler's transaction, and keep the plan of an empty table.
        self._connect = partial(psycopg.connect, prepare_threshold=None, **self._options)
        connect = partial(_Sql, self._connect, self._schema)
        self._reader, self._writer = connect(), connect()
        self._thread = ThreadPoolExecutor(1, "postgres-writer") if is_threaded else None
        # Apart, so that slow reads hold up no quick ones, and neither costs the lease.
        self._readers = Readers(3, "postgres-read", connect)
        self._scanners = Readers(2, "postgres-scan", connect)
        self._leasing = Readers(1, "postgres-lease", connect)

    @property
    def reader(self) -> Sql:
        return self._reader

    async def read(self, work: Callable[[Sql], T]) -> T:
        return await self._readers.run(work) if self._thread else work(self._reader)

    async def scan(self, work: Callable[[Sql], T]) -> T:
        return await self._scanners.run(work)

    async def write(self, work: Callable[[Sql], T]) -> T:
        if self._thread is None:
            return self._transact(work)
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._transact, work)

    def _transact(self, work: Callable[[Sql], T]) -> T:
        sql = self._writer
        try:
            sql.run_text(f"{_BEGIN}; {self._set_path}")
            result = work(sql)
            sql.run_text("COMMIT")
            return result
        except StoreUnavailable:
            sql.close()
            raise
        except BaseException:
            with suppress(StoreUnavailable):
                sql.run_text("ROLLBACK")
            raise

    async def wait_for_writers(self) -> None:
        def read_writers(sql: Sql) -> set[Any]:
            return set(sql.run_text(_WRITERS.format(self._prefix)))

        writers = await self.read(read_writers)
        while writers:
            await asyncio.sleep(0.002)
            writers &= await self.read(read_writers)

    @contextmanager
    def altering(self) -> Iterator[Connection]:
        with self._transaction("READ COMMITTED") as db_connection:
            if (encoding := db_connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
                raise StoreUnavailable(
                    f"{self.description} is in {encoding}. Create it with ENCODING 'UTF8'."
                )
            db_connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ALTERING_LOCK})")
            self._provide_schema(db_connection)
            yield db_connection

    def _provide_schema(self, db_connection: Connection) -> None:
        role, is_there, may_create, holds_brain = db_connection.exec_driver_sql(_RIGHTS).one()
        if holds_brain or may_create:
            return
        if self._schema and not is_there:
            with suppress(DBAPIError):
                db_connection.exec_driver_sql(f'CREATE SCHEMA "{self._schema}"')
                return
        wanted = self._schema or "brain"
        raise Unavailable(
            f"The role {role} may not create tables in the schema {self._schema or 'public'} of "
            f"{self.description}. Have an administrator run `CREATE SCHEMA {wanted} AUTHORIZATION {role}`, "
            f'or use another schema of that role, and name it in brain.toml: [brain] schema = "{wanted}".'
        )

    def snapshot(self) -> AbstractContextManager[Connection]:
        return self._transaction("REPEATABLE READ")

    def query(self, text: str, parameters: Parameters, seconds_max: float) -> AbstractContextManager[Result]:
        return user_query(self._connect, self._set_path, text, parameters, seconds_max)

    def lead(self) -> Lead:
        return PostgresLease(self._leasing, self._options)

    def used_bytes(self, sql: Sql) -> int:
        return int(sql.run_text(_USED_BYTES.format(self._prefix)).fetchone()[0])

    def old_reader(self, sql: Sql) -> str | None:
        for pid, age in sql.run_text(_OLD_READER):
            return (
                f"PostgreSQL's process {pid} has had a transaction open for the last {age:,} commits, so "
                f"dead rows pile up and slow each read. End it, or run SELECT pg_terminate_backend({pid})."
            )
        return None

    def spare_connections(self, sql: Sql) -> int | None:
        (spare,) = sql.run_text(_SPARE_CONNECTIONS).fetchone()
        return None if isinstance(sql, _Sql) and sql.is_pooled else int(spare)

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(cancel_futures=True)
        for part in (self._readers, self._scanners, self._leasing, self._reader, self._writer):
            part.close()

    @contextmanager
    def _transaction(self, isolation: str) -> Iterator[Connection]:
        engine = create_engine(
            "postgresql+psycopg://", creator=self._connect, poolclass=NullPool, isolation_level=isolation
        )
        try:
            with engine.begin() as db_connection:
                if self._set_path:
                    db_connection.exec_driver_sql(self._set_path)
                yield db_connection
        except DBAPIError as error:
            raise outage(error.orig) from error
