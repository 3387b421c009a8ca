"""Stands in for the operating system, which ends a dead process's work and frees its ports."""

from __future__ import annotations

import asyncio
import socket
from contextvars import ContextVar
from typing import Any

# Tasks inherit it, so it also covers what a service starts in the background.
current_process: ContextVar[Process | None] = ContextVar("current_process", default=None)


class Process:
    def __init__(self) -> None:
        self.is_killed = False
        self.listeners: list[asyncio.AbstractServer | asyncio.BaseTransport] = []
        self.sockets: dict[socket.socket, None] = {}  # Those that it reads with `add_reader`.
        self._tasks: dict[asyncio.Task[Any], None] = {}

    def adopt(self, task: asyncio.Task[Any]) -> None:
        self._tasks[task] = None
        task.add_done_callback(self._forget)

    def kill(self) -> None:
        self.is_killed = True
        for task in self._tasks:
            task.cancel()
        while self.listeners:
            self.listeners.pop().close()
        loop = asyncio.get_running_loop()
        for each in self.sockets:
            if each.fileno() != -1:
                loop.remove_reader(each)
                loop.remove_writer(each)
                each.close()

    def _forget(self, task: asyncio.Task[Any]) -> None:
        del self._tasks[task]
        if self.is_killed and not task.cancelled():
            task.exception()  # Its cleanup has found the client closed, which asyncio need not log.
