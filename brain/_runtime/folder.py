"""The data folder, which one brain holds at a time, through one gateway or several."""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from brain._client.discovery import URL_FILE
from brain.contracts.core.errors import Unavailable

DATABASE_FILE = "database"  # Names the database, if that is not in the folder.
MODULES_FILE = "modules"  # The sources of the last start, as JSON.
RAY_TOKEN_FILE = "ray-token"

_LOCK_FILE = "lock"
_RAY_FOLDER_FILE = "ray-folder"
_RAY_FOLDER_PREFIX = "brain-ray-"
# Ray adds about 65 bytes to make its sockets' paths, which may have 103.
_RAY_PARENT_BYTES_MAX = 16


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    def create(self) -> None:
        if not self.path.exists():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / ".gitignore").write_text("*\n")

    @contextmanager
    def held(self, *, admits_others: bool = False, joins: bool = False) -> Iterator[None]:
        """The kernel drops the lock when the process ends, so no crash leaves it behind.

        One that `joins` shares the folder with holders that admit others.
        """
        try:
            self.create()
            lock = os.open(self.path / _LOCK_FILE, os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise Unavailable(
                f"{self.path} cannot be the data folder: {error.strerror}. Use --data."
            ) from None
        try:
            if _locks(lock, fcntl.LOCK_EX):
                self.remove(URL_FILE)
                if admits_others:
                    fcntl.flock(lock, fcntl.LOCK_SH)
            elif not (joins and _locks(lock, fcntl.LOCK_SH)):
                raise Unavailable(
                    f"A brain is already running on {self.path}, as process {self.read(_LOCK_FILE)}. "
                    "Use that one, stop it first, or give this one another folder with --data. "
                    "To replace it with no downtime, start this one with --standby."
                )
            os.ftruncate(lock, 0)
            os.write(lock, f"{os.getpid()}\n".encode())
            try:
                yield
            finally:
                if _locks(lock, fcntl.LOCK_EX):
                    self.remove(URL_FILE)
                    self.remove(RAY_TOKEN_FILE)
        finally:
            os.close(lock)

    def read(self, name: str) -> str | None:
        try:
            return (self.path / name).read_text().strip()
        except FileNotFoundError:
            return None

    def write(self, name: str, text: str) -> None:
        """Whole or not at all, and readable by this user alone."""
        descriptor, draft = tempfile.mkstemp(dir=self.path, prefix=f".{name}-")
        with open(descriptor, "w") as file:
            file.write(f"{text}\n")
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, self.path / name)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def ray_folder(self) -> Iterator[Path]:
        """Ray's logs and sockets. What a killed brain left is removed by the next."""
        for number in count(1):  # Each gateway on this folder has a Ray, and holds a file that names it.
            name = _RAY_FOLDER_FILE + f"-{number}" * (number > 1)
            note = os.open(self.path / name, os.O_CREAT | os.O_RDWR, 0o600)
            if _locks(note, fcntl.LOCK_EX):
                break
            os.close(note)
        left = self.read(name)
        if left and Path(left).name.startswith(_RAY_FOLDER_PREFIX) and self._is_ours(Path(left)):
            shutil.rmtree(left, ignore_errors=True)
        parent = tempfile.gettempdir()
        folder = Path(
            tempfile.mkdtemp(
                prefix=_RAY_FOLDER_PREFIX, dir=parent if len(parent) <= _RAY_PARENT_BYTES_MAX else "/tmp"
            )
        )
        (folder / "owner").write_text(str(self.path))
        (self.path / name).write_text(f"{folder}\n")
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            self.remove(name)
            os.close(note)

    def _is_ours(self, ray_folder: Path) -> bool:
        """A copy of a running brain's folder names that brain's Ray."""
        return DataFolder(ray_folder).read("owner") == str(self.path)


def _locks(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
