"""The neurons that a host has in memory, within bounds of time, number and size."""

from __future__ import annotations

from collections import OrderedDict

from brain.kernel.host.activation import Activation
from brain.kernel.host.loaded import WEIGHT_MIN
from brain.kernel.world import World

WEIGHT_MAX = 256 * 2**20


class ActivationCache(OrderedDict[str, Activation]):
    """Least recently used first. Only a neuron at rest is unloaded, so that nothing is lost."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self._world = world
        self.unweighed_bytes = 0  # What has been read or written since they were last weighed.

    def touch(self, activation: Activation) -> None:
        activation.used_at = self._world.clock.elapsed()
        self.unweighed_bytes += activation.weight - WEIGHT_MIN
        self[activation.id] = activation
        self.move_to_end(activation.id)

    def unload(self, neuron: str) -> None:
        if (found := self.get(neuron)) and found.is_at_rest and not found.is_behind:
            del self[neuron]

    def unload_resting(self) -> None:
        for activation in [activation for activation in self.values() if activation.is_at_rest]:
            del self[activation.id]

    def unload_idle(self) -> None:
        options, now = self._world.options, self._world.clock.elapsed()
        for _ in range(len(self)):
            oldest = next(iter(self.values()))
            if now - oldest.used_at < options.idle_after and len(self) <= options.loaded_neurons_max:
                break
            if oldest.is_at_rest:
                del self[oldest.id]
            else:
                self.touch(oldest)

    def shed_weight(self) -> list[str]:
        """Returns the neurons that must be woken again, since their queues were left to the outbox."""
        if self.unweighed_bytes < WEIGHT_MAX // 4:
            return []
        self.unweighed_bytes = weight = 0
        emptied = []
        for activation in list(reversed(self.values())):
            queued = sum(500 + len(delivery.body) for delivery in activation.queue)
            if (weight := weight + activation.weight - WEIGHT_MIN + queued) > WEIGHT_MAX:
                # One that waits for its slice keeps its queue, or it might be read for ever and never served.
                if activation.queue and activation.task:
                    activation.queue.clear()
                    emptied.append(activation.id)
                if activation.is_at_rest:
                    del self[activation.id]
        return emptied
