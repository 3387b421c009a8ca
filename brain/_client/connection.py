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
from brain._protocol.fired import NOT_CONFIRMED, Unanswered
from brain.contracts.core.errors import BrainError, Pending, Refusal, Unavailable
from brain.contracts.core.ids import new_id, time_of

TIMEOUT_SECONDS = 60.0
# A gateway that leaves input unconfirmed for this long is left for another, if there is one.
_SILENCE_SECONDS = 5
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
    has_timeout: bool = True
    is_read_only: bool = False  # Told only of one that is slow.


class GatewayConnection:
    def __init__(
        self,
        dial: Dialer,
        random: Random | None = None,
        now_us: Callable[[], int] | None = None,
        patience_seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        """A call waits for a lost brain until its timeout. One that has none waits for `patience_seconds`."""
        self._dial = dial
        self._patience_seconds = patience_seconds
        self.has_reached = False
        self._outage: Unavailable | None = None  # Why the last dial failed.
        self._lost_at = 0.0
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
        await self.read("hello", timeout=max(30, self._patience_seconds))

    async def close(self) -> None:
        self.is_closed = True
        task, self._task = self._task, None
        if task:
            task.cancel()
            await asyncio.wait([task])
        self._fail(list(self._open), Unavailable("The client was closed."))

    def new_id(self) -> str:
        return new_id(self.now_us(), self._random)

    async def read(self, operation: str, *arguments: Any, timeout: float | None) -> Any:
        tag, opened = self._post(operation, *arguments)
        opened.has_timeout = timeout is not None
        try:
            async with asyncio.timeout(timeout):
                return await opened.answer
        except TimeoutError:
            if self._outage and self._is_out_of_patience():
                raise self._outage from None
            raise
        finally:
            if self._open.pop(tag, None) and not self._outage:
                self._write([tag, "cancel"])

    async def submit(self, kind: str, items: Sequence[Item], keys: list[str] | None, timeout: float) -> Any:
        """For sends, returns the first one's id once all are durable. For a request, returns its outcome."""
        if self._congestion:
            await self._congestion.wait_for_room(items, timeout)
        first_id = self.new_id()
        tag, opened = self._post("submit", kind, items, self._numbers + 1, first_id, keys, False)
        self._numbers += len(items)
        timer = asyncio.get_running_loop().call_later(timeout, self._time_out, opened, ACCEPTANCE_SECONDS)
        try:
            return await opened.answer
        finally:
            timer.cancel()
            if self._open.pop(tag, None) and opened.is_read_only and not self._outage:
                self._write([tag, "cancel"])

    def _time_out(self, opened: _Open, grace_seconds: float) -> None:
        if opened.answer.done():
            return
        if opened.request_id:
            opened.answer.set_exception(Pending(opened.request_id))
        elif opened.is_read_only and not self._outage:
            opened.answer.set_exception(Unanswered())
        elif self._outage:
            was_sent = opened.message[-1]
            opened.answer.set_exception(
                Unavailable(f"{self._outage} {NOT_CONFIRMED}" if was_sent else str(self._outage))
            )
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
        """A brain that was never reached is reported at once. One that was reached is waited for."""
        while self._open:
            try:
                channel = await self._dial(self._id)
            except BrainError as error:
                if not (isinstance(error, Unavailable) and self.has_reached):
                    return self._fail(list(self._open), error)
                await self._wait_out(error)
                continue
            if self.has_reached:
                self._write_all_again()
            self.has_reached, self._outage = True, None
            parts = [
                self._send,
                self._listen,
                *[self._wait_for_silence] * getattr(channel, "has_alternatives", 0),
            ]
            tasks = [asyncio.create_task(part(channel)) for part in parts]
            try:
                for ended in (await asyncio.wait(tasks[1:], return_when=asyncio.FIRST_COMPLETED))[0]:
                    ended.result()
            finally:
                for task in tasks:
                    task.cancel()
                for opened in self._open.values():
                    if opened.message[1] == "submit":
                        opened.message[-1] = True
                self._congestion.update({})
                await channel.close()
        return None

    async def _wait_out(self, outage: Unavailable) -> None:
        if self._outage is None:
            self._lost_at = asyncio.get_running_loop().time()
        self._outage, self._unsent = outage, []
        if self._is_out_of_patience():
            self._fail([tag for tag, opened in self._open.items() if not opened.has_timeout], outage)
        await asyncio.sleep(0.1)

    def _is_out_of_patience(self) -> bool:
        return asyncio.get_running_loop().time() - self._lost_at > 0.9 * self._patience_seconds

    def _write_all_again(self) -> None:
        self._unsent = []
        for opened in self._open.values():
            if opened.message[1] == "submit" and self.now_us() - time_of(opened.message[5]) > _RESEND_US_MAX:
                self._time_out(opened, 0)
            elif not opened.answer.done():
                self._write(opened.message)

    async def _listen(self, channel: Channel) -> None:
        with suppress(ConnectionError):
            while True:
                self._receive(await channel.receive())

    async def _wait_for_silence(self, _: Channel) -> None:
        """The gateway may be frozen, or cut off from its database."""
        silence, oldest = 0, None
        while silence < _SILENCE_SECONDS:
            await asyncio.sleep(1)
            unconfirmed = (
                o
                for o in self._open.values()
                if o.message[1] == "submit" and not (o.request_id or o.is_read_only)
            )
            before, oldest = oldest, next(unconfirmed, None)
            silence = silence + 1 if oldest is not None and oldest is before else 0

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
            elif status == frames.READING:
                opened.is_read_only = True
            else:
                del self._open[tag]
                if status == frames.DONE:
                    opened.answer.set_result(payload)
                else:
                    refusal = Refusal(payload[0], payload[1], fix=payload[2])
                    refusal._place = payload[3]
                    opened.answer.set_exception(refusal)

    def _fail(self, tags: list[int], error: BrainError) -> None:
        self._unsent = []
        for each in map(self._open.pop, tags):
            if not each.answer.done():
                each.answer.set_exception(Pending(each.request_id) if each.request_id else error)
