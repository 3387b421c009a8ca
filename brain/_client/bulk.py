"""Sends many synapses in chunks. One is under way while the next is encoded: only one, so that
a refusal leaves no gap, and the caller can be told exactly how far it got.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from brain._client.connection import ClientConnection, Item
from brain._client.encoding import Sendable, encode, target_of
from brain._protocol import frames
from brain.contracts.core.errors import Refusal
from brain.contracts.core.synapse import Synapse


def chunks(pairs: Iterable[tuple[Any, Sendable]]) -> Iterator[list[Item]]:
    chunk: list[Item] = []
    size = 0
    try:
        for pair in pairs:
            if type(pair) is not tuple and isinstance(pair, Synapse):
                raise TypeError("A brain's send_many takes (target, synapse) pairs, and a handle's synapses.")
            target, synapse = pair
            alias, body = encode(synapse)
            chunk.append((target if isinstance(target, str) else target_of(target), alias, body))
            size += len(body)
            if len(chunk) == frames.SUBMISSION_SYNAPSES_MAX or size > frames.FRAME_BYTES_FULL:
                yield chunk
                chunk, size = [], 0
    except Exception:
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk


class BulkSender:
    def __init__(self, connection: ClientConnection, key: str | None, timeout: float) -> None:
        self._connection = connection
        self._key = key
        self._timeout = timeout
        self._under_way: tuple[asyncio.Future[Any], int] | None = None
        self.sent = 0

    async def send_all(self, pairs: Iterable[tuple[Any, Sendable]]) -> int:
        with self.reporting():
            try:
                for chunk in chunks(pairs):
                    await self.post(chunk)
            finally:
                await self.finish()
        return self.sent

    async def post(self, chunk: list[Item]) -> None:
        await self.finish()
        # No caller's key holds a line break, so these cannot collide with one.
        keys = [f"{self._key}\n{self.sent + place}" for place in range(len(chunk))] if self._key else None
        self._under_way = (
            asyncio.ensure_future(self._connection.submit("send", chunk, keys, self._timeout)),
            len(chunk),
        )
        for _ in ("post", "write"):  # Lets the chunk leave before the caller turns to the next.
            await asyncio.sleep(0)

    async def finish(self) -> None:
        if self._under_way:
            (stored, size), self._under_way = self._under_way, None
            await stored
            self.sent += size

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            progress = f"The first {self.sent:,} were sent." if self.sent else "None was sent."
            which = "" if refusal._place is None else f"Synapse {self.sent + refusal._place + 1:,}: "
            fix = f"{refusal.fix or ''} {progress}".lstrip()
            raise Refusal(refusal.code, which + refusal.reason, fix=fix) from None
