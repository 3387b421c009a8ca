"""A schedule repeats. What it has missed becomes one tick, and its rhythm keeps its phase."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from brain import Failed, Neuron, Refusal, Shared, handles
from brain.contracts.time import ArmSchedule, CancelSchedule, ScheduleArmed, ScheduleCancelled, ScheduleTick
from brain.modules.time.due import ALARM, Due, require_own_alarm, resolution_of
from brain.modules.time.occurrences import catch_up, first_due


class ScheduleState(BaseModel):
    status: Literal["idle", "armed", "cancelled"] = "idle"
    generation: int = 0
    rhythm: ArmSchedule | None = None
    next_due: datetime | None = None


class Schedule(Neuron[ScheduleState], alias="time.schedule", placement=Shared(), private=True):
    """Emits `time.schedule-tick` by a period or a cron expression. Arming it again replaces its rhythm."""

    @handles(emits=[ScheduleArmed])
    def arm(self, rhythm: ArmSchedule) -> ScheduleArmed:
        generation, due_at = self.state.generation + 1, first_due(rhythm, self.now)
        self.state = ScheduleState(status="armed", generation=generation, rhythm=rhythm, next_due=due_at)
        self.set_alarm(ALARM, Due(generation=generation), at=due_at, monotonic=not rhythm.cron)
        self.emit(armed := ScheduleArmed(schedule=self.id, generation=generation, next_due=due_at))
        return armed

    @handles(emits=[ScheduleCancelled])
    def cancel(self, _: CancelSchedule) -> ScheduleCancelled:
        if self.state.status != "armed":
            reason = f"The schedule {self.name} is {self.state.status}, so there is nothing to cancel."
            raise Refusal("conflict", reason)
        return self._cancel()

    @handles(emits=[ScheduleTick])
    def tick(self, due: Due) -> None:
        state, due_at = self.state, self.state.next_due
        require_own_alarm(self)
        if self._awaits(due):
            assert state.rhythm and due_at
            due_at = min(due_at, self.now)  # The clock may have been set back during a period.
            periods, state.next_due = catch_up(state.rhythm, due_at, self.now)
            self.set_alarm(ALARM, due, at=state.next_due, monotonic=not state.rhythm.cron)
            self.emit(
                ScheduleTick(
                    schedule=self.id,
                    generation=state.generation,
                    due_at=due_at,
                    observed_at=self.now,
                    next_due=state.next_due,
                    resolution=resolution_of(due_at, self.now),
                    collapsed_periods=periods,
                    note=state.rhythm.note,
                )
            )

    @handles(emits=[ScheduleCancelled])
    def lose_authority(self, failed: Failed[Due]) -> None:
        """The kernel refuses the alarm of someone who is no longer a member."""
        if failed.code == "forbidden" and self._awaits(failed.original):
            self._cancel()

    def _awaits(self, due: Due) -> bool:
        return self.state.status == "armed" and due.generation == self.state.generation

    def _cancel(self) -> ScheduleCancelled:
        self.state.status, self.state.next_due = "cancelled", None
        self.cancel_alarm(ALARM)
        self.emit(cancelled := ScheduleCancelled(schedule=self.id, generation=self.state.generation))
        return cancelled
