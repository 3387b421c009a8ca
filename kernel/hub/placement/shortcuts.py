"""Lets a standby offer asks straight to the leader's hosts, if both are on one Ray cluster.

It goes by what the leader last told. A host takes such an ask only for a neuron that it has loaded, so a
wrong guess costs one call, and the ask is then stored like any other.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from brain.contracts.core.ids import type_of
from brain.kernel.host.messages import Notices, Orders
from brain.kernel.hub.placement.busy import share_of
from brain.kernel.hub.placement.link import Offer
from brain.kernel.hub.placement.pool import deal_slots, slot_of
from brain.kernel.transport import ActorFailed, ActorLost, HostTransport, RemoteActor

_LOOKUP_PAUSE_SECONDS = 1.0


class Shortcut:
    """To one host, which it never starts or ends."""

    def __init__(self, shortcuts: Shortcuts, place: Any, name: str) -> None:
        self.actor: RemoteActor | None = None
        self.offer: Offer | None = None
        self.is_late = False
        self._shortcuts = shortcuts
        self._has_offer = asyncio.Event()
        self.task = asyncio.create_task(self._run(place, name))

    def make_offer(self, offer: Offer) -> None:
        self.offer = offer
        self._has_offer.set()

    async def _run(self, place: Any, name: str) -> None:
        while True:
            try:
                with suppress(ActorLost, ActorFailed):
                    self.actor, self.is_late = await self._shortcuts.transport.find_host(place, name), False
                    while True:
                        await self._has_offer.wait()
                        self._has_offer.clear()
                        await self._send(self.actor)
            finally:
                self.actor = None
                if offer := self.offer:
                    offer.resolve([])
            await asyncio.sleep(_LOOKUP_PAUSE_SECONDS)

    async def _send(self, actor: RemoteActor) -> None:
        offer, self.offer, notices = self.offer, None, Notices()
        if offer:
            try:
                notices = Notices.unpack(await actor.call("offer", Orders(offer.send_off()).pack()))
                self.is_late = False
                self._shortcuts.on_notices(notices)
            finally:
                offer.resolve(notices.taken)


class Shortcuts:
    def __init__(self, transport: HostTransport, on_notices: Callable[[Notices], None]) -> None:
        self.transport = transport
        self.on_notices = on_notices
        self._told = "null"
        self._place: Any = None
        self._slots: list[str] = []
        self._own: set[str] = set()
        self._busy: dict[str, list[str]] = {}
        self._links: dict[str, Shortcut] = {}

    def follow(self, told: str) -> None:
        """Takes the JSON of the leader's `Router.describe_placement`."""
        if told == self._told:
            return
        self._told, placement = told, json.loads(told)
        if not (placement and self.transport.reaches(placement["place"])):
            placement = {"place": None, "shared": [], "own": [], "busy": {}}
        self._slots, self._own, self._busy = (
            deal_slots(placement["shared"]),
            {*placement["own"]},
            placement["busy"],
        )
        names = self._own.union(placement["shared"], *self._busy.values())
        for name in [name for name in self._links if name not in names or placement["place"] != self._place]:
            self._links.pop(name).task.cancel()
        self._place = placement["place"]

    def link_to(self, neuron: str) -> Shortcut | None:
        if not self._slots:
            return None
        busy = self._busy.get(type_of(neuron))
        name = (
            neuron
            if neuron in self._own
            else share_of(neuron, busy)
            if busy
            else self._slots[slot_of(neuron)]
        )
        if name not in self._links:
            self._links[name] = Shortcut(self, self._place, name)
        return self._links[name]
