"""A durable collection during one turn: reads fall through to SQL, and writes wait for the turn's end."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.catalog.neuron_types import Collection
from brain.kernel.catalog.stored import Stored
from brain.kernel.host.write_buffer import WriteBuffer
from brain.kernel.store.history import undo
from brain.kernel.store.sql import Stale, StoreUnavailable
from brain.kernel.store.turns.neurons import Item, read_item, read_items, read_keys, read_some_items

KEY_BYTES_MAX = 1024
_KEYS_KEPT_MAX = 16

_REMOVED = object()
_NO_KEYS = frozenset[str]()


class ReadingTurn(Protocol):
    fault: StoreUnavailable | Stale | SchemaMismatch | None

    def read_own(self, reader: Callable[..., tuple[int, Any]], *arguments: Any) -> Any: ...


class TurnRows:
    def __init__(self, turn: ReadingTurn, buffer: WriteBuffer, name: str, collection: Collection) -> None:
        self._turn = turn
        self._buffer = buffer
        self._name = name
        self._type = collection.values
        self._stored: dict[str, Item | None] = {}  # As the turn found them.
        self._unfitted: dict[str, Item] = {}  # The same, before they were brought up to today's class.
        self._is_list = collection.key_type is None
        self.values: dict[str, Any] = {}  # Those that the handler has seen, and so may have changed.
        self.kind = collection.kind
        self.first, self.size, _ = self._extent = buffer.extents.get(name) or (0, 0, "")
        # All its keys as the turn found them, if those are known without a query.
        self._keys = buffer.keys.get(name) if self.size else _NO_KEYS

    def has(self, key: str) -> bool:
        if key in self.values:
            return self.values[key] is not _REMOVED
        if self._keys is not None:
            return key in self._keys
        return _fault_in(key) is None and self._read(key) is not None

    def get(self, key: str) -> Any:
        if key not in self.values:
            item = self._read(key)
            assert item is not None
            self.values[key], self._stored[key] = self._fit(key, item)
            self._unfitted[key] = item
        return self.values[key]

    def put(self, key: str, value: Any) -> None:
        if fault := _fault_in(key):
            raise ValueError(f"A key of {self._name} {fault}.")
        self.values[key] = value

    def remove(self, key: str) -> None:
        self.values[key] = _REMOVED

    def list_keys(self) -> set[str]:
        keys: set[str] = self._turn.read_own(read_keys, self._name) if self._keys is None else set(self._keys)
        for changes in self._buffer.unsaved():
            for (name, key), item in changes.items.items():
                if name == self._name:
                    keys.discard(key) if item is None else keys.add(key)
        for key, value in self.values.items():
            keys.discard(key) if value is _REMOVED else keys.add(key)
        return keys

    def copies(self) -> dict[str, Any]:
        items: dict[str, Item | None] = (
            self._turn.read_own(read_items, self._name) if self._keys != frozenset() else {}
        )
        for changes in (*(each.items for each in self._buffer.unsaved()), dict(self.changes())):
            items |= {key: item for (name, key), item in changes.items() if name == self._name}
        return {key: self._fit(key, item)[0] for key in sorted(items) if (item := items[key])}

    def changes(self) -> Iterator[tuple[tuple[str, str], Item | None]]:
        trusts = self._buffer.world.trusts_plain_data
        for key, value in self.values.items():
            item = None
            if value is not _REMOVED:
                _, item = self._type.store(value, f"{self._name}[{key!r}]", trusts=trusts)
            if key not in self._stored or item != self._stored[key]:
                yield (self._name, key), item

    def as_found(self, keys: list[str]) -> undo.Collection:
        """Those items as they were stored before the turn, and the extent then."""
        first, size, _ = self._extent
        found: dict[str, Item | None] = {}
        unread = []
        for key in keys:
            if key in self._unfitted or key in self._stored:
                found[key] = self._unfitted.get(key) or self._stored[key]
            elif self._is_new(key, first, size):
                found[key] = None
            elif unsaved := [
                each.items for each in self._buffer.unsaved() if (self._name, key) in each.items
            ]:
                found[key] = unsaved[-1][self._name, key]
            else:
                unread.append(key)
        read = self._turn.read_own(read_some_items, self._name, unread) if unread else {}
        return undo.Collection(first, size, found | {key: read.get(key) for key in unread})

    def _is_new(self, key: str, first: int, size: int) -> bool:
        if self._keys is not None:
            return key not in self._keys
        return self._is_list and not first <= int(key) < first + size

    def keys_after(self) -> frozenset[str] | None:
        if self._keys is None or self.size > _KEYS_KEPT_MAX:
            return None
        return frozenset(key for key in (*self._keys, *self.values) if self.values.get(key) is not _REMOVED)

    def _fit(self, key: str, item: Item) -> tuple[Any, Stored]:
        try:
            return self._type.fit(Stored(*item), f"{self._name}[{key!r}]")
        except SchemaMismatch as mismatch:
            self._turn.fault = mismatch
            raise

    def _read(self, key: str) -> Item | None:
        if key not in self._stored:
            for changes in reversed(self._buffer.unsaved()):
                if (self._name, key) in changes.items:
                    self._stored[key] = changes.items[self._name, key]
                    break
            else:
                self._stored[key] = self._turn.read_own(read_item, self._name, key)
        return self._stored[key]


def _fault_in(key: str) -> str | None:
    try:
        size = len(key.encode())
    except UnicodeEncodeError:
        return "holds a lone surrogate, which is not Unicode text"
    if "\0" in key:
        return "holds NUL, which cannot be stored"
    return f"has {size:,} bytes, and the limit is {KEY_BYTES_MAX:,}" if size > KEY_BYTES_MAX else None
