"""What people, scripts and neurons say to an Execution, and hear from it."""

from __future__ import annotations

import re
from typing import Annotated, Any, Generic, Literal, Self

from pydantic import AwareDatetime, Field, model_validator
from typing_extensions import TypeVar

from brain.contracts.core.ids import WORKSPACE_MARK
from brain.contracts.core.parts import Part
from brain.contracts.core.synapse import Request, Synapse, imported_synapses

EXECUTION = "db.execution"

# In `run.id` after a `continue_with`, before the round's number.
ROUND_MARK = "~"

# Together these keep every snapshot and every report within the size of one synapse.
GOAL_BYTES_MAX = RESULT_BYTES_MAX = 100 * 1024
RESPONSE_BYTES_MAX = 200 * 1024
KEY_CHARACTERS_MAX = 128
TEXT_CHARACTERS_MAX = 2000
UNCERTAIN_LISTED_MAX = 100
BLOCKERS_LISTED_MAX = 10

# An Execution's stream has pairs of an attempt and a chunk, and then this.
STREAM_END = "end"

State = Literal["pending", "running", "waiting", "cancelling", "succeeded", "failed", "cancelled"]
WorkerBlocker = Literal["input-required", "approval-required", "dependency-pending", "user-action-pending"]
BlockerKind = Literal[WorkerBlocker, "retry-scheduled", "outcome-uncertain", "review-required"]
Party = Literal["starter", "admin"]
Phase = Literal["prepared", "dispatched", "completed", "failed", "uncertain"]
Resolution = Literal["completed", "failed", "permit-retry"]
Notice = Literal["waiting", "finished", "terminal"]

Key = Annotated[str, Field(min_length=1, max_length=KEY_CHARACTERS_MAX)]
Text = Annotated[str, Field(max_length=TEXT_CHARACTERS_MAX)]

ResultT = TypeVar("ResultT", default=Any)


class Policy(Part):
    """`retry_delay` is in seconds, and doubles with each Attempt up to 5 minutes."""

    maximum_attempts: int = Field(default=8, ge=1)
    retry_delay: float = Field(default=1.0, ge=0, le=300)
    deadline: AwareDatetime | None = None


class Blocker(Part):
    """Why an Execution waits. At `due_at` it goes on by itself, and at `expires_at` it fails.

    `dependency` is the id of an Execution whose end it waits for, and `signals` what it would receive.
    """

    id: str
    kind: BlockerKind
    text: str
    party: Party = "starter"
    due_at: AwareDatetime | None = None
    expires_at: AwareDatetime | None = None
    dependency: str | None = None
    signals: tuple[str, ...] = ()

    @property
    def needs_nobody(self) -> bool:
        """Whether it is a sleep, a retry or a wait for a signal."""
        return bool(self.due_at or self.signals)


class Decision(Part):
    """How a blocker was granted. `by` is a username, or None if time alone did it."""

    by: str | None = None
    input: Any = None


class Failure(Part):
    """Why an Execution failed.

    `code` is that of its error, or `denied`, `blocker-expired`, `deadline-exceeded`, `operation-failed`,
    `clean-up-failed`, `revoked` or `worker-abandoned`.
    """

    code: str
    reason: str


class Evidence(Part):
    source: str
    synapse_id: str


class Hint(Part):
    """What a worker reported after its Attempt was over. It settles nothing."""

    phase: Phase
    response: Any = None
    failure: Failure | None = None


class Operation(Part):
    """One effect on the outside world. Its arguments are kept only as `request_digest`."""

    key: str
    target: str = ""
    request_digest: str = ""  # Empty, like the target, if a person recorded it before any worker did.
    safe_to_repeat: bool = False
    phase: Phase = "prepared"
    attempt: int = 0
    dispatches: int = 0
    response: Any = None
    failure: Failure | None = None
    hint: Hint | None = None
    resolution: Resolution | None = None
    resolved_by: str | None = None
    summary: str | None = None
    updated_at: AwareDatetime


class Snapshot(Synapse, alias="db.execution.snapshot"):
    """An Execution as it stands. `uncertain` holds the keys of its first 100 uncertain Operations.

    `other_blockers` holds up to 10 more that it waits on, and `decisions` counts those that were answered.
    """

    execution_id: str
    goal: Any
    worker: str
    policy: Policy
    state: State = "pending"
    revision: int = 0
    attempt_count: int = 0
    active_attempt: int | None = None
    blocker: Blocker | None = None
    other_blockers: tuple[Blocker, ...] = ()
    decisions: int = 0
    status: str | None = None
    round: int = 1
    uncertain: tuple[str, ...] = ()
    cancel_requested: bool = False
    result: Any = None
    failure: Failure | None = None
    evidence: tuple[Evidence, ...] = ()
    retry_of: str | None = None
    origin: str | None = None
    actor: str | None = None
    username: str | None = None
    started_at: AwareDatetime
    updated_at: AwareDatetime

    @property
    def is_finished(self) -> bool:
        return self.state in ("succeeded", "failed", "cancelled")


class Start(Request[Snapshot], alias="db.execution.start", open_ended=True):
    """Start long or effectful work: a worker pursues the goal. Repeating the same start changes nothing."""

    worker: str = Field(max_length=128)
    goal: Any = None
    policy: Policy | None = Field(default=None, description="By default the worker's own.")
    origin: str | None = Field(default=None, description="The sender's own id, if it wants to be notified.")
    notices: tuple[Notice, ...] = Field(default=("waiting", "finished"), max_length=3)
    retry_of: str | None = None
    priority: int = Field(default=0, ge=-1000, le=1000, description="In a queue, the higher goes first.")
    goal_version: int | None = Field(default=None, ge=1, description="By default that of the worker's code.")


class Launch(Start, alias="db.execution.launch", least_role="system"):
    """The start of an internal worker, which only a module's own code may ask for."""


class Read(Request[Snapshot], alias="db.execution.read"):
    """How an Execution stands."""


class _Command(Request[Snapshot]):
    expected_revision: int | None = None


class Cancel(_Command, alias="db.execution.cancel"):
    """Stop an Execution. It is remembered until it can be honoured. With `force`, it takes no more steps."""

    force: bool = False


class RetryExecution(_Command, alias="db.execution.retry", decision=True):
    """Go on from a failure. It takes `force` if the work was undone, or the failure was told to a neuron."""

    force: bool = False


class Unblock(_Command, alias="db.execution.unblock", decision=True):
    """Approve or deny what an Execution waits for."""

    blocker_id: str
    granted: bool
    input: Any = None


class ResolveOperation(Request[Snapshot], alias="db.execution.resolve-operation", decision=True):
    """Say what became of an Operation whose outcome is uncertain."""

    expected_revision: int
    operation_key: Key
    resolution: Resolution
    response_payload: Any = None
    redacted_summary: Text | None = None

    @model_validator(mode="after")
    def _has_response_only_if_completed(self) -> Self:
        if self.response_payload is not None and self.resolution != "completed":
            raise ValueError("only the resolution completed takes a response")
        return self


class Operations(Synapse, alias="db.execution.operations"):
    """A page of Operations in the order of their keys. Go on after `resume_key`, if there is one."""

    operations: tuple[Operation, ...]
    resume_key: str | None = None


class ReadOperations(Request[Operations], alias="db.execution.read-operations"):
    """What an Execution has done to the outside world."""

    after_key: str = ""


class Waiting(Synapse, alias="db.execution.waiting", least_role="system"):
    """An Execution has begun to wait."""

    execution_id: str
    name: str
    state: Literal["waiting"] = "waiting"
    revision: int
    blocker: Blocker


class Finished(Synapse, Generic[ResultT], alias="db.execution.terminal", least_role="system"):
    """An Execution has ended. `Finished[Shipped]` is for workers that return `Shipped`."""

    execution_id: str
    name: str
    worker: str
    state: Literal["succeeded", "failed", "cancelled"]
    revision: int
    result: ResultT | None = None
    failure: Failure | None = None
    result_version: int = 1  # Of the class that the worker returns.

    def __class_getitem__(cls, result: Any) -> Any:
        if result is Any or isinstance(result, TypeVar):
            return cls
        # Handlers are found by alias, so each type of result needs a permanent one of its own.
        if (alias := finished_alias(result)) is None:
            raise TypeError(
                "Finished[...] takes a Synapse with an alias, str, int, float, bool or None, "
                f"not {result!r}. For other results, handle plain Finished."
            )
        typed: Any = super().__class_getitem__(type(None) if result is None else result)
        typed.__alias__, imported_synapses[alias] = alias, typed
        return typed


def full_execution_id(written: str, principal_id: str | None) -> str:
    """The id that an Execution's own news carries, whichever way this member has written it."""
    name = written.partition("/")[2]
    if written.startswith(WORKSPACE_MARK):
        name = f"workspace.{name}"
    elif not re.match(r"(workspace|[0-9a-f]{32})\.", name):
        name = f"{principal_id or 'workspace'}.{name}"
    return f"{EXECUTION}/{name}"


def finished_alias(result: Any) -> str | None:
    if isinstance(result, type) and issubclass(result, Synapse):
        return f"{result.__alias__}.finished" if result.__alias__ else None
    if result is None or result is type(None):
        return f"{EXECUTION}.finished.none"
    return f"{EXECUTION}.finished.{result.__name__}" if result in (str, int, float, bool) else None


__all__ = [
    "EXECUTION",
    "RESPONSE_BYTES_MAX",
    "TEXT_CHARACTERS_MAX",
    "Blocker",
    "BlockerKind",
    "Cancel",
    "Decision",
    "Evidence",
    "Failure",
    "Finished",
    "Hint",
    "Launch",
    "Operation",
    "Operations",
    "Party",
    "Phase",
    "Policy",
    "Read",
    "ReadOperations",
    "Resolution",
    "ResolveOperation",
    "RetryExecution",
    "Snapshot",
    "Start",
    "State",
    "Unblock",
    "Waiting",
    "WorkerBlocker",
    "full_execution_id",
]
