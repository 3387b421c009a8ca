"""One client object's connection to a gateway, which outlives any one channel.

Input is numbered, and what was not answered is sent again after a reconnect. The brain takes each
number once, so resending is always safe.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

import msgpack

from brain._client.congestion import Congestion
from brain._protocol import frames
from brain._protocol.fired import NOT_CONFIRMED
from brain.contracts.core.errors import BrainError, Pending, Refusal, Unavailable
from brain.contracts.core.ids import new_id, time_of

RECONNECT_SECONDS = 20.0
# After its timeout, a request gets this long to become durable, so that `Pending` can promise that it is.
ACCEPTANCE_SECONDS = 2.0
# The brain knows a resend for a week. Timeouts stand still while a machine sleeps, which may be for longer.
_RESEND_US_MAX = 6 * 86400 * 10**6

Item = tuple[str, str, str]  # Target, alias and body.


class Channel(Protocol):
    """One WebSocket, or its like. Both methods raise `ConnectionError` once it is gone."""

    async def send(self, frame: bytes) -> None: ...
    async def receive(self) -> bytes: ...
    async def close(self) -> None: ...


Dialer = Callable[[str], Awaitable[Channel]]  # It takes the client's id.


class ClientConnection(Protocol):
    """What a client needs of its connection."""

    async def connect(self) -> None: ...
    async def close(self) -> None: ...
    def new_id(self) -> str: ...
    def now_us(self) -> int: ...
    async def read(self, operation: str, *arguments: Any, timeout: float | None) -> Any: ...
    async def submit(
        self, kind: str, items: Sequence[Item], keys: list[str] | None, timeout: float
    ) -> Any: ...


@dataclass(slots=True)
class _Open:
    """A message that has not been answered."""

    message: list[Any]
    answer: asyncio.Future[Any]
    request_id: str | None = None  # Set once the brain has it for good.


class GatewayConnection:
    def __init__(
        self, dial: Dialer, random: Random | None = None, now_us: Callable[[], int] | None = None
    ) -> None:
        self._dial = dial
        self._random = random or Random()
        self.now_us = now_us or (lambda: time.time_ns() // 1000)
        self._id = f"{self._random.getrandbits(80):020x}"
        self._tags = self._numbers = 0
        self._open: dict[int, _Open] = {}
        self._unsent: list[bytes] = []
        self._has_unsent = asyncio.Event()
        self._congestion = Congestion()
        self._task: asyncio.Task[None] | None = None
        self.is_closed = False

    async def connect(self) -> None:
        await self.read("hello", timeout=30)

    async def close(self) -> None:
        self.is_closed = True
        task, self._task = self._task, None
        if task:
            task.cancel()
            await asyncio.wait([task])
        self._fail_all(Unavailable("The client was closed."))

    def new_id(self) -> str:
        return new_id(self.now_us(), self._random)

    async def read(self, operation: str, *arguments: Any, timeout: float | None) -> Any:
        tag, opened = self._post(operation, *arguments)
        try:
            async with asyncio.timeout(timeout):
                return await opened.answer
        finally:
            if self._open.pop(tag, None):
                self._write([tag, "cancel"])

    async def submit(self, kind: str, items: Sequence[Item], keys: list[str] | None, timeout: float) -> Any:
        """For sends, returns the first one's id once all are durable. For a request, returns its outcome."""
        if self._congestion:
            await self._congestion.wait_for_room([item[0] for item in items], timeout)
        first_id = self.new_id()
        tag, opened = self._post("submit", kind, items, self._numbers + 1, first_id, keys, False)
        self._numbers += len(items)
        timer = asyncio.get_running_loop().call_later(timeout, self._time_out, opened, ACCEPTANCE_SECONDS)
        try:
            return await opened.answer
        finally:
            timer.cancel()
            self._open.pop(tag, None)

    def _time_out(self, opened: _Open, grace_seconds: float) -> None:
        if opened.answer.done():
            return
        if opened.request_id:
            opened.answer.set_exception(Pending(opened.request_id))
        elif grace_seconds > 0:
            asyncio.get_running_loop().call_later(0.02, self._time_out, opened, grace_seconds - 0.02)
        else:
            opened.answer.set_exception(Unavailable(NOT_CONFIRMED))

    def _post(self, operation: str, *arguments: Any) -> tuple[int, _Open]:
        if self.is_closed:
            raise Unavailable("This client is closed. Make a new one.")
        self._tags += 1
        message = [self._tags, operation, *arguments]
        self._write(message)
        opened = self._open[self._tags] = _Open(message, asyncio.get_running_loop().create_future())
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._keep_connected())
        return self._tags, opened

    def _write(self, message: list[Any]) -> None:
        try:
            packed = msgpack.packb(message)
        except (TypeError, ValueError, OverflowError) as error:
            raise Refusal("invalid", f"An argument of {message[1]} cannot be sent: {error}.") from None
        if len(packed) > frames.FRAME_BYTES_MAX - 2 * frames.FRAME_BYTES_FULL:
            raise Refusal("limit", f"This {message[1]} is too large to send, at {len(packed):,} bytes.")
        self._unsent.append(packed)
        self._has_unsent.set()

    async def _keep_connected(self) -> None:
        """A brain that was never reached is reported at once. One that was reached gets time to come back."""
        loop = asyncio.get_running_loop()
        give_up_at = loop.time()
        while self._open:
            try:
                channel = await self._dial(self._id)
            except BrainError as error:
                if isinstance(error, Unavailable) and loop.time() < give_up_at:
                    await asyncio.sleep(0.1)
                    continue
                self._fail_all(error)
                return
            sending = asyncio.create_task(self._send(channel))
            try:
                with suppress(ConnectionError):
                    while True:
                        self._receive(await channel.receive())
            finally:
                sending.cancel()
                await channel.close()
            give_up_at = loop.time() + RECONNECT_SECONDS
            await self._prepare_resend(give_up_at)

    async def _prepare_resend(self, give_up_at: float) -> None:
        self._unsent = []
        self._congestion.update([])
        for opened in self._open.values():
            if opened.message[1] == "submit":
                opened.message[-1] = True
                if self.now_us() - time_of(opened.message[5]) > _RESEND_US_MAX:
                    self._time_out(opened, 0)
                    continue
            self._write(opened.message)
        # With nothing open there is no reason to dial, but the next call should still be patient.
        with suppress(TimeoutError):
            async with asyncio.timeout_at(give_up_at):
                while not self._open:
                    self._has_unsent.clear()
                    await self._has_unsent.wait()

    async def _send(self, channel: Channel) -> None:
        with suppress(ConnectionError):
            while True:
                if not self._unsent:
                    self._has_unsent.clear()
                    await self._has_unsent.wait()
                await channel.send(frames.take_frame(self._unsent))

    def _receive(self, frame: bytes) -> None:
        for tag, status, payload in msgpack.unpackb(frame):
            if status == frames.CONGESTED:
                self._congestion.update(payload)
            elif (opened := self._open.get(tag)) is None or opened.answer.done():
                continue
            elif status == frames.ACCEPTED:
                opened.request_id = payload
            else:
                del self._open[tag]
                if status == frames.DONE:
                    opened.answer.set_result(payload)
                else:
                    refusal = Refusal(payload[0], payload[1], fix=payload[2])
                    refusal._place = payload[3]
                    opened.answer.set_exception(refusal)

    def _fail_all(self, error: BrainError) -> None:
        opened, self._open, self._unsent = list(self._open.values()), {}, []
        for each in opened:
            if not each.answer.done():
                each.answer.set_exception(Pending(each.request_id) if each.request_id else error)
