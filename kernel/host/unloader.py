"""Unloads the neurons of a host that are moving away, are idle, or are too many."""

from __future__ import annotations

import asyncio

from brain.contracts.core.ids import type_of
from brain.kernel.host.activation import TurnRunner
from brain.kernel.host.activation_cache import ActivationCache
from brain.kernel.host.environment import Environment
from brain.kernel.host.inbox import Inbox
from brain.kernel.host.messages import PendingNotices
from brain.kernel.host.snapshots import Snapshots

_STAYING_CHECK_SECONDS = 0.5


class Unloader:
    def __init__(
        self,
        host: TurnRunner,
        environment: Environment,
        activations: ActivationCache,
        snapshots: Snapshots,
        inbox: Inbox,
        notices: PendingNotices,
    ) -> None:
        self._host, self._environment, self._world = host, environment, environment.world
        self._activations, self._snapshots = activations, snapshots
        self._inbox = inbox
        self._notices = notices
        # Dicts stand in for ordered sets, so that a seed replays.
        self.leaving = inbox.leaving
        self.handovers: dict[str, None] = {}  # Types.
        self._staying: dict[str, None] = {}  # Of types that have left, until their background work ends.
        self._staying_checked_at = 0.0
        self._idle_check: asyncio.TimerHandle | None = None

    def unload(self) -> None:
        if self.handovers or self._staying:
            self._hand_over()
        for neuron in list(self.leaving):
            if activation := self._activations.get(neuron):
                activation.queue.clear()
                if not activation.is_at_rest:
                    continue
                del self._activations[neuron]
            del self.leaving[neuron]
            if self._host.lanes[type_of(neuron)].woken.pop(neuron, False) is None:
                self._notices.next.wakes.append(neuron)
            self._notices.next.released.append(neuron)
            if neuron in self._environment.between_turns.posted:
                self._host.notify()

        self._activations.unload_idle()
        self._snapshots.unload_idle()
        for neuron in self._activations.shed_weight():
            self._inbox.wake(neuron)
        self.check_idle_later()

    def cancel(self) -> None:
        if self._idle_check:
            self._idle_check.cancel()

    def check_idle_later(self) -> None:
        if self._idle_check is None and (self._activations or self._snapshots):
            delay = self._world.options.idle_after / 2
            self._idle_check = asyncio.get_running_loop().call_later(delay, self._check_idle)

    def _hand_over(self) -> None:
        """Let go of whole types. A neuron with work under way stays, and is moved by itself afterwards."""
        now = self._world.clock.elapsed()
        if not self.handovers and now - self._staying_checked_at < _STAYING_CHECK_SECONDS:
            return
        self._staying_checked_at = now
        at_work = dict.fromkeys(
            (*self._environment.resources.neurons_at_work(), *self._environment.between_turns.posted)
        )
        for neuron_type in self.handovers:
            lane = self._host.lanes[neuron_type]
            kept = [neuron for neuron in at_work if type_of(neuron) == neuron_type]
            for activation in [
                a for a in self._activations.values() if a.lane is lane and a.id not in at_work
            ]:
                activation.queue.clear()
                lane.ready.pop(activation, None)
                if activation.is_at_rest:
                    del self._activations[activation.id]
                else:
                    kept.append(activation.id)
            lane.woken.clear()
            self._staying |= dict.fromkeys(kept)
            self._notices.next.handed_over.append((neuron_type, kept))
        self.handovers.clear()
        self._notices.next.movable += [neuron for neuron in self._staying if neuron not in at_work]
        self._staying = {neuron: None for neuron in self._staying if neuron in at_work}

    def _check_idle(self) -> None:
        self._idle_check = None
        self._host.notify()
