"""`brain backup`, `restore` and `copy`."""

from __future__ import annotations

import os
import shlex
import sqlite3
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tqdm import tqdm

from brain._client.terminal import safe
from brain._runtime.data_files import DataFiles
from brain._runtime.folder import DataFolder
from brain._runtime.keys import keys_in
from brain._runtime.settings import given_settings, stored_database_url
from brain.contracts.core.entries import to_datetime
from brain.contracts.core.errors import Refusal, Unavailable
from brain.kernel.access.vault import id_of_key
from brain.kernel.store.database import SQLITE, Database
from brain.kernel.store.engines import open_database
from brain.kernel.store.engines.sqlite import Sqlite
from brain.kernel.store.maintenance import backups, files
from brain.kernel.store.maintenance.copying import copy_brain, holds_a_brain
from brain.kernel.store.maintenance.setup import format_of, known_formats, with_no_gateway
from brain.kernel.store.sql import StoreUnavailable

_NEXT_START = (
    "It is from an earlier release, so `readings` and the other modules' views come with its next start."
)
_MEMBERS_KEPT = "Members, roles, tokens and passwords are as they were before the restore."
_CREDENTIALS_ENDED = (
    "Every member's credential is revoked, and the next start writes a new token to the data folder. "
    "Check `brain users` and `brain webhooks`, then let each member in with `brain users link NAME`."
)


def backup(options: Namespace) -> None:
    file = Path(options.file).absolute()
    for taken in filter(Path.exists, (file, key_file := _key_file_of(file))):
        raise Refusal("conflict", f"{taken} exists already.", fix="Choose a new name, or remove it first.")
    try:
        # Under another name until it is whole and on the disk.
        with (
            _opened(stored_database_url(options.data, options.database), may_be_standby=True) as source,
            tempfile.TemporaryDirectory(prefix=f".{file.name}-", dir=file.parent) as scratch,
        ):
            draft, data_files = Path(scratch, "draft"), DataFiles(source, given_settings(options.data, None))
            with _counting() as on_rows:
                backups.write_backup(source, draft, time.time_ns() // 1000, on_rows)
            # After the database, so that all that it refers to is there.
            file_count, keys = files.pack(draft, data_files.all_folders()), data_files.keys()
            lacking = [str(folder) for folder in data_files.folders.values() if not folder.is_dir()]
            if backups.sealing_keys(draft) - set(map(id_of_key, keys)):
                lacking.append(f"the key of some protected texts, which is not in {data_files.key_file}")
            if keys:
                DataFolder(file.parent).write(key_file.name, "\n".join(keys))
            backups.add_checksum(draft)
            draft.chmod(0o600)
            _sync(draft)
            draft.rename(file)
        _sync(file.parent)
    except (OSError, sqlite3.Error) as error:
        raise Unavailable(f"{file} cannot be written: {error}.") from None
    with_files = f", with {file_count:,} of its modules' files" if file_count else ""
    print(safe(f"backed up {source.description} to {file}, {file.stat().st_size:,} bytes{with_files}"))
    if keys:
        print(safe(f"Keep {key_file.name} with it. It opens the protected texts."))
    if lacking:
        fix = "Back up where the brain runs, and name its data folder with --data."
        raise Refusal("not_found", f"That backup lacks {' and '.join(lacking)}.", fix=fix)


def restore(options: Namespace) -> None:
    url = stored_database_url(options.data, options.database, must_exist=False)
    settings = given_settings(options.data, None)
    with tempfile.TemporaryDirectory() as scratch:
        backup_at = backups.unpack_backup(Path(options.file), unpacked := Path(scratch, "backup"))
        try:
            DataFolder(settings.data).create()
            with _opened(f"{SQLITE}{unpacked}") as source, _opened(url) as target, with_no_gateway(target):
                with target.snapshot() as reading:
                    if holds_a_brain(reading) and not options.replace:
                        fix = "Add --replace to give up what it holds, perhaps after a `brain backup`."
                        raise Refusal("conflict", f"{target.description} holds a brain.", fix=fix)
                # These only add to what is there, so they can come first.
                with target.altering() as writing:
                    format_of(writing)  # A database that would be refused gets no files.
                _restore_keys(options, unpacked, data_files := DataFiles(target, settings))
                files.unpack(unpacked, data_files.restored)
                with _counting() as on_rows:
                    now, ends = time.time_ns() // 1000, options.revoke_credentials
                    is_kept = backups.restore(source, target, backup_at, now, on_rows, ends_credentials=ends)
                is_old = _lacks_views(source)
        except OSError as error:
            raise Unavailable(
                f"The database is as it was, because a file cannot be written: {error}."
            ) from None
    print(safe(f"restored {target.description} to {to_datetime(backup_at):%Y-%m-%d %H:%M:%S} UTC"))
    print("What happened after that is forgotten, and work that was waiting then will be done again.")
    if is_old:
        print(_NEXT_START)
    print(_MEMBERS_KEPT if is_kept and not ends else _CREDENTIALS_ENDED)


def _restore_keys(options: Namespace, unpacked: Path, data_files: DataFiles) -> None:
    needed = backups.sealing_keys(unpacked) - set(map(id_of_key, data_files.keys()))
    beside = _key_file_of(Path(options.file))
    found = {id_of_key(key): key for key in keys_in(beside)} if needed and beside.exists() else {}
    if needed - found.keys() and not options.without_key:
        fix = (
            f"Copy the brain's key file to {beside}. If it is lost, add --without-key to give those texts up."
        )
        raise Refusal("not_found", "This backup has protected texts, and their key is not here.", fix=fix)
    backups.give_up_texts(unpacked, needed - found.keys())
    if found:
        data_files.add_keys(list(found.values()))


def _key_file_of(backup: Path) -> Path:
    return backup.with_name(f"{backup.name}.key")


def copy(options: Namespace) -> None:
    with (
        _opened(stored_database_url(options.data, options.database)) as source,
        with_no_gateway(source),
        _opened(given_settings(options.data, None).url_of(options.target)) as target,
        with_no_gateway(target),
        target.altering() as writing,
        _counting() as on_rows,
    ):
        if holds_a_brain(writing):
            raise Refusal(
                "conflict", f"{target.description} holds a brain.", fix="Copy to an empty database."
            )
        if isinstance(target, Sqlite):
            target.path.chmod(0o600)
        lacking, is_old = copy_brain(source, writing, on_rows, with_paths=True), _lacks_views(source)
    print(safe(f"copied {source.description} to {target.description}"))
    if is_old:
        print(_NEXT_START)
    if lacking:
        print(safe(f"These views do not work there, so mend their modules first: {', '.join(lacking)}"))
    has_secret = "password" in options.target or options.target.partition("@")[0].count(":") > 1
    print(safe(f"From now on: brain up --database {'URL' if has_secret else shlex.quote(options.target)}"))


def _lacks_views(source: Database) -> bool:
    """A brain that this release has never started has no record of its modules' views."""
    with source.snapshot() as reading:
        return (
            format_of(reading) != known_formats()[0]
            or not reading.exec_driver_sql("SELECT 1 FROM _module_views").first()
        )


@contextmanager
def _opened(url: str, *, may_be_standby: bool = False) -> Iterator[Database]:
    try:
        if url.startswith(SQLITE):
            Path(url.removeprefix(SQLITE)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(open_database(url, may_be_standby=may_be_standby)) as database:
            yield database
    except StoreUnavailable as outage:
        is_damaged = "not a database" in str(outage) or "malformed" in str(outage)
        fix = " Move that file away, with its -wal and -shm, and restore a backup." if is_damaged else ""
        raise Unavailable(f"Nothing was changed, because a database failed. {outage}.{fix}") from None


@contextmanager
def _counting() -> Iterator[Callable[[int], None]]:
    """Shown only on a terminal."""
    with tqdm(bar_format="{n:,} rows", disable=None, leave=False, delay=0.2, mininterval=0.2) as progress:
        yield progress.update


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
