"""The listeners, and scripts' sessions over WebSockets. Loopback proves nothing, so each needs a token."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from typing import Any
from weakref import WeakKeyDictionary

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from brain._gateway.caller import Caller
from brain._gateway.doorway import Doorway
from brain._gateway.gateway import Gateway
from brain._gateway.origins import check_host
from brain._gateway.server.ports import Listener
from brain._gateway.socket.session import CLIENT_ID, Session
from brain._protocol import frames
from brain.contracts.core.errors import Refusal
from brain.kernel.identity import token_digest
from brain.kernel.store.sql import StoreUnavailable

DATABASE_FAILING = "The brain runs, but its database is failing. See the output of `brain up`."
NOT_THIS_PROTOCOL = "That frame is not of this protocol."

_STATUSES = {"unauthenticated": HTTPStatus.UNAUTHORIZED, "forbidden": HTTPStatus.FORBIDDEN}

# Port scans and dropped connections are not the operator's concern.
_quiet = logging.getLogger("brain.websockets")
_quiet.setLevel(logging.CRITICAL)


def admit_script(gateway: Gateway, header: Callable[[str], str | None], own_address: str) -> Caller:
    check_host(header("Host") or "", own_address, gateway.public_url)
    if header("Origin") is not None:
        raise Refusal("forbidden", "Web pages may not connect.")
    caller = Caller(gateway.hub.world, token_digest((header("Authorization") or "").removeprefix("Bearer ")))
    if header(frames.VERSION_HEADER) != frames.VERSION or not CLIENT_ID.fullmatch(
        header(frames.CLIENT_HEADER) or ""
    ):
        reason = f"This brain speaks protocol {frames.VERSION}. Use the same release on both sides."
        raise Refusal("invalid", reason)
    return caller


async def converse(
    session: Session, receive: Callable[[], Awaitable[bytes]], send: Callable[[bytes], Awaitable[None]]
) -> None:
    """Until `receive` raises."""

    async def answer() -> None:
        with suppress(ConnectionClosed, ConnectionError):
            while True:
                await send(await session.next_frame())

    answering = asyncio.create_task(answer())
    try:
        while True:
            await session.receive(await receive())
    finally:
        session.close()
        answering.cancel()


class _Connection(ServerConnection):
    """It begins only once the doorway has found that a script is speaking."""

    def __init__(self, doorway: Doorway, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._doorway = doorway

    def connection_made(self, transport: Any) -> None:
        self._doorway.receive(transport, self._begin)

    def _begin(self, transport: asyncio.Transport) -> asyncio.Protocol:
        transport.set_protocol(self)
        super().connection_made(transport)
        return self


class Server:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._callers: WeakKeyDictionary[ServerConnection, Caller] = WeakKeyDictionary()

    @asynccontextmanager
    async def serving(self, listeners: Sequence[Listener]) -> AsyncIterator[None]:
        doorway = Doorway(self._gateway)
        connect: Any = partial(_Connection, doorway)
        async with AsyncExitStack() as stack:
            servers = [
                await stack.enter_async_context(
                    serve(
                        self._converse,
                        sock=listener.socket,
                        ssl=listener.tls,
                        create_connection=connect,
                        process_request=self._admit,
                        compression=None,
                        max_size=frames.FRAME_BYTES_MAX,
                        max_queue=4,
                        close_timeout=1,
                        server_header=None,
                        logger=_quiet,
                    )
                )
                for listener in listeners
            ]
            try:
                yield
            finally:
                for server in servers:
                    server.close()
                await asyncio.sleep(0)  # They have stopped accepting.
                await doorway.close()

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        def header(name: str) -> str | None:
            return next(iter(request.headers.get_all(name)), None)

        try:
            self._callers[connection] = admit_script(self._gateway, header, connection.local_address[0])
        except Refusal as refusal:
            told = " ".join(filter(None, (refusal.reason, refusal.fix)))
            return connection.respond(_STATUSES.get(refusal.code, HTTPStatus.BAD_REQUEST), f"{told}\n")
        except StoreUnavailable:
            return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, f"{DATABASE_FAILING}\n")
        return None

    async def _converse(self, connection: ServerConnection) -> None:
        assert connection.request is not None
        client_id = connection.request.headers.get_all(frames.CLIENT_HEADER)[0]
        session = Session(self._gateway, self._callers.pop(connection), client_id)
        try:
            with suppress(ConnectionClosed):
                await converse(session, partial(connection.recv, False), connection.send)  # type: ignore[arg-type]
        except (ValueError, TypeError):
            await connection.close(CloseCode.PROTOCOL_ERROR, NOT_THIS_PROTOCOL)
