"""Ends a host whose thread a handler has kept past its time. Nothing less can take the thread back."""

from __future__ import annotations

import asyncio
import os
import sys
import threading
import time
import traceback
from typing import NoReturn

from brain.kernel.host.host import Host
from brain.kernel.host.turn import Turn
from brain.kernel.log import log

# A handler that returns within this much overtime only fails its try, and its neighbours go on.
_GRACE_SECONDS = 3.0
_PERIOD_SECONDS = 1.0
# What an actor prints goes through a pipe to a thread of its own process, which must live to write it down.
_LAST_WORDS_SECONDS = 0.25


def guard(host: Host) -> asyncio.Task[None]:
    """Run the host, in a process that ends if the host breaks or is blocked."""
    running = asyncio.create_task(host.run())
    running.add_done_callback(_ended)
    arguments = (host, asyncio.get_running_loop(), threading.get_ident())
    threading.Thread(target=_watch, args=arguments, name="watchdog", daemon=True).start()
    return running


def _ended(running: asyncio.Task[None]) -> None:
    if not running.cancelled():
        log.critical("This host broke, and is being replaced.", exc_info=running.exception())
        _exit()


def _watch(host: Host, loop: asyncio.AbstractEventLoop, thread: int) -> None:
    while True:
        time.sleep(_PERIOD_SECONDS)
        turn = host.blocking or _turn_of(host, asyncio.current_task(loop))
        if turn and host.world.clock.elapsed() > turn.deadline + _GRACE_SECONDS:
            stack = "".join(traceback.format_stack(sys._current_frames()[thread], limit=4)).rstrip()
            log.critical("%s has blocked its actor past its time limit, here:\n%s", turn.id, stack)
            _exit()


def _turn_of(host: Host, task: asyncio.Task[None] | None) -> Turn | None:
    return host.awaited_turns.get(task) if task else None


def _exit() -> NoReturn:
    sys.stdout.flush()
    sys.stderr.flush()
    time.sleep(_LAST_WORDS_SECONDS)
    os._exit(1)
