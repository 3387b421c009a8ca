"""A channel over a WebSocket."""

from __future__ import annotations

from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from brain._client.discovery import Location
from brain._protocol import frames
from brain.contracts.core.errors import Code, Refusal, Unavailable

_CODES: dict[int, Code] = {400: "invalid", 401: "unauthenticated", 403: "forbidden"}
_ONE_OF_SEVERAL_SECONDS = 3.0


class WebSocketChannel:
    def __init__(self, socket: ClientConnection, *, has_alternatives: bool) -> None:
        self._socket = socket
        self.has_alternatives = has_alternatives

    async def send(self, frame: bytes) -> None:
        try:
            await self._socket.send(frame)
        except ConnectionClosed as error:
            raise ConnectionError from error

    async def receive(self) -> bytes:
        try:
            return await self._socket.recv(decode=False)
        except ConnectionClosed as error:
            raise ConnectionError from error

    async def close(self) -> None:
        await self._socket.close()


async def dial(location: Location, client_id: str) -> WebSocketChannel:
    urls, token = location.urls_and_token()
    for url in urls:
        address = urlsplit(url)
        if address.scheme not in ("http", "https", "ws", "wss") or not address.hostname:
            raise Refusal(
                "invalid", f"{url!r} is not a brain's URL.", fix="Write it like http://127.0.0.1:7411."
            )
    for url in urls:
        try:
            socket = await _connect(
                location, url, token, client_id, _ONE_OF_SEVERAL_SECONDS if urls[1:] else 10
            )
        except Unavailable as error:
            failure = error
        else:
            location.note_reached(url)
            return WebSocketChannel(socket, has_alternatives=len(urls) > 1)
    raise failure


async def _connect(
    location: Location, url: str, token: str, client_id: str, seconds_max: float
) -> ClientConnection:
    address = urlsplit(url)
    assert address.hostname
    if not (token.isascii() and token.isprintable()):
        raise Refusal("unauthenticated", "The token holds characters that no token has.")
    is_local = address.hostname in ("localhost", "::1") or address.hostname.startswith("127.")
    try:
        return await connect(
            url.replace("http", "ws", 1 if address.scheme.startswith("http") else 0).rstrip("/")
            + frames.PATH,
            additional_headers={
                "Authorization": f"Bearer {token}",
                frames.CLIENT_HEADER: client_id,
                frames.VERSION_HEADER: frames.VERSION,
            },
            proxy=None if is_local else True,
            compression=None,
            max_size=None,
            open_timeout=seconds_max,
            close_timeout=1,
        )
    except InvalidStatus as error:
        status = error.response.status_code
        reason = bytes(error.response.body or b"").decode(errors="replace")
        if status in _CODES:
            raise Refusal(_CODES[status], reason.strip()[:500]) from None
        if status == 503:
            raise Unavailable(reason.strip()[:500]) from None
        raise location.nobody_there(f"HTTP {status}") from None
    except (OSError, WebSocketException, ValueError) as error:
        raise location.nobody_there(error) from None
