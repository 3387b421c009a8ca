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
from brain.kernel.delivery import CLIENT, OUTCOMES, SEND, Delivery
from brain.kernel.host.dispatch import HANDLED, find_handler, invoke
from brain.kernel.host.environment import Environment
from brain.kernel.host.handling import HandlingNeuron
from brain.kernel.host.loaded import VIEWER_REFUSED
from brain.kernel.host.turn import Turn
from brain.kernel.host.write_buffer import WriteBuffer
from brain.kernel.replay.comparing import (
    Output,
    compare_alarms,
    compare_outputs,
    compare_values,
    is_same,
    output_of,
    recorded_output,
)
from brain.kernel.replay.recording import Items, RecordedTurn, Recording, delivery_of
from brain.kernel.replay.turns import RefusingResources, ReplayedTurn, Unreplayable
from brain.kernel.store.history import undo
from brain.kernel.store.journals.reads import EntryRow
from brain.kernel.store.turns.neurons import Item
from brain.kernel.virtual_time import VirtualClock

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
    dead_letters: list[Finding] = field(
        default_factory=list
    )  # They took no effect, so nothing is kept of them.
    at_the_end: list[str] = field(default_factory=list)
    stop: str | None = None  # Why it could not go on to the end.
    unchecked: list[EntryRow] = field(default_factory=list)  # Turns whose outputs have been trimmed.

    @property
    def differs(self) -> bool:
        return bool(self.findings or self.at_the_end or self.stop)


@dataclass
class _Result:
    outcome: Outcome = HANDLED
    failure: str | None = None
    made: list[Output] = field(default_factory=list)
    reply: list[Output] = field(default_factory=list)
    calls: list[Output] = field(default_factory=list)
    alarms: dict[str, Delivery | None] = field(default_factory=dict)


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
        self._requests = {entry.synapse_id: entry for entry in recording.outgoing.values()}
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

    def require_right_to_change(self, cause: Delivery) -> None:
        """The turn had that right then."""

    def _keep_items(self, turn: Turn, items: list[tuple[tuple[str, str], Item | None]]) -> None:
        super()._keep_items(turn, items)
        self._touched.update(key for key, _ in items)

    async def _replay(self, recorded: RecordedTurn, debugger: Debugger | None) -> None:
        cause, entry = recorded.inputs[-1], recorded.inputs[-1].entry
        error = json.loads(entry.error) if entry.error else {}
        is_untried = cause.duration is None and entry.outcome == "refused" and error["code"] != "unhandled"
        if is_untried or error.get("reason", "").startswith(VIEWER_REFUSED):
            return  # The kernel refused it, whatever the code.
        clock = self.world.clock
        assert isinstance(clock, VirtualClock)
        clock.start_us = entry.at - clock.elapsed_us
        is_dead = entry.outcome == "abandoned"
        if is_dead and cause.duration is None:
            return  # It ended its actor's process, or went round in a loop.
        result = await self._take(recorded, debugger, keeps=not is_dead)
        if is_dead:
            stop, self.report.stop = self.report.stop, None
            told = stop or result.failure or f"It would now be {_described(result.outcome)}."
            self.report.dead_letters.append(Finding(entry, told.splitlines(), False))
            return
        then = Outcome(entry.outcome, "", entry.error or "")  # type: ignore[arg-type]
        if result.failure:
            outward = result.failure.splitlines()
        elif not self.report.stop and (then.status, error.get("code")) != _kind_of(result.outcome):
            outward = [f"It was {_described(then)}, and is now {_described(result.outcome)}."]
        else:
            outward = []
        lines = [] if result.failure else self._compare_outputs(recorded, result, outward)
        if len(self.report.findings) < FINDINGS_SHOWN and not self.report.stop:
            differences = self._compare_data()
            lines += [line for path, line in differences.items() if path not in self._paths]
            self._paths = set(differences)
        if outward or lines:
            self.report.findings.append(Finding(entry, [*outward, *lines], bool(outward)))
        if self.report.stop:
            self.report.stop = f"The replay stops at entry {entry.sequence}. {self.report.stop}"

    async def _take(self, recorded: RecordedTurn, debugger: Debugger | None, *, keeps: bool) -> _Result:
        inputs, result = [delivery_of(each) for each in recorded.inputs], _Result()
        try:
            handler = find_handler(self.type, inputs[0])
        except Refusal as refusal:
            return _Result(Outcome.refused(refusal))
        if handler is None:
            return result
        # Today's handler may take smaller batches, or none.
        for first in range(0, len(inputs), size := handler.batch_size or 1):
            turn = ReplayedTurn(self, handler, inputs[first : first + size], recorded)
            turn.is_recorded_call = self._is_recorded_call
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
            result.calls += [output_of("calls", request) for request in turn.requests]
            self.report.stop = turn.stop or ("It now erases the neuron." if turn.is_erasing else None)
        return result

    async def _run(self, turn: ReplayedTurn, result: _Result, debugger: Debugger | None, keeps: bool) -> None:
        neuron = self.begin(turn)
        with debugger(turn.handler.method) if debugger else nullcontext():
            async with asyncio.timeout(turn.handler.timeout_seconds):
                returned = invoke(turn.handler, neuron, turn.inputs)
                if turn.handler.is_async:
                    returned = await returned
                    assert turn.unawaited is not None
                    await turn.unawaited.finish_gathered(neuron, neuron.state)
        if not keeps:
            return
        result.outcome = outcome = self.keep(turn, neuron, returned)
        result.made += [output_of("sends" if each.target else "emits", each) for each in turn.outgoing]
        result.alarms |= turn.alarms
        if outcome.alias and turn.cause.kind not in OUTCOMES:
            result.reply = [
                Output("replies", turn.cause.source, outcome.alias, outcome.version or 1, outcome.body)
            ]
        # Only the items are read again, and the rest would fill the memory.
        self.buffer.changes.__init__(self.buffer.row, items=self.items)  # type: ignore[misc]

    def _require_no_resource(self) -> None:
        resources = self.environment.resources
        assert isinstance(resources, RefusingResources)
        if resources.refused:
            reason = f"{self.id} uses {resources.refused}, which may have effects outside the replay."
            raise Refusal("unconfigured", reason, fix="Give it a stand-in with --overrides FILE.py:DICT.")

    def _is_recorded_call(self, request: Delivery, synapse_id: str) -> bool:
        entry = self._requests.get(synapse_id)
        return entry is None or is_same(
            self.world.catalog, recorded_output("calls", entry), output_of("calls", request)
        )

    def _compare_outputs(self, recorded: RecordedTurn, result: _Result, outward: list[str]) -> list[str]:
        """Adds to `outward`, and returns the differences that only a script would have seen."""
        catalog, cause, outgoing = self.world.catalog, recorded.inputs[-1], self._recording.outgoing
        context = cause.context
        assert context is not None
        requests = [self._requests.get(call[0]) for call in context.more.get("calls", {}).values()]
        made = [outgoing.get(context.last_outgoing + 1 + place) for place in range(context.made)]
        if None in (*requests, *made):
            self.report.unchecked.append(cause.entry)
            return []
        calls = [recorded_output("calls", entry) for entry in requests if entry]
        outward += compare_outputs(
            catalog, calls[: len(result.calls)] if self.report.stop else calls, result.calls
        )
        if self.report.stop:
            return []
        delays = context.more.get("delays", {})
        sent = [
            recorded_output("sends" if entry.peer else "emits", entry)._replace(
                delay_us=delays.get(str(place), 0)
            )
            for place, entry in enumerate(made)
            if entry
        ]
        outward += compare_outputs(catalog, sent, result.made)
        outward += compare_alarms(catalog, context.more.get("alarms", {}), result.alarms)
        reply = outgoing.get(context.last_outgoing + context.made + 1)
        if not (result.reply and cause.entry.outcome == "handled"):
            return []
        is_for_script = (cause.entry.peer or "").startswith(f"{CLIENT}/")
        if not (reply and reply.causation_id == cause.entry.synapse_id):
            self.report.unchecked += [] if is_for_script else [cause.entry]
            return []
        lines = compare_outputs(catalog, [recorded_output("replies", reply)], result.reply)
        outward += [] if is_for_script else lines
        return lines if is_for_script else []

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


def _note_error(result: _Result, error: BaseException) -> None:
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


def _kind_of(outcome: Outcome) -> tuple[str, str | None]:
    return outcome.status, None if outcome.status == "handled" else json.loads(outcome.body)["code"]


def _described(outcome: Outcome) -> str:
    return "handled" if outcome.status == "handled" else f"refused ({json.loads(outcome.body)['reason']})"
