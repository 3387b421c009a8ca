"""Neurons, their output channels (collaterals), and who listens to each (dendrites)."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from brain.modules.connectome.wiring import Wiring, is_client

_RESERVED = re.compile(r"[%:/@\s]")


def escaped(part: str) -> str:
    """The panel splits ids on the reserved characters, so they are percent-encoded."""
    return _RESERVED.sub(lambda found: quote(found[0], safe=""), part)


def neuron_name(neuron: str) -> str:
    return "client" if is_client(neuron) else "/".join(map(escaped, neuron.split("/", 1)))


def collateral_name(neuron: str, alias: str) -> str:
    """The panel looks collaterals up by name, so the alias alone would not do."""
    return f"{neuron_name(neuron)}@{escaped(alias)}"


class Topology:
    """What is declared comes from the wiring. Sends and calls are added at their first use."""

    def __init__(self, app_id: str, wiring: Wiring) -> None:
        self.app_id = escaped(app_id)
        self.cns_id = f"{self.app_id}:{escaped(wiring.owner)}"
        self._used: set[tuple[str, str | None]] = set()
        self.revision = 0  # Rises with each change.
        self.rewire(wiring)

    def rewire(self, wiring: Wiring) -> None:
        collaterals = set()
        dendrites: dict[tuple[str, str], list[str]] = defaultdict(list)
        # For each source and target, the alias that a transform takes and the test of what it can give.
        self._transformed: dict[tuple[str, str], list[tuple[str, Callable[[str], bool]]]] = defaultdict(list)
        for neuron in wiring.turns:
            for alias in wiring.contract(neuron).emits:
                collaterals.add(collateral := collateral_name(neuron, alias))
                for receiver in wiring.listeners.get(alias, ()):
                    subscriber = wiring.within(receiver, wiring.owner_of(neuron))
                    dendrites.setdefault((collateral, neuron_name(subscriber)), [])
        for route in wiring.routes({}):
            collaterals.add(collateral := collateral_name(route.source, route.alias))
            dendrites[collateral, neuron_name(route.target)].append(route.connection_id)
            if route.transform:
                self._transformed[route.source, route.target].append((route.alias, route.may_deliver))
        self.neurons = set(wiring.turns)
        self._collaterals, self._dendrites = collaterals, dict(dendrites)
        self.revision += 1

    def emitted_as(self, source: str, target: str, alias: str) -> str:
        """The alias that a delivery had before a connection's transform, if it came through one."""
        if (collateral_name(source, alias), neuron_name(target)) in self._dendrites:
            return alias
        routes = self._transformed.get((source, target), ())
        return next((emitted for emitted, may_deliver in routes if may_deliver(alias)), alias)

    def use(self, collateral: str, receiver: str | None = None) -> None:
        is_declared = (
            (collateral, receiver) in self._dendrites if receiver else collateral in self._collaterals
        )
        if not is_declared and (collateral, receiver) not in self._used:
            self._used.add((collateral, receiver))
            self.revision += 1

    def entities(self) -> dict[str, list[dict[str, Any]]]:
        """A dendrite has the members of both protocols, and the ids of the connections that it stands for."""
        used = ((name, receiver) for name, receiver in self._used if receiver)
        dendrites = {pair: list[str]() for pair in used} | self._dendrites
        collaterals = self._collaterals | {name for name, _ in self._used}
        neurons = {
            *map(neuron_name, self.neurons),
            *map(_owner, collaterals),
            *(each for _, each in dendrites),
        }
        common = {"appId": self.app_id, "cnsId": self.cns_id}
        return {
            "neurons": [{"id": self.id_of(name), "name": name} | common for name in sorted(neurons)],
            "collaterals": [
                {"id": self._collateral_id(name), "name": name, "neuronId": self.owner_id(name)} | common
                for name in sorted(collaterals)
            ],
            "dendrites": [
                {"id": f"{self.id_of(receiver)}:d:{name}", "neuronId": self.id_of(receiver)}
                | common
                | {"name": name, "collateralId": self._collateral_id(name), "connectionIds": connections}
                for (name, receiver), connections in sorted(dendrites.items())
            ],
        }

    def id_of(self, name: str) -> str:
        return f"{self.cns_id}:{name}"

    def owner_id(self, collateral: str) -> str:
        return self.id_of(_owner(collateral))

    def _collateral_id(self, name: str) -> str:
        return f"{self.owner_id(name)}:{name}"


def _owner(collateral: str) -> str:
    return collateral.partition("@")[0]
