"""What Executions and their workers say to each other. No member may send any of it."""

from __future__ import annotations

from typing import Any

from pydantic import AwareDatetime

from brain.contracts._parts import Part
from brain.contracts.execution import (
    Decision,
    Evidence,
    Failure,
    Finished,
    Key,
    Operation,
    Party,
    Phase,
    Text,
    WorkerBlocker,
)
from brain.contracts.synapse import Request, Synapse


class Cursor(Part):
    """Names the offer that is being answered. The two neurons are the envelope's source and target."""

    attempt: int
    revision: int


class AboutAttempt(Synapse, least_role="system"):
    cursor: Cursor


class Offer(AboutAttempt, alias="db.execution.offer"):
    """Accept an Attempt, or continue it with the decisions that it waited for."""

    started_at: AwareDatetime
    goal: Any
    goal_version: int
    decisions: dict[str, Decision] = {}  # noqa: RUF012


class Standing(Synapse, alias="db.execution.attempt-standing", least_role="system"):
    """Whether the Attempt goes on, as far as the side that was asked knows."""

    is_running: bool


class Probe(AboutAttempt, Request[Standing], alias="db.execution.probe"):
    """The lease has run out. Is the worker gone, or was it only kept waiting?"""


class Stop(AboutAttempt, alias="db.execution.stop"):
    """Cancel the Attempt."""


class Forget(Synapse, alias="db.execution.forget", least_role="system"):
    """The Execution is no longer kept."""


class Watch(Synapse, alias="db.execution.watch", least_role="system"):
    """The sender is an Execution that waits for this one's end. `misses` counts those that came too soon."""

    misses: int = 0


class Withdraw(Synapse, alias="db.execution.withdraw", least_role="system"):
    """A cancel from an Execution that has joined this one. It also stops a start that is made by `until`."""

    until: AwareDatetime


class Ended(Synapse, alias="db.execution.ended", least_role="system"):
    """The answer to a watch."""

    finished: Finished


class AttemptAccepted(AboutAttempt, alias="db.execution.attempt-accepted"):
    """The worker has begun."""


class AttemptProgressed(AboutAttempt, Request[Standing], alias="db.execution.attempt-progressed"):
    """The worker lives, and renews its lease."""


class Ending(AboutAttempt):
    """A job's last report. `cancels` holds the Executions that it has joined and that must not outlast it."""

    cancels: tuple[str, ...] = ()


class AttemptWaiting(Ending, alias="db.execution.attempt-waiting"):
    """The worker has parked. Both lengths of time count from when the Execution hears of it."""

    key: Key
    kind: WorkerBlocker
    text: Text
    party: Party = "starter"
    due_seconds: float | None = None
    expiry_seconds: float | None = None
    dependency: str | None = None


class AttemptSucceeded(Ending, alias="db.execution.attempt-succeeded"):
    """The worker has reached the goal."""

    result: Any = None
    evidence: tuple[Evidence, ...] = ()


class AttemptFailed(Ending, alias="db.execution.attempt-failed"):
    """The worker has given up this Attempt. The next one starts no sooner than after `delay_seconds`."""

    failure: Failure
    retryable: bool
    delay_seconds: float = 0.0


class AttemptCancelled(Ending, alias="db.execution.attempt-cancelled"):
    """The worker has stopped."""


class OperationSnapshot(Synapse, alias="db.execution.operation-snapshot", least_role="system"):
    """An Operation's row. If it is dispatched, that is the leave to perform the effect, once."""

    operation: Operation


class OperationRequest(AboutAttempt, Request[OperationSnapshot]):
    # Made in the memory of one process, so that no other copy of the worker takes the answer for its own.
    ticket: str
    operation_key: Key
    target: str
    request_digest: str


class PrepareOperation(OperationRequest, alias="db.execution.prepare-operation"):
    """Dispatch this Operation, unless it has an outcome already."""

    safe_to_repeat: bool = False


class RelayOperation(OperationRequest, alias="db.execution.relay-operation"):
    """An Operation that is a synapse to the neuron `target`. The Execution delivers it, exactly once."""

    request_alias: str
    request_payload: Any
    awaits_reply: bool
    as_module: bool = False


class TransitionOperation(AboutAttempt, alias="db.execution.transition-operation"):
    """How a dispatched Operation ended. `prepared` means that it may be dispatched again."""

    operation_key: Key
    phase: Phase
    response_payload: Any = None
    failure: Failure | None = None
