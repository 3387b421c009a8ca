"""One namespace's vectors in Faiss. These block, and take one caller at a time.

A search scores every vector, so it misses nothing. An entry has a vector for each part of its text, and its
best part gives its score.

A graph of neighbours would also take long to build after each start, and cope badly with filters and
removals.
"""

from __future__ import annotations

import base64
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import faiss
import numpy as np

from brain.modules.memory.encoders import Vectors

_CANDIDATES_FACTOR = 16
_HALF = np.dtype("<f2")


class Stored(NamedTuple):
    number: int
    key: str
    metadata: Mapping[str, str]
    vector: str


def to_text(entries: Iterable[Vectors]) -> list[str]:
    return [base64.b64encode(each.astype(_HALF).tobytes()).decode() for each in entries]


def from_text(texts: Sequence[str]) -> Vectors:
    halves = np.frombuffer(b"".join(map(base64.b64decode, texts)), _HALF)
    return halves.reshape(len(texts), -1).astype(np.float32)


class Index:
    def __init__(self, dimension: int) -> None:
        self._vectors = faiss.IndexScalarQuantizer(
            dimension, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        self._numbers = np.empty(0, np.int64)  # The entry of each vector.
        self._entries: dict[int, tuple[str, Mapping[str, str]]] = {}
        self._having: dict[tuple[str, str], set[int]] = defaultdict(set)

    @property
    def vector_count(self) -> int:
        return len(self._numbers)

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, rows: Sequence[Stored]) -> None:
        """The rows' numbers must rise, and lie above every number in the index."""
        if rows:
            parts = [from_text([row.vector]).reshape(-1, self._vectors.d) for row in rows]
            self._vectors.add(np.concatenate(parts))
            numbers = np.repeat([row.number for row in rows], [len(each) for each in parts])
            self._numbers = np.append(self._numbers, numbers)
            for row in rows:
                self._entries[row.number] = row.key, row.metadata
                for pair in row.metadata.items():
                    self._having[pair].add(row.number)

    def remove(self, numbers: Iterable[int]) -> None:
        if not (known := sorted(self._entries.keys() & set(numbers))):
            return
        places = np.flatnonzero(np.isin(self._numbers, known))
        self._vectors.remove_ids(faiss.IDSelectorBatch(places))
        self._numbers = np.delete(self._numbers, places)
        for number in known:
            for pair in self._entries.pop(number)[1].items():
                self._having[pair].remove(number)
                if not self._having[pair]:
                    del self._having[pair]

    def keep_only(self, numbers: Iterable[int]) -> None:
        self.remove(self._entries.keys() - set(numbers))

    def search(self, query: Vectors, limit: int, metadata: Mapping[str, str]) -> list[tuple[int, float]]:
        """Returns entry numbers with their cosines, best first. Ties are ordered by key."""
        # Threads gain nothing on one query, and on a busy machine they wait for each other.
        faiss.omp_set_num_threads(1)
        options, count = faiss.SearchParameters(), _CANDIDATES_FACTOR * limit
        if metadata:
            # Variables keep the bitmap and the selector alive, since Faiss holds only pointers to them.
            bitmap = np.packbits(self._fitting(metadata), bitorder="little")
            options.sel = _selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        while True:
            (cosines,), (places,) = self._vectors.search(query[None], count, params=options)
            # Beyond four places, 16-bit floats give only noise, which would decide ties.
            scores = np.round(cosines[places >= 0].astype(np.float64), 4).clip(-1, 1).tolist()
            numbers = self._numbers[places[places >= 0]].tolist()
            best = dict(zip(reversed(numbers), reversed(scores), strict=True))
            found = sorted(best.items(), key=lambda each: (-each[1], self._entries[each[0]][0]))[:limit]
            # Otherwise a vector that was left out may belong to a match, or tie with the last.
            if len(scores) < count or (len(found) == limit and scores[-1] < found[-1][1]):
                return found
            count *= _CANDIDATES_FACTOR

    def _fitting(self, metadata: Mapping[str, str]) -> Any:
        rarest, *others = sorted((self._having.get(pair, set()) for pair in metadata.items()), key=len)
        numbers = rarest.intersection(*others) if others else rarest
        return np.isin(self._numbers, np.fromiter(numbers, np.int64, len(numbers)))
