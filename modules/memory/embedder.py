"""The service whose actor holds the embedding model and the indexes. All that it has can be made again."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from brain import BrainError, Own, Refusal, Service
from brain.errors import storable_text
from brain.modules.memory.rows import Namespace
from brain.modules.memory.settings import Settings

if TYPE_CHECKING:  # These need NumPy and Faiss, which only this actor imports.
    from brain.modules.memory.encoders import Encoder, Vectors
    from brain.modules.memory.replica import Replica

_LOAD_AGAIN_SECONDS = 30.0
_DESCRIPTIONS_KEPT = 10_000

log = logging.getLogger("brain")


class Embedder(Service, alias="memory.embedder", placement=Own()):
    def __init__(self) -> None:
        self._encoder: Encoder | None = None
        self._loading = asyncio.Lock()
        self._failure: tuple[float, str] | None = None  # Until when it stands, and why.
        self._replicas: dict[tuple[str, str], Replica] = {}  # The one searched last comes last.
        self._descriptions: dict[str, Vectors] = {}
        self._describing = asyncio.Lock()

    async def run(self) -> None:
        with suppress(Refusal):
            await self._loaded()

    async def embed(self, texts: list[str]) -> tuple[int, list[str]]:
        """The dimension, and each text's vectors as they are stored."""
        encoder = await self._loaded()
        if not texts:
            return 0, []
        vectors = await asyncio.to_thread(encoder.encode_parts, texts)
        from brain.modules.memory.index import to_text

        return vectors[0].shape[1], to_text(vectors)

    async def search(
        self, neuron: str, name: str, head: dict[str, Any], query: str, limit: int, metadata: dict[str, str]
    ) -> list[tuple[int, float]]:
        """`head` is the namespace as the searching turn sees it."""
        (vector,), space = await self._encode([query]), Namespace.model_validate(head)
        space.require_dimension(len(vector))
        try:
            return await self._replica(neuron, name, space).search(space, vector, limit, metadata)
        except BrainError as error:  # A slow query is no final answer to the search.
            raise ConnectionError(f"The index could not be read from SQL: {error}") from None

    async def similarity(self, intent: str, texts: list[str]) -> list[float]:
        async with self._describing:
            if len(self._descriptions) > _DESCRIPTIONS_KEPT:
                self._descriptions.clear()
            new = [text for text in dict.fromkeys(texts) if text not in self._descriptions]
            wanted, *vectors = await self._encode([intent, *new])
            self._descriptions |= zip(new, vectors, strict=True)
            return [float(self._descriptions[text] @ wanted) for text in texts]

    def _replica(self, neuron: str, name: str, space: Namespace) -> Replica:
        from brain.modules.memory.replica import Replica

        replica = self._replicas.pop((neuron, name), None)
        if replica is None or replica.identity != (space.id, space.generation):
            replica = Replica(self.brain, neuron, name, space)
        if len(replica.index) < space.size:
            loaded = space.size + sum(each.index.vector_count for each in self._replicas.values())
            while self._replicas and loaded > self.use(Settings).loaded_entries_max:
                loaded -= self._replicas.pop(next(iter(self._replicas))).index.vector_count
        self._replicas[neuron, name] = replica
        return replica

    async def _encode(self, texts: Sequence[str]) -> Vectors:
        return await asyncio.to_thread((await self._loaded()).encode, texts)

    async def _loaded(self) -> Encoder:
        clock, settings = asyncio.get_running_loop().time, self.use(Settings)
        async with self._loading:
            if self._encoder is None and (self._failure is None or clock() > self._failure[0]):
                try:
                    self._encoder = await asyncio.to_thread(_load, settings)
                except Exception as error:
                    cause = " ".join(f"{type(error).__name__}: {error}".split())
                    reason = storable_text(
                        f"The embedding model {settings.model} cannot be loaded: {cause}", 600
                    )
                    log.error("%s", reason)
                    self._failure = clock() + _LOAD_AGAIN_SECONDS, reason
        if self._encoder is None:
            assert self._failure
            fix = "Install durable-brain[memory], and check [memory] in brain.toml."
            raise Refusal("unconfigured", self._failure[1], fix=fix)
        return self._encoder


def _load(settings: Settings) -> Encoder:
    import brain.modules.memory.replica  # noqa: F401
    from brain.modules.memory.encoders import LocalEncoder, ServedEncoder

    return ServedEncoder(settings) if settings.url else LocalEncoder(settings)
