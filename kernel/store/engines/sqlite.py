"""SQLite in WAL mode, synced at every commit, shared by the processes of one machine.

A thread checkpoints ahead of the commits, since a checkpoint inside one keeps all writers waiting. Pages are
small, since a commit rewrites one or two for each neuron.
"""

from __future__ import annotations

import asyncio
import fcntl
import json
import os
import re
import shutil
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Dialect, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from brain.contracts.core.errors import Refusal, Unavailable
from brain.kernel.store.database import Database, Lead, LeaseStatus, Parameters, Result, T
from brain.kernel.store.engines.readers import Readers
from brain.kernel.store.engines.sqlite_arrows import without_arrows
from brain.kernel.store.engines.sqlite_times import Times
from brain.kernel.store.sql import Sql, StoreUnavailable, Violation, outage
from brain.native import rows as native

# Our own writers queue on a file lock, so SQLite waits only for strangers, such as an open sqlite3 shell.
_BUSY_SECONDS = 0.25
_VERSION_MIN = (3, 37)
_HAS_ARROWS = sqlite3.sqlite_version_info >= (3, 38)
_HANDOVER_SECONDS = 0.1
_PEER_SECONDS = 3.0
_ROWS_PER_INSERT = (32, 6)
_INSERT = re.compile(r"INSERT (INTO .+? VALUES) (\([?, ]+\))")
_WAL_BYTES_MAX = 64 * 2**20
# Commits rewrite the same pages, so a checkpoint of this copies little more than one of the default 4 MiB.
_CHECKPOINT_BYTES = 32 * 2**20
_WRITING_SECONDS = 0.15  # Of this process's transactions, between two checkpoints on its thread.
_PRAGMAS = (
    # For a new file. A commit rewrites a page or two for each neuron, however little that has changed.
    "page_size=2048",
    "journal_mode=WAL",
    "cache_size=-32768",
    f"journal_size_limit={_WAL_BYTES_MAX}",
    # Some builds zero each freed page, which writes every delivery to disk a second time.
    "secure_delete=FAST",
    # On macOS a plain sync leaves the data in the drive's cache.
    "fullfsync=ON",
)
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


class _Sql(Sql):
    def __init__(self, db_connection: sqlite3.Connection, dialect: Dialect) -> None:
        super().__init__(dialect)
        self.db_connection = db_connection

    def close(self) -> None:
        self.db_connection.close()

    def _execute(self, text: str, values: list[Any]) -> sqlite3.Cursor:
        return self.db_connection.execute(text, [json.dumps(v) if type(v) is list else v for v in values])

    def _execute_many(self, text: str, rows: Sequence[Sequence[Any]]) -> int:
        count = 0
        for size in _ROWS_PER_INSERT:
            if len(rows) >= size and (widened := _widened(text, size)):
                count += self.db_connection.executemany(widened, native.flatten(rows, size)).rowcount
                rows = rows[len(rows) - len(rows) % size :]
        return (
            count + self.db_connection.executemany(text, native.flatten(rows, 1)).rowcount if rows else count
        )

    def _failure(self, error: Exception) -> StoreUnavailable:
        return (
            Violation(str(error))
            if isinstance(error, sqlite3.IntegrityError | sqlite3.DataError)
            else outage(error)
        )

    def _stream(self, text: str, values: list[Any]) -> Iterable[Any]:
        return self._execute(text, values)


@cache
def _widened(text: str, size: int) -> str | None:
    """An insert of many rows at once, which opens the table and its indexes once for all of them."""
    if not (found := _INSERT.match(text)):
        return None
    # An error ends the whole transaction. OR FAIL spares SQLite the journal for undoing one statement.
    return f"INSERT OR FAIL {found[1]} {', '.join([found[2]] * size)}{text[found.end() :]}"


class Sqlite(Database):
    def __init__(self, path: str, *, is_synced: bool = True) -> None:
        """Only a simulation, which cannot lose power, goes unsynced."""
        if sqlite3.sqlite_version_info < _VERSION_MIN:
            raise Unavailable(
                f"Brain needs SQLite {'.'.join(map(str, _VERSION_MIN))} or later, and this Python has SQLite "
                f"{sqlite3.sqlite_version}. Use a newer Python, as from `uv python install`, or PostgreSQL."
            )
        self._pragmas = (*_PRAGMAS, f"synchronous={'FULL' if is_synced else 'OFF'}")
        self.path = Path(path).absolute()
        self.description = str(self.path)
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)), creator=self._connect, poolclass=NullPool
        )
        self._write_lock = asyncio.Lock()
        self._lock_thread = ThreadPoolExecutor(1, "sqlite-lock")
        self._fetching: Future[None] | None = None
        self._scanners = Readers(2, "sqlite-scan", self._open)
        self._checkpointer = Readers(1, "sqlite-checkpoint", self._open)
        self._checkpointing: Future[None] | None = None
        self._is_synced, self._seconds_written = is_synced, 0.0

    @cached_property
    def reader(self) -> _Sql:
        return self._open()

    async def scan(self, work: Callable[[Sql], T]) -> T:
        return await self._scanners.run(work)

    def _open(self) -> _Sql:
        try:
            return _Sql(self._connect(), self._engine.dialect)
        except sqlite3.Error as error:
            raise StoreUnavailable(f"{self.path}: {error}") from error

    async def write(self, work: Callable[[Sql], T]) -> T:
        # The transaction runs on the event loop. On a thread it would win back the GIL after every row.
        async with self._write_lock:
            await self._queue_for_lock()
            began = time.monotonic()
            try:
                self._sign(os.getpid())
                sql = self.reader
                sql.run_text("BEGIN IMMEDIATE")
                try:
                    result = work(sql)
                    sql.run_text("COMMIT")
                    self._checkpoint_ahead(time.monotonic() - began)
                    return result
                except BaseException:
                    with suppress(sqlite3.Error):
                        sql.db_connection.rollback()
                    raise
            finally:
                self._sign(0)
                fcntl.flock(self._lock_file, fcntl.LOCK_UN)

    def _checkpoint_ahead(self, seconds_written: float) -> None:
        """The checkpoint inside a commit keeps all writers waiting, so a thread does most of it first."""
        self._seconds_written += seconds_written
        is_due = self._is_synced and self._seconds_written >= _WRITING_SECONDS
        if is_due and (self._checkpointing is None or self._checkpointing.done()):
            self._seconds_written, self._checkpointing = 0.0, self._checkpointer.submit(_checkpoint)

    def is_locked_by(self, pid: int) -> bool:
        return os.pread(self._lock_file, 8, 0) == pid.to_bytes(8)

    def _sign(self, pid: int) -> None:
        with suppress(OSError):  # The disk may be full.
            os.pwrite(self._lock_file, pid.to_bytes(8), 0)

    async def _queue_for_lock(self) -> None:
        """SQLite's own waiters sleep and poll. The kernel wakes one that waits for a file lock at once."""
        # A thread that a cancelled writer left waiting shares our lock, and would give it back under us.
        if self._fetching is None or self._fetching.done():
            with suppress(BlockingIOError):
                return fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        while True:
            handover = _Handover(self._lock_file)
            self._fetching = self._lock_thread.submit(handover.fetch)
            await handover.is_offered.wait()
            if handover.accept():
                self._fetching = None
                return None

    @contextmanager
    def altering(self) -> Iterator[Connection]:
        # A descriptor of its own, so that this process's other writers wait too.
        lock_file = self._open_lock_file()
        try:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            with self._engine.begin() as db_connection:
                db_connection.exec_driver_sql("PRAGMA busy_timeout=10000")
                db_connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield db_connection
        except DBAPIError as error:
            raise StoreUnavailable(f"{self.path}: {error.orig}") from error
        finally:
            os.close(lock_file)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db_connection:
                db_connection.exec_driver_sql("BEGIN")
                yield db_connection
        except DBAPIError as error:
            raise StoreUnavailable(f"{self.path}: {error.orig}") from error

    def lead(self) -> Lead:
        return _FileLead(f"{self.path}-lead")

    def used_bytes(self, sql: Sql) -> int:
        pages, free, size = (
            sql.run_text(f"PRAGMA {name}").fetchall()[0][0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        return int((pages - free) * size)

    def disk_bytes(self) -> tuple[int, int]:
        usage = shutil.disk_usage(self.path)
        return usage.total, usage.free

    def wal_bytes(self) -> int:
        with suppress(FileNotFoundError):
            return os.stat(f"{self.path}-wal").st_size
        return 0

    def old_reader(self, sql: Sql) -> str | None:
        if (size := self.wal_bytes()) <= 2 * _WAL_BYTES_MAX:
            return None
        # One large commit makes the file as large, but then all of it can be copied into the database.
        ((is_busy, pages, copied),) = sql.run_text("PRAGMA wal_checkpoint(PASSIVE)")
        if is_busy or 2 * copied >= pages:
            return None
        return (
            f"The write-ahead log has grown to {size / 2**20:,.0f} MiB, since a transaction is open. "
            f"End it in the program that reads {self.path.name}, such as a sqlite3 shell."
        )

    @contextmanager
    def query(self, text: str, parameters: Parameters, seconds_max: float) -> Iterator[Result]:
        deadline, times = time.monotonic() + seconds_max, None
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as db_connection:
                db_connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 64 * 2**20)
                db_connection.set_authorizer(_allow_reading)
                db_connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
                times = Times(
                    db_connection, text := text if _HAS_ARROWS else without_arrows(text), parameters
                )
                cursor = db_connection.execute(rewritten := times.rewritten(), parameters)
                columns = [column[0] for column in cursor.description or ()]
                yield columns if rewritten == text else list(map(times.as_written, columns)), cursor
        except (sqlite3.Error, ValueError, OverflowError) as error:
            if times and times.refusal:
                raise times.refusal from None
            if time.monotonic() > deadline:
                raise TimeoutError from None
            if any(word in str(error) for word in ("not authorized", "denied", "readonly", "cannot modify")):
                raise PermissionError from None
            raise Refusal("invalid", f"The query failed: {str(error).rstrip('.')}.") from None

    def close(self) -> None:
        self._lock_thread.shutdown(wait=False, cancel_futures=True)
        self._scanners.close()
        self._checkpointer.close()
        if "reader" in vars(self):
            vars(self).pop("reader").close()
        if "_lock_file" in vars(self):
            os.close(vars(self).pop("_lock_file"))

    @cached_property
    def _lock_file(self) -> int:
        return self._open_lock_file()

    def _open_lock_file(self) -> int:
        return os.open(f"{self.path}-writers", os.O_CREAT | os.O_RDWR, 0o600)

    def _connect(self) -> sqlite3.Connection:
        db_connection = sqlite3.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        if not _HAS_ARROWS:
            rewrite_views(db_connection)
        for pragma in self._pragmas:
            db_connection.execute(f"PRAGMA {pragma}")
        ((page_bytes,),) = db_connection.execute("PRAGMA page_size")
        db_connection.execute(f"PRAGMA wal_autocheckpoint={_CHECKPOINT_BYTES // page_bytes}")
        return db_connection


class _Handover:
    """A thread waits for the lock, and gives it back unless the event loop comes for it.

    Otherwise a handler that blocks the loop meanwhile would stop every writer of the database.
    """

    def __init__(self, lock_file: int) -> None:
        self._lock_file = lock_file
        self._loop = asyncio.get_running_loop()
        self._decision = threading.Lock()  # Whichever side takes it decides.
        self._is_accepted = threading.Event()
        self.is_offered = asyncio.Event()

    def fetch(self) -> None:
        fcntl.flock(self._lock_file, fcntl.LOCK_EX)
        with suppress(RuntimeError):  # The loop may be closed.
            self._loop.call_soon_threadsafe(self.is_offered.set)
        if not self._is_accepted.wait(_HANDOVER_SECONDS) and self._decision.acquire(blocking=False):
            fcntl.flock(self._lock_file, fcntl.LOCK_UN)

    def accept(self) -> bool:
        is_ours = self._decision.acquire(blocking=False)
        self._is_accepted.set()
        return is_ours


class _FileLead:
    """The leader holds a lock on a file. The others touch the file, so that it knows of them."""

    lapse_seconds = 0.0

    def __init__(self, path: str) -> None:
        self._path = path
        self._file: int | None = None

    async def claim(self) -> LeaseStatus:
        if self._file is None:
            self._file = os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.utime(self._file)
            return LeaseStatus(is_leading=False, has_peers=True)
        return LeaseStatus(True, has_peers=time.time() - os.fstat(self._file).st_mtime < _PEER_SECONDS)

    async def resign(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file = None

    async def tell(self, hint: str) -> None:
        pass

    async def listen(self) -> AsyncIterator[str]:
        return
        yield


def rewrite_views(db_connection: sqlite3.Connection) -> None:
    """SQLite 3.37 opens no file that has an arrow in a view, unless it is told to pass over errors."""
    db_connection.execute("PRAGMA writable_schema=ON")
    for name, text in db_connection.execute(
        "SELECT name, sql FROM sqlite_master WHERE type = 'view'"
    ).fetchall():
        if (plain := without_arrows(text)) != text:
            db_connection.execute("UPDATE sqlite_master SET sql = ? WHERE name = ?", [plain, name])
    db_connection.execute("PRAGMA writable_schema=RESET")


def _checkpoint(sql: Sql) -> None:
    """Nobody hears of its errors, which the next commit's own checkpoint meets too."""
    sql.run_text("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def _allow_reading(action: int, subject: str | None, *_: str | None) -> int:
    # A table-valued function, such as json_each, announces itself as an update of the schema.
    harmless = action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master"
    described = action == sqlite3.SQLITE_PRAGMA and subject in ("table_info", "table_list")
    return sqlite3.SQLITE_OK if action in _READING or harmless or described else sqlite3.SQLITE_DENY
