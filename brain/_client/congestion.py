"""A client's side of back pressure."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from brain.contracts.core.errors import Refusal


class Congestion:
    """Input for a full neuron waits before it is numbered, so that a refusal leaves nothing behind."""

    def __init__(self) -> None:
        self._congested: set[str] = set()
        self._has_changed = asyncio.Event()
        self._queued = 0

    def __bool__(self) -> bool:
        """Also while others wait, since they go first."""
        return bool(self._congested or self._queued)

    def update(self, neurons: list[str]) -> None:
        self._congested = set(neurons)
        self._has_changed.set()

    async def wait_for_room(self, targets: Sequence[str], timeout: float) -> None:
        full: list[str] = []
        self._queued += 1
        try:
            await asyncio.sleep(0)
            async with asyncio.timeout(timeout):
                while full := [target for target in targets if target in self._congested]:
                    self._has_changed.clear()
                    await self._has_changed.wait()
        except TimeoutError:
            reason = f"{full[0]} has had too many deliveries waiting for {timeout:g} s, so this was not sent."
            raise Refusal("limit", reason, fix="Send more slowly, or see why in `brain status`.") from None
        finally:
            self._queued -= 1
