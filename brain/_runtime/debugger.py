"""Gives a `breakpoint()` in an actor a pdb prompt in the terminal of `brain up`.

The process that has the terminal lends it over a Unix socket, to one actor at a time.
"""

from __future__ import annotations

import asyncio
import dis
import io
import os
import pdb
import select
import site
import socket
import sys
import sysconfig
import tempfile
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from traceback import walk_stack
from types import FrameType
from typing import Any

from brain.kernel.clock import Clock
from brain.kernel.log import log, subject

# Ray passes on what actors print about ten times a second, and that should come before the prompt.
_PRINTS_SECONDS = 0.15
# What is typed longer after the last prompt than this was not meant for the next.
_TYPING_AHEAD_SECONDS = 1.0
_NOT_USERS = (sysconfig.get_path("stdlib"), *site.getsitepackages(), "<")


class _HeldClock(Clock):
    """It stands still at a prompt, and with it the time limits of all turns in this actor."""

    def __init__(self) -> None:
        self._lost_seconds = 0.0
        self._held_at: float | None = None

    def elapsed(self) -> float:
        return self._held_at or time.monotonic() - self._lost_seconds

    @contextmanager
    def held(self) -> Iterator[None]:
        self._held_at = held_at = self.elapsed()
        try:
            yield
        finally:
            self._lost_seconds, self._held_at = time.monotonic() - held_at, None


_clock = _HeldClock()
_prompt = threading.RLock()  # Handlers on threads may reach breakpoints together.


def held_clock() -> Clock:
    """For a host. Its event loop goes by it too."""
    asyncio.get_running_loop().time = _clock.elapsed  # type: ignore[method-assign]
    return _clock


@contextmanager
def offering_terminal() -> Iterator[str | None]:
    """Yields the socket's path, or None if there is no terminal."""
    if not (os.isatty(0) and os.isatty(1)):
        yield None
        return
    # Only this user can enter the folder. A socket's path must be short.
    with (
        tempfile.TemporaryDirectory(prefix="brain-pdb-", dir="/tmp") as folder,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        listener.bind(path := f"{folder}/socket")
        listener.listen()
        threading.Thread(target=_lend_terminal, args=[listener], name="terminal", daemon=True).start()
        yield path


def _lend_terminal(listener: socket.socket) -> None:
    returned_at = 0.0
    with suppress(OSError, termios.error):
        while True:
            with listener.accept()[0] as actor, suppress(ConnectionError):
                if _is_in_background():
                    continue
                if time.monotonic() - returned_at > _TYPING_AHEAD_SECONDS:
                    termios.tcflush(0, termios.TCIFLUSH)
                actor.sendall(b"\n")
                _relay(actor)
                returned_at = time.monotonic()


def _is_in_background() -> bool:
    """Reading the terminal would then stop the whole brain."""
    with suppress(OSError):
        return os.tcgetpgrp(0) != os.getpgrp()
    return False


def _relay(actor: socket.socket) -> None:
    while True:
        if actor.fileno() in select.select([0, actor.fileno()], [], [])[0]:
            if not (shown := actor.recv(65536)):
                return
            sys.stdout.buffer.write(shown)
            sys.stdout.buffer.flush()
        else:
            actor.sendall(os.read(0, 65536) or b"continue\n")


def catch_breakpoints(path: str | None) -> None:
    """In an actor, where Ray's own hook would wait for a debugger that nobody has started."""
    sys.breakpointhook = partial(_break, path)


def _break(path: str | None, *_: Any, **__: Any) -> None:
    _Debugger(path, caller := sys._getframe(1)).set_trace(caller)


class _Debugger(pdb.Pdb):
    """It stays in the user's code. A stop in the kernel's could hold a lock that all writers need."""

    def __init__(self, path: str | None, first: FrameType) -> None:
        super().__init__(stdout=io.StringIO(), nosigint=True, readrc=False)
        self._path = path
        self._place = f"{first.f_code.co_filename}:{first.f_lineno}"
        self._folder = os.path.dirname(first.f_code.co_filename)  # The user's, even if it is installed.
        self.message("Breakpoint" + "".join(f" in {neuron}" for neuron in subject.get()[:1]) + ".")

    def stop_here(self, frame: FrameType) -> bool:
        return super().stop_here(frame) and self._is_users(frame)

    def user_exception(self, frame: FrameType, exc_info: Any) -> None:
        if self._is_users(frame) and not issubclass(exc_info[0], StopIteration):
            super().user_exception(frame, exc_info)

    def dispatch_return(self, frame: FrameType, arg: Any) -> Any:
        tracer = super().dispatch_return(frame, arg)
        is_awaiting = dis.opname[frame.f_code.co_code[frame.f_lasti]] in ("YIELD_VALUE", "RESUME")
        callers = (caller for caller, _ in walk_stack(frame.f_back)) if frame.f_back else ()
        if self._is_users(frame) and not is_awaiting and not any(map(self._is_users, callers)):
            self.set_continue()  # Or the next step would be in another neuron's turn.
        return tracer

    def interaction(self, frame: FrameType | None, traceback: Any) -> None:
        """It has the terminal only while it stands, since the turn may end at any step."""
        if frame is None or not self._is_users(frame):
            return
        with _prompt, _clock.held(), _borrowed(self._path) as terminal:
            if terminal is None:
                log.warning(
                    "The breakpoint at %s is passed over, since `brain up` has no terminal.", self._place
                )
                self.set_continue()
                return
            unshown: Any = self.stdout
            self.stdin, self.stdout = terminal
            try:
                self.stdout.write(unshown.getvalue())
                super().interaction(frame, traceback)
            except OSError:  # The terminal has gone.
                self.set_continue()
            finally:
                self.stdout = io.StringIO()

    def do_EOF(self, _: str) -> bool:
        self.set_continue()
        return True

    def _is_users(self, frame: FrameType) -> bool:
        file, package = frame.f_code.co_filename, str(frame.f_globals.get("__name__")).partition(".")[0]
        return package != "brain" and (
            os.path.dirname(file) == self._folder or not file.startswith(_NOT_USERS)
        )


@contextmanager
def _borrowed(path: str | None) -> Iterator[tuple[Any, Any] | None]:
    with socket.socket(socket.AF_UNIX) as link:
        try:
            link.connect(path or "")
            time.sleep(_PRINTS_SECONDS)
            is_ours = bool(link.recv(1))
        except OSError:  # Such as on another node.
            is_ours = False
        if not is_ours:
            yield None
            return
        with link.makefile("r", errors="replace") as typed, link.makefile("w", errors="replace") as shown:
            yield typed, shown
