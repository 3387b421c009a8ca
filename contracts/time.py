"""What timers and schedules take and emit."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from brain.contracts.core.parts import NOT_BLANK
from brain.contracts.core.synapse import Request, Synapse

SECONDS_MAX = 100 * 365 * 86400
PERIOD_SECONDS_MIN = 0.1

# `recovered` means more than 60 s late, as after downtime.
Resolution = Literal["on-time", "recovered"]


class TimerScheduled(Synapse, alias="time.timer-scheduled"):
    """A timer was started."""

    timer: str
    generation: int
    scheduled_at: AwareDatetime
    due_at: AwareDatetime
    note: str


class StartTimer(Request[TimerScheduled], alias="time.start-timer"):
    """Start a timer that fires once, after a duration or at a time: a reminder, a timeout, an alarm."""

    duration_seconds: float | None = Field(default=None, gt=0, le=SECONDS_MAX)
    due_at: AwareDatetime | None = None
    note: Annotated[str, Field(max_length=4000), NOT_BLANK]

    @model_validator(mode="after")
    def _has_one_time(self) -> Self:
        if (self.duration_seconds is None) == (self.due_at is None):
            raise ValueError("give either duration_seconds or due_at")
        return self


class TimerElapsed(Synapse, alias="time.timer-elapsed"):
    """A timer's time has come."""

    timer: str
    generation: int
    scheduled_at: AwareDatetime
    due_at: AwareDatetime
    observed_at: AwareDatetime
    resolution: Resolution
    note: str


class TimerCancelled(Synapse, alias="time.timer-cancelled"):
    """A timer was stopped before it fired."""

    timer: str
    generation: int


class CancelTimer(Request[TimerCancelled], alias="time.cancel-timer"):
    """Stop a timer that has not yet fired."""


class ScheduleArmed(Synapse, alias="time.schedule-armed"):
    """A schedule was given its rhythm."""

    schedule: str
    generation: int
    next_due: AwareDatetime


class ArmSchedule(Request[ScheduleArmed], alias="time.arm-schedule"):
    """Repeat by a fixed period, or by a five-field cron expression in a time zone such as Europe/Berlin."""

    period_seconds: float | None = Field(default=None, ge=PERIOD_SECONDS_MIN, le=SECONDS_MAX)
    cron: str | None = Field(default=None, max_length=500)
    time_zone: str | None = Field(default=None, max_length=100)
    note: str = Field(default="", max_length=4000)

    @model_validator(mode="after")
    def _has_one_rhythm(self) -> Self:
        is_periodic = self.period_seconds is not None
        if (self.cron is None) != is_periodic or (self.time_zone is None) != is_periodic:
            raise ValueError('give either period_seconds, or cron and a time_zone such as "UTC"')
        return self


class ScheduleTick(Synapse, alias="time.schedule-tick"):
    """A schedule fell due. `collapsed_periods` counts the occurrences since `due_at`, which is the first."""

    schedule: str
    generation: int
    due_at: AwareDatetime
    observed_at: AwareDatetime
    next_due: AwareDatetime
    resolution: Resolution
    collapsed_periods: int
    note: str


class ScheduleCancelled(Synapse, alias="time.schedule-cancelled"):
    """A schedule was stopped."""

    schedule: str
    generation: int


class CancelSchedule(Request[ScheduleCancelled], alias="time.cancel-schedule"):
    """Stop a schedule."""


__all__ = [
    "ArmSchedule",
    "CancelSchedule",
    "CancelTimer",
    "Resolution",
    "ScheduleArmed",
    "ScheduleCancelled",
    "ScheduleTick",
    "StartTimer",
    "TimerCancelled",
    "TimerElapsed",
    "TimerScheduled",
]
