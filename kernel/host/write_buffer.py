"""A neuron's row as of its last turn, and all that the next commit must write."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence

from brain.contracts.core.ids import type_of
from brain.contracts.core.outcomes import CAPABILITY_REQUESTED, Outcome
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
from brain.kernel.host.dispatch import HANDLED
from brain.kernel.store.schema import INCOMING, OUTGOING
from brain.kernel.store.turns.calls import Answer, Call
from brain.kernel.store.turns.commit import Changes
from brain.kernel.store.turns.neurons import NeuronRow, neuron_values
from brain.kernel.world import World


class WriteBuffer:
    def __init__(self, world: World, row: NeuronRow, on_first_change: Callable[[], None]) -> None:
        self.world = world
        self._on_first_change = on_first_change
        self.row = row
        self.extents: dict[str, tuple[int, int, str]] = json.loads(row.extents) if row.extents else {}
        self.keys: dict[str, frozenset[str] | None] = {}  # Of the small collections that it has filled.
        self._open: Changes | None = None
        self.sealed: Changes | None = None  # Being written.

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
        return changes

    def settle(
        self,
        delivery: Delivery,
        outcome: Outcome,
        heard: Sequence[Delivery] = (),
        made: Sequence[Delivery] = (),
        has_effects: bool = True,
    ) -> None:
        """Journal an input with what came of it, and tell whoever is owed the outcome."""
        changes, now = self.changes, self.world.clock.now_us()
        if delivery.kind != POST:
            changes.settled.append(delivery)
        self.row.turns += 1
        self._journal(INCOMING, delivery, now, outcome)
        for answer in heard:
            self._journal(INCOMING, answer, now, HANDLED)
        for output in made:
            self._journal(OUTGOING, output, now)
            changes.outgoing.append(output)

        answer_id = ""
        # An outcome never causes another, or two neurons could refuse each other for ever.
        if outcome.alias and delivery.kind not in OUTCOMES:
            answer_id = self.world.new_id()
            response = delivery.response(outcome, answer_id, now)
            if outcome.status == "handled" or delivery.alias == CAPABILITY_REQUESTED:
                self._journal(OUTGOING, response, now)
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
        self._journal(OUTGOING, emit, emit.at)
        self.changes.settled.append(fact)
        self.changes.outgoing.append(emit)
        self.changes.answers.append((fact, Answer(HANDLED, "")))

    def place_call(self, cause: Delivery, request: Delivery, call: Call) -> None:
        self._journal(OUTGOING, request, request.at)
        self.changes.outgoing.append(request)
        self.changes.calls.append(call)
        # A call must not leave a turn whose input was settled elsewhere, so the commit checks the input too.
        self.changes.kept.append(cause)

    def _journal(self, direction: int, delivery: Delivery, now: int, outcome: Outcome | None = None) -> None:
        row = self.row
        if direction == INCOMING:
            sequence = row.incoming = row.incoming + 1
            row.incoming_bytes += len(delivery.body)
        else:
            sequence = row.outgoing = delivery.sequence = row.outgoing + 1
            row.outgoing_bytes += len(delivery.body)
        row.updated_at = now
        self.changes.entries.append((direction, sequence, now, delivery, outcome))
