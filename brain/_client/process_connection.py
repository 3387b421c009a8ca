"""Gives each copy of a client its own line in each event loop, whether a fork, `copy` or `pickle` made it.

Copies that shared an id would number their input alike, and the brain would take all but one for resends.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Coroutine, Sequence
from typing import Any

from brain._client.connection import Dialer, Item, Line

# What a child has inherited. Freeing it would close sockets and loops that the parent is still using.
inherited: list[object] = []


class ProcessLine:
    def __init__(self, dial: Dialer) -> None:
        self._dial = dial
        self._lines: dict[asyncio.AbstractEventLoop | None, Line] = {}
        self._pid = 0
        self._is_closed = False

    def __reduce__(self) -> Any:
        return ProcessLine, (self._dial,)

    def connect(self) -> Coroutine[Any, Any, None]:
        return self._own().connect()

    def close(self) -> Coroutine[Any, Any, None]:
        line, self._is_closed = self._own(), True
        return line.close()

    def new_id(self) -> str:
        return self._own().new_id()

    def now_us(self) -> int:
        return self._own().now_us()

    def read(self, verb: str, *arguments: Any, timeout: float | None) -> Coroutine[Any, Any, Any]:
        return self._own().read(verb, *arguments, timeout=timeout)

    def submit(
        self, kind: str, items: Sequence[Item], keys: list[str] | None, timeout: float
    ) -> Coroutine[Any, Any, Any]:
        return self._own().submit(kind, items, keys, timeout)

    def _own(self) -> Line:
        # By the process id, since servers that fork in C, such as uWSGI, run none of Python's hooks.
        if self._pid != os.getpid():
            inherited.extend(self._lines.items())
            self._lines, self._pid, self._is_closed = {}, os.getpid(), False
        loop = asyncio._get_running_loop()
        if (line := self._lines.get(loop)) is None:
            usable = {key: each for key, each in self._lines.items() if not (key and key.is_closed())}
            self._lines = usable | {loop: (line := Line(self._dial))}
            line.is_closed = self._is_closed
        return line
