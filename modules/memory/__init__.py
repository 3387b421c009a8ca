"""Texts that are found by their meaning.

memory    the neuron, whose rows in SQL are the truth
embedder  the service whose actor holds the model, and an `index` of each namespace that is searched
"""

from brain import Module
from brain.modules.memory.embedder import Embedder
from brain.modules.memory.memory import Memory
from brain.modules.memory.settings import Settings

_MEMORIES = """
    SELECT neuron, value ->> 'namespace' AS namespace, value ->> 'key' AS key, value ->> 'text' AS text,
        value -> 'metadata' AS metadata
    FROM items WHERE substr(neuron, 1, 7) = 'memory/' AND collection = 'rows'"""

module = Module(
    "memory",
    settings=Settings,
    services=[Embedder],
    similarity=Embedder.similarity,
    views={"memories": _MEMORIES},
)

__all__ = ["Memory", "module"]
