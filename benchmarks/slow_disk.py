"""Makes each fsync and fdatasync of a process and its descendants wait first, as on a cloud disk.

A seccomp filter hands those two calls to a supervisor process, which lets each go on after the delay. Syncs
wait side by side, and no other call is stopped. LD_PRELOAD would miss Restate, which is linked statically,
and strace stops every call of a thread that has not synced yet.
"""

from __future__ import annotations

import ctypes
import fcntl
import os
import platform
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from benchmarks.machine import ROOT

# By processor: the numbers of seccomp, fsync and fdatasync.
_SYSCALLS = {"x86_64": (317, 74, 75), "aarch64": (277, 82, 83)}
# These are from linux/prctl.h, linux/filter.h and linux/seccomp.h.
_SET_NO_NEW_PRIVS = 38
_LOAD_WORD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 1 << 3, 1 << 5
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_NOTIFICATION_BYTES = 80
_WAITING_SYNCS_MAX = 256


@contextmanager
def delayed_syncs(seconds: float) -> Iterator[Callable[[], int]]:
    """Yields what counts the syncs so far. A filter cannot be removed, so use this in a child process."""
    listener = _install_filter()
    command = [sys.executable, "-m", __name__, str(listener), str(seconds)]
    with subprocess.Popen(
        command, cwd=ROOT, pass_fds=[listener], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as supervisor:
        os.close(listener)

        def count() -> int:
            assert supervisor.stdin and supervisor.stdout
            supervisor.stdin.write(b"\n")
            return int(supervisor.stdout.readline())

        count()  # It answers once it has started.
        yield count


def _install_filter() -> int:
    seccomp, fsync, fdatasync = _SYSCALLS[platform.machine()]
    instructions = [
        (_LOAD_WORD, 0, 0, 0),
        (_JUMP_IF_EQUAL, 2, 0, fsync),
        (_JUMP_IF_EQUAL, 1, 0, fdatasync),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _NOTIFY),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    listener: int = libc.syscall(seccomp, _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, program)
    if listener < 0:
        reason = os.strerror(ctypes.get_errno())
        raise RuntimeError(f"Syncs cannot be delayed: {reason}. It takes Linux 5.19 or later, with seccomp.")
    return listener


def _supervise(listener: int, seconds: float) -> None:
    count = 0

    def release(notification_id: bytes, due: float) -> None:
        time.sleep(max(0, due - time.monotonic()))
        with suppress(FileNotFoundError):  # The caller was killed meanwhile.
            fcntl.ioctl(listener, _SEND, notification_id + struct.pack("qiI", 0, 0, _CONTINUE))

    def receive() -> None:
        nonlocal count
        threads = ThreadPoolExecutor(_WAITING_SYNCS_MAX)
        while True:
            with suppress(FileNotFoundError, InterruptedError):
                notification = fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION_BYTES))
                count += 1
                threads.submit(release, notification[:8], time.monotonic() + seconds)

    threading.Thread(target=receive, daemon=True).start()
    for _ in sys.stdin:
        print(count, flush=True)


if __name__ == "__main__":
    _supervise(int(sys.argv[1]), float(sys.argv[2]))
