"""A lease like PostgreSQL's, on the virtual clock."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable

from brain.kernel.store.database import LeaseStatus

_LEASE_SECONDS = 4.0


class Lease:
    """What the gateways of one simulation share."""

    def __init__(self) -> None:
        self.holder: SimulatedLead | None = None
        self.until = self.rival_until = 0.0
        self.listeners: dict[asyncio.Queue[str], None] = {}


class SimulatedLead:
    lapse_seconds = _LEASE_SECONDS

    def __init__(self, lease: Lease, reach: Callable[[], None]) -> None:
        """`reach` raises if this process cannot reach the database."""
        self._lease = lease
        self._reach = reach

    async def claim(self) -> LeaseStatus:
        self._reach()
        lease, now = self._lease, asyncio.get_running_loop().time()
        if lease.holder is self or lease.until <= now:
            lease.holder, lease.until = self, now + _LEASE_SECONDS
        else:
            lease.rival_until = now + _LEASE_SECONDS
        return LeaseStatus(lease.holder is self, lease.rival_until > now)

    async def resign(self) -> None:
        self._reach()
        if self._lease.holder is self:
            self._lease.until = 0.0

    async def tell(self, hint: str) -> None:
        self._reach()
        for listener in self._lease.listeners:
            listener.put_nowait(hint)

    async def listen(self) -> AsyncIterator[str]:
        self._lease.listeners[hints := asyncio.Queue[str]()] = None
        try:
            hint = ""
            while True:
                self._reach()
                yield hint
                hint = await hints.get()
        finally:
            del self._lease.listeners[hints]
