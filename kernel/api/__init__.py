"""What module authors use. It imports neither Ray nor SQLAlchemy; `brain` re-exports all of it."""

from brain.contracts.core.measures import Bytes, Seconds
from brain.kernel.api.background import NEXT_START, Background, Outside, PlainData, Started, TurnControl
from brain.kernel.api.collections import DurableList, DurableMap
from brain.kernel.api.handlers import Retry, capability, handles
from brain.kernel.api.module import Connection, Module
from brain.kernel.api.neuron import Neuron, erase
from brain.kernel.api.placement import Auto, Own, Shared
from brain.kernel.api.resources import Resource, resource
from brain.kernel.api.service import Service
from brain.kernel.api.tables import Table
from brain.kernel.api.vault import Vault

__all__ = [
    "NEXT_START",
    "Auto",
    "Background",
    "Bytes",
    "Connection",
    "DurableList",
    "DurableMap",
    "Module",
    "Neuron",
    "Outside",
    "Own",
    "PlainData",
    "Resource",
    "Retry",
    "Seconds",
    "Service",
    "Shared",
    "Started",
    "Table",
    "TurnControl",
    "Vault",
    "capability",
    "erase",
    "handles",
    "resource",
]
