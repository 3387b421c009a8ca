"""The errors of workers and of those who wait for them."""

from __future__ import annotations

import traceback
from collections.abc import Iterator

from brain import BrainError, Refusal, Retry
from brain.contracts.execution import Failure, Snapshot
from brain.errors import storable_text


class OperationFailed(BrainError):
    """The outside world has said no, and certainly did nothing.

    Raise it in an operation. It is recorded, and `run.operation` raises it in this run and every later one.
    """

    def __init__(self, reason: str, *, code: str = "operation-failed") -> None:
        super().__init__(reason)
        self.reason = reason
        self.code = code


class TriesExhausted(BrainError):
    """An Operation has used up its tries. One that is safe to repeat may have taken effect all the same."""

    def __init__(self, key: str, reason: str, *, code: str) -> None:
        super().__init__(f"The Operation {key!r} has used up its tries. {reason}")
        self.key = key
        self.reason = reason
        self.code = code


class ExecutionFailed(BrainError):
    """The Execution has ended without a result: it failed or was cancelled."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self.snapshot = snapshot

    def __str__(self) -> str:
        name, failure = self.snapshot.execution_id, self.snapshot.failure
        return f"{name} failed: {failure.reason} [{failure.code}]" if failure else f"{name} was cancelled."


# Another Attempt would meet the same.
FINAL_ERRORS = (OperationFailed, TriesExhausted, ExecutionFailed, Refusal)


def is_deliberate(error: BaseException, *more: type[BaseException]) -> bool:
    """Whether it tells of an outcome, and not of a fault in the code, so that it needs no traceback."""
    return isinstance(error, (OperationFailed, TriesExhausted, ExecutionFailed, *more))


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """It, and the errors in whose wake it was raised."""
    for _ in range(100):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def with_others(error: BaseException | None) -> list[BaseException]:
    """It, and the errors of other tasks that a `gather` or a `TaskGroup` met together with it."""
    found, unvisited = {}, [error] if error else []
    while unvisited:
        if id(each := unvisited.pop()) not in found:
            found[id(each)] = each
            unvisited += each.exceptions if isinstance(each, BaseExceptionGroup) else ()
            unvisited += [other for cause in causes(each) for other in vars(cause).get("errors_beside", ())]
    return list(found.values())


def ends_in(error: BaseException | None, *, of_clean_up: bool = False) -> list[int]:
    """The serials of the steps whose failures led to it."""
    marks = (vars(each) for each in causes(error) if "step_end" in vars(each))
    return [each["step_end"].serial for each in marks if each["is_of_clean_up"] or not of_clean_up]


def misuse(reason: str) -> Refusal:
    return Refusal("invalid", reason)


def failure_of(code: str, reason: object) -> Failure:
    return Failure(code=storable_text(str(code), 64), reason=storable_text(str(reason), 1000))


def failure_in(error: BaseException) -> Failure:
    if isinstance(error, OperationFailed | TriesExhausted):
        return failure_of(error.code, error.reason)
    if isinstance(error, ExecutionFailed):
        return failure_of(error.snapshot.failure.code if error.snapshot.failure else "cancelled", error)
    if isinstance(error, Refusal):
        return failure_of(error.code, error.text)
    if isinstance(error, Retry):
        return failure_of(
            "retry", error.__cause__ or f"It asked to be tried again after {error.after_seconds:g} s."
        )
    return failure_of("error", "".join(traceback.format_exception_only(error)).strip())
