"""Text in a stream of bytes, as over TCP or a serial line. Each line is a message."""

from __future__ import annotations

import asyncio
import socket
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from brain.modules.sensors.transports.base import Inlet, Sender

# Past this many, the connection that has been quiet for longest is cut off.
CONNECTIONS_MAX = 256
RESET_ON_CLOSE, END_ON_CLOSE = struct.pack("ii", 1, 0), struct.pack("ii", 0, 0)

_READ_BYTES = 16 * 1024


class LineSplitter:
    """Of a line that is too long it keeps just enough to show that."""

    def __init__(self, bytes_max: int) -> None:
        self._bytes_max = bytes_max
        self.rest = b""

    def feed(self, data: bytes) -> list[bytes]:
        *lines, rest = (self.rest + data).split(b"\n")
        self.rest = rest[: self._bytes_max + 1]
        return [line for line in lines if line.strip() or len(line) > self._bytes_max]


@asynccontextmanager
async def serving_lines(listening: socket.socket, inlet: Inlet) -> AsyncIterator[None]:
    """A connection may stay open. It is ended only once all its lines are committed, and otherwise reset."""
    by_last_heard: dict[asyncio.Task[None], None] = {}

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task, sender = asyncio.current_task(), writer.get_extra_info("peername")
        assert task is not None
        connection, splitter = writer.get_extra_info("socket"), LineSplitter(inlet.message_bytes_max)
        try:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
            if not sender or not inlet.allows(sender[0]):
                return
            if len(by_last_heard) >= CONNECTIONS_MAX:
                del by_last_heard[quietest := next(iter(by_last_heard))]
                quietest.cancel()
            by_last_heard[task] = None
            while data := await reader.read(_READ_BYTES):
                by_last_heard[task] = by_last_heard.pop(task, None)
                await _store(inlet, splitter.feed(data), sender)
            # A sender that dies ends its stream too, and only JSON shows whether it was cut short.
            if splitter.rest.rstrip()[-1:] not in b"]}":
                inlet.warn("unended", f"{sender[0]} closed in the middle of a line. End each with a newline")
                raise ConnectionAbortedError
            await _store(inlet, splitter.feed(b"\n"), sender)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, END_ON_CLOSE)
        except (OSError, asyncio.CancelledError):
            if splitter.rest:
                inlet.count("unfinished")
        finally:
            by_last_heard.pop(task, None)
            writer.transport.abort()

    server = await asyncio.start_server(serve, sock=listening, limit=_READ_BYTES, backlog=socket.SOMAXCONN)
    try:
        yield
    finally:
        server.close()
        for task in (serving := list(by_last_heard)):
            task.cancel()
        with suppress(ValueError):  # There are none.
            await asyncio.wait(serving)


async def _store(inlet: Inlet, lines: list[bytes], sender: Sender) -> None:
    stored = asyncio.Semaphore(0)
    for line in lines:
        inlet.take(line, sender, None, stored.release)
    for _ in lines:
        await stored.acquire()
