"""Turns journal entries, in commit order, into runs and their steps. It has no I/O, and bounded memory."""

from __future__ import annotations

from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from brain.ids import time_of
from brain.modules.devtools.topology import Topology, collateral_name, neuron_name

_RUNS_MAX = 10_000
_SIGNALS_MAX = 100_000


class Record(NamedTuple):
    """A journal entry. `alias` is the method's name for a call, and `payload` is None unless asked for."""

    neuron: str
    is_incoming: bool
    sequence: int
    at_ms: int
    alias: str
    source: str
    synapse_id: str
    correlation_id: str
    causation_id: str | None
    outcome: str | None
    error: str | None
    payload: Any


@dataclass(slots=True)
class Signal:
    """`index` is that of the step which made it, or 0 for the start of a run."""

    collateral: str
    payload: Any
    index: int
    depth: int


@dataclass(slots=True, eq=False)
class Run:
    """One flow: all that shares a correlation id."""

    id: str
    entry: Signal
    started_at_ms: int
    latest_at_ms: int
    last_index: int = 0
    steps: int = 0
    has_error: bool = False
    is_abandoned: bool = False
    is_announced: bool = False
    has_entry: bool = True  # It is False while only an awaited call of the first turn is known.

    def next_index(self) -> int:
        self.last_index += 1
        return self.last_index


@dataclass(slots=True)
class Step:
    """One settled input with one of its outputs, or with none."""

    run: Run
    settled: Record
    input: Signal
    output: Signal | None
    number: int
    index: int

    @property
    def duration_ms(self) -> int:
        """The time from the input's creation until it was settled. An alarm's wait does not count."""
        settled = self.settled
        is_own = settled.source == settled.neuron
        return 0 if is_own else max(0, settled.at_ms - time_of(settled.synapse_id) // 1000)


@dataclass(slots=True)
class _Turn:
    run: Run
    settled: Record
    input: Signal
    outputs: list[Signal] = field(default_factory=list)
    is_fresh: bool = True


class Activity:
    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._runs: OrderedDict[str, Run] = OrderedDict()
        self._signals: OrderedDict[str, Signal] = OrderedDict()
        # Both are keyed by neuron and input. An awaited call is journaled before the input that led to it.
        self._early: OrderedDict[tuple[str, str], list[Signal]] = OrderedDict()
        self._turns: dict[tuple[str, str], _Turn] = {}
        self._ended: list[_Turn] = []
        self._touched: dict[Run, None] = {}

    @property
    def is_holding(self) -> bool:
        return bool(self._turns)

    def take(self, record: Record) -> None:
        (self._settle if record.is_incoming else self._make)(record)

    def drain(self, *, is_all: bool = False) -> tuple[list[Run], list[Step]]:
        """The runs that have changed, and new steps. A turn waits one call, in case more outputs follow."""
        for key, turn in list(self._turns.items()):
            if is_all or not turn.is_fresh:
                self._ended.append(self._turns.pop(key))
            turn.is_fresh = False
        steps = []
        for turn in self._ended:
            run = turn.run
            self._touched[run] = None
            run.steps += len(turn.outputs) or 1
            run.has_error |= turn.settled.outcome != "handled"
            run.is_abandoned |= turn.settled.outcome == "abandoned"
            steps += [
                Step(run, turn.settled, turn.input, output, number, output.index)
                for number, output in enumerate(turn.outputs)
            ] or [Step(run, turn.settled, turn.input, None, 0, run.next_index())]
        runs, self._touched, self._ended = list(self._touched), {}, []
        return runs, steps

    def _make(self, record: Record) -> None:
        signal = Signal(collateral_name(record.neuron, record.alias), record.payload, 0, 0)
        self._topology.use(signal.collateral)
        is_new = record.correlation_id not in self._runs
        run = self._run(record, signal)
        if is_new and record.causation_id == run.id:
            run.has_entry = False
        if record.causation_id is None:
            self._touched[run] = None
        else:
            key = (record.neuron, record.causation_id)
            cause = self._signals.get(record.causation_id)
            signal.index, signal.depth = run.next_index(), (cause.depth if cause else 0) + 1
            if turn := self._turns.get(key):
                turn.outputs.append(signal)
                turn.is_fresh = True
            else:
                self._early.setdefault(key, []).append(signal)
                _bound(self._early, _RUNS_MAX)
        self._remember(record.synapse_id, signal)

    def _settle(self, record: Record) -> None:
        signal = self._signals.get(record.synapse_id)
        if signal is None:
            # No journal tells of its making: a script's input, an alarm, a notice, or a transform's result.
            alias = self._topology.emitted_as(record.source, record.neuron, record.alias)
            cause = self._signals.get(record.causation_id or "")
            collateral = collateral_name(record.source, alias)
            depth = 0 if cause is None else cause.depth + (cause.collateral != collateral)
            signal = Signal(collateral, None, cause.index if cause else 0, depth)
            self._remember(record.synapse_id, signal)
        signal = Signal(signal.collateral, record.payload, signal.index, signal.depth)
        self._topology.use(signal.collateral, neuron_name(record.neuron))
        run = self._run(record, signal)
        if record.synapse_id == run.id and not run.has_entry:
            run.entry, run.has_entry, run.is_announced = signal, True, False
        key = (record.neuron, record.synapse_id)
        if key in self._turns:  # It came by two connections.
            self._ended.append(self._turns.pop(key))
        self._turns[key] = _Turn(run, record, signal, self._early.pop(key, []))

    def _run(self, record: Record, entry: Signal) -> Run:
        """A flow whose start is not known, or no longer, starts with the first of it that is seen."""
        run = self._runs.pop(record.correlation_id, None)
        run = run or Run(record.correlation_id, entry, record.at_ms, record.at_ms)
        run.latest_at_ms = max(run.latest_at_ms, record.at_ms)
        self._runs[run.id] = run
        _bound(self._runs, _RUNS_MAX)
        return run

    def _remember(self, synapse_id: str, signal: Signal) -> None:
        self._signals[synapse_id] = Signal(signal.collateral, None, signal.index, signal.depth)
        _bound(self._signals, _SIGNALS_MAX)


def _bound(kept: OrderedDict[Any, Any], size_max: int) -> None:
    if len(kept) > size_max:
        kept.popitem(last=False)
