"""Lets a task that runs between turns, in a resource, reach its neuron and its followers."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from datetime import datetime
from typing import Any

import msgpack

from brain.contracts.core.bodies import BODY_BYTES_MAX, dump_synapse
from brain.contracts.core.entries import to_datetime
from brain.contracts.core.ids import checked_name
from brain.contracts.core.synapse import Synapse
from brain.kernel.delivery import POST, Delivery, alarm_sender
from brain.kernel.host.resources import NotOpen, Resources
from brain.kernel.log import subject
from brain.kernel.world import World

PUBLISHED_MAX = 10_000


class BetweenTurns:
    """What a host's background tasks have asked for, until its next cycle takes it up."""

    def __init__(self, world: World, notify: Callable[[], None], unload: Callable[[str], None]) -> None:
        self.world = world
        self.notify = notify
        self.unload = unload
        self.rung: dict[tuple[str, str], None] = {}  # Each a neuron and its alarm.
        self.posted: dict[str, Delivery] = {}  # Each stays until its turn has been committed.
        self.published: list[tuple[str, Any]] = []
        self.posts_handled = 0

    def forget(self, post: Delivery) -> None:
        if self.posted.get(post.target) is post:
            del self.posted[post.target]

    def note_handled(self, post: Delivery) -> None:
        self.posts_handled += 1
        self.forget(post)


class Outside:
    def __init__(self, between: BetweenTurns, resources: Resources, neuron: str, correlation_id: str) -> None:
        self._between = between
        self._world = between.world
        self._resources = resources
        self._neuron = neuron
        self._correlation_id = correlation_id

    def ring(self, alarm: str) -> None:
        self._between.rung[self._neuron, alarm_sender(checked_name(alarm, "An alarm's name"))] = None
        self._between.notify()

    def post(self, synapse: Synapse) -> None:
        neuron, now, own_id = self._neuron, self._world.clock.now_us(), self._world.new_id()
        self._between.posted[neuron] = Delivery(
            own_id, neuron, POST, POST, synapse.__alias__, synapse.__version__, dump_synapse(synapse),
            own_id, neuron, 0, now, now, self._correlation_id,
        )  # fmt: skip
        self._between.notify()

    def publish(self, stream: str, item: Any) -> None:
        # Packed at once, so that the publisher gets the error, and may go on changing the item.
        if len(packed := msgpack.packb(item)) > BODY_BYTES_MAX:
            raise ValueError(f"An item of a stream may have {BODY_BYTES_MAX:,} bytes, not {len(packed):,}.")
        if len(published := self._between.published) < PUBLISHED_MAX:
            published.append((stream, msgpack.unpackb(packed)))
            self._between.notify()

    def now(self) -> datetime:
        return to_datetime(self._world.clock.now_us())

    async def use(self, wanted: Any) -> Any:
        with suppress(NotOpen):
            return self._resources.get(wanted)
        await self._resources.open_async(wanted)
        return self._resources.open[wanted]

    def new_context(self) -> Context:
        (context := Context()).run(subject.set, (self._neuron, self._correlation_id))
        return context

    def unload(self) -> None:
        self._between.unload(self._neuron)
