"""One client's connection, whatever carries it: frames in, frames out."""

from __future__ import annotations

import asyncio
import re
from typing import Any

import msgpack

from brain._gateway.caller import Caller
from brain._gateway.operations.fire import congested_names
from brain._gateway.operations.other_releases import is_for_another
from brain._gateway.operations.registry import perform
from brain._gateway.operations.validation import validate_patiently
from brain._protocol import frames
from brain.contracts.core.bodies import storable_text
from brain.contracts.core.errors import Refusal
from brain.contracts.core.outcomes import Outcome
from brain.kernel.delivery import SEND
from brain.kernel.hub import Submission

CLIENT_ID = re.compile(r"[0-9a-f]{20}")

# Past these, the session reads no more until the brain has caught up.
_UNSTORED_BYTES_MAX = 32 * 2**20
_UNSENT_MESSAGES_MAX = 100_000
_READS_MAX = 1000
_MISFITS = ("invalid", "unhandled", "not_found")
# A client that knows no other address comes straight back.
_MOVING_SECONDS = 0.1


class TryAnother(Exception):
    """The connection is to end, so that its client takes what is still open to another gateway."""


class Session:
    def __init__(self, caller: Caller, client_id: str, *, may_move: bool = False) -> None:
        self._may_move = may_move
        self._hub = caller.hub
        self._caller = caller
        self._sender = caller.sender_for(client_id)
        self._unsent: list[bytes] = []
        self._has_unsent = asyncio.Event()
        self._reads: dict[int, asyncio.Task[None]] = {}
        self._slow_asks: dict[int, Submission] = {}  # The read-only asks that are slow.
        self._unstored: dict[Submission, int] = {}
        self._unstored_bytes = 0
        self.is_closed = False
        self._hub.watch_congestion(self._tell_congestion)
        if self._hub.congested:
            self._tell_congestion()

    async def receive(self, frame: bytes) -> None:
        """Raises `ValueError` or `TypeError` if the frame is not of this protocol."""
        while self._unstored_bytes > _UNSTORED_BYTES_MAX or len(self._unsent) > _UNSENT_MESSAGES_MAX:
            await asyncio.sleep(0.01)
        self._caller.note_frame()
        messages = msgpack.unpackb(frame)
        half = len(messages) // 2 if self._hub.gains_by_halves(len(messages)) else None
        for place, (tag, operation, *arguments) in enumerate(messages):
            if place == half and operation == "submit":
                await asyncio.sleep(0)  # The first half leaves for its host.
            if operation == "submit":
                await self._submit(tag, *arguments)
            elif operation == "cancel":
                if tag in self._reads:
                    self._reads.pop(tag).cancel()
                elif read := self._slow_asks.pop(tag, None):
                    self._unstored_bytes -= self._unstored.pop(read, 0)
                    self._hub.forget_one(read)
            elif len(self._reads) >= _READS_MAX:
                self._fail(tag, Refusal("limit", f"One client may have {_READS_MAX:,} reads under way."))
            else:
                self._reads[tag] = asyncio.create_task(self._read(tag, operation, arguments))

    async def next_frame(self) -> bytes:
        while not self._unsent:
            if self.is_closed:
                raise ConnectionError
            self._has_unsent.clear()
            await self._has_unsent.wait()
        return frames.take_frame(self._unsent)

    def close(self) -> None:
        self.is_closed = True
        self._has_unsent.set()
        self._hub.unwatch_congestion(self._tell_congestion)
        self._hub.forget(self)
        for task in self._reads.values():
            task.cancel()

    def accepted(self, submission: Submission) -> None:
        if submission.is_read:
            self._slow_asks[submission.tag] = submission
            return self._answer(submission.tag, frames.READING, None)
        is_all = submission.deliveries[0].kind == SEND
        return self._conclude(submission, frames.DONE if is_all else frames.ACCEPTED, submission.request_id)

    def refused(self, submission: Submission, refusal: Refusal) -> None:
        self._conclude(submission, frames.REFUSED, _fields(refusal))

    def answered(self, submission: Submission, outcome: Outcome) -> None:
        self._conclude(submission, frames.DONE, outcome)

    def _conclude(self, submission: Submission, status: int, payload: Any) -> None:
        self._unstored_bytes -= self._unstored.pop(submission, 0)
        self._slow_asks.pop(submission.tag, None)
        self._answer(submission.tag, status, payload)

    async def _submit(
        self, tag: int, kind: Any, items: list[Any], number: int, first_id: str, keys: Any, is_resent: bool
    ) -> None:
        try:
            deliveries = await validate_patiently(
                self._caller, self._sender, kind, items, number, first_id, keys
            )
        except Refusal as refusal:
            is_misfit = self._may_move and refusal._place is not None and refusal.code in _MISFITS
            if is_misfit and await is_for_another(
                self._caller, items[refusal._place or 0], has_tried_another=is_resent
            ):
                await asyncio.sleep(_MOVING_SECONDS)
                raise TryAnother from None
            return self._fail(tag, refusal)
        submission = Submission(self, tag, deliveries, is_resent)
        self._unstored[submission] = size = sum(500 + len(delivery.body) for delivery in deliveries)
        self._unstored_bytes += size
        return self._hub.submit(submission)

    async def _read(self, tag: int, operation: str, arguments: list[Any]) -> None:
        try:
            self._answer(tag, frames.DONE, await perform(self._caller, operation, arguments))
        except Refusal as refusal:
            self._fail(tag, refusal)
        except (TypeError, ValueError, OverflowError) as error:
            self._fail(tag, Refusal("invalid", f"The answer to {operation} cannot be sent: {error}."))
        finally:
            self._reads.pop(tag, None)

    def _tell_congestion(self) -> None:
        self._answer(0, frames.CONGESTED, congested_names(self._caller))

    def _fail(self, tag: int, refusal: Refusal) -> None:
        self._answer(tag, frames.REFUSED, _fields(refusal))

    def _answer(self, tag: int, status: int, payload: Any) -> None:
        if not self.is_closed:
            self._unsent.append(msgpack.packb((tag, status, payload)))
            self._has_unsent.set()


def _fields(refusal: Refusal) -> tuple[str, str, str | None, int | None]:
    fix = refusal.fix and storable_text(refusal.fix)
    return refusal.code, storable_text(refusal.reason), fix, refusal._place
