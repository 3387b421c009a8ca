"""Checks that this brain has every neuron type, synapse and integration that a manifest names."""

from __future__ import annotations

from typing import Any

from brain import Refusal
from brain.contracts.behaviors import Manifest
from brain.errors import choices
from brain.ids import WORKSPACE_MARK, type_of
from brain.modules.behaviors.permissions import require_bounded


def check_requirements(manifest: Manifest, modules: list[dict[str, Any]], integrations: list[str]) -> None:
    """`modules` is what `Brain.manifest` gives. Triggers are checked as they are connected."""
    synapses = {each["alias"]: each for module in modules for each in module["synapses"]}
    taken = {
        neuron["alias"]: [
            *neuron["accepts"],
            *(f"{neuron['alias']}:{each['name']}" for each in neuron["methods"]),
        ]
        for module in modules
        for neuron in module["neurons"]
    }
    for alias, targets in manifest.fires.items():
        for kind in (type_of(target.removeprefix(WORKSPACE_MARK)) for target in targets):
            if kind not in taken:
                raise _missing(f"the neuron type {kind}", choices(kind, taken))
            if alias not in taken[kind]:
                raise _missing(f"{alias} from {kind}", choices(alias, taken[kind]))
    for alias in manifest.emits:
        if alias not in synapses:
            raise _missing(f"the synapse {alias}", choices(alias, synapses))
        if synapses[alias]["reply"]:
            raise Refusal(
                "invalid", f"{alias} is a request, so it cannot be emitted.", fix="List it under fires."
            )
    for alias in (*manifest.fires, *manifest.emits):
        require_bounded(alias)  # Its module may have come since the proposal.
    for key in manifest.tools:
        if key not in integrations:
            raise _missing(f"the integration {key}", choices(key, integrations))


def _missing(what: str, fix: str) -> Refusal:
    return Refusal("unconfigured", f"The manifest needs {what}, which this brain lacks.", fix=fix)
