"""Gives a `breakpoint()` in an actor a pdb prompt in the terminal of `brain up`.

The process that has the terminal lends it over a Unix socket, to one actor at a time.
"""

from __future__ import annotations

import asyncio
import os
import select
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import FrameType
from typing import Any

from brain.kernel.clock import Clock
from brain.kernel.log import log, subject

# Ray passes on what actors print about ten times a second, and that should come before the prompt.
_PRINTS_SECONDS = 0.25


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
    with suppress(OSError):
        while True:
            with listener.accept()[0] as actor, suppress(ConnectionError):
                if _is_in_background():
                    continue
                actor.sendall(b"\n")
                _relay(actor)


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
    import pdb

    class Debugger(pdb.Pdb):
        def interaction(self, frame: FrameType | None, traceback: Any) -> None:
            """It has the terminal only while it stands, since the turn may end at any step."""
            with _prompt, _clock.held(), _borrowed(path) as terminal:
                if terminal is None:
                    log.warning(
                        "The breakpoint at %s is passed over, since `brain up` has no terminal.", place
                    )
                    self.set_continue()
                    return
                self.stdin, self.stdout = terminal
                if self.intro_line:
                    self.message(self.intro_line)
                self.intro_line = ""
                super().interaction(frame, traceback)

        def do_EOF(self, _: str) -> bool:
            self.set_continue()
            return True

        intro_line = "Breakpoint" + "".join(f" in {neuron}" for neuron in subject.get()[:1]) + "."

    caller = sys._getframe(1)
    place = f"{caller.f_code.co_filename}:{caller.f_lineno}"
    debugger = Debugger(
        stdout=sys.stdout, nosigint=True, readrc=False, skip=["brain.*", "asyncio.*", "concurrent.*"]
    )
    debugger.set_trace(caller)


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
