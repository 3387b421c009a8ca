"""The resources that one actor has open."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any, get_type_hints

from brain.contracts.core.errors import Refusal
from brain.kernel.api import Background, Resource


class NotOpen(BaseException):
    """`self.use` cannot await. The turn is discarded, and runs again once the resource is open."""

    def __init__(self, resource: Resource[Any]) -> None:
        self.resource = resource


class Resources:
    def __init__(self, provided: Mapping[Any, Any]) -> None:
        """`provided` holds what needs no opening: settings by their class, and a test's stand-ins."""
        self.open = dict(provided)
        self._opening: dict[Resource[Any], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._locks: dict[Resource[Any], threading.RLock] = {}
        self._exits = AsyncExitStack()

    @property
    def backgrounds(self) -> list[Background]:
        return [opened for opened in list(self.open.values()) if isinstance(opened, Background)]

    def neurons_at_work(self) -> Iterator[str]:
        return (neuron for background in self.backgrounds for neuron in background.neurons())

    def get(self, wanted: Any) -> Any:
        if wanted not in self.open:
            if not isinstance(wanted, Resource):
                reason = (
                    f"{getattr(wanted, '__name__', wanted)} is neither a @resource nor a module's settings."
                )
                raise Refusal("unconfigured", reason, fix="Declare it with Module(..., settings=...).")
            if inspect.isasyncgenfunction(wanted.opener):
                raise NotOpen(wanted)
            # Handlers on threads open them too.
            with self._locks.setdefault(wanted, threading.RLock()):
                if wanted not in self.open:
                    opening = contextmanager(wanted.opener)(**self._needs(wanted))
                    self.open[wanted] = self._exits.enter_context(opening)
        return self.open[wanted]

    async def open_async(self, wanted: Resource[Any]) -> None:
        async with self._opening[wanted]:
            if wanted not in self.open:
                opening = asynccontextmanager(wanted.opener)(**self._needs(wanted))
                self.open[wanted] = await self._exits.enter_async_context(opening)

    async def close(self) -> None:
        await self._exits.aclose()

    def _needs(self, wanted: Resource[Any]) -> dict[str, Any]:
        hints = get_type_hints(wanted.opener)
        return {name: self.get(hint) for name, hint in hints.items() if name != "return"}
