"""Finds the delivery that kills its host, without blaming its neighbours.

For a while after a death, each turn runs alone, and a crash is charged to it before it starts and
taken back when it ends. A charge that stays is proof, and that delivery runs alone from then on.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Protocol

from brain.kernel.clock import Clock
from brain.kernel.delivery import Delivery

_CLEARED_MAX = 1000


class Suspect(Protocol):
    """What the quarantine needs of a turn."""

    is_suspect: bool
    cause: Delivery

    def keep_input(self) -> None: ...


class Quarantine:
    def __init__(
        self, clock: Clock, next_commit: Callable[[], asyncio.Future[None]], notify: Callable[[], None]
    ) -> None:
        self._clock = clock
        self._next_commit = next_commit
        self._notify = notify
        self._until = 0.0
        self._patience_seconds = 0.0
        self._lock = asyncio.Lock()
        self._running: Suspect | None = None
        self._cleared: dict[tuple[str, int], None] = {}
        self._eviction: asyncio.TimerHandle | None = None

    def begin(self, deaths: int) -> None:
        """Most deaths have no culprit, so the first costs little, and each further one looks harder."""
        self._until = self._clock.elapsed() + min(0.5 * 2 ** min(deaths, 8), 16)
        self._patience_seconds = 0.05 * 5 ** min(deaths, 8)

    @property
    def is_on(self) -> bool:
        return self._lock.locked() or self._clock.elapsed() < self._until

    @property
    def is_occupied(self) -> bool:
        return self._lock.locked()

    def acquit(self, delivery: Delivery) -> None:
        """Take back a charge that stayed only because the database failed."""
        if delivery.crashes and (delivery.id, delivery.crashes) in self._cleared:
            delivery.crashes -= 1

    def suspects(self, delivery: Delivery) -> bool:
        return bool(delivery.crashes) or (bool(self._until) and self._clock.elapsed() < self._until)

    async def enter(self, turn: Suspect) -> None:
        if not turn.is_suspect or self._running is turn:
            return
        await self._lock.acquire()
        self._running = turn
        has_record = bool(turn.cause.crashes)
        turn.cause.crashes += 1
        turn.keep_input()
        await self._next_commit()
        if not has_record:
            # A slow neighbour must not keep everyone else waiting.
            self._eviction = asyncio.get_running_loop().call_later(self._patience_seconds, self.leave, turn)

    def leave(self, turn: Suspect) -> None:
        if self._running is not turn:
            return
        self._running = None
        if self._eviction:
            self._eviction.cancel()
        self._cleared[turn.cause.id, turn.cause.crashes] = None
        if len(self._cleared) > _CLEARED_MAX:
            del self._cleared[next(iter(self._cleared))]
        turn.cause.crashes -= 1
        turn.keep_input()
        # The next turn may be the culprit, so this one is cleared in SQL before that starts.
        self._next_commit().add_done_callback(self._release)

    def _release(self, _: object) -> None:
        self._lock.release()
        self._notify()
