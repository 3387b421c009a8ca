"""Gives each copy of a client, by a fork, `copy` or `pickle`, its own connection in each event loop.

Copies that shared an id would number their input alike, and the brain would take all but one for resends.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Coroutine, Sequence
from typing import Any

from brain._client.connection import Dialer, GatewayConnection, Item

# What a child has inherited. Freeing it would close sockets and loops that the parent is still using.
inherited: list[object] = []


class ProcessConnection:
    def __init__(self, dial: Dialer, timeout: float) -> None:
        self._dial = dial
        self._timeout = timeout
        self._has_reached = False
        self._connections: dict[asyncio.AbstractEventLoop | None, GatewayConnection] = {}
        self._pid = 0
        self._is_closed = False

    def __reduce__(self) -> Any:
        return ProcessConnection, (self._dial, self._timeout)

    def connect(self) -> Coroutine[Any, Any, None]:
        return self._own().connect()

    def close(self) -> Coroutine[Any, Any, None]:
        connection, self._is_closed = self._own(), True
        return connection.close()

    def new_id(self) -> str:
        return self._own().new_id()

    def now_us(self) -> int:
        return self._own().now_us()

    def read(self, operation: str, *arguments: Any, timeout: float | None) -> Coroutine[Any, Any, Any]:
        return self._own().read(operation, *arguments, timeout=timeout)

    def submit(
        self, kind: str, items: Sequence[Item], keys: list[str] | None, timeout: float
    ) -> Coroutine[Any, Any, Any]:
        return self._own().submit(kind, items, keys, timeout)

    def _own(self) -> GatewayConnection:
        # By the process id, since servers that fork in C, such as uWSGI, run none of Python's hooks.
        if self._pid != os.getpid():
            self._note_reached()
            inherited.extend(self._connections.items())
            self._connections, self._pid, self._is_closed = {}, os.getpid(), False
        loop = asyncio._get_running_loop()
        if (connection := self._connections.get(loop)) is None:
            self._note_reached()
            usable = {key: each for key, each in self._connections.items() if not (key and key.is_closed())}
            connection = GatewayConnection(self._dial, patience_seconds=self._timeout)
            connection.is_closed, connection.has_reached = self._is_closed, self._has_reached
            self._connections = usable | {loop: connection}
        return connection

    def _note_reached(self) -> None:
        self._has_reached |= any(each.has_reached for each in self._connections.values())
