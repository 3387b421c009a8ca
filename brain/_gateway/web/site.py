"""HTTP connections. uvicorn speaks the protocol, but its server is left out, since that wakes while idle."""

from __future__ import annotations

import asyncio
import logging
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import ServerState

from brain._gateway.gateway import Gateway
from brain._gateway.server.guard import BODY_BYTES_MAX, HEAD_BYTES_MAX, Guard
from brain._gateway.web.edge import Edge
from brain._gateway.web.problems import refused
from brain.contracts.core.errors import Refusal

CONNECTIONS_MAX = 2000
_HEAD_SECONDS = 10.0
_LAST_ANSWERS_SECONDS = 0.25

# The guard logs our own failures. What is left is clients' mistakes, and addresses that may hold secrets.
logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)


class _Connection(H11Protocol):
    _timed: Any = False  # The last request after which a deadline was set, or None for the start.

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._timed is not self.cycle and (self.cycle is None or self.cycle.response_complete):
            self._timed = self.cycle
            self.loop.call_later(_HEAD_SECONDS, self._give_up, self.cycle)

    def _give_up(self, cycle: Any) -> None:
        """A client that trickles a head, or the body of a request that was refused, holds no connection."""
        if self in self.connections and self.cycle is cycle:
            self.transport.abort()

    def send_400_response(self, msg: str) -> None:
        reason = f"This is not valid HTTP/1.1, or its head is over {HEAD_BYTES_MAX:,} bytes."
        body = refused(Refusal("invalid", reason)).body
        head = "HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\nconnection: close\r\n"
        if self.cycle is None or not self.cycle.response_started or self.cycle.response_complete:
            self.transport.write(f"{head}content-length: {len(body)}\r\n\r\n".encode() + body)
        self.transport.close()


class Site:
    def __init__(self, gateway: Gateway) -> None:
        self._edge = Edge(gateway)
        self._state = ServerState()
        self._config = uvicorn.Config(
            Guard(self._edge),
            interface="asgi3",
            http=_Connection,
            ws="websockets-sansio",
            ws_max_size=32 * BODY_BYTES_MAX,
            ws_per_message_deflate=False,
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            limit_concurrency=CONNECTIONS_MAX,
            timeout_keep_alive=75,  # Longer than proxies usually keep theirs.
            h11_max_incomplete_event_size=HEAD_BYTES_MAX,
        )
        self._config.load()

    def take(self, transport: asyncio.Transport) -> asyncio.Protocol:
        connection = _Connection(self._config, self._state, {})
        transport.set_protocol(connection)
        connection.connection_made(transport)
        return connection

    async def close(self) -> None:
        if self._state.tasks:
            await asyncio.wait(self._state.tasks, timeout=_LAST_ANSWERS_SECONDS)
        for connection in list(self._state.connections):
            connection.transport.abort()
        for task in (tasks := list(self._state.tasks)):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._edge.mcp.close()
