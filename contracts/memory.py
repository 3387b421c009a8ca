"""What a memory takes and answers."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from brain.contracts.core.parts import NOT_BLANK, Part
from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import Request, Synapse

SYSTEM_PREFIX = "system."
ENTRIES_AT_ONCE_MAX = 256


Name = Annotated[str, Field(max_length=200), NOT_BLANK]
Text = Annotated[str, Field(max_length=8000), NOT_BLANK]
Metadata = Annotated[dict[Name, Annotated[str, Field(max_length=200)]], Field(max_length=16)]


class MemoryEntry(Part):
    key: Name
    text: Text
    metadata: Metadata = Field(default={})
    payload: Protected | None = None


class VectorStored(Synapse, alias="memory.vector-stored"):
    namespace: str
    key: str


class StoreVector(Request[VectorStored], alias="memory.store-vector"):
    """Remember a fact or any text, to find it later by its meaning. It replaces the one with this key."""

    namespace: Name = "main"
    key: Name
    text: Text
    metadata: Metadata = Field(default={})
    payload: Protected | None = None


class VectorsStored(Synapse, alias="memory.vectors-stored"):
    """`size` is how many entries the namespace has now."""

    namespace: str
    size: int


class StoreVectors(Request[VectorsStored], alias="memory.store-vectors"):
    """Store many texts in a memory at once."""

    namespace: Name = "main"
    entries: tuple[MemoryEntry, ...] = Field(min_length=1, max_length=ENTRIES_AT_ONCE_MAX)


class Match(MemoryEntry):
    score: float


class VectorMatches(Synapse, alias="memory.vector-matches"):
    """Best first. `truncated` says that more would not have fitted into one synapse."""

    matches: tuple[Match, ...]
    truncated: bool = False


class SearchVector(Request[VectorMatches], alias="memory.search-vector"):
    """Recall what was remembered: find the stored texts that are nearest in meaning to a query."""

    namespace: Name = "main"
    query: Text
    limit: int = Field(default=10, ge=1, le=100)
    metadata: Metadata = Field(default={}, description="Only entries that have all these pairs.")


class VectorRemoved(Synapse, alias="memory.vector-removed"):
    namespace: str
    key: str
    removed: bool


class RemoveVector(Request[VectorRemoved], alias="memory.remove-vector"):
    """Forget the remembered text with this key."""

    namespace: Name = "main"
    key: Name


class ReindexStarted(Synapse, alias="memory.reindex-started"):
    namespace: str
    model: str
    size: int


class Reindex(Request[ReindexStarted], alias="memory.reindex"):
    """Embed a namespace's texts anew, after the embedding model has been changed."""

    namespace: Name = "main"


class Reindexed(Synapse, alias="memory.reindexed"):
    """A namespace can be searched again."""

    namespace: str
    model: str
    size: int


__all__ = [
    "Match",
    "MemoryEntry",
    "Reindex",
    "ReindexStarted",
    "Reindexed",
    "RemoveVector",
    "SearchVector",
    "StoreVector",
    "StoreVectors",
    "VectorMatches",
    "VectorRemoved",
    "VectorStored",
    "VectorsStored",
]
