"""What a memory stores. The embedder reads it back through SQL.

Each change to a namespace takes the next number, and an entry's row is known by the number that stored it. So
an index catches up by reading the rows after the last number that it knows.
"""

from __future__ import annotations

from pydantic import BaseModel

from brain import Protected, Refusal


class Reindexing(BaseModel):
    next_number: int
    last_number: int


class Namespace(BaseModel):
    id: str  # The id distinguishes it from an earlier namespace of the same name.
    model: str
    dimension: int
    number: int = 0
    size: int = 0
    generation: int = 0  # Rises with each re-indexing.
    removed: list[int] = []  # The rows removed last. An index that has missed more compares all keys.
    reindexing: Reindexing | None = None
    vector_characters_max: int = 0  # The longest vector text so far bounds how many rows are read at once.

    def require_dimension(self, dimension: int) -> None:
        if dimension != self.dimension:
            reason = f"{self.model} now gives {dimension} dimensions, and the namespace has {self.dimension}."
            raise Refusal("conflict", reason, fix="Send memory.reindex.")


class Row(BaseModel):
    namespace: str
    key: str
    text: str
    metadata: dict[str, str]
    payload: Protected | None
    vector: str  # Little-endian 16-bit floats in base64: one vector for each part of the text.


def row_key(namespace_id: str, number: int) -> str:
    return f"{namespace_id} {number:012}"
