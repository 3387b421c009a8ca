"""The `Own` neurons that have no actor yet. They get theirs a few at a time, and only while there is room."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from itertools import islice

from brain.contracts.core.ids import type_of
from brain.kernel.clock import Clock
from brain.kernel.hub.placement.capacity import Capacity
from brain.kernel.hub.placement.link import HostLink
from brain.kernel.log import log

# When there is no room for more actors, one that has been quiet for this long makes way.
_QUIET_SECONDS = 2.0
# So does one that has been up for this long, or others might wait for ever.
_TENURE_SECONDS = 30.0
# After such a lack, the room goes to `Own` neurons alone for this long.
_LACK_SECONDS = 60.0


class WaitingList:
    def __init__(self, clock: Clock, capacity: Capacity) -> None:
        self._clock = clock
        self._capacity = capacity
        self._by_type: dict[str, dict[str, None]] = {}
        self._lacked_at = -_LACK_SECONDS

    def __bool__(self) -> bool:
        return bool(self._by_type)

    def __contains__(self, neuron: str) -> bool:
        return neuron in self._by_type.get(type_of(neuron), ())

    def add(self, neuron: str) -> None:
        self._by_type.setdefault(type_of(neuron), {})[neuron] = None

    def counts(self) -> dict[str, int]:
        return {neuron_type: len(neurons) for neuron_type, neurons in self._by_type.items()}

    @property
    def has_lacked_room(self) -> bool:
        return self._clock.elapsed() - self._lacked_at < _LACK_SECONDS

    def admit(self, owns: list[HostLink], retiring: Collection[str], at_once: int) -> list[str]:
        """Those whose actors are to start now. `at_once` bounds the starts of each type."""
        starting = Counter(type_of(link.name) for link in owns if link.actor is None)
        admitted: list[str] = []
        for neuron_type, neurons in list(self._by_type.items()):
            free = max(0, at_once - starting[neuron_type])
            for neuron in list(islice((n for n in neurons if n not in retiring), free)):
                # One always may start, so that all get their turns in the end.
                if self._capacity.take() or not (owns or retiring or admitted):
                    admitted.append(neuron)
                    del neurons[neuron], self._by_type[neuron_type]
                    if neurons:
                        self._by_type[neuron_type] = neurons  # Behind the other types.
        return admitted

    def in_the_way(self, owns: list[HostLink], retiring: int) -> list[HostLink]:
        """The actors that are to end, so that others can start. Each first ends the turn that it is in."""
        if not (self._by_type and self._capacity.lack):
            return []
        now, waiting = self._clock.elapsed(), sum(self.counts().values())
        if not self.has_lacked_room:
            first = next(iter(next(iter(self._by_type.values()))))
            told = "Neurons such as %s wait for actors of their own, for lack of %s."
            log.warning(told, first, self._capacity.lack)
        self._lacked_at = now
        quiet = [
            link
            for link in sorted(owns, key=lambda link: link.used_at)
            if link.actor
            and (now - link.committed_at >= _QUIET_SECONDS or now - link.came_up_at >= _TENURE_SECONDS)
            and not link.has_background_work
        ]
        return quiet[: max(0, waiting - retiring)]
