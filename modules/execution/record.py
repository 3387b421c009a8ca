"""What an Execution stores. A step's key starts with `operation:`, `wait:` or `stop:`."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from brain.background import PlainData
from brain.contracts.execution import Blocker, Failure, Finished, Notice, Operation, Snapshot

OPERATION, WAIT, STOP = "operation:", "wait:", "stop:"
DELAY = f"{WAIT}timer error "

Kind = Literal["call", "send", "ask", "sleep", "timeout", "question", "join", "signal"]


class End(BaseModel):
    """When and how the function was told that a step had ended. In their order, these are its history."""

    serial: int
    place: float  # Its serial, unless newer code has put it before an earlier end.
    at: datetime
    how: Literal["outcome", "exhausted", "cut"] = "outcome"
    is_optional: bool = False  # Code that does not come to it still matches.
    was_idle: bool = False  # The function awaited nothing but steps.


class OperationRow(Operation, PlainData):
    end: End | None = None
    form: dict[str, Any] | None = None  # What the response's JSON does not say. See `Shape.pack`.
    round: int = 1

    def public(self) -> Operation:
        return Operation(**{name: getattr(self, name) for name in Operation.model_fields})


class WaitRow(PlainData):
    end: End | None = None
    value: Any = None
    is_dropped: bool = False  # The function stopped waiting first.


class _Changing(BaseModel):
    # A turn assigns some twenty fields, and pydantic's own way takes several times as long.
    __setattr__ = object.__setattr__


class Open(_Changing):
    """A step that the function has asked for, and whose end it has not been told."""

    kind: Kind
    status: Literal["waiting", "running", "failed", "uncertain", "ready"] = "waiting"
    since: datetime  # While it runs, when its actor last said so.
    due_at: datetime | None = None
    seconds: float | None = None  # A sleep's length, or the least pause before the next try.
    blocker: Blocker | None = None
    ticket: str | None = None  # Names a dispatch. Only the actor that made it calls the function.
    is_safe: bool = True
    tries: int = 0
    value: Any = None
    is_optional: bool = False
    is_deferred: bool = False  # It is not dispatched while the function handles another task's failure.
    is_claimed: bool = True  # Today's code has come to it.
    returns: str | None = None  # The type of its response, for whoever may have to resolve it.


class Signal(BaseModel):
    alias: str
    version: int
    fields: Any
    at: datetime
    serial: int


class ChildRow(BaseModel):
    finished: Finished | None = None
    earlier: Finished | None = None  # Stands if the child refuses to be retried.


class Halt(BaseModel):
    """Why the function is not run."""

    reason: Literal["restore", "code", "error", "doubt"]
    blocker: Blocker


class Stop(BaseModel):
    """The end is decided, whatever the function does from here on."""

    failure: Failure | None = None  # None for a cancel.
    is_due: bool = True  # The function is yet to be cancelled.
    is_forced: bool = False  # It ends with no more of the function.
    denied: list[str] = []
    waits_until: datetime | None = None  # For running Operations that are safe to repeat.


class Unfinished(BaseModel):
    """A clean-up that has failed. A retry goes on with it, and not with the work."""

    stop: Stop | None  # None if the history holds the failure that it cleans up after.
    failed_from: int


class Record(PlainData, _Changing):
    snapshot: Snapshot | None = None
    goal_version: int = 1
    result_version: int = 0
    notices: tuple[Notice, ...] = ()
    open: dict[str, Open] = {}
    began_at: datetime | None = None  # If not at its start: after a queue, or in a later round.
    has_streamed: bool = False  # This Attempt has run before.
    ends: int = 0
    history_bytes: int = 0
    patches: dict[str, bool] = {}
    mark: str = ""  # A job in memory is current only if it has the same.
    is_elsewhere: bool = False  # The function is busy with something that is no step.
    errors: int = 0  # Of the function itself, since a step last ended.
    halt: Halt | None = None
    stop: Stop | None = None
    # For a retry: the serial of the end that made it fail, and whether it has undone its work since.
    failed_from: int | None = None
    also_failed: list[int] = []  # The serials of the other ends that a retry takes back.
    has_undone: bool = False
    unfinished: Unfinished | None = None
    alarm_at: datetime | None = None
    queue: Literal["none", "waiting", "admitted"] = "none"
    priority: int = 0
    signals: dict[str, tuple[int, int]] = {}  # By alias, how many have been taken and how many have come.
    restored_to: datetime | None = None
    reviewed: list[str] = []  # Keys that were resolved in a review, until the function comes to them.
    is_enlisted: bool = False
    watchers: list[str] = []
    # The Executions that it cancels if it ends first, each with the time by which it should have started.
    cancels: dict[str, datetime] = {}
    # Cancels that came before its start: whose starts they stop, or with "" anyone's, and until when.
    withdrawn: dict[str, datetime] = {}
