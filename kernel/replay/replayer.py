"""Takes one neuron's recorded turns again, with the host's own code for a turn, and reports what differs."""

from __future__ import annotations

import asyncio
import json
import math
import re
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from brain.contracts.core.errors import Refusal, first_cause
from brain.contracts.core.forms import Lossy
from brain.contracts.core.outcomes import Outcome
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.api import Retry
from brain.kernel.api.neuron import OnReplay
from brain.kernel.catalog.catalog import UnknownType
from brain.kernel.catalog.neuron_types import Handler
from brain.kernel.delivery import SEND, Delivery
from brain.kernel.host.dispatch import find_handler, invoke
from brain.kernel.host.environment import Environment
from brain.kernel.host.handling import HandlingNeuron
from brain.kernel.host.loaded import VIEWER_REFUSED
from brain.kernel.host.turn import Turn
from brain.kernel.host.write_buffer import WriteBuffer
from brain.kernel.replay.loop import ReplayClock
from brain.kernel.replay.outputs import Output, OutputComparison, Result, described
from brain.kernel.replay.recording import Input, Items, RecordedTurn, Recording, delivery_of
from brain.kernel.replay.turns import RefusingResources, ReplayedTurn, Unreplayable
from brain.kernel.replay.values import compare_values
from brain.kernel.store.history import undo
from brain.kernel.store.journals.reads import EntryRow
from brain.kernel.store.turns.neurons import Item

# Once so many turns have differed, states are compared only at the end.
FINDINGS_SHOWN = 20

# It is given the handler's function, and returns what the turn runs inside.
Debugger = Callable[[Callable[..., Any]], AbstractContextManager[None]]


class Finding(NamedTuple):
    entry: EntryRow
    lines: list[str]
    is_outward: bool  # Others would have seen it, so a new state cannot make up for it.


@dataclass
class Report:
    neuron: str
    turns: int = 0
    first: EntryRow | None = None
    why_no_earlier: str | None = None
    findings: list[Finding] = field(default_factory=list)
    dead_letters: list[Finding] = field(default_factory=list)  # Nothing is kept of their turns.
    at_the_end: list[str] = field(default_factory=list)
    stop: str | None = None  # Why it could not go on to the end.

    @property
    def differs(self) -> bool:
        return bool(self.findings or self.at_the_end or self.stop)


class Replayer(HandlingNeuron):
    def __init__(self, environment: Environment, recording: Recording) -> None:
        text, version, zones = undo.value_of(recording.state) or (None, 1, None)
        extents = json.dumps(recording.extents) if recording.extents else None
        row = replace(recording.row, state=text, version=version, zones=zones, extents=extents)
        super().__init__(environment, WriteBuffer(environment.world, row, lambda: None))
        self.buffer.history = False
        self.items: Items = self.buffer.changes.items
        self.items |= recording.items
        self._recording = recording
        # The neuron's data as it really was after the turn that is being compared.
        self._real_state, self._real_items = recording.state, dict(recording.items)
        self._touched: set[tuple[str, str]] = set()  # Items that may differ.
        self._paths: set[str] = set()  # Those that differed after the last turn.
        self.report = Report(self.id, why_no_earlier=recording.why_no_earlier)

    async def run(self, debugged: tuple[int, Debugger] | None = None) -> Report:
        """`debugged` names an entry by its sequence."""
        report = self.report
        try:
            self.check_data()
            for recorded in self._recording.turns:
                self._real_state = undo.changed(self._real_state, recorded.state_change)
                self._real_items |= recorded.items
                self._touched.update(recorded.items)
                if recorded.inputs:
                    report.first, report.turns = report.first or recorded.inputs[0].entry, report.turns + 1
                    is_chosen = debugged and any(
                        each.entry.sequence == debugged[0] for each in recorded.inputs
                    )
                    await self._replay(recorded, debugged[1] if debugged and is_chosen else None)
                if report.stop:
                    return report
        except SchemaMismatch as mismatch:
            report.stop = f"It would be parked. {mismatch} {mismatch.fix}."
            return report
        report.at_the_end = list(self._compare_data().values())
        return report

    async def check_present(self, on_replay: OnReplay) -> Report:
        """For a type that knows better than its journal what today's code would do to it."""
        handler, now = Handler(on_replay, True, 1, 0, math.inf), self.world.clock.now_us()
        cause = Delivery(
            "0" * 32, self.id, self.id, SEND, "", 1, "{}", "0" * 32, self.id, 0, now, now, "0" * 32
        )
        turn = ReplayedTurn(self, handler, [cause], None)
        try:
            self.check_data()
            with suppress(Unreplayable):
                faults = await on_replay(self.begin(turn))
                self.report.turns, self.report.at_the_end = int(faults is not None), list(faults or ())
        except SchemaMismatch as mismatch:
            self.report.stop = f"It would be parked. {mismatch} {mismatch.fix}."
        finally:
            self.end(turn)
        self._require_no_resource()
        return self.report

    def compare_with(self, other: Replayer) -> list[str]:
        """How another replay of the same recording ends differently."""
        self._real_state = undo.document_of(*other.held.whole) if other.held else ""
        self._real_items = other.items
        self._touched |= other._touched
        return list(self._compare_data().values())

    def require_right_to_change(self, cause: Delivery) -> None:
        """The turn had that right then."""

    def _keep_items(self, turn: Turn, items: list[tuple[tuple[str, str], Item | None]]) -> None:
        super()._keep_items(turn, items)
        self._touched.update(key for key, _ in items)

    async def _replay(self, recorded: RecordedTurn, debugger: Debugger | None) -> None:
        cause, entry = recorded.inputs[-1], recorded.inputs[-1].entry
        self._take_defaults(recorded.inputs[0])
        error, is_dead = json.loads(entry.error) if entry.error else {}, entry.outcome == "abandoned"
        is_untried = cause.duration is None and error and error["code"] != "unhandled"
        if is_untried or error.get("reason", "").startswith(VIEWER_REFUSED):
            return  # The kernel refused it or gave it up, whatever the code.
        clock = self.world.clock
        assert isinstance(clock, ReplayClock)
        clock.set(entry.at)
        outputs = OutputComparison(self.world.catalog, self._recording, cause)
        result = await self._take(recorded, outputs, debugger, keeps=not is_dead)
        if is_dead:
            stop, self.report.stop = self.report.stop, None
            told = stop or result.failure or f"It would now be {described(result.outcome)}."
            self.report.dead_letters.append(Finding(entry, told.splitlines(), False))
            return
        lines: list[str] = []
        if self.report.stop:
            outward = outputs.of_calls(result, is_cut_short=True)
        elif result.failure:
            outward = result.failure.splitlines()
        else:
            outward, lines = outputs.differences(result)
        if len(self.report.findings) < FINDINGS_SHOWN and not self.report.stop:
            differences = self._compare_data()
            lines += [line for path, line in differences.items() if path not in self._paths]
            self._paths = set(differences)
        if outward or lines:
            self.report.findings.append(Finding(entry, [*outward, *lines], bool(outward)))
        if self.report.stop:
            self.report.stop = f"The replay stops at entry {entry.sequence}. {self.report.stop}"

    def _take_defaults(self, first: Input) -> None:
        """What a `default_factory` made then is not made anew."""
        if self.held and first.context and (made := first.context.more.get("defaults")):
            row, fields = self.buffer.row, json.loads(self.held.whole.text)
            row.state = json.dumps(fields | {name: value for name, value in made.items() if name in fields})
            self.check_data()

    async def _take(
        self, recorded: RecordedTurn, outputs: OutputComparison, debugger: Debugger | None, *, keeps: bool
    ) -> Result:
        inputs, result = [delivery_of(each) for each in recorded.inputs], Result()
        try:
            handler = find_handler(self.type, inputs[0])
        except Refusal as refusal:
            return Result(Outcome.refused(refusal))
        if handler is None:
            return result
        # Today's handler may take smaller batches, or none.
        for first in range(0, len(inputs), size := handler.batch_size or 1):
            turn = ReplayedTurn(self, handler, inputs[first : first + size], recorded)
            turn.is_recorded_call = outputs.is_recorded_call
            try:
                await self._run(turn, result, debugger, keeps)
            except Unreplayable:
                pass
            except (Exception, SystemExit, asyncio.CancelledError) as raised:
                if isinstance(turn.fault, SchemaMismatch):
                    raise turn.fault from None
                _note_error(result, first_cause(raised))
            finally:
                turn.ended = True
                self.end(turn)
            self._require_no_resource()
            result.calls += [Output.made("calls", request) for request in turn.requests]
            self.report.stop = turn.stop or ("It now erases the neuron." if turn.is_erasing else None)
        return result

    async def _run(self, turn: ReplayedTurn, result: Result, debugger: Debugger | None, keeps: bool) -> None:
        neuron = self.begin(turn)
        turn.deadline = math.inf if debugger else turn.deadline
        with debugger(turn.handler.method) if debugger else nullcontext():
            async with asyncio.timeout(None if debugger else turn.handler.timeout_seconds):
                returned = invoke(turn.handler, neuron, turn.inputs)
                if turn.handler.is_async:
                    returned = await returned
                    assert turn.unawaited is not None
                    await turn.unawaited.finish_gathered(neuron, neuron.state)
        if not keeps:
            return
        result.outcome = self.keep(turn, neuron, returned)
        result.made += [Output.made("sends" if each.target else "emits", each) for each in turn.outgoing]
        result.alarms |= turn.alarms
        # Only the items are read again, and the rest would fill the memory.
        self.buffer.changes.__init__(self.buffer.row, items=self.items)  # type: ignore[misc]

    def _require_no_resource(self) -> None:
        resources = self.environment.resources
        assert isinstance(resources, RefusingResources)
        if resources.refused:
            reason = f"{self.id} uses {resources.refused}, which may have effects outside the replay."
            raise Refusal("unconfigured", reason, fix="Give it a stand-in with --overrides FILE.py:DICT.")

    def _compare_data(self) -> dict[str, str]:
        found: dict[str, str] = {}
        if self.held:
            real = undo.value_of(self._real_state) or self.type.first_state()[1]
            found |= compare_values(self.type.stored_state, "state", real, self.held.whole)
        for name, key in sorted(self._touched):
            form = self.type.collections[name].values if name in self.type.collections else None
            pair = self._real_items.get((name, key)), self.items.get((name, key))
            if not (differences := compare_values(form, f"{name}[{key}]", *pair)):
                self._touched.remove((name, key))
            found |= differences
        return found


def _note_error(result: Result, error: BaseException) -> None:
    if isinstance(error, Refusal) and not isinstance(error, Lossy | UnknownType):
        result.outcome = Outcome.refused(error)
    elif isinstance(error, Retry):
        result.failure = "It now raises Retry, and would wait."
    else:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if not re.search(r"/(kernel/(host|replay)|asyncio)/", frame.filename)
        ]
        told = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
        result.failure = f"It fails:\n{''.join(told)}"
