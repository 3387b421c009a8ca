"""A script's WebSocket. Loopback proves nothing, so each needs a token."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from http import HTTPStatus
from typing import TYPE_CHECKING

from brain._gateway.caller import authenticate
from brain._gateway.errors import DATABASE_FAILING
from brain._gateway.gateway import Gateway
from brain._gateway.origins import check_host
from brain._gateway.socket.session import CLIENT_ID, Session, TryAnother
from brain._protocol import frames
from brain.contracts.core.errors import Refusal
from brain.kernel.store.sql import StoreUnavailable

if TYPE_CHECKING:  # Scripts are served before Starlette is imported.
    from starlette.types import Receive, Scope, Send

_PROTOCOL_ERROR = 1002
_TRY_AGAIN_LATER = 1013


async def serve_script(gateway: Gateway, scope: Scope, receive: Receive, send: Send) -> None:
    await receive()
    try:
        session = await _open_session(gateway, scope)
    except Refusal as refusal:
        return await _refuse(send, refusal.http_status, refusal.text)
    except StoreUnavailable:
        return await _refuse(send, HTTPStatus.SERVICE_UNAVAILABLE, DATABASE_FAILING)

    async def answer() -> None:
        with suppress(OSError, RuntimeError):  # It has closed, which the other direction learns too.
            await send({"type": "websocket.accept"})
            while True:
                await send({"type": "websocket.send", "bytes": await session.next_frame()})

    answering = asyncio.create_task(answer())
    try:
        while (message := await receive())["type"] == "websocket.receive":
            await session.receive(message.get("bytes") or b"")
    except TryAnother:
        return await send({"type": "websocket.close", "code": _TRY_AGAIN_LATER})
    except (ValueError, TypeError):
        reason = "That frame is not of this protocol."
        return await send({"type": "websocket.close", "code": _PROTOCOL_ERROR, "reason": reason})
    finally:
        session.close()
        answering.cancel()
    return None


async def _open_session(gateway: Gateway, scope: Scope) -> Session:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in reversed(scope["headers"])}
    check_host(headers.get("host", ""), scope["server"][0], gateway.public_url)
    if "origin" in headers:
        raise Refusal("forbidden", "Web pages may not connect.")
    caller = await authenticate(gateway, headers.get("authorization", "").removeprefix("Bearer "))
    client_id = headers.get(frames.CLIENT_HEADER.lower(), "")
    if headers.get(frames.VERSION_HEADER.lower()) != frames.VERSION or not CLIENT_ID.fullmatch(client_id):
        reason = f"This brain speaks protocol {frames.VERSION}. Use the same release on both sides."
        raise Refusal("invalid", reason)
    return Session(caller, client_id, may_move=True)


async def _refuse(send: Send, status: int, text: str) -> None:
    await send({"type": "websocket.http.response.start", "status": status, "headers": []})
    await send({"type": "websocket.http.response.body", "body": f"{text}\n".encode()})
