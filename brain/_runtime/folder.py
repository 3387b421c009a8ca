"""The data folder, which one `brain up` holds at a time."""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brain._client.discovery import URL_FILE
from brain.contracts.core.errors import Unavailable

DATABASE_FILE = "database"  # Names the database, if that is not in the folder.
MODULES_FILE = "modules"  # The sources of the last start, as JSON.
RAY_TOKEN_FILE = "ray-token"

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
    def held(self) -> Iterator[None]:
        """The kernel drops the lock when the process ends, so no crash leaves it behind."""
        try:
            self.create()
            lock = os.open(self.path / "lock", os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise Unavailable(
                f"{self.path} cannot be the data folder: {error.strerror}. Use --data."
            ) from None
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Unavailable(
                    f"A brain is already running on {self.path}, as process {self.read('lock')}. "
                    "Use that one, stop it first, or give this one another folder with --data."
                ) from None
            os.ftruncate(lock, 0)
            os.write(lock, f"{os.getpid()}\n".encode())
            self.remove(URL_FILE)
            yield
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
        left = self.read(_RAY_FOLDER_FILE)
        if left and Path(left).name.startswith(_RAY_FOLDER_PREFIX) and self._is_ours(Path(left)):
            shutil.rmtree(left, ignore_errors=True)
        parent = tempfile.gettempdir()
        folder = Path(
            tempfile.mkdtemp(
                prefix=_RAY_FOLDER_PREFIX, dir=parent if len(parent) <= _RAY_PARENT_BYTES_MAX else "/tmp"
            )
        )
        (folder / "owner").write_text(str(self.path))
        self.write(_RAY_FOLDER_FILE, str(folder))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            self.remove(_RAY_FOLDER_FILE)

    def _is_ours(self, ray_folder: Path) -> bool:
        """A copy of a running brain's folder names that brain's Ray."""
        return DataFolder(ray_folder).read("owner") == str(self.path)
