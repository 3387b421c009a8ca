"""Several gateways may serve one database. All take input and answer reads; one leads, and runs the hosts.

They pass each other two hints: that input was stored, and that turns were committed. Where hints cannot
travel, each looks for itself many times a second.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from brain.kernel.log import log
from brain.kernel.store.database import LeaseStatus
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.world import World

_CLAIM_SECONDS = 1.0
_POLL_SECONDS = 0.025
_STORED, _COMMITTED = "stored", "committed"


class Leadership:
    def __init__(self, world: World, catch_up: Callable[[], Awaitable[None]]) -> None:
        """`catch_up` is called when another gateway may have written something."""
        self._clock = world.clock
        self._catch_up = catch_up
        self._lead = world.database.lead()
        self.status = LeaseStatus(is_leading=False, has_peers=False)
        self.is_listening = False
        self.changed = asyncio.Event()
        self._has_news = asyncio.Event()
        self._has_hint = asyncio.Event()

    def note_news(self) -> None:
        self._has_news.set()

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        """Enters once it is known whether a living gateway leads."""
        clock = self._clock
        give_up_at = clock.elapsed() + self._lead.lapse_seconds
        await self._claim()
        while not self.status.is_leading and clock.elapsed() < give_up_at:
            await asyncio.sleep(0.2)
            await self._claim()
        try:
            async with asyncio.TaskGroup() as group:
                tasks = [
                    group.create_task(part()) for part in (self._renew, self._listen, self._tell, self._look)
                ]
                yield
                for task in tasks:
                    task.cancel()
        finally:
            with suppress(StoreUnavailable):
                await self._lead.resign()

    async def _claim(self) -> None:
        # During an outage nobody else can take the lead either.
        with suppress(StoreUnavailable):
            before, self.status = self.status, await self._lead.claim()
            if self.status != before:
                self._has_hint.set()
            if self.status.is_leading != before.is_leading:
                self.changed.set()

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(_CLAIM_SECONDS)
            await self._claim()

    async def _listen(self) -> None:
        while True:
            try:
                async for hint in self._lead.listen():
                    self.is_listening = True
                    if hint == (_STORED if self.status.is_leading else _COMMITTED):
                        self._has_hint.set()
                return
            except StoreUnavailable as outage:
                if self.is_listening and self.status.has_peers:
                    log.warning("Hints from other gateways were cut off, so this one polls: %s", outage)
                self.is_listening = False
                self._has_hint.set()
                await asyncio.sleep(_CLAIM_SECONDS)

    async def _tell(self) -> None:
        while True:
            await self._has_news.wait()
            self._has_news.clear()
            if self.status.has_peers:
                with suppress(StoreUnavailable):
                    await self._lead.tell(_COMMITTED if self.status.is_leading else _STORED)
            await asyncio.sleep(0.002 if self.status.has_peers else _CLAIM_SECONDS / 4)

    async def _look(self) -> None:
        while True:
            if self.status.has_peers and not self.is_listening:
                await asyncio.sleep(_POLL_SECONDS)
            else:
                await self._has_hint.wait()
            self._has_hint.clear()
            with suppress(StoreUnavailable):
                await self._catch_up()
