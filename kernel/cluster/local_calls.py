"""Calls to a host on the gateway's own node, over a Unix socket.

A call through Ray passes several threads on each side, and costs more than the turn and the commit that it
asks for. Ray still starts, watches and ends the actor, and carries the calls to other nodes.
"""

from __future__ import annotations

import asyncio
import os
import pickle
import socket
import tempfile
import traceback
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any

from brain.kernel.transport import ActorFailed

_HEAD_BYTES = 8
_BUFFER_BYTES = 2**16


class _Messages(asyncio.BufferedProtocol):
    def __init__(self) -> None:
        self._buffer = memoryview(bytearray(_BUFFER_BYTES))
        self._unread = bytearray()

    def connection_made(self, transport: Any) -> None:
        self._transport: asyncio.Transport = transport

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        unread = self._unread
        unread += self._buffer[:nbytes]
        while len(unread) >= (end := _HEAD_BYTES + int.from_bytes(unread[:_HEAD_BYTES])):
            message = pickle.loads(unread[_HEAD_BYTES:end])
            del unread[:end]
            self._receive(*message)

    def _send(self, *message: Any) -> None:
        if not self._transport.is_closing():
            packed = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
            self._transport.write(len(packed).to_bytes(_HEAD_BYTES) + packed)

    def _receive(self, number: int, first: Any, second: Any) -> None:
        raise NotImplementedError


class CallingEnd(_Messages):
    def __init__(self, on_lost: Callable[[], None]) -> None:
        super().__init__()
        self._on_lost = on_lost
        self._numbers = count()
        self._answers: dict[int, asyncio.Future[Any]] = {}

    def call(self, method: str, arguments: tuple[Any, ...]) -> asyncio.Future[Any]:
        self._send(number := next(self._numbers), method, arguments)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        return answer

    def close(self) -> None:
        self._transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._on_lost()

    def _receive(self, number: int, returned: Any, failure: tuple[str, str] | None) -> None:
        if not (answer := self._answers.pop(number)).done():
            answer.set_exception(ActorFailed(*failure)) if failure else answer.set_result(returned)


class _AnsweringEnd(_Messages):
    def __init__(self, held: object) -> None:
        super().__init__()
        self._held = held
        self._tasks: dict[int, asyncio.Task[None]] = {}

    def _receive(self, number: int, method: str, arguments: tuple[Any, ...]) -> None:
        self._tasks[number] = asyncio.create_task(self._answer(number, method, arguments))

    async def _answer(self, number: int, method: str, arguments: tuple[Any, ...]) -> None:
        try:
            self._send(number, await getattr(self._held, method)(*arguments), None)
        except Exception as error:
            self._send(number, None, (f"{type(error).__name__}: {error}", traceback.format_exc()))
        finally:
            del self._tasks[number]


async def answer_calls(path: str, held: object) -> None:
    """In the actor."""
    await asyncio.get_running_loop().create_unix_connection(lambda: _AnsweringEnd(held), path)


async def connect(invite: Callable[[str], Awaitable[Any]], on_lost: Callable[[], None]) -> CallingEnd:
    """`invite` has the actor run `answer_calls`. Only this user can reach the socket, and only until then."""
    with tempfile.TemporaryDirectory(prefix="brain-") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path := os.path.join(folder, "calls"))
        listener.listen(1)
        listener.setblocking(False)
        await invite(path)
        accepted, _ = listener.accept()
    loop = asyncio.get_running_loop()
    return (await loop.connect_accepted_socket(lambda: CallingEnd(on_lost), accepted))[1]
