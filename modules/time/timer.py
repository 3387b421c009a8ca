"""A timer fires once. Each generation ends in exactly one of `TimerElapsed` and `TimerCancelled`."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from brain import Failed, Neuron, Refusal, Shared, handles
from brain.contracts.time import (
    SECONDS_MAX,
    CancelTimer,
    StartTimer,
    TimerCancelled,
    TimerElapsed,
    TimerScheduled,
)
from brain.modules.time.due import ALARM, Due, require_own_alarm, resolution_of


class TimerState(BaseModel):
    status: Literal["unscheduled", "scheduled", "elapsed", "cancelled"] = "unscheduled"
    generation: int = 0
    scheduled_at: datetime | None = None
    due_at: datetime | None = None
    note: str = ""


class Timer(Neuron[TimerState], alias="time.timer", placement=Shared(), private=True):
    """Emits `time.timer-elapsed` once, never early. Use another name for a second timer."""

    @handles(emits=[TimerScheduled])
    def start(self, start: StartTimer) -> TimerScheduled:
        state, now = self.state, self.now
        if state.status == "scheduled":
            reason = f"The timer {self.name} is already set for {state.due_at:%Y-%m-%d %H:%M:%S} UTC."
            raise Refusal("conflict", reason, fix="Cancel it first, or use another name.")
        due_at = start.due_at or now + timedelta(seconds=start.duration_seconds or 0)
        if start.due_at and not now < due_at <= now + timedelta(seconds=SECONDS_MAX):
            reason = f"due_at must be in the next 100 years, and now is {now:%Y-%m-%d %H:%M:%S} UTC."
            raise Refusal("invalid", reason)
        due_at, generation = due_at.astimezone(UTC), state.generation + 1
        self.state = TimerState(
            status="scheduled", generation=generation, scheduled_at=now, due_at=due_at, note=start.note
        )
        self.set_alarm(ALARM, Due(generation=generation), at=due_at, monotonic=not start.due_at)
        scheduled = TimerScheduled(
            timer=self.id, generation=generation, scheduled_at=now, due_at=due_at, note=start.note
        )
        self.emit(scheduled)
        return scheduled

    @handles(emits=[TimerCancelled])
    def cancel(self, _: CancelTimer) -> TimerCancelled:
        if self.state.status != "scheduled":
            reason = f"The timer {self.name} is {self.state.status}, so there is nothing to cancel."
            raise Refusal("conflict", reason)
        return self._cancel()

    @handles(emits=[TimerElapsed])
    def elapse(self, due: Due) -> None:
        state = self.state
        require_own_alarm(self)
        if self._awaits(due):
            assert state.scheduled_at and state.due_at
            state.status = "elapsed"
            self.emit(
                TimerElapsed(
                    timer=self.id,
                    generation=state.generation,
                    scheduled_at=state.scheduled_at,
                    due_at=state.due_at,
                    observed_at=self.now,
                    resolution=resolution_of(state.due_at, self.now),
                    note=state.note,
                )
            )

    @handles(emits=[TimerCancelled])
    def lose_authority(self, failed: Failed[Due]) -> None:
        """The kernel refuses the alarm of someone who is no longer a member."""
        if failed.code == "forbidden" and self._awaits(failed.original):
            self._cancel()

    def _awaits(self, due: Due) -> bool:
        return self.state.status == "scheduled" and due.generation == self.state.generation

    def _cancel(self) -> TimerCancelled:
        self.state.status = "cancelled"
        self.cancel_alarm(ALARM)
        self.emit(cancelled := TimerCancelled(timer=self.id, generation=self.state.generation))
        return cancelled
