"""Several gateways may serve one database. All take input and answer reads; one leads, and runs the hosts.

They pass each other hints: that input was stored, that turns were committed, and that the lead is free. Where
hints cannot travel, each looks for itself many times a second.

A leader that stops writes down the neurons whose work is under way, and resigns at once. So the rest need not
wait for its slowest Operation, and none of that work runs twice.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from brain.kernel.hub.peers import Peers
from brain.kernel.log import log
from brain.kernel.store.database import LeaseStatus
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.world import World

_CLAIM_SECONDS = 1.0
_POLL_SECONDS = 0.025
# How often a standby that no hint can reach claims the lead, and a leader reads what is still kept.
_HANDOVER_POLL_SECONDS = 0.05
_LEAVING_SECONDS = 2.0
_STORED, _COMMITTED, _RESIGNED = "stored", "committed", "resigned"


class Leadership:
    def __init__(
        self, world: World, peers: Peers, catch_up: Callable[[], Awaitable[None]], hosts: Callable[[], Any]
    ) -> None:
        """`catch_up` is called when another gateway may have written something. `hosts` is told to them."""
        self._clock = world.clock
        self._peers = peers
        self._catch_up = catch_up
        self._hosts = hosts
        self._lead = world.database.lead()
        self._status = LeaseStatus(is_leading=False, has_peers=False)
        self._claiming = asyncio.Lock()
        self._patience_seconds = max(world.options.silence_max, self._lead.lapse_seconds)
        # Counted, not timed: this process may itself have been stopped for a while.
        self._unanswered_seconds = self.reached_seconds = 0.0  # The latter is without a break.
        self.is_competing = True
        self.is_listening = False
        self.changed = asyncio.Event()
        self._has_news = asyncio.Event()
        self._has_hint = asyncio.Event()
        self._is_handing_over = asyncio.Event()

    @property
    def is_leading(self) -> bool:
        return self._status.is_leading

    @property
    def has_peers(self) -> bool:
        return self._status.has_peers or bool(self._peers.others)

    def note_news(self) -> None:
        self._has_news.set()

    def note_peers(self) -> None:
        self._has_hint.set()
        self._is_handing_over.set()

    @asynccontextmanager
    async def joined(self, *, expects_leader: bool) -> AsyncIterator[None]:
        """Enters once it is known whether a living gateway leads."""
        await self._find_leader(0 if expects_leader else self._lead.lapse_seconds)
        async with asyncio.TaskGroup() as group:
            parts = (self._renew, self._beat, self._follow_handover, self._listen, self._tell, self._look)
            tasks = [group.create_task(part()) for part in (*parts, self._step_down_if_cut_off)]
            try:
                yield
            finally:
                for task in tasks:
                    task.cancel()
                with suppress(StoreUnavailable, TimeoutError):
                    async with asyncio.timeout(_LEAVING_SECONDS):
                        await self.resign()
                        await self._peers.leave()

    async def claim(self) -> None:
        async with self._claiming:
            if self.is_competing:
                self._become(await self._lead.claim())
                self._unanswered_seconds = 0.0

    async def resign(self) -> None:
        """Until `is_competing` is set again."""
        async with self._claiming:
            self.is_competing, was_leading = False, self.is_leading
            self._become(self._status._replace(is_leading=False))
            await self._lead.resign()
            if was_leading:
                await self._lead.tell(_RESIGNED)

    def _become(self, status: LeaseStatus) -> None:
        before, self._status = self._status, status
        if status != before:
            self._has_hint.set()
        if status.is_leading != before.is_leading:
            self.changed.set()

    async def _find_leader(self, seconds_max: float) -> None:
        """The lease of a dead leader stands for a while. A living one shows itself by its beat."""
        give_up_at, first = self._clock.elapsed() + seconds_max, None
        while True:
            with suppress(StoreUnavailable):
                await self.claim()
                await self._peers.read()
            first = first or self._peers.leader
            is_alive = first is not None and self._peers.leader not in (None, first)
            if self.is_leading or is_alive or self._clock.elapsed() >= give_up_at:
                return
            await asyncio.sleep(0.2)

    async def _renew(self) -> None:
        while True:
            is_deaf = not (self.is_leading or self.is_listening)
            await asyncio.sleep(_HANDOVER_POLL_SECONDS if is_deaf else _CLAIM_SECONDS)
            with suppress(StoreUnavailable):
                await self.claim()

    async def _step_down_if_cut_off(self) -> None:
        """A peer may still reach the database and lead, and then services and handlers would run twice."""
        while True:
            await asyncio.sleep(_CLAIM_SECONDS)
            self._unanswered_seconds += _CLAIM_SECONDS
            is_reached = self._unanswered_seconds < max(self._lead.lapse_seconds, 3 * _CLAIM_SECONDS)
            self.reached_seconds = self.reached_seconds + _CLAIM_SECONDS if is_reached else 0.0
            if self.is_leading and self.has_peers and self._unanswered_seconds > self._patience_seconds:
                self._become(self._status._replace(is_leading=False))

    async def _beat(self) -> None:
        """A gateway that is alone writes nothing."""
        while True:
            await asyncio.sleep(_CLAIM_SECONDS)
            if self.has_peers or not self.is_leading:
                with suppress(StoreUnavailable):
                    await self._peers.beat(self._hosts())

    async def _follow_handover(self) -> None:
        while True:
            await self._is_handing_over.wait()
            self._is_handing_over.clear()
            while self._peers.has_leaving:
                began = self._clock.elapsed()
                with suppress(StoreUnavailable):
                    await self._peers.read()
                await asyncio.sleep(_HANDOVER_POLL_SECONDS + 4 * (self._clock.elapsed() - began))

    async def _listen(self) -> None:
        while True:
            try:
                async for hint in self._lead.listen():
                    self.is_listening = True
                    if hint == _RESIGNED:
                        await self.claim()
                    elif hint == (_STORED if self.is_leading else _COMMITTED):
                        self._has_hint.set()
                return
            except StoreUnavailable as outage:
                if self.is_listening and self.has_peers:
                    log.warning("Hints from other gateways were cut off, so this one polls: %s", outage)
                self.is_listening = False
                self._has_hint.set()
                await asyncio.sleep(_CLAIM_SECONDS)

    async def _tell(self) -> None:
        while True:
            await self._has_news.wait()
            self._has_news.clear()
            if self.has_peers:
                with suppress(StoreUnavailable):
                    await self._lead.tell(_COMMITTED if self.is_leading else _STORED)
            await asyncio.sleep(0.002 if self.has_peers else _CLAIM_SECONDS / 4)

    async def _look(self) -> None:
        while True:
            if self.has_peers and not self.is_listening:
                await asyncio.sleep(_POLL_SECONDS)
            else:
                await self._has_hint.wait()
            self._has_hint.clear()
            with suppress(StoreUnavailable):
                await self._catch_up()
