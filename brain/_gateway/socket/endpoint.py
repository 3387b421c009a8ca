"""A script's session on a connection that began as HTTP, as behind a proxy that reuses connections."""

from __future__ import annotations

from contextlib import suppress

from starlette.types import Receive, Scope, Send

from brain._gateway.gateway import Gateway
from brain._gateway.server.server import NOT_THIS_PROTOCOL, admit_script, converse
from brain._gateway.socket.session import Session
from brain._protocol import frames


async def serve_script(
    gateway: Gateway, headers: dict[str, str], scope: Scope, receive: Receive, send: Send
) -> None:
    async def next_frame() -> bytes:
        message = await receive()
        if message["type"] != "websocket.receive":
            raise ConnectionError
        return message.get("bytes") or b""

    async def send_frame(frame: bytes) -> None:
        with suppress(OSError, RuntimeError):  # It has closed, which the other direction learns too.
            await send({"type": "websocket.send", "bytes": frame})

    caller = admit_script(gateway, lambda name: headers.get(name.lower()), scope["server"][0])
    await receive()
    await send({"type": "websocket.accept"})
    try:
        await converse(
            Session(gateway, caller, headers[frames.CLIENT_HEADER.lower()]), next_frame, send_frame
        )
    except (ValueError, TypeError):
        await send({"type": "websocket.close", "code": 1002, "reason": NOT_THIS_PROTOCOL})
