"""Several gateways may serve one database. All take input and answer reads; one leads, and runs the hosts.

They pass each other two hints: that input was stored, and that turns were committed. Where hints cannot
travel, each looks for itself many times a second.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from brain.kernel.hub.hub import Hub
from brain.kernel.store.database import Standing
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.world import log

_CLAIM_SECONDS = 1.0
_POLL_SECONDS = 0.025
_STORED, _COMMITTED = "stored", "committed"


class Company:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._lead = hub.world.database.lead()
        self.standing = Standing(is_leading=False, has_company=False)
        self.is_listening = False
        self.changed = asyncio.Event()
        self._has_news = asyncio.Event()
        self._has_hint = asyncio.Event()
        hub.on_news = self._has_news.set

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        """Enters once it is known whether a living gateway leads."""
        clock = self._hub.world.clock
        give_up_at = clock.elapsed() + self._lead.lapse_seconds
        self._claim()
        while not self.standing.is_leading and clock.elapsed() < give_up_at:
            await asyncio.sleep(0.2)
            self._claim()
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
                self._lead.resign()

    def _claim(self) -> None:
        # During an outage nobody else can take the lead either.
        with suppress(StoreUnavailable):
            before, self.standing = self.standing, self._lead.claim()
            if self.standing != before:
                self._has_hint.set()
            if self.standing.is_leading != before.is_leading:
                self.changed.set()

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(_CLAIM_SECONDS)
            self._claim()

    async def _listen(self) -> None:
        while True:
            try:
                async for hint in self._lead.listen():
                    self.is_listening = True
                    if hint == (_STORED if self.standing.is_leading else _COMMITTED):
                        self._has_hint.set()
                return
            except StoreUnavailable as outage:
                if self.is_listening and self.standing.has_company:
                    log.warning("Hints from other gateways were cut off, so this one polls: %s", outage)
                self.is_listening = False
                self._has_hint.set()
                await asyncio.sleep(_CLAIM_SECONDS)

    async def _tell(self) -> None:
        while True:
            await self._has_news.wait()
            self._has_news.clear()
            if self.standing.has_company:
                with suppress(StoreUnavailable):
                    self._lead.tell(_COMMITTED if self.standing.is_leading else _STORED)
            await asyncio.sleep(0.002 if self.standing.has_company else _CLAIM_SECONDS / 4)

    async def _look(self) -> None:
        while True:
            if self.standing.has_company and not self.is_listening:
                await asyncio.sleep(_POLL_SECONDS)
            else:
                await self._has_hint.wait()
            self._has_hint.clear()
            with suppress(StoreUnavailable):
                self._hub.catch_up()
