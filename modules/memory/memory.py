"""The neuron `memory`, which stores texts with their vectors and searches them by meaning."""

from __future__ import annotations

from collections.abc import Sequence

from pydantic_core import to_json

from brain import Clients, DurableMap, Neuron, Refusal, Shared, Synapse, handles
from brain.contracts.memory import (
    SYSTEM_PREFIX,
    Match,
    MemoryEntry,
    Reindex,
    Reindexed,
    ReindexStarted,
    RemoveVector,
    SearchVector,
    StoreVector,
    StoreVectors,
    VectorMatches,
    VectorRemoved,
    VectorsStored,
    VectorStored,
)
from brain.modules.memory.embedder import Embedder
from brain.modules.memory.rows import Namespace, Reindexing, Row, row_key
from brain.modules.memory.settings import Settings

# The first use may have to wait for the model's download, or for an index to be rebuilt.
_SECONDS_MAX = 600
_REMOVALS_KEPT = 100
_REPLY_BYTES_MAX = 180 * 1024
_REINDEXED_AT_ONCE = 64
_NUMBERS_LOOKED_AT_ONCE = 2000


class GoOnReindexing(Synapse, alias="memory.reindex-step", least_role="system"):
    """A memory's own alarm."""

    namespace: str


class Memory(Neuron, alias="memory", placement=Shared(), private=True, history="state"):
    """Remembers texts, facts and notes under keys, and finds them again by their meaning."""

    namespaces: DurableMap[str, Namespace]
    numbers: DurableMap[str, int]  # By a namespace's id and an entry's key.
    rows: DurableMap[str, Row]

    @handles(timeout=_SECONDS_MAX)
    async def store(self, request: StoreVector) -> VectorStored:
        await self._store(request.namespace, [MemoryEntry(**request.model_dump(exclude={"namespace"}))])
        return VectorStored(namespace=request.namespace, key=request.key)

    @handles(timeout=_SECONDS_MAX)
    async def store_many(self, request: StoreVectors) -> VectorsStored:
        space = await self._store(request.namespace, request.entries)
        return VectorsStored(namespace=request.namespace, size=space.size)

    @handles
    def remove(self, request: RemoveVector) -> VectorRemoved:
        self._require_right_to_write(request.namespace)
        space = self.namespaces.get(request.namespace)
        removed = space is not None and self._remove(space, request.key)
        if space and not space.size:  # An empty one is tied to no model.
            del self.namespaces[request.namespace]
        return VectorRemoved(namespace=request.namespace, key=request.key, removed=removed)

    @handles(timeout=_SECONDS_MAX)
    async def search(self, request: SearchVector) -> VectorMatches:
        name, clients = request.namespace, self.use(Clients)
        if (space := self.namespaces.get(name)) is None:
            await clients.call(Embedder.embed, [])  # A missing model must not look like no match.
            return VectorMatches(matches=())
        self._require_model(name, space)
        if left := space.reindexing:
            reason = f"The namespace {name!r} is being re-indexed"
            done = (left.next_number - 1) / left.last_number
            fix = "Search again later. If that figure stands still, send memory.reindex again."
            raise Refusal("conflict", f"{reason}, and about {done:.0%} is done.", fix=fix)
        found = await clients.call(
            Embedder.search, self.id, name, space.model_dump(), request.query, request.limit, request.metadata
        )
        matches, size = [], 0
        for number, score in found:
            row = self.rows[row_key(space.id, number)]
            match = Match(score=score, **row.model_dump(exclude={"namespace", "vector"}))
            if (size := size + len(to_json(match))) > _REPLY_BYTES_MAX:
                break
            matches.append(match)
        return VectorMatches(matches=tuple(matches), truncated=len(matches) < len(found))

    @handles(timeout=_SECONDS_MAX)
    async def reindex(self, request: Reindex) -> ReindexStarted:
        name = request.namespace
        if (space := self.namespaces.get(name)) is None:
            raise Refusal("not_found", f"The memory {self.name} has no namespace {name!r}.")
        space.dimension, _ = await self.use(Clients).call(Embedder.embed, [name])
        space.model, space.generation = self.use(Settings).model, space.generation + 1
        space.reindexing = Reindexing(next_number=1, last_number=space.number)
        self.act_for(None)  # It must come to an end, whatever becomes of the member.
        self.set_alarm(space.id, GoOnReindexing(namespace=name), after=0)
        return ReindexStarted(namespace=name, model=space.model, size=space.size)

    @handles(emits=[Reindexed], timeout=_SECONDS_MAX)
    async def go_on_reindexing(self, step: GoOnReindexing) -> None:
        space = self.namespaces.get(step.namespace)
        if space is None or (left := space.reindexing) is None:
            return
        entries: list[MemoryEntry] = []
        stop = min(left.last_number, left.next_number + _NUMBERS_LOOKED_AT_ONCE)
        while left.next_number <= stop and len(entries) < _REINDEXED_AT_ONCE:
            if row := self.rows.get(row_key(space.id, left.next_number)):
                entries.append(MemoryEntry(**row.model_dump(exclude={"namespace", "vector"})))
            left.next_number += 1
        if entries:
            await self._store(step.namespace, entries)
        if left.next_number <= left.last_number:
            self.set_alarm(space.id, step, after=0)
        else:
            space.reindexing = None
            self.emit(Reindexed(namespace=step.namespace, model=space.model, size=space.size))

    async def _store(self, name: str, entries: Sequence[MemoryEntry]) -> Namespace:
        self._require_right_to_write(name)
        if space := self.namespaces.get(name):
            self._require_model(name, space)
        dimension, vectors = await self.use(Clients).call(Embedder.embed, [each.text for each in entries])
        if space is None:
            space = Namespace(id=self.uuid().hex[:12], model=self.use(Settings).model, dimension=dimension)
            self.namespaces[name] = space
        space.require_dimension(dimension)
        space.vector_characters_max = max(space.vector_characters_max, *map(len, vectors))
        for entry, vector in zip(entries, vectors, strict=True):
            self._remove(space, entry.key)
            space.number, space.size = space.number + 1, space.size + 1
            self.numbers[f"{space.id} {entry.key}"] = space.number
            self.rows[row_key(space.id, space.number)] = Row(namespace=name, vector=vector, **dict(entry))
        return space

    def _remove(self, space: Namespace, key: str) -> bool:
        if (number := self.numbers.pop(f"{space.id} {key}", None)) is None:
            return False
        del self.rows[row_key(space.id, number)]
        space.number, space.size = space.number + 1, space.size - 1
        space.removed = [*space.removed, number][-_REMOVALS_KEPT:]
        return True

    def _require_right_to_write(self, name: str) -> None:
        if name.startswith(SYSTEM_PREFIX) and self.envelope.actor:
            reason = f"A namespace that starts with {SYSTEM_PREFIX!r} is written by modules alone."
            raise Refusal("forbidden", reason, fix="Choose another name.")

    def _require_model(self, name: str, space: Namespace) -> None:
        if space.model != (model := self.use(Settings).model):
            reason = f"The namespace {name!r} was embedded with {space.model}, and the model is now {model}."
            raise Refusal("conflict", reason, fix="Send memory.reindex, or go back to that model.")
