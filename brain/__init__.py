"""Durable neurons. Each name is imported on first use, so a script pays only for what it touches."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brain._client.asynchronous import AsyncBrain
    from brain._client.blocking import Brain, Handle
    from brain._client.clients import Clients
    from brain._client.handles import AsyncHandle
    from brain._client.journals import AsyncJournal, Journal
    from brain._client.matches import AsyncMatches, Match, Matches
    from brain._client.results import Row, Rows
    from brain._client.service import Service
    from brain.contracts.core.entries import Entry
    from brain.contracts.core.errors import (
        BrainError,
        HandlerFailed,
        ModuleError,
        Pending,
        Refusal,
        Unavailable,
    )
    from brain.contracts.core.protected import Protected
    from brain.contracts.core.synapse import Actor, Envelope, Failed, Replied, Request, Restored, Synapse
    from brain.contracts.core.versions import upgrades
    from brain.kernel.api import (
        Auto,
        Bytes,
        Connection,
        DurableList,
        DurableMap,
        Module,
        Neuron,
        Own,
        Resource,
        Retry,
        Seconds,
        Shared,
        Table,
        Vault,
        capability,
        erase,
        handles,
        resource,
    )
else:
    _HOMES = {
        "_client.asynchronous": "AsyncBrain",
        "_client.handles": "AsyncHandle",
        "_client.blocking": "Brain Handle",
        "_client.clients": "Clients",
        "_client.journals": "AsyncJournal Journal",
        "_client.matches": "AsyncMatches Match Matches",
        "_client.results": "Row Rows",
        "_client.service": "Service",
        "contracts.core.entries": "Entry",
        "contracts.core.errors": "BrainError HandlerFailed ModuleError Pending Refusal Unavailable",
        "contracts.core.protected": "Protected",
        "contracts.core.synapse": "Actor Envelope Failed Replied Request Restored Synapse",
        "contracts.core.versions": "upgrades",
    }

    # Hidden from type checkers, which would otherwise accept any misspelt name.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'brain' has no attribute {name!r}")
        home = next((home for home, names in _HOMES.items() if name in names.split()), "kernel.api")
        return getattr(import_module(f"brain.{home}"), name)

    def __dir__():
        return __all__


__all__ = [
    "Actor",
    "AsyncBrain",
    "AsyncHandle",
    "AsyncJournal",
    "AsyncMatches",
    "Auto",
    "Brain",
    "BrainError",
    "Bytes",
    "Clients",
    "Connection",
    "DurableList",
    "DurableMap",
    "Entry",
    "Envelope",
    "Failed",
    "Handle",
    "HandlerFailed",
    "Journal",
    "Match",
    "Matches",
    "Module",
    "ModuleError",
    "Neuron",
    "Own",
    "Pending",
    "Protected",
    "Refusal",
    "Replied",
    "Request",
    "Resource",
    "Restored",
    "Retry",
    "Row",
    "Rows",
    "Seconds",
    "Service",
    "Shared",
    "Synapse",
    "Table",
    "Unavailable",
    "Vault",
    "capability",
    "erase",
    "handles",
    "resource",
    "upgrades",
]
