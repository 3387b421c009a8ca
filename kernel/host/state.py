"""A loaded neuron's state: its row's columns, and a parsed copy for the next turn."""

from __future__ import annotations

from typing import Any

from brain.kernel.catalog.neuron_types import NeuronType
from brain.kernel.catalog.stored import Carried, Stored
from brain.kernel.store.turns.neurons import NeuronRow


class HeldState:
    stored: Stored  # The fields of today's class.
    _value: Any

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

    def peek(self) -> Any:
        """For a reader that changes nothing."""
        return self._form.load(self.stored) if self._value is None else self._value

    @property
    def whole(self) -> Stored:
        return self._carried.added_to(self.stored) if self._carried else self.stored

    def keep(self, value: Any, stored: Stored) -> None:
        self._value, self.stored, row = value, stored, self._row
        row.state, row.version, row.zones = self.whole
