"""The files that belong to a brain beside its database, and their table in a backup."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import chain, groupby
from pathlib import Path

from sqlalchemy import delete, insert, inspect, select

from brain.contracts.core.errors import Refusal
from brain.kernel.store.database import Database
from brain.kernel.store.schema import paths

_PART_BYTES = 16 * 2**20
# That format records none, and its release had this one folder.
_PATHS_OF_0001 = {"stimuli.blob_folder": "blobs"}


def record_paths(database: Database, data: Path, found: Mapping[str, Path]) -> None:
    """A module that does not run keeps its row for as long as its folder is there."""
    with database.altering() as db_connection:
        for name, path in db_connection.execute(select(paths)).all():
            if name in found or not (data / path).exists():
                db_connection.execute(delete(paths).where(paths.c.name == name))
        for name, path in found.items():
            stored = path.relative_to(data) if path.is_relative_to(data) else path
            db_connection.execute(insert(paths).values(name=name, path=str(stored)))


def read_paths(database: Database, data: Path) -> dict[str, Path]:
    with database.snapshot() as db_connection:
        if inspect(db_connection).has_table(paths.name):
            return {name: data / path for name, path in db_connection.execute(select(paths))}
    return {name: data / path for name, path in _PATHS_OF_0001.items() if (data / path).is_dir()}


def pack(backup: Path, folders: Iterable[tuple[str, Path]]) -> int:
    """Returns how many files there were. Hidden ones are drafts, and are left out."""
    with closing(sqlite3.connect(backup)) as db_connection, db_connection:
        db_connection.execute(
            "CREATE TABLE _files (name TEXT, part INT, modified_ns INT, data BLOB, UNIQUE (name, part))"
        )
        count = 0
        for prefix, folder in folders:
            for file in sorted(folder.rglob("[!.]*")):
                with suppress(FileNotFoundError, IsADirectoryError), file.open("rb") as reading:
                    name = f"{prefix}/{file.relative_to(folder)}"
                    modified = os.fstat(reading.fileno()).st_mtime_ns
                    parts = iter(partial(reading.read, _PART_BYTES), b"")
                    rows = ((name, place, modified, part) for place, part in enumerate(chain([b""], parts)))
                    db_connection.executemany("INSERT OR IGNORE INTO _files VALUES (?, ?, ?, ?)", rows)
                    count += 1
        return count


def unpack(backup: Path, target: Path) -> None:
    """Into a folder of the target for each of the names that `pack` was given."""
    with closing(sqlite3.connect(backup)) as db_connection:
        if not db_connection.execute("SELECT 1 FROM sqlite_master WHERE name = '_files'").fetchone():
            return
        rows = db_connection.execute("SELECT name, modified_ns, data FROM _files ORDER BY name, part")
        for (name, modified), parts in groupby(rows, lambda row: row[:2]):
            if not (file := (target / name).resolve()).is_relative_to(target.resolve()):
                raise Refusal("invalid", f"The backup holds a file outside its folders, {name[:200]!a}.")
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(file, "wb", opener=partial(os.open, mode=0o600)) as writing:
                writing.writelines(part for _, _, part in parts)
                writing.flush()
                os.fsync(writing.fileno())
            os.utime(file, ns=(modified, modified))
