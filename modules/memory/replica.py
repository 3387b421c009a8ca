"""Keeps an index equal to what a memory has committed. It reads SQL, so it never sees a discarded turn."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from brain import AsyncBrain
from brain.modules.memory.encoders import Vectors
from brain.modules.memory.index import Index, Stored
from brain.modules.memory.rows import Namespace, row_key

_VECTOR_BYTES_AT_ONCE = 2 * 2**20
_KEYS_AT_ONCE = 50_000
_COMMIT_SECONDS = 30.0
_SQL_SECONDS = 60.0

_HEAD = "select cast(value as text) from items where neuron = ? and collection = 'namespaces' and key = ?"
_RANGE = "from items where neuron = ? and collection = 'rows' and key > ? and key <= ? order by key limit ?"
_ROWS = f"select key, value ->> 'key', value ->> 'metadata', value ->> 'vector' {_RANGE}"


class Replica:
    def __init__(self, brain: AsyncBrain, neuron: str, name: str, space: Namespace) -> None:
        self._brain = brain
        self._neuron = neuron
        self._name = name
        self.identity = space.id, space.generation
        self.index = Index(space.dimension)
        self._number = 0  # It has every change up to this one.
        self._read_to = 0
        self._using = asyncio.Lock()

    async def search(
        self, space: Namespace, query: Vectors, limit: int, metadata: Mapping[str, str]
    ) -> list[tuple[int, float]]:
        async with self._using:
            if self._number < space.number:
                await self._catch_up(await self._committed(space.number))
            return await asyncio.to_thread(self.index.search, query, limit, metadata)

    async def _committed(self, number: int) -> Namespace:
        """The turn before the search may not have been committed yet."""
        async with asyncio.timeout(_COMMIT_SECONDS):
            while True:
                for (text,) in await self._brain.sql(_HEAD, [self._neuron, self._name]):
                    space = Namespace.model_validate_json(text)
                    if (space.id, space.generation) == self.identity and space.number >= number:
                        return space
                await asyncio.sleep(0.005)

    async def _catch_up(self, space: Namespace) -> None:
        count = max(1, _VECTOR_BYTES_AT_ONCE // max(2 * space.dimension, space.vector_characters_max))
        while self._read_to < space.number:
            page = await self._page(_ROWS, space, self._read_to, count)
            rows = [Stored(number, key, json.loads(pairs), vector) for number, key, pairs, vector in page]
            await asyncio.to_thread(self.index.add, rows)
            self._read_to = rows[-1].number if len(rows) == count else space.number
        await asyncio.to_thread(self.index.remove, space.removed)
        if len(self.index) != space.size:
            kept = [0]
            while page := await self._page(f"select key {_RANGE}", space, kept[-1], _KEYS_AT_ONCE):
                kept += [row[0] for row in page]
            await asyncio.to_thread(self.index.keep_only, kept)
        self._number = space.number

    async def _page(self, query: str, space: Namespace, after: int, count: int) -> list[tuple[Any, ...]]:
        bounds = [self._neuron, row_key(space.id, after), row_key(space.id, space.number), count]
        rows = await self._brain.sql(query, bounds, timeout=_SQL_SECONDS)
        return [(int(key.rpartition(" ")[2]), *rest) for key, *rest in rows]
