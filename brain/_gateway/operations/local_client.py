"""An `AsyncBrain` for a module's code in the gateway's own process. It calls the operations directly."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from brain._client.asynchronous import AsyncBrain
from brain._client.congestion import Congestion
from brain._client.connection import ACCEPTANCE_SECONDS, Item
from brain._gateway.caller import Caller
from brain._gateway.operations.fire import Waiter, congested_names
from brain._gateway.operations.registry import perform
from brain._gateway.operations.validation import validate_patiently
from brain._protocol.fired import NOT_CONFIRMED
from brain.contracts.core.errors import Pending, Unavailable

# These answer with data that the gateway keeps, and a module may change what it gets.
_COPIED = ("manifest", "find_capabilities", "status", "stream")


def open_client(caller: Caller) -> AsyncBrain:
    return AsyncBrain._over(LocalConnection(caller))


class LocalConnection:
    def __init__(self, caller: Caller) -> None:
        self.now_us, self.new_id = caller.world.clock.now_us, caller.world.new_id
        self._caller = caller
        self._sender = caller.sender_for(caller.gateway.new_client_id())
        self._numbers = 0
        self._in_order = asyncio.Lock()
        self._congestion = Congestion()
        self._is_closed = False
        caller.hub.watch_congestion(self._note_congestion)
        self._note_congestion()

    async def connect(self) -> None:
        await self.read("hello", timeout=30)

    async def close(self) -> None:
        self._is_closed = True
        self._caller.hub.unwatch_congestion(self._note_congestion)

    async def read(self, operation: str, *arguments: Any, timeout: float | None) -> Any:
        await self._begin_call()
        async with asyncio.timeout(timeout):
            answer = await perform(self._caller, operation, arguments)
        return deepcopy(answer) if operation in _COPIED else answer

    async def submit(self, kind: str, items: Sequence[Item], keys: list[str] | None, timeout: float) -> Any:
        await self._begin_call()
        if self._congestion:
            await self._congestion.wait_for_room(items, timeout)
        try:
            async with asyncio.timeout(timeout + ACCEPTANCE_SECONDS), self._in_order:
                numbered = self._sender, kind, items, self._numbers + 1, self.new_id(), keys
                waiter = Waiter(self._caller.hub, await validate_patiently(self._caller, *numbered))
                self._numbers += len(items)
        except TimeoutError:
            raise Unavailable(NOT_CONFIRMED) from None
        storing_seconds = ACCEPTANCE_SECONDS + (timeout if kind == "send" else 0)
        request_id, is_request, outcome = await waiter.wait(timeout, storing_seconds)
        if is_request and outcome is None:
            raise Pending(request_id)
        return outcome if is_request else request_id

    async def _begin_call(self) -> None:
        if self._is_closed:
            raise Unavailable("This client is closed. Make a new one.")
        await asyncio.sleep(0)  # A loop over reads that never wait must not keep the gateway to itself.

    def _note_congestion(self) -> None:
        self._congestion.update(congested_names(self._caller))
