"""Loads the neurons that have input, and fills their queues: from the outbox, with asks, and with posts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from itertools import islice

from brain.contracts.core.ids import type_of
from brain.kernel.delivery import Delivery
from brain.kernel.host.activation import Activation
from brain.kernel.host.activation_cache import ActivationCache
from brain.kernel.host.lanes import NEURONS_READ_AT_ONCE, Lane, Lanes
from brain.kernel.store.turns import outbox
from brain.kernel.store.turns.calls import read_answers
from brain.kernel.store.turns.neurons import NeuronRow, read_page_of
from brain.kernel.world import World


class Inbox:
    def __init__(
        self,
        world: World,
        activations: ActivationCache,
        lanes: Lanes[Activation],
        activate: Callable[[NeuronRow], Activation],
        look_for_reads: Callable[[Activation], None],
    ) -> None:
        self._world = world
        self._activations = activations
        self._lanes = lanes
        self.leaving: dict[str, None] = {}  # Neurons that are to move to another host.
        self._activate = activate
        self._look_for_reads = look_for_reads
        self._callers: dict[str, None] = {}  # Woken while they await a call, so its answer may have come.

    def wake(self, neuron: str) -> None:
        if (activation := self._activations.get(neuron)) is None:
            self._lanes[type_of(neuron)].woken[neuron] = None
            return
        activation.lane.woken[neuron] = None
        if activation.task and activation.type.read_only:
            self._look_for_reads(activation)
        if activation.waiters:
            self._callers[neuron] = None

    def pass_on_answers(self) -> None:
        loaded = self._activations
        if callers := [n for n in (*self._callers, *self.leaving) if n in loaded and loaded[n].waiters]:
            for neuron, request_id, answer in read_answers(self._world.database.reader, callers):
                if (waiter := loaded[neuron].waiters.get(request_id)) and not waiter.done():
                    waiter.set_result(answer)
        self._callers.clear()

    def read(self, asks: list[Delivery]) -> list[Activation]:
        """Returns the neurons that were given asks, which come after all that is stored."""
        offered: dict[str, list[Delivery]] = defaultdict(list)
        for ask in asks:
            offered[type_of(ask.target)].append(ask)
        asked: list[Activation] = []
        for neuron_type in dict.fromkeys(
            (*offered, *(name for name, lane in self._lanes.items() if lane.woken))
        ):
            if (lane := self._lanes[neuron_type]).has_room:
                asked += self._read_lane(lane, offered[neuron_type])
        return asked

    def hand_over(self, posted: dict[str, Delivery]) -> None:
        """Only to a neuron at rest, whose stored input has just been read, so that posts cannot starve it."""
        neurons = list(
            islice((neuron for neuron in posted if neuron not in self.leaving), NEURONS_READ_AT_ONCE)
        )
        resting = self._load(neurons)
        for neuron in neurons:
            if activation := resting.get(neuron):
                activation.queue.append(posted[neuron])
                activation.lane.ready[activation] = activation.weight
            elif (activation := self._activations.get(neuron)) and activation.buffer.row.halted:
                del posted[neuron]

    def _read_lane(self, lane: Lane[Activation], asks: list[Delivery]) -> dict[Activation, None]:
        loaded, sql, now = self._activations, self._world.database.reader, self._world.clock.now_us()
        woken = list(islice(lane.woken, lane.read_at_once if lane.may_read else 0))
        wanted = [n for n in dict.fromkeys((*woken, *(ask.target for ask in asks))) if n not in self.leaving]
        # Loaded before the outbox is read: a turn settled elsewhere in between then fails our commit.
        unloaded = [neuron for neuron in woken if neuron not in loaded]
        resting = self._load(wanted)
        may_have_input = resting and (woken or not outbox.is_empty(sql))
        page, share = (
            outbox.read_page(sql, list(resting), now, len(lane.awaiting)) if may_have_input else ([], 1)
        )
        held = outbox.read_holds(sql, list(resting), now) if asks and may_have_input else set()
        unread = 0
        for neuron in woken:
            if activation := loaded.get(neuron):
                activation.is_behind = True
            elif neuron not in self.leaving:
                unread += 1
                continue
            del lane.woken[neuron]
        # A page of states is filled in the order of the ids, so asking for too many would starve the last.
        lane.read_at_once = (
            max(len(woken) - unread, 1) if unread else min(2 * lane.read_at_once, NEURONS_READ_AT_ONCE)
        )
        for delivery in page:
            activation = resting[delivery.target]
            activation.queue.append(delivery)
            lane.ready[activation] = activation.weight
        loaded.unweighed_bytes += sum(500 + len(delivery.body) for delivery in page)
        for neuron, activation in resting.items():
            activation.is_behind = len(activation.queue) >= share
            if activation.is_behind and not activation.queue:
                lane.woken[neuron] = None
        if page and (lane.woken or any(each.is_behind for each in resting.values())):
            lane.shortfalls += 1
        stored = {delivery.id for delivery in page} if asks else set()
        asked: dict[Activation, None] = {}
        for ask in asks:
            receiver = resting.get(ask.target)
            if (
                receiver
                and not receiver.is_behind
                and ask.id not in stored
                and (not held or held.isdisjoint([(ask.target, ask.sender), (ask.target, outbox.EVERYONE)]))
            ):
                receiver.queue.append(ask)
                lane.ready[receiver] = receiver.weight
                asked[receiver] = None
        # A wake may be stale, or only tell of a hold. Neurons with no work would fill the host.
        for neuron in unloaded:
            if (found := resting.get(neuron)) and not (found.queue or found.is_behind):
                del loaded[neuron]
        return asked

    def _load(self, neurons: list[str]) -> dict[str, Activation]:
        """Returns those that can take new input. It loads no more than a page of states."""
        loaded = self._activations
        # A halted one is read again, since it may have been resumed.
        unloaded = [n for n in neurons if not (a := loaded.get(n)) or (a.buffer.row.halted and a.is_at_rest)]
        for neuron in unloaded:
            loaded.pop(neuron, None)
        for row in read_page_of(self._world.database.reader, unloaded).values() if unloaded else ():
            loaded.touch(self._activate(row))
        return {n: a for n in neurons if (a := loaded.get(n)) and a.is_at_rest and not a.buffer.row.halted}
