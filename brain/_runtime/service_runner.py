"""One instance of a service with its context, the same in the gateway's process and in an actor."""

from __future__ import annotations

import asyncio
import inspect
from collections import Counter, deque
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import msgpack

from brain._client.asynchronous import AsyncBrain
from brain._client.connection import ClientConnection
from brain._client.journals import entry_of
from brain._protocol.service_calls import pack_call, unpack_answer
from brain.contracts.core.bodies import storable_text
from brain.contracts.core.entries import Entry
from brain.contracts.core.errors import BrainError, Refusal
from brain.kernel.catalog.catalog import Catalog
from brain.kernel.host.resources import Resources
from brain.kernel.log import log

T = TypeVar("T")

_UNTOLD_ITEMS_MAX = 1000


class ServiceRunner:
    def __init__(
        self,
        catalog: Catalog,
        alias: str,
        connection: ClientConnection,
        overrides: Mapping[Any, Any] | None = None,
    ) -> None:
        self._catalog = catalog
        self._provided = {**catalog.settings, **(overrides or {})}
        self._connection = connection
        self.brain = AsyncBrain._over(connection)
        self._service = catalog.services[alias]()
        self._service._context = self
        self._running: asyncio.Task[None] | None = None
        self._counts: Counter[str] = Counter()
        self._reports: dict[str, str] = {}
        self._published: deque[Any] = deque(maxlen=_UNTOLD_ITEMS_MAX)
        self._telling: asyncio.Task[None] | None = None

    # What the supervisor calls.

    async def start(self) -> None:
        await self._service.start()
        await self._finish_telling()

    async def run(self) -> None:
        """Never returns, since a service with nothing left to run still answers calls."""
        self._running = asyncio.create_task(self._service.run())
        await asyncio.wait([self._running])
        if not self._running.cancelled():
            self._running.result()
        await asyncio.Event().wait()

    async def stop(self) -> None:
        try:
            if self._running and self._running.cancel():
                await asyncio.wait([self._running])
            await self._service.stop()
            await self._finish_telling()
        finally:
            await self._connection.close()

    async def invoke(self, method: str, packed_arguments: bytes) -> bytes:
        positional, named = msgpack.unpackb(packed_arguments, strict_map_key=False)
        try:
            result = getattr(self._service, method)(*positional, **named)
            packed: bytes = msgpack.packb([None, await result if inspect.isawaitable(result) else result])
        except Refusal as refusal:
            packed = msgpack.packb([[refusal.code, refusal.reason, refusal.fix], None])
        except Exception as error:
            log.exception("%s.%s failed.", self._service.__alias__, method)
            packed = msgpack.packb(
                [storable_text(f"{self._service.__alias__}.{method} raised {error!r}"), None]
            )
        return packed

    # What the service calls.

    def use(self, settings: type[T]) -> T:
        return Resources(self._provided).get(settings)  # type: ignore[no-any-return]

    def count(self, counter: str, amount: int) -> None:
        self._counts[counter] += amount
        self._tell_soon()

    def report(self, name: str, value: str) -> None:
        self._reports[name] = str(value)
        self._tell_soon()

    def publish(self, stream: str, item: Any) -> None:
        # Packed at once, so that the publisher gets the error, and may go on changing the item.
        self._published.append((stream, msgpack.unpackb(msgpack.packb(item))))
        self._tell_soon()

    async def feed(self, after: int) -> AsyncIterator[Entry[Any]]:
        while True:
            rows, after = await self._connection.read("feed", after, timeout=None)
            for row in rows:
                yield entry_of(row)

    async def call(self, method: Any, positional: Any, named: Any) -> Any:
        call = pack_call(self._catalog.services, method, positional, named)
        return unpack_answer(await self._connection.read("call_service", *call, timeout=None))

    def _tell_soon(self) -> None:
        if self._telling is None or self._telling.done():
            self._telling = asyncio.create_task(self._tell())

    async def _tell(self) -> None:
        while self._counts or self._reports or self._published:
            told = self._counts, self._reports, list(self._published)
            self._counts, self._reports = Counter(), {}
            self._published.clear()
            with suppress(BrainError):
                await self._connection.read("tell", *told, timeout=None)

    async def _finish_telling(self) -> None:
        if self._telling:
            await self._telling
