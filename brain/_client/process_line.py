"""Gives each copy of a client a line of its own, whether a fork, `copy` or `pickle` made it.

Copies that shared an id would number their input alike, and the brain would take all but one for resends.
"""

from __future__ import annotations

import os
from collections.abc import Coroutine, Sequence
from typing import Any

from brain._client.line import Dialer, Item, Line

# What a child has inherited. Freeing it would close sockets and loops that the parent is still using.
inherited: list[object] = []


class ProcessLine:
    def __init__(self, dial: Dialer) -> None:
        self._dial = dial
        self._line: Line | None = None
        self._pid = 0

    def __reduce__(self) -> Any:
        return ProcessLine, (self._dial,)

    def connect(self) -> Coroutine[Any, Any, None]:
        return self._own().connect()

    def close(self) -> Coroutine[Any, Any, None]:
        return self._own().close()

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
        if self._line is None or self._pid != os.getpid():
            if self._line:
                inherited.append(self._line)
            self._line, self._pid = Line(self._dial), os.getpid()
        return self._line
