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
    held = {task for step in steps if step.is_delay for task in step.asks["others"]}
    found = {step for step in steps if step.is_under(held)} if held else set()
    handling = {step for step in steps if _is_handling(step)}
    handled = {_identity(each) for step in handling for each in causes(step.during)}
    awaited_by_root = None
    for error, waiter, others in outlived:
        group = _aborted_group(waiter)
        if _identity(error) in handled or (group and (handling or vars(group)["_tasks"])):
            awaited_by_root = awaited_by_root or frames.awaited_by(root)
            polled = [task for task in others if task.is_polled]
            awaited = awaited_by_root | frames.awaited_by(waiter, polled)
            left = others - awaited
            found.update(
                step
                for step in steps
                if step.task not in awaited and step.is_under(left) and error not in causes(step.during)
            )
    # A task that is itself being cancelled may need steps to end.
    return {step for step in found if not isinstance(step.during, asyncio.CancelledError)}


def _identity(error: BaseException) -> int:
    """One cancel is another `CancelledError` in each task that it passes."""
    return 0 if isinstance(error, asyncio.CancelledError) else id(first_cause(error))


def _is_handling(step: Step) -> bool:
    """A handler that may recover can wait for days, so only its Operations hold the others up."""
    if step.during is None or step.kind == "timeout" or step.is_delay:
        return False
    return step.key.startswith(OPERATION) or frames.is_cleaning_up(step.task)


def _aborted_group(waiter: Task) -> asyncio.TaskGroup | None:
    """A `TaskGroup` cancels its own tasks, but not those that they have left behind."""
    groups = (task.group for task in (waiter, *waiter.starters) if task.group and task.done())
    return next((group for group in groups if vars(group)["_aborting"]), None)
