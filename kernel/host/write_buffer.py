"""A neuron's row as of its last turn, and all that the next commit must write."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from brain.contracts.core.ids import type_of
from brain.contracts.core.outcomes import CAPABILITY_REQUESTED, Outcome
from brain.kernel.api.tables import Checked, Definition
from brain.kernel.delivery import (
    ALARM,
    ASK,
    CALL,
    EMIT,
    FAILURE,
    OUTCOMES,
    POST,
    SEND,
    Delivery,
    stored_values,
)
from brain.kernel.host.deletion import tell_of_deletion
from brain.kernel.host.dispatch import HANDLED
from brain.kernel.store.history import undo
from brain.kernel.store.history.context import dump_context
from brain.kernel.store.schema import INCOMING, OUTGOING
from brain.kernel.store.tables.appending import Appended, Ids
from brain.kernel.store.turns import erasing
from brain.kernel.store.turns.calls import Answer, Call
from brain.kernel.store.turns.commit import Changes
from brain.kernel.store.turns.indexes import Keys
from brain.kernel.store.turns.neurons import NeuronRow, neuron_values
from brain.kernel.world import World


class Traces(NamedTuple):
    """What a turn leaves beside its input's outcome."""

    heard: Sequence[Delivery] = ()
    made: Sequence[Delivery] = ()
    duration_us: int | None = None  # None if no handler ran.
    more: dict[str, Any] | None = None  # See `Context`.


NO_TRACES = Traces()


class WriteBuffer:
    # Defaults on the class, since most neurons set none of these.
    # These two are for the next incoming entry.
    items_undo = ""
    defaults: dict[str, Any] | None = None
    index_keys: Keys | None = None  # Of the state that the row holds.
    _written_keys: Keys | None = None

    def __init__(self, world: World, row: NeuronRow, on_first_change: Callable[[], None]) -> None:
        self.world = world
        self._on_first_change = on_first_change
        self.row = row
        self.extents: dict[str, tuple[int, int, str]] = json.loads(row.extents) if row.extents else {}
        self.keys: dict[str, frozenset[str] | None] = {}  # Of the small collections that it has filled.
        self._open: Changes | None = None
        self.sealed: Changes | None = None  # Being written.
        self.history = world.catalog.types[row.type].cls.__history__
        # Loading may upgrade the row's state. That is saved only with an entry, which can then undo it.
        self._journaled = row.state, row.version, row.zones
        self._saved_state = row.state
        self._tables: dict[Definition, tuple[float | None, Ids]] = {}  # Each with its rows' age.

    @property
    def changes(self) -> Changes:
        if self._open is None:
            self._open = Changes(self.row)
            self._on_first_change()
        return self._open

    def unsaved(self) -> list[Changes]:
        """What SQL may not show yet, oldest first."""
        return [changes for changes in (self.sealed, self._open) if changes]

    @property
    def is_saved(self) -> bool:
        return self._open is None and self.sealed is None

    def has_written(self, revision: int) -> bool:
        """Whether SQL at that revision, with what is `unsaved`, is all that this neuron has done."""
        return revision == self.row.revision or (
            self.sealed is not None and revision == self.row.revision - 1
        )

    def seal(self) -> Changes:
        """Hand the changes over. Later turns may run while they are written, so the row is copied."""
        changes, self._open = self.changes, None
        self.row.revision += 1
        changes.neuron, self.sealed = NeuronRow(*neuron_values(self.row)), changes
        changes.neuron.state, changes.neuron.version, changes.neuron.zones = self._journaled
        changes.has_same_state = self._saved_state is not None and changes.neuron.state == self._saved_state
        self._saved_state = changes.neuron.state
        return changes

    def settle(
        self,
        delivery: Delivery,
        outcome: Outcome,
        traces: Traces = NO_TRACES,
        has_effects: bool = True,
        batch_place: int = 0,
    ) -> None:
        """Journal an input with what came of it, and tell whoever is owed the outcome."""
        changes, now, row = self.changes, self.world.clock.now_us(), self.row
        heard, made, duration_us, more = traces
        if delivery.kind != POST:
            changes.settled.append(delivery)
        row.turns += 1
        if self.index_keys != self._written_keys:
            changes.index_keys = self._written_keys = self.index_keys
        if self.defaults:
            more, self.defaults = {**(more or {}), "defaults": self.defaults}, None
        context = dump_context(delivery, now, batch_place, row.outgoing, len(made), more)
        self._journal_input(delivery, now, outcome, duration_us, context, self._take_undo())
        for answer in heard:
            self._journal_input(answer, now, HANDLED, None, None, "" if self.history else None)
        for output in made:
            self._journal_output(output, now)
            changes.outgoing.append(output)
        answer_id = ""
        # An outcome never causes another, or two neurons could refuse each other for ever.
        if outcome.alias and delivery.kind not in OUTCOMES:
            answer_id = self.world.new_id()
            response = delivery.response(outcome, answer_id, now)
            if outcome.status == "handled" or delivery.alias == CAPABILITY_REQUESTED:
                self._journal_output(response, now)
            # A redriven delivery's sender may have made up for it already, and must not do so twice.
            is_repeat = response.kind == FAILURE and delivery.told_neuron
            if delivery.kind in (SEND, ALARM) and not delivery.from_script and not is_repeat:
                changes.outgoing.append(response)
                if outcome.status == "abandoned":
                    sender = self.world.catalog.types.get(type_of(delivery.source))
                    if sender is None or response.about in sender.failed:
                        delivery.told_neuron = delivery.source
        if delivery.kind in (ASK, CALL) or delivery.key is not None:
            changes.answers.append((delivery, Answer(outcome, answer_id, has_effects)))

    def emit_for_script(self, fact: Delivery) -> None:
        assert fact.kind == EMIT
        emit = Delivery(*stored_values(fact))
        emit.target, emit.sender, emit.kind, emit.key = "", self.row.id, SEND, None
        emit.at = emit.ready_at = self.world.clock.now_us()
        self.row.turns += 1
        self._journal_output(emit, emit.at)
        self.changes.settled.append(fact)
        self.changes.outgoing.append(emit)
        self.changes.answers.append((fact, Answer(HANDLED, "")))

    def place_call(self, cause: Delivery, request: Delivery, call: Call) -> None:
        self._journal_output(request, request.at)
        self.changes.outgoing.append(request)
        self.changes.calls.append(call)
        # A call must not leave a turn whose input was settled elsewhere, so the commit checks the input too.
        self.changes.kept.append(cause)

    def append(self, definition: Definition, rows: Checked, made_before: int) -> None:
        """Before the turn is settled. `made_before` is how many synapses it had made by then."""
        row, pending = self.row, self.changes.appended
        if definition not in pending:
            if definition not in self._tables:
                self._tables[definition] = self.world.options.retention_of_rows(definition, row.type).age, {}
            pending[definition] = Appended(row.id, self.world.clock.now_us(), *self._tables[definition])
        pending[definition].add(rows, row.outgoing + made_before, row.appended)
        row.appended += len(rows.values)

    def erase(self) -> None:
        """After the turn is settled. No other may follow before the commit."""
        changes, row = self.changes, self.row
        changes.outgoing += tell_of_deletion(self.world, row)
        changes.items, changes.alarms, changes.appended, changes.index_keys = {}, {}, {}, None
        changes.erased_turns = row.turns
        erasing.blank(row)
        self._journaled = row.state, row.version, row.zones

    def _take_undo(self) -> str | None:
        row, items, before = self.row, self.items_undo, self._journaled
        self._journaled = after = row.state, row.version, row.zones
        self.items_undo = ""
        if not self.history:
            return None
        if row.turns % undo.TURNS_PER_SNAPSHOT == 0:
            return f"{items}={undo.document_of(*before)}"
        if after == before:
            return items
        return items + undo.change(undo.document_of(*after), undo.document_of(*before))

    def _journal_input(
        self,
        delivery: Delivery,
        now: int,
        outcome: Outcome,
        duration_us: int | None,
        context: str | None,
        undone: str | None,
    ) -> None:
        row = self.row
        row.incoming += 1
        row.incoming_bytes += len(delivery.body) + len(context or "") + len(undone or "")
        row.updated_at = now
        (self._open or self.changes).entries.append(
            (INCOMING, row.incoming, now, delivery, outcome, duration_us, context, undone)
        )

    def _journal_output(self, delivery: Delivery, now: int) -> None:
        row = self.row
        row.outgoing = delivery.sequence = row.outgoing + 1
        row.outgoing_bytes += len(delivery.body)
        row.updated_at = now
        changes = self._open or self.changes
        changes.has_output = True
        changes.entries.append((OUTGOING, row.outgoing, now, delivery, None, None, None, None))
