"""A step as the running function holds it, from when it is asked for until it ends."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from brain.modules.execution.record import Kind, OperationRow, WaitRow
from brain.modules.execution.scheduler import Task, handled_error

Row = OperationRow | WaitRow


@dataclass(eq=False)
class Step:
    key: str
    kind: Kind
    read: Callable[[Any], Any] = lambda _: None  # From its row to what the function gets. It may raise.
    seconds: float | None = None  # How long it may take.
    asks: dict[str, Any] = field(default_factory=dict)  # What the turn needs for a step of its kind.
    is_safe: bool = True
    lingers: bool = False  # When it is cancelled, the function waits to hear what became of it.
    is_cut: bool = False
    is_delay: bool = False  # It keeps an error from its task until the Operations under that task have ended.
    is_protected: bool | None = None  # No cancel cuts it off. By default, if it is part of a clean-up.
    during: BaseException | None = field(default_factory=handled_error)
    asked_at: datetime | None = None
    task: Any = None
    wake: Callable[[], object] = lambda: None
    row: Row | None = None

    def is_under(self, tasks: set[Task]) -> bool:
        """Whether its task is one of them, or was started by one."""
        return self.task in tasks or not tasks.isdisjoint(getattr(self.task, "starters", ()))
