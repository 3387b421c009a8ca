"""Which Operations wait while a function deals with an error.

asyncio lets the other tasks of a `gather` run on after one has failed. An effect that they began meanwhile
would be missing from the list that a saga undoes.
"""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from typing import NamedTuple

from brain.errors import first_cause
from brain.modules.execution import frames
from brain.modules.execution.errors import causes
from brain.modules.execution.pending import Step
from brain.modules.execution.record import OPERATION
from brain.modules.execution.scheduler import Task


class Outlived(NamedTuple):
    """An error that came to `waiter` while `others`, which it had started, ran on."""

    error: BaseException
    waiter: Task
    others: set[Task]


def deferred(steps: Collection[Step], root: Task | None, outlived: Collection[Outlived]) -> set[Step]:
    if not outlived:
        return set()
    delayed = {step.task for step in steps if step.is_delay}
    found = {step for step in steps if step.is_under(delayed)} if delayed else set()
    handling = [step for step in steps if _is_handling(step)]
    aborted = [_aborted_group(each.waiter) for each in outlived]
    if handling or any(group and vars(group)["_tasks"] for group in aborted):
        awaited_by_root = frames.awaited_by(root)
        for (error, waiter, others), group in zip(outlived, aborted, strict=True):
            awaited = awaited_by_root | frames.awaited_by(waiter)
            if (group and (handling or vars(group)["_tasks"])) or any(
                step.task in awaited and error in map(first_cause, causes(step.during)) for step in handling
            ):
                left = others - awaited
                found.update(
                    s for s in steps if s.task not in awaited and (s.task in left or s.is_under(left))
                )
    # A task that is itself being cancelled may need steps to end.
    return {step for step in found if not isinstance(step.during, asyncio.CancelledError)}


def _is_handling(step: Step) -> bool:
    """A timer may be how a handler waits for those very tasks, and one that may recover can wait for days."""
    if step.during is None or "is_timer" in step.asks:
        return False
    return step.key.startswith(OPERATION) or frames.is_cleaning_up(step.task)


def _aborted_group(waiter: Task) -> asyncio.TaskGroup | None:
    """A `TaskGroup` cancels its own tasks, but not those that they have left behind."""
    groups = (task.group for task in (waiter, *waiter.starters) if task.group and task.done())
    return next((group for group in groups if vars(group)["_aborting"]), None)
