"""A client's side of back pressure."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Sequence

from brain._protocol.frames import VERSION_MARK
from brain.contracts.core.errors import Refusal
from brain.kernel.delivery import subject_of


class Congestion:
    """Input for a full neuron waits before it is numbered, so that a refusal leaves nothing behind."""

    def __init__(self) -> None:
        self._congested: dict[str, list[str]] = {}  # Each with its read-only requests, which need no room.
        self._has_changed = asyncio.Event()
        self._queued = Counter[str]()

    def __bool__(self) -> bool:
        """Also while others wait, since they go first."""
        return bool(self._congested or self._queued)

    def update(self, neurons: dict[str, list[str]]) -> None:
        self._congested = neurons
        self._has_changed.set()

    async def wait_for_room(self, items: Sequence[tuple[str, str, str]], timeout: float) -> None:
        """Each item is a target, an alias and a body."""
        full: list[str] = []
        targets = [item[0] for item in items]
        if len(items) == 1 and self._may_read(*items[0]):
            return
        self._queued.update(named := set(targets))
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
            self._queued.subtract(named)
            for target in named:
                if not self._queued[target]:
                    del self._queued[target]

    def _may_read(self, target: str, alias: str, body: str) -> bool:
        if not (reads := self._congested.get(target)) or target in self._queued:
            return False
        return subject_of(alias.partition(VERSION_MARK)[0], body) in reads
