"""The neuron types that every brain has."""

from brain.kernel.access.membership import Workspace
from brain.kernel.api import Neuron, Shared
from brain.kernel.delivery import CLIENT
from brain.kernel.graph.neuron import Graph


class Client(Neuron, alias=CLIENT, placement=Shared(), private=True, connectable=False, emits_any=True):
    """The source of what scripts and services send and emit."""


OWN_TYPES = (Graph, Client, Workspace)
