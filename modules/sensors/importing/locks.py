"""Makes one user's replays of a device take turns, or both would find a reading missing and send it."""

from __future__ import annotations

import fcntl
import os
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# Devices share this many locks, since the system searches a file's locks one by one.
_LOCKS = 4096


@contextmanager
def devices_locked(brain_id: str, devices: Iterable[str]) -> Iterator[None]:
    path = os.path.join(tempfile.gettempdir(), f"brain-replay-{os.getuid()}.lock")
    first = zlib.crc32(brain_id.encode()) * _LOCKS
    with open(os.open(path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600), "r+b") as file:
        # In order, so that two runs never wait for each other.
        for place in sorted({first + zlib.crc32(device.encode()) % _LOCKS for device in devices}):
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place)
            except (BlockingIOError, PermissionError):
                print("Waiting for another replay to end.", file=sys.stderr)
                fcntl.lockf(file, fcntl.LOCK_EX, 1, place)
        yield
