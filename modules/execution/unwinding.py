"""What a function's errors have led to: whether it has undone work, and whether a clean-up has failed.

Times are serials of the history. What is known of an error is kept on it, and so passes from task to task.
"""

from __future__ import annotations

import asyncio
from collections import deque
from typing import NamedTuple

from brain.errors import first_cause
from brain.modules.execution import frames
from brain.modules.execution.errors import causes, ends_in, with_others
from brain.modules.execution.pending import Step
from brain.modules.execution.scheduler import Scheduler, Task


class FailedCleanUp(NamedTuple):
    error: BaseException
    serial: int  # Of the first end that a retry takes back.
    noted_at: int
    is_after_stop: bool


class Unwinding:
    """Its methods take the error that the function has ended with."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._handled: deque[tuple[BaseException, int]] = deque(maxlen=100)  # With the time of an Operation.
        self._failed: dict[Task, FailedCleanUp] = {}

    def clear(self) -> None:
        self._handled.clear()
        self._failed.clear()

    def note_operation(self, step: Step) -> None:
        now = self._scheduler.serial
        if step.during:
            self._handled.append((first_cause(step.during), now))
        if isinstance(task := step.task, Task):
            task.acted_at = now
            while task.parent:
                task.parent.acted_at, task = max(task.parent.acted_at, task.born_at), task.parent

    def note_error(self, task: Task, error: BaseException, *, is_root: bool, was_stopped: bool) -> None:
        """A task has ended with it."""
        now = self._scheduler.serial
        vars(error).setdefault("left_task_at", now)
        if error.__context__ is None and error is not task.during:
            error.__context__ = task.during
        # A saga may keep the error, undo its work outside any `except`, and raise it afterwards.
        if (ends := ends_in(error)) and task.acted_at >= min(ends):
            vars(error)["was_acted_on"] = True
        if isinstance(error, Exception) and (is_root or task.cancelling()):
            ends = ends_in(error, of_clean_up=True)
            if ends or ("step_end" not in vars(error) and (was_stopped or frames.broke_clean_up(error))):
                self._failed[task] = FailedCleanUp(error, min(ends, default=now + 1), now, was_stopped)

    def has_undone(self, error: BaseException | None, *, was_stopped: bool) -> bool:
        """Whether it has taken steps on its way out, also in tasks that its error has cancelled."""
        errors = [cause for each in with_others(error) for cause in causes(each)]
        since = 0 if was_stopped else self._failed_at(error)
        return any("was_acted_on" in vars(each) for each in errors) or any(
            each in errors or (isinstance(each, asyncio.CancelledError) and at >= since)
            for each, at in self._handled
        )

    def failed_clean_ups(self, error: BaseException | None) -> list[FailedCleanUp]:
        """Those that no code has dealt with, the first one first. `gather` would drop all errors but one."""
        since = self._failed_at(error)
        unread = (each for task, each in self._failed.items() if not task.is_read)
        recent = (each for each in unread if each.is_after_stop or each.noted_at >= since)
        return sorted(recent, key=lambda each: each.serial)

    def _failed_at(self, error: BaseException | None) -> int:
        now = self._scheduler.serial
        return getattr(error, "left_task_at", now) if isinstance(error, Exception) else now + 1


def first_ends(*errors: BaseException | None, of_clean_up: bool = False) -> list[int]:
    """What a retry takes back: the first step that failed in each task whose error was not dealt with."""
    every = (each for error in errors for each in with_others(error))
    return sorted({min(ends) for each in every if (ends := ends_in(each, of_clean_up=of_clean_up))})
