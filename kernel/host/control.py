"""`TurnControl`, for the running turn."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from brain.contracts.core.synapse import Actor, Synapse
from brain.kernel.api import Own, TurnControl
from brain.kernel.api.neuron import TurnContext
from brain.kernel.catalog.stored import Stored, read_state
from brain.kernel.delivery import Delivery
from brain.kernel.host.environment import Environment
from brain.kernel.store import gateways
from brain.kernel.store.turns.neurons import read_neurons


class Misplaced(BaseException):
    def __init__(self, placement: Own) -> None:
        self.placement = placement


class ControlledTurn(TurnContext, Protocol):
    principal_id: str | None
    outgoing: list[Delivery]
    callbacks: tuple[Callable[[], None], ...]

    def resolve(self, target: str) -> str: ...
    def read(self, reader: Callable[..., Any], *arguments: Any) -> Any: ...


class Control(TurnControl):
    def __init__(self, turn: ControlledTurn, environment: Environment) -> None:
        self._turn = turn
        self._environment = environment

    def after_commit(self, callback: Callable[[], None]) -> None:
        self._turn.callbacks += (callback,)

    def send(self, target: str, synapse: Synapse, principal_id: str | None) -> str:
        turn = self._turn
        before, turn.principal_id = turn.principal_id, principal_id
        try:
            turn.send(target, synapse, None, True)
        finally:
            turn.principal_id = before
        return turn.outgoing[-1].synapse_id

    def member(self, principal_id: str) -> Actor | None:
        found = self._environment.members.by_id.get(principal_id)
        return Actor(*found) if found else None

    def state_of(self, target: str) -> Any:
        neuron = self._turn.resolve(target)
        row = self._turn.read(lambda sql, _: read_neurons(sql, [neuron])).get(neuron)
        state = row and row.state and self._environment.world.catalog.types[row.type].state
        return read_state(state, Stored(row.state, row.version, row.zones), neuron) if state else None

    def neuron_class(self, alias: str) -> Any:
        found = self._environment.world.catalog.types.get(alias)
        return found.cls if found else None

    def is_being_deployed(self, alias: str) -> bool:
        rows = self._turn.read(lambda sql, _: gateways.read(sql, {}))
        return any(
            row.has_type(alias) for row in gateways.of_other_releases(rows, self._environment.world.release)
        )

    def require(self, placement: Own) -> None:
        if self._environment.own_neuron != self._turn.id:
            raise Misplaced(placement)
