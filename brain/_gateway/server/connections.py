"""uvicorn's protocol for httptools, with the limits and checks that it lacks.

Left alone, it takes a head of any size at any pace, queues any number of pipelined requests, adds trailers
to the headers, sends chunks to HTTP/1.0, and drops the body of a request that offers to switch to HTTP/2.

h11 has those limits, but is written in Python and is slower.
"""

from __future__ import annotations

import asyncio
import math
import weakref
from collections import deque
from functools import partial
from typing import Any

import httptools
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

# In a request's scope once all of its body is here, so that reading it cannot wait.
ARRIVED_KEY = "brain.arrived"
CONNECTIONS_MAX = 2000
HEAD_BYTES_MAX = 32 * 2**10

_HEAD_SECONDS = 10.0
# The parser cannot stop within what it is fed, so this bounds the pipelined requests that are queued.
_PIECE_BYTES = 2048


class HttpConnection(HttpToolsProtocol):
    def __init__(self, all_open: set[HttpConnection], **options: Any) -> None:
        super().__init__(**options)
        self._all_open = all_open
        self._unparsed: deque[bytes] = deque()
        self._head_bytes = 0  # Since the last head or part of a body, so trailers count too.
        self._has_head = False
        self._is_invalid = False
        self._serving: RequestResponseCycle | None = None
        # A request only moves this time. The timer follows when it fires, which saves a timer per request.
        self._closes_at = math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._awaits_head = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.flow = _Flow(transport, self._unparsed)
        self._all_open.add(self)
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self._end()
        if self._serving:  # uvicorn tells only the last of pipelined requests.
            self._serving.disconnected = True
            self._serving.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if len(data) <= _PIECE_BYTES:
            self._unparsed.append(data)
        else:
            self._unparsed.extend(data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
        self._parse()

    def on_message_begin(self) -> None:
        self._has_head = False
        super().on_message_begin()

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self._has_head:
            super().on_header(name, value)

    def on_headers_complete(self) -> None:
        """What it raises is answered with 400."""
        hosts = 0
        for name, value in self.headers:
            if name == b"host":
                hosts += 1
            elif name == b"transfer-encoding" and value.lower() != b"chunked":
                raise ValueError("Only chunked is decoded.")
        if hosts > 1 or (not hosts and self.parser.get_http_version() == "1.1"):
            raise ValueError("A request names one host.")
        if not self.url.isascii():
            raise ValueError("An address is in ASCII.")
        self._has_head, self._head_bytes = True, 0
        if not self.parser.should_upgrade() or self._should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            self.scope[ARRIVED_KEY] = True  # type: ignore[literal-required]
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._serving = None
        if self.transport.is_closing():
            return
        if self.pipeline:
            self._start_asgi_task(*self.pipeline.pop())
        else:
            self._close_in(self.timeout_keep_alive)
        if self._unparsed or self._is_invalid:
            self._parse()
        self.flow.resume_reading()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._serving, self._closes_at, self._awaits_head = cycle, math.inf, False
        if cycle.scope["http_version"] == "1.0":
            app = partial(_serve_without_chunks, app, cycle)
        else:
            cycle.transport = _ResponseWriter(self.transport, cycle)  # type: ignore[assignment]
        super()._start_asgi_task(cycle, app)

    def _parse(self) -> None:
        while self._unparsed and not (self.pipeline or self._is_invalid):
            piece = self._unparsed.popleft()
            self._head_bytes += len(piece)
            try:
                self.parser.feed_data(piece)
            except httptools.HttpParserError:
                self._is_invalid = True
            except httptools.HttpParserUpgrade as upgrade:
                if self.parser.get_method() == b"CONNECT" or (self._serving and self._should_upgrade()):
                    self._is_invalid = True
                elif self._should_upgrade():
                    self._end()
                    self.handle_websocket_upgrade()
                    return
                else:
                    self._decline_upgrade(piece[upgrade.args[0] :])
        self._is_invalid |= self._head_bytes > HEAD_BYTES_MAX
        # A whole request is answered first, or its client would take the refusal for that answer.
        if self._is_invalid and not (self._serving and ARRIVED_KEY in self._serving.scope):
            self.send_400_response("Invalid HTTP request received.")
        elif self._unparsed:
            self.flow.pause_reading()
        if not self._serving:
            self._await_head()

    def _decline_upgrade(self, rest: bytes) -> None:
        """The parser has skipped the body, so a new one reads the request without the offer."""
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        self._unparsed.extendleft([rest, b"\r\n".join([*lines, b"", b""])])
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn's own is.

    def _await_head(self) -> None:
        """This also ends a client that trickles the body of a refused request."""
        if not self._awaits_head:
            self._awaits_head = True
            self._close_in(_HEAD_SECONDS)

    def _close_in(self, seconds: float) -> None:
        self._closes_at = self.loop.time() + seconds
        if self._timer is None or self._closes_at < self._timer.when():
            if self._timer:
                self._timer.cancel()
            self._timer = self.loop.call_at(self._closes_at, self._close_if_due)

    def _close_if_due(self) -> None:
        self._timer = None
        if self._closes_at == math.inf:
            return
        if (left := self._closes_at - self.loop.time()) > 0:
            self._close_in(left)
        elif self._awaits_head:
            self._end()
            self.transport.abort()
        else:
            self.transport.close()

    def _end(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._unparsed.clear()
        self._all_open.discard(self)


async def _serve_without_chunks(
    app: Any, cycle: RequestResponseCycle, scope: Any, receive: Any, send: Any
) -> None:
    """In HTTP/1.0, closing the connection ends a body of unknown length."""

    async def send_plainly(message: Any) -> None:
        cycle.chunked_encoding, cycle.expected_content_length = False, len(message.get("body", b""))
        await send(message)

    await app(scope, receive, send_plainly)


class _Flow(FlowControl):
    """It reads no more from the socket while input waits behind pipelined requests."""

    def __init__(self, transport: asyncio.Transport, unparsed: deque[bytes]) -> None:
        super().__init__(transport)
        self._unparsed = unparsed

    def resume_reading(self) -> None:
        if self.read_paused and not self._unparsed:
            super().resume_reading()


class _ResponseWriter:
    """Writes a head together with the body that it announces, which halves the system calls of both ends."""

    def __init__(self, transport: asyncio.Transport, cycle: RequestResponseCycle) -> None:
        self._transport = transport
        self._cycle = weakref.proxy(cycle)  # It holds this writer, and must not wait for the collector.
        self._may_hold = cycle.scope["method"] != "HEAD"
        self._held = b""

    def write(self, data: bytes) -> None:
        if self._may_hold and self._cycle.expected_content_length:
            self._may_hold, self._held = False, data
        else:
            data, self._held = self._held + data, b""
            self._transport.write(data)

    def close(self) -> None:
        self._transport.write(self._held)
        self._transport.close()

    def is_closing(self) -> bool:
        return self._transport.is_closing()
