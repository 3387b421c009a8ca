"""A backup is one SQLite file, whichever database it is of. Plain `sqlite3` can query its views."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing
from io import BufferedIOBase
from pathlib import Path

from brain.contracts.core.errors import Refusal
from brain.kernel.store.database import Database
from brain.kernel.store.engines.sqlite import Sqlite, rewrite_views
from brain.kernel.store.maintenance.copying import copy_brain
from brain.kernel.store.maintenance.restored_members import Access, end_credentials
from brain.kernel.store.maintenance.restoring import mark_restored
from brain.kernel.store.maintenance.setup import migrate, prepare
from brain.kernel.store.sql import StoreUnavailable

_HEADER_BYTES, _CHECKSUM_AT, _MARK_AT, _MARK = 100, 60, 68, b"Brn1"


def write_backup(source: Database, file: Path, now_us: int, on_rows: Callable[[int], None]) -> None:
    try:
        if isinstance(source, Sqlite):
            with closing(sqlite3.connect(source.path)) as db_connection:
                db_connection.execute("VACUUM INTO ?", [str(file)])
        else:
            with closing(Sqlite(str(file), is_synced=False)) as target, target.altering() as writing:
                copy_brain(source, writing, on_rows)
        with closing(sqlite3.connect(file, isolation_level=None)) as db_connection:
            db_connection.execute("PRAGMA journal_mode=DELETE")
            db_connection.execute("REPLACE INTO _counters (name, value) VALUES ('backup_at', ?)", [now_us])
    except sqlite3.Error as error:
        raise StoreUnavailable(f"{source.description}: {error}") from error


def add_checksum(file: Path) -> None:
    """In two fields of the header that SQLite leaves to applications."""
    with file.open("r+b") as writing:
        for offset, value in ((_CHECKSUM_AT, _checksum(writing)), (_MARK_AT, _MARK)):
            writing.seek(offset)
            writing.write(value)


def _require_undamaged(file: Path) -> None:
    with file.open("rb") as reading:
        header = reading.read(_HEADER_BYTES)
        if header[_MARK_AT:][:4] == _MARK and header[_CHECKSUM_AT:][:4] != _checksum(reading):
            raise sqlite3.DatabaseError(
                "it was cut short or changed since. If you changed it, run PRAGMA application_id = 0 on it"
            )


def _checksum(file: BufferedIOBase) -> bytes:
    file.seek(_HEADER_BYTES)
    return hashlib.file_digest(file, "sha256").digest()[:4]


def unpack_backup(file: Path, copy: Path) -> int:
    """Check a backup, and bring a copy of it up to this release's format. Returns when it was made."""
    try:
        _require_undamaged(file)
        with (
            closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as db_connection,
            closing(sqlite3.connect(copy)) as target,
        ):
            db_connection.backup(target)
        with closing(sqlite3.connect(copy, isolation_level=None)) as db_connection:
            rewrite_views(db_connection)
            if (verdict := db_connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(" ".join(verdict.split()))
            found = db_connection.execute("SELECT value FROM _counters WHERE name = 'backup_at'").fetchone()
            db_connection.execute("DELETE FROM _counters WHERE name = 'backup_at'")
            db_connection.execute("PRAGMA application_id = 0")
            # A plain copy of a brain's file will do too.
            found = (
                found or db_connection.execute("SELECT coalesce(max(updated_at), 0) FROM _neurons").fetchone()
            )
    except (sqlite3.Error, OSError) as error:
        cause = error if file.is_file() else "there is no such file"
        raise Refusal(
            "invalid", f"{file} cannot be read as a backup: {cause}.", fix="Nothing was changed."
        ) from None
    with closing(Sqlite(str(copy), is_synced=False)) as unpacked:
        prepare(unpacked)
    return int(found[0])


def sealing_keys(backup: Path) -> set[str]:
    """The ids of the keys that its protected texts need."""
    with closing(sqlite3.connect(backup)) as db_connection:
        rows = db_connection.execute("SELECT DISTINCT substr(text, 1, 8) FROM _protected")
        return {key for (key,) in rows if key}


def give_up_texts(backup: Path, key_ids: set[str]) -> None:
    with closing(sqlite3.connect(backup)) as db_connection, db_connection:
        db_connection.executemany("DELETE FROM _protected WHERE substr(text, 1, 8) = ?", zip(key_ids))


def restore(
    unpacked: Database,
    target: Database,
    backup_at_us: int,
    now_us: int,
    on_rows: Callable[[int], None],
    *,
    ends_credentials: bool = False,
) -> bool:
    """Returns whether the target had members of this brain, who are then kept as they are today."""
    with target.altering() as writing:
        migrate(writing)
        today = Access(writing)
        copy_brain(unpacked, writing, on_rows)
        is_kept = today.put_back(writing, backup_at_us, now_us)
        mark_restored(writing, now_us, backup_at_us)
        if ends_credentials or not is_kept:
            end_credentials(writing)
    return is_kept
