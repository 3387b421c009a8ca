"""Shares a host's time and memory among neuron types, so that no type's work waits behind another's."""

from __future__ import annotations

import types
from collections.abc import Callable, Coroutine, Generator, Iterable
from typing import Any, Generic, TypeVar

from brain.kernel.clock import Clock
from brain.kernel.host.messages import Load

NeuronT = TypeVar("NeuronT")

NEURONS_READ_AT_ONCE = 1000
# A type with more than this loaded for turns that have yet to end loads no more. See `Activation.weight`.
_WEIGHT_MAX = 128 * 2**20
_DEBT_SECONDS_MAX = 1.0
_STALL_SECONDS = 0.25
_REPORT_SECONDS = 0.5
_REPORTED_SHARE_MIN = 0.1
_NEURONS_COUNTED_MAX = 1000


class Lane(Generic[NeuronT]):
    """One type's work in a host. Dicts stand in for ordered sets, so that a seed replays."""

    def __init__(self) -> None:
        self.woken: dict[str, None] = {}
        # Each neuron with its weight: those with input for the next slice, and those whose turn awaits.
        self.ready: dict[NeuronT, int] = {}
        self.awaiting: dict[NeuronT, int] = {}
        self.read_at_once = NEURONS_READ_AT_ONCE  # Fewer, if their states are large.
        self.allowance = 0.0  # The seconds that it may still take in this slice.
        # Since the last report.
        self.seconds = 0.0
        self.inputs = 0
        self.shortfalls = 0  # The reads and slices that have left some of its input waiting.
        self.neurons: set[str] = set()

    @property
    def has_room(self) -> bool:
        return sum(self.ready.values()) + sum(self.awaiting.values()) < _WEIGHT_MAX

    @property
    def may_read(self) -> bool:
        """Reading more than the turns keep up with would only fill memory."""
        return bool(self.woken) and len(self.ready) < self.read_at_once and self.has_room

    def count(self, neuron: str, inputs: int) -> None:
        self.inputs += inputs
        if len(self.neurons) < _NEURONS_COUNTED_MAX:
            self.neurons.add(neuron)


class Lanes(dict[str, Lane[NeuronT]]):
    def __init__(self, clock: Clock, on_stall: Callable[[float], None]) -> None:
        """`on_stall` hears for how long one type has just kept all others from running, if that was long."""
        self._elapsed = clock.elapsed
        self._on_stall = on_stall
        self._entered_at = self.deadline = 0.0  # Of the lane that has the thread.
        self._counted_from: float | None = None
        self.seconds_per_input = 0.0  # As of the last report.

    def __missing__(self, neuron_type: str) -> Lane[NeuronT]:
        self[neuron_type] = lane = Lane[NeuronT]()
        return lane

    def share(self, seconds: float, lanes: Iterable[Lane[NeuronT]]) -> list[Lane[NeuronT]]:
        """Deal out a slice in equal parts. Returns the lanes, those with the least to do first.

        One that overran its last part waits until the others have caught up.
        """
        if ordered := sorted(lanes, key=lambda lane: len(lane.ready)):
            part = seconds / len(ordered)
            given = max(part, part - max(lane.allowance for lane in ordered))
            for lane in ordered:
                lane.allowance = min(lane.allowance + given, part)
        return ordered

    def enter(self, lane: Lane[NeuronT]) -> None:
        self._entered_at = now = self._elapsed()
        self.deadline = now + lane.allowance
        if self._counted_from is None:
            self._counted_from = now

    def leave(self, lane: Lane[NeuronT]) -> None:
        now = self._elapsed()
        lane.seconds += (took := now - self._entered_at)
        lane.allowance = max(self.deadline - now, -_DEBT_SECONDS_MAX)
        if took > _STALL_SECONDS:
            self._on_stall(took)

    def charge(self, lane: Lane[NeuronT], seconds: float) -> None:
        """For CPU time that its handlers have just taken on other threads."""
        lane.seconds += seconds
        if self._counted_from is None:
            self._counted_from = self._elapsed() - seconds

    @types.coroutine
    def charged(
        self, lane: Lane[NeuronT], work: Coroutine[Any, Any, None], on_wait: Callable[[], None]
    ) -> Generator[Any, None, None]:
        """Await the work, and charge the time of each of its steps to the lane."""
        error = None
        while True:
            self.enter(lane)
            try:
                awaited = work.send(None) if error is None else work.throw(error)
            except StopIteration:
                return
            finally:
                self.leave(lane)
            on_wait()
            try:
                yield awaited
                error = None
            except GeneratorExit:
                work.close()
                raise
            except BaseException as thrown:
                error = thrown

    def report(self) -> tuple[float, list[Load]] | None:
        """Twice a second, if turns have taken a part of it that is worth telling."""
        if self._counted_from is None or (seconds := self._elapsed() - self._counted_from) < _REPORT_SECONDS:
            return None
        loads = [
            Load(
                name,
                lane.seconds,
                lane.inputs,
                max(len(lane.neurons), len(lane.ready) + len(lane.awaiting)),
                lane.shortfalls > 1,
            )
            for name, lane in self.items()
            if lane.seconds
        ]
        spent, self._counted_from = sum(load.seconds for load in loads), None
        self.seconds_per_input = spent / (sum(load.inputs for load in loads) or 1)
        for lane in self.values():
            lane.seconds, lane.inputs, lane.shortfalls, lane.neurons = 0.0, 0, 0, set()
        return (seconds, loads) if spent > seconds * _REPORTED_SHARE_MIN else None
