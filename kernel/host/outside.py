"""Lets a task that runs between turns, in a resource, get a word to its neuron and to followers."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

import msgpack

from brain.contracts.core.bodies import BODY_BYTES_MAX, dump_synapse
from brain.contracts.core.entries import to_datetime
from brain.contracts.core.ids import checked_name
from brain.contracts.core.synapse import Synapse
from brain.kernel.delivery import POST, Delivery, alarm_sender
from brain.kernel.host.resources import NotOpen
from brain.kernel.store.turns import outbox

if TYPE_CHECKING:
    from brain.kernel.host.host import Host

_UNTOLD_ITEMS_MAX = 10_000


class Hints:
    """Those of one host."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.rung: dict[tuple[str, str], None] = {}
        self.posted: dict[str, Delivery] = {}  # Each stays until its turn has been committed.

    def ring(self, neuron: str, alarm: str) -> None:
        self.rung[neuron, alarm_sender(checked_name(alarm, "An alarm's name"))] = None
        self._host.notify()

    def forget(self, post: Delivery) -> None:
        if self.posted.get(post.target) is post:
            del self.posted[post.target]

    def publish(self, stream: str, item: Any) -> None:
        # Packed at once, so that the publisher gets the error, and may go on changing the item.
        if len(packed := msgpack.packb(item)) > BODY_BYTES_MAX:
            raise ValueError(f"An item of a stream may have {BODY_BYTES_MAX:,} bytes, not {len(packed):,}.")
        if len(published := self._host.notices.published) < _UNTOLD_ITEMS_MAX:
            published.append((stream, msgpack.unpackb(packed)))
            self._host.notify()

    async def make_due(self) -> None:
        """A neuron with a turn under way is left for later, since that turn may set the alarm."""
        host = self._host
        ripe = [
            alarm
            for alarm in self.rung
            if not (found := host.activations.get(alarm[0])) or (found.task is None and found.ledger.is_saved)
        ]
        for alarm in ripe:
            del self.rung[alarm]
        now = host.world.clock.now_us()
        if ripe:
            await host.world.database.write(partial(outbox.ring, alarms=ripe, now_us=now))
            host.notices.due.append(now)


class Outside:
    def __init__(self, host: Host, neuron: str, correlation_id: str) -> None:
        self._host = host
        self._neuron = neuron
        self._correlation_id = correlation_id
        self.publish = host.hints.publish

    def ring(self, alarm: str) -> None:
        self._host.hints.ring(self._neuron, alarm)

    def post(self, synapse: Synapse) -> None:
        neuron, now, own_id = self._neuron, self._host.world.clock.now_us(), self._host.world.new_id()
        self._host.hints.posted[neuron] = Delivery(
            own_id, neuron, POST, POST, synapse.__alias__, synapse.__version__, dump_synapse(synapse),
            own_id, neuron, 0, now, now, self._correlation_id,
        )  # fmt: skip
        self._host.notify()

    def now(self) -> datetime:
        return to_datetime(self._host.world.clock.now_us())

    async def use(self, wanted: Any) -> Any:
        resources = self._host.resources
        with suppress(NotOpen):
            return resources.get(wanted)
        await resources.open_async(wanted)
        return resources.open[wanted]

    def unload(self) -> None:
        if (found := self._host.activations.get(self._neuron)) and found.is_at_rest and not found.is_behind:
            del self._host.activations[self._neuron]
