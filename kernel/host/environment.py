"""What all the turns of one host share. A turn sees this and its own neuron, and never the host."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from brain.kernel.graph.neuron import GraphContext
from brain.kernel.graph.routing import Routing
from brain.kernel.host.outside import BetweenTurns
from brain.kernel.host.quarantine import Quarantine
from brain.kernel.host.resources import Resources
from brain.kernel.store.accounts.members import read_members
from brain.kernel.store.accounts.principals import Members
from brain.kernel.world import World


class Environment:
    def __init__(
        self,
        world: World,
        overrides: Mapping[Any, Any],
        quarantine: Quarantine,
        between_turns: BetweenTurns,
        wake: Callable[[str], None],
    ) -> None:
        self.world = world
        self.quarantine = quarantine
        self.between_turns = between_turns
        self.wake = wake
        self.members = read_members(world.database.reader)
        self.routing = Routing(world)
        declared = [route.connection for route in self.routing.declared]
        self._graph = GraphContext(world.catalog, declared, self.members)
        self.resources = Resources({**world.catalog.settings, GraphContext: self._graph, **overrides})
        self.own_neuron: str | None = None  # Set if the host is one neuron's own actor.

    def set_members(self, members: Members) -> None:
        self.members = self._graph.members = members
