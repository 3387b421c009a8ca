"""The base of every worker's neuron type. Its one neuron, `queue`, admits Executions and keeps the cron."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, ClassVar

from pydantic import BaseModel

from brain import DurableList, DurableMap, Neuron, Shared, handles
from brain.background import NEXT_START, Started
from brain.contracts.execution import EXECUTION
from brain.modules.execution.definitions import Definition
from brain.modules.execution.messages import Admit, Enqueue, Tick
from brain.modules.time import first_due

_ADMITTED_PER_TURN = 1000
_CAUGHT_UP_MAX = 1000

log = logging.getLogger("brain")


class Lanes(BaseModel):
    # For each priority, the numbers of its first place and of its next.
    lanes: dict[int, tuple[int, int]] = {}
    cron: str | None = None
    due_at: datetime | None = None


class Queue(
    Neuron[Lanes], alias="db.execution.worker", placement=Shared(), private=True, on_replay=EXECUTION
):
    _definition: ClassVar[Definition]

    places: DurableMap[str, Enqueue]
    waiting: DurableMap[str, str]  # The place of each Execution.
    running: DurableMap[str, bool]
    starts: DurableList[datetime]  # The latest that the rate counts.

    @handles(batch=True, sends=[Admit], tries=None)
    def enqueue(self, requests: list[Enqueue]) -> None:
        for request in requests:
            self.running.pop(request.execution_id, None)
            self.places.pop(self.waiting.pop(request.execution_id, ""), None)
            if request.priority is not None:
                first, following = self.state.lanes.get(request.priority, (0, 0))
                self.state.lanes[request.priority] = first, following + 1
                self.waiting[request.execution_id] = place = f"{request.priority} {following}"
                self.places[place] = request
        self._admit()

    @handles(tries=None)
    def tick(self, tick: Tick) -> None:
        self._admit()
        if tick.is_cron:
            now = self.outside().now()
            for due_at in self._due_times(now):
                name = f"workspace.{self._definition.alias[:200]}-{due_at:%Y-%m-%dT%H:%MZ}"
                self.send(f"{EXECUTION}/{name}", self._definition.start_by_cron(due_at))
            self._plan_cron(now)

    @property
    def _cron(self) -> str | None:
        rhythm = self._definition.cron
        return f"{rhythm.cron} {rhythm.time_zone}" if rhythm else None

    def _due_times(self, now: datetime) -> Iterator[datetime]:
        """A worker that takes the time works on that period, so it also gets those that an outage missed."""
        due_at, rhythm = self.state.due_at, self._definition.cron
        if not (due_at and rhythm and self._cron == self.state.cron):
            return
        for _ in range(_CAUGHT_UP_MAX):
            yield due_at
            if not self._definition.takes_time or (due_at := first_due(rhythm, due_at)) > now:
                return
        log.warning("%s has missed too many times, and skips those from %s until now.", self.id, due_at)

    def _plan_cron(self, now: datetime) -> None:
        state, rhythm = self.state, self._definition.cron
        state.cron, state.due_at = self._cron, first_due(rhythm, now) if rhythm else None
        if state.due_at:
            self.set_alarm("cron", Tick(is_cron=True), at=state.due_at)

    def _admit(self) -> None:
        lanes, now = self.state.lanes, self.outside().now()
        limit, rate = self._definition.concurrency, self._definition.rate
        self.act_for(None)
        for _ in range(_ADMITTED_PER_TURN):
            if not lanes or (limit and len(self.running) >= limit):
                break
            while self.starts and (
                not rate or self.starts[0] + rate.period <= now or len(self.starts) > rate.most
            ):
                del self.starts[0]
            if rate and len(self.starts) == rate.most:
                self.set_alarm("rate", Tick(), after=min(self.starts[0] - now, timedelta()) + rate.period)
                break
            first, following = lanes.pop(priority := max(lanes))
            if first + 1 < following:
                lanes[priority] = first + 1, following
            if request := self.places.pop(f"{priority} {first}", None):
                del self.waiting[request.execution_id]
                self.running[request.execution_id] = True
                self.starts.extend([now] if rate else [])
                self.send(request.execution_id, Admit(started_at=request.started_at), reset_hops=True)
        else:
            self.send(self.id, Tick(), reset_hops=True)
        if lanes:  # New code may have other limits.
            self.set_alarm("start", Tick(), at=NEXT_START)
        else:
            self.cancel_alarm("start")


class Cron:
    """A further base for a worker with a cron expression."""

    @handles(broadcast="queue", tries=None)
    def begin(self: Any, _: Started) -> None:
        # Only the alarm starts one, since after a restore only that tells whether it may have run before.
        if self._cron != self.state.cron:
            self._plan_cron(self.outside().now())
