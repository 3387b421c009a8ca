"""One port serves scripts and HTTP. A connection's first bytes say which it is, and then it is handed over.

So a script's frames pass through nothing that HTTP needs, and HTTP is imported only once it is spoken.
"""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from brain._gateway.gateway import Gateway
from brain._protocol import frames
from brain.kernel.world import log

if TYPE_CHECKING:
    from brain._gateway.web.site import Site

_SCRIPT_OPENING = f"GET {frames.PATH} ".encode()
_SILENCE_SECONDS = 10.0

# Makes itself the transport's protocol, and is returned.
Taker = Callable[[asyncio.Transport], asyncio.Protocol]


class Doorway:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._site: asyncio.Task[Site] | None = None
        self.arrivals: set[_Arrival] = set()

    def receive(self, transport: asyncio.Transport, as_script: Taker) -> None:
        transport.set_protocol(_Arrival(self, transport, as_script))

    def site(self) -> asyncio.Task[Site]:
        if self._site is None:
            self._site = asyncio.create_task(self._load())
        return self._site

    async def close(self) -> None:
        for arrival in list(self.arrivals):
            arrival.transport.abort()
        if self._site:
            await asyncio.wait([self._site])
            if not self._site.cancelled() and self._site.exception() is None:
                await self._site.result().close()

    async def _load(self) -> Site:
        def build() -> Site:
            return importlib.import_module("brain._gateway.web.site").Site(self._gateway)  # type: ignore[no-any-return]

        try:
            return await asyncio.to_thread(build)  # Scripts are served meanwhile.
        except Exception:
            log.exception("HTTP cannot be served.")
            raise


class _Arrival(asyncio.Protocol):
    def __init__(self, doorway: Doorway, transport: asyncio.Transport, as_script: Taker) -> None:
        self.transport = transport
        self._doorway = doorway
        self._as_script = as_script
        self._seen = b""
        self._deadline = asyncio.get_running_loop().call_later(_SILENCE_SECONDS, transport.abort)
        doorway.arrivals.add(self)

    def data_received(self, data: bytes) -> None:
        self._seen += data
        if self._seen.startswith(_SCRIPT_OPENING):
            self._hand_over(self._as_script)
        elif not _SCRIPT_OPENING.startswith(self._seen):
            self._deadline.cancel()
            self.transport.pause_reading()
            self._doorway.site().add_done_callback(self._go_to_site)

    def connection_lost(self, error: Exception | None) -> None:
        self._deadline.cancel()
        self._doorway.arrivals.discard(self)

    def _go_to_site(self, site: asyncio.Task[Site]) -> None:
        if site.cancelled() or site.exception():
            self.transport.abort()
        elif self in self._doorway.arrivals and not self.transport.is_closing():
            self.transport.resume_reading()
            self._hand_over(site.result().take)

    def _hand_over(self, taker: Taker) -> None:
        self.connection_lost(None)
        taker(self.transport).data_received(self._seen)
