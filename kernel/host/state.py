"""A loaded neuron's state: its row's columns, and a parsed copy for the next turn."""

from __future__ import annotations

from collections import deque
from dataclasses import is_dataclass
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from brain.kernel.catalog.neuron_types import NeuronType
from brain.kernel.catalog.stored import Carried, Stored
from brain.kernel.host.unawaited import IMMUTABLE
from brain.kernel.store.turns.neurons import NeuronRow
from brain.native import contents


class HeldState:
    stored: Stored  # The fields of today's class.
    _value: Any
    _contents: contents.Contents | None = None  # Of the value, once it has been lent.

    def __init__(self, found: NeuronType, row: NeuronRow, what: str = "The state") -> None:
        """Brings the row up to today's class. Raises `SchemaMismatch`."""
        assert found.stored_state is not None
        self._form = found.stored_state
        self._row = row
        self._carried: Carried | None = None
        if row.state is None:
            value, stored = found.first_state()
        else:
            value, stored, self._carried = self._form.fit_state(
                Stored(row.state, row.version, row.zones), what
            )
        self.keep(value, stored)

    def take(self) -> Any:
        """A copy that no handler has touched."""
        value, self._value = self._value, None
        return self._form.load(self.stored) if value is None else value

    def lend(self) -> tuple[Any, contents.Contents]:
        """As `take`, for a read-only handler. If it is found to be the same afterwards, `give_back`."""
        noted = self._contents if self._value is not None else None
        value = self.take()
        return value, noted or contents.Contents(value, _kind_of)

    def give_back(self, value: Any, noted: contents.Contents | None) -> None:
        self._value, self._contents = value, noted

    def peek(self) -> Any:
        """For a reader that changes nothing."""
        return self._form.load(self.stored) if self._value is None else self._value

    @property
    def whole(self) -> Stored:
        return self._carried.added_to(self.stored) if self._carried else self.stored

    def keep(self, value: Any, stored: Stored) -> None:
        self._value, self._contents, self.stored, row = value, None, stored, self._row
        row.state, row.version, row.zones = self.whole


@lru_cache(4096)
def _kind_of(cls: type) -> int:
    if issubclass(cls, BaseModel):
        return contents.MODEL
    if is_dataclass(cls):
        return contents.DATACLASS
    if issubclass(cls, dict):
        return contents.MAPPING
    if issubclass(cls, list | tuple | set | frozenset | deque):
        return contents.COLLECTION
    return contents.IMMUTABLE if issubclass(cls, IMMUTABLE) else contents.UNKNOWN
