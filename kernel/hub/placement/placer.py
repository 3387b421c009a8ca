"""Decides which neurons get actors of their own. It only decides; the router moves them."""

from __future__ import annotations

from collections import OrderedDict, defaultdict

from brain.kernel.api import Auto, Own, Shared
from brain.kernel.api.placement import Placement
from brain.kernel.world import World


class Placer:
    def __init__(self, world: World) -> None:
        self._world = world
        self.cpus = 0
        choices: dict[str, Placement] = {"auto": Auto(), "shared": Shared(), "own": Own()}
        self.placements = {
            alias: choices[world.options.placement] if isinstance(declared, Auto) else declared
            for alias, found in world.catalog.types.items()
            if (declared := found.cls.__placement__)
        }
        self.packed: set[str] = set()
        # Per Auto type, its most recently used neurons. One more than the budget proves that it doesn't fit.
        self._live: dict[str, OrderedDict[str, float]] = defaultdict(OrderedDict)

    @property
    def budget(self) -> int:
        return self.cpus * self._world.options.actors_per_cpu

    def saw(self, neuron_type: str, neuron: str, now: float) -> bool:
        """Note that an Auto neuron is in use. Returns whether that may change the decision."""
        live = self._live[neuron_type]
        is_new = live.pop(neuron, None) is None
        live[neuron] = now
        if len(live) > self.budget + 1:
            live.popitem(last=False)
        return is_new and neuron_type not in self.packed

    def decide(self, reserved: int, now: float) -> list[str]:
        """The Auto neurons to get actors, beside `reserved` Own ones. Small types go first."""
        for live in self._live.values():
            while live and now - next(iter(live.values())) >= self._world.options.idle_after:
                live.popitem(last=False)
        chosen: list[str] = []
        self.packed = set()
        for neuron_type, live in sorted(self._live.items(), key=lambda item: (len(item[1]), item[0])):
            if reserved + len(chosen) + len(live) <= self.budget:
                chosen += live
            elif live:
                self.packed.add(neuron_type)
        return chosen

    @property
    def has_live_neurons(self) -> bool:
        return any(self._live.values())
