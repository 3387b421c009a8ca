"""Gives a handler its neuron, and takes what it has done into the write buffer, all or nothing."""

from __future__ import annotations

import asyncio
import json
from collections import defaultdict
from itertools import islice
from typing import Any

from brain.contracts.core.errors import Refusal
from brain.contracts.core.outcomes import Outcome
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.host.dispatch import invoke, outcome_of
from brain.kernel.host.loaded import LoadedNeuron
from brain.kernel.host.state import HeldState
from brain.kernel.host.turn import Turn
from brain.kernel.host.unawaited import Unawaited
from brain.kernel.host.write_buffer import Traces
from brain.kernel.log import subject
from brain.kernel.store.history import undo
from brain.kernel.store.turns.neurons import Item

# A turn that changes more items than this leaves no record of what they were.
_UNDONE_ITEMS_MAX = 10_000


class HandlingNeuron(LoadedNeuron):
    held: HeldState | None = None

    def check_data(self) -> None:
        """Hold what is stored against today's class. Raises `SchemaMismatch`."""
        for name, (_, size, kind) in self.buffer.extents.items():
            declared = self.type.collections.get(name)
            if size and (declared is None or declared.kind != kind):
                raise SchemaMismatch(
                    f"Its class has no collection {name}: {kind}, which holds {size:,} values.",
                    fix="Declare it until a turn has moved or cleared them",
                )
        before = self.buffer.row.state
        self.held = HeldState(self.type, self.buffer.row) if self.type.state else None
        if self.held and (made := self.type.made_fields) and before != self.held.stored.text:
            # Such as a time or a random id, which a replay could not make again.
            old, new = json.loads(before or "{}"), json.loads(self.held.stored.text)
            self.buffer.defaults = {name: new[name] for name in made if name in new and name not in old}
        if self.held and self.type.indexes:
            self.buffer.index_keys = self.type.indexes.keys_of(self.held.peek())

    def begin(self, turn: Turn, is_for_thread: bool = False) -> Any:
        """Returns the instance that the handler is called on."""
        turn.began_at = self.world.clock.elapsed()
        turn.deadline = turn.began_at + turn.handler.timeout_seconds
        turn.subject = [turn.id, turn.cause.correlation_id, turn.cause.alias]
        subject.set(turn.subject)
        neuron = self.type.cls()
        neuron._turn = turn.for_thread() if is_for_thread else turn
        if self.held and turn.handler.is_read_only:
            turn.lent = self.held.lend()
            neuron.state = turn.lent[0]
        else:
            neuron.state = self.held.take() if self.held else None
        for name in self.type.collections:
            setattr(neuron, name, turn.collection(name, is_for_thread))
        turn.unawaited = Unawaited()
        if self.type.class_data:
            turn.class_data_mark = self.type.class_data.begin_turn()
        return neuron

    async def invoke_on_loop(self, turn: Turn, neuron: Any) -> tuple[Any, Any]:
        """Returns the instance, and what its handler has returned."""
        async with asyncio.timeout(turn.handler.timeout_seconds) as turn.timer:
            returned = invoke(turn.handler, neuron, turn.inputs)
            if turn.handler.is_async:
                returned = await returned
                assert turn.unawaited is not None
                await turn.unawaited.finish_gathered(neuron, neuron.state)
        return neuron, returned

    def end(self, turn: Turn) -> None:
        turn.collections.clear()  # They refer to the turn, which would then wait for the garbage collector.
        if turn.subject:
            turn.subject.clear()
        if turn.unawaited:
            turn.unawaited.close()
        if self.type.class_data:
            self._undo_class_changes(turn)

    def keep(self, turn: Turn, neuron: Any, returned: Any) -> Outcome:
        """Checks all that can fail first, and only then changes anything."""
        buffer, held, traces = self.buffer, self.held, turn.traces()
        if turn.handler.is_read_only:
            outcome = self.answer(turn, neuron, returned)
            buffer.settle(turn.cause, outcome, traces, has_effects=False)
            return outcome
        self._require_finished(turn, neuron)
        try:
            outcome = outcome_of(turn.handler, turn.cause, returned)
            # The next turn gets what a reload would give it, so unloading can never show.
            trusts = self.world.trusts_plain_data
            state, stored = self.type.store_state(neuron.state, trusts) if held else (None, None)
            items = [change for rows in turn.collections.values() if rows.values for change in rows.changes()]
        except Refusal as unstorable:
            # The handler's fault, not the sender's: the input must be kept for when it is mended.
            raise ValueError(unstorable.text) from None
        has_effects = bool(
            items
            or turn.outgoing
            or turn.alarms
            or turn.appended
            or turn.is_erasing
            or (held and stored != held.stored)
        )
        if has_effects:
            self.require_right_to_change(turn.cause)
        has_effects = has_effects or turn.has_called_with_effects()
        items_undo = self._undo_of(turn, dict(items)) if items else ""

        turn.ended = True
        if held and stored:
            held.keep(state, stored)
            if self.type.indexes:
                buffer.index_keys = self.type.indexes.keys_of(state)
        if items:
            self._keep_items(turn, items)
        if turn.alarms:
            buffer.changes.alarms |= turn.alarms
        for appended in turn.appended:
            buffer.append(*appended)
        buffer.items_undo = items_undo
        if turn.is_erasing:
            buffer.history = False
        for place, delivery in enumerate(turn.inputs[:-1]):
            buffer.settle(delivery, outcome, Traces(duration_us=traces.duration_us), batch_place=place)
        if turn.outgoing or turn.alarms:
            traces = turn.with_outputs(traces)
        buffer.settle(turn.cause, outcome, traces, has_effects, len(turn.inputs) - 1)
        return outcome

    def answer(self, turn: Turn, neuron: Any, returned: Any) -> Outcome:
        """Of a read-only handler, if that has changed nothing."""
        self._require_finished(turn, neuron)
        try:
            outcome = outcome_of(turn.handler, turn.cause, returned)
            for name, rows in turn.collections.items():
                if any(rows.changes()):
                    raise turn.misuse_of_read(f"change self.{name}")
            if turn.callbacks:
                raise turn.misuse_of_read("wait for a commit")
            if self.held:
                state, contents = turn.lent
                if neuron.state is not state or not contents.are_the_same():
                    (state, stored), contents = self.type.store_state(neuron.state, False), None
                    if stored != self.held.stored:
                        old, new = json.loads(self.held.stored.text), json.loads(stored.text)
                        fields = (
                            (name for name in new if new[name] != old.get(name)) if type(new) is dict else ()
                        )
                        raise turn.misuse_of_read(".".join(["change self.state", *islice(fields, 1)]))
                self.held.give_back(state, contents)
        except Refusal as unstorable:
            raise ValueError(unstorable.text) from None
        turn.ended = True
        return outcome

    def _require_finished(self, turn: Turn, neuron: Any) -> None:
        if turn.fault:
            raise turn.fault
        if self.world.clock.elapsed() > turn.deadline:
            raise overtime(turn, None)
        assert turn.unawaited is not None
        turn.unawaited.require_none(turn, neuron, neuron.state)
        if self.type.class_data and (changed := self._undo_class_changes(turn)):
            raise changed
        self.type.require_nothing_lost(neuron)

    def _undo_of(self, turn: Turn, items: dict[tuple[str, str], Item | None]) -> str:
        if self.buffer.history is not True or len(items) > _UNDONE_ITEMS_MAX:
            return undo.UNKNOWN_ITEMS
        keys = defaultdict(list)
        for name, key in items:
            keys[name].append(key)
        return undo.items_part({name: turn.collections[name].as_found(keys[name]) for name in keys}, items)

    def _keep_items(self, turn: Turn, items: list[tuple[tuple[str, str], Item | None]]) -> None:
        buffer = self.buffer
        buffer.changes.items.update(items)
        for name in {name for (name, _), _ in items}:
            rows = turn.collections[name]
            buffer.extents[name] = rows.first, rows.size, rows.kind
            buffer.keys[name] = rows.keys_after()
        buffer.row.extents = json.dumps(buffer.extents)

    def _undo_class_changes(self, turn: Turn) -> TypeError | None:
        mark, turn.class_data_mark = turn.class_data_mark, None
        return self.type.class_data.end_turn(mark) if self.type.class_data and mark is not None else None


def overtime(turn: Turn, cause: BaseException | None) -> TimeoutError:
    error = TimeoutError(f"The handler took more than its {turn.handler.timeout_seconds:g} s.")
    error.__cause__ = cause.__cause__ if cause else None
    return error
