"""One Execution, as a script sees it."""

from __future__ import annotations

import inspect
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import wraps
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Self

from typing_extensions import TypeVar

from brain import AsyncBrain, Brain, Refusal, Synapse
from brain.contracts.execution import (
    EXECUTION,
    RESPONSE_BYTES_MAX,
    STREAM_END,
    Blocker,
    Cancel,
    Finished,
    Launch,
    Operation,
    ReadOperations,
    Resolution,
    ResolveOperation,
    RetryExecution,
    Snapshot,
    Start,
    Unblock,
    Waiting,
)
from brain.errors import Overdue
from brain.ids import WORKSPACE_MARK, Scope
from brain.modules.execution.definitions import definitions
from brain.modules.execution.errors import ExecutionFailed
from brain.modules.execution.execution import Execution
from brain.modules.execution.values import ANYTHING
from brain.values import Duration, seconds

ResultT = TypeVar("ResultT", default=Any)
T = TypeVar("T")
P = ParamSpec("P")

_FOLLOW_SECONDS = 20.0
_FIRST_SECONDS = 1.0
_QUIET_SECONDS = 1.0
_START_SECONDS = 10.0


class Chunk(NamedTuple):
    """What a worker streamed. A later `attempt` starts over."""

    attempt: int
    value: Any


class AsyncExecutionHandle(Generic[ResultT]):
    """By name and scope, or by id. Making one creates nothing."""

    def __init__(self, brain: AsyncBrain, name: str, *, scope: Scope = "private") -> None:
        if name.removeprefix(WORKSPACE_MARK).startswith(f"{EXECUTION}/"):
            name, scope = name.partition("/")[2], "workspace" if name.startswith(WORKSPACE_MARK) else scope
        self._brain = brain
        self._neuron = brain.get(Execution, name, scope=scope)
        self.id = Execution.at(name, scope=scope)
        self._seen: Blocker | None = None
        self._started: Snapshot | None = None  # As its start was answered, until the first wait.
        self._result_version = 0
        self._has_existed = False

    async def snapshot(self) -> Snapshot:
        return self._shown(await self._snapshot())

    async def operations(self) -> list[Operation]:
        rows: list[Operation] = []
        after_key: str | None = ""
        while after_key is not None:
            page = await _done(self._neuron.ask(ReadOperations(after_key=after_key)))
            rows, after_key = [*rows, *page.operations], page.resume_key
        return rows

    async def wait(self, timeout: Duration | None = None) -> Snapshot:
        """Until it has finished, or waits for a person, a signal or another Execution."""

        def holds(now: Snapshot) -> bool:
            return now.is_finished or bool(now.blocker and (now.blocker.signals or not now.blocker.due_at))

        return self._shown(await self._until(holds, timeout))

    async def result(self, timeout: Duration | None = None) -> ResultT:
        """Until it has finished. Raises `ExecutionFailed` unless it succeeded. A timeout cancels nothing."""
        ended = await self._until(lambda now: now.is_finished, timeout, takes_success=True)
        if isinstance(ended, Snapshot) and ended.state != "succeeded":
            raise ExecutionFailed(ended)
        shape = definitions[ended.worker].result if ended.worker in definitions else ANYTHING
        return shape.unpack(ended.result, {"version": self._result_version}, "The result")  # type: ignore[no-any-return]

    async def stream(self) -> AsyncIterator[Chunk]:
        """What its worker streams, until it has finished.

        It starts with the last 10 s. A chunk's `attempt` rises when the function or an Operation starts over.
        """
        snapshot = await self._snapshot(_START_SECONDS)
        async for item in _each(self._brain.stream(snapshot.execution_id, quiet=_QUIET_SECONDS)):
            if item == STREAM_END:
                if (await self._snapshot()).is_finished:  # It may have been retried since.
                    return
            elif item is not None:
                yield Chunk(*item)
            elif snapshot.is_finished:  # And was so before this silence, so no chunk is on its way.
                return
            else:
                snapshot = await self._snapshot()

    async def send(self, signal: Synapse, *, idempotency_key: str | None = None) -> None:
        """Give it a signal, which waits until the function receives it."""
        snapshot = (await _done(self._neuron.state())).snapshot
        definition = definitions.get(snapshot.worker) if snapshot else None
        if definition and signal.__alias__ not in (each.__alias__ for each in definition.receives):
            raise Refusal("unhandled", f"The worker {definition.alias} does not receive {signal.__alias__}.")
        if snapshot and snapshot.is_finished and idempotency_key is None:
            raise Refusal("conflict", f"The Execution is {snapshot.state}, and takes no more signals.")
        await _done(self._neuron.options(idempotency_key=idempotency_key).send(signal))

    async def cancel(self, *, force: bool = False) -> Snapshot:
        """With `force`, the function takes no more steps, even to clean up."""
        return await self._ask(Cancel(force=force))

    async def retry(self, *, force: bool = False) -> Snapshot:
        """Go on from its failure. No completed Operation is repeated."""
        return await self._ask(RetryExecution(force=force))

    async def unblock(
        self, granted: bool = True, *, input: Any = None, blocker_id: str | None = None
    ) -> Snapshot:
        """Without `blocker_id`, it answers what this handle last showed, or else an only question."""
        if blocker_id is None and self._seen:
            blocker_id = self._seen.id
        elif blocker_id is None:
            snapshot = await self._snapshot()
            if (blocker := snapshot.blocker) is None:
                raise Refusal("conflict", f"The Execution waits for nothing: it is {snapshot.state}.")
            if (snapshot.decisions or snapshot.other_blockers) and not blocker.needs_nobody:
                reason = f"It has asked more than one thing, and now asks: {blocker.text}"
                raise Refusal(
                    "conflict", reason, fix=f"To answer that, give --blocker {blocker.id} or blocker_id=."
                )
            blocker_id = blocker.id
        plain = ANYTHING.to_json(input, "The input", RESPONSE_BYTES_MAX)
        return await self._ask(Unblock(blocker_id=blocker_id, granted=granted, input=plain))

    async def resolve(
        self,
        key: str,
        resolution: Resolution,
        response: Any = None,
        *,
        summary: str | None = None,
        expected_revision: int | None = None,
    ) -> Snapshot:
        """Settle an uncertain Operation. `completed` takes what its function would have returned."""
        known = (await self._snapshot()).revision if expected_revision is None else expected_revision
        fields = {
            "expected_revision": known,
            "operation_key": key,
            "resolution": resolution,
            "response_payload": ANYTHING.to_json(response, "The response", RESPONSE_BYTES_MAX),
            "redacted_summary": summary,
        }
        # By alias, so that a mistake comes back as a refusal.
        return Snapshot.model_validate(await _done(self._neuron.ask(ResolveOperation.__alias__, fields)))

    async def _start(self, start: Start) -> Self:
        snapshot, self._has_existed = await self._ask(start), True
        self.id, self._started = snapshot.execution_id, None if snapshot.is_finished else snapshot
        return self

    async def _ask(self, request: Any) -> Snapshot:
        return await _done(self._neuron.ask(request))  # type: ignore[no-any-return]

    def _shown(self, snapshot: Snapshot) -> Snapshot:
        blocker = snapshot.blocker
        is_question = blocker and not (blocker.needs_nobody or blocker.dependency or snapshot.uncertain)
        self._seen = blocker if is_question else None
        return snapshot

    async def _snapshot(self, patience_seconds: float = 0) -> Snapshot:
        """A neuron has the id as soon as it sends the start, which may still be on its way."""
        if (record := await _done(self._neuron.state())).snapshot is None and self._has_existed:
            raise Refusal(
                "not_found", f"The Execution {self.id.partition('/')[2]} has been deleted, or has expired."
            )
        if record.snapshot is None and patience_seconds:
            async for _ in _each(self._neuron.incoming(Start, Launch, limit=1, follow=patience_seconds)):
                record = await _done(self._neuron.state())
        if record.snapshot is None:
            early = " Signals wait for its start." if record.signals else ""
            raise Refusal("not_found", f"There is no Execution {self.id.partition('/')[2]}.{early}")
        self._result_version, self._has_existed = record.result_version, True
        return record.snapshot  # type: ignore[no-any-return]

    async def _until(
        self, holds: Callable[[Snapshot], bool], timeout: Duration | None, *, takes_success: bool = False
    ) -> Any:
        """A snapshot. With `takes_success` it may be the `Finished` of a success, which spares a read."""
        left = allowed = float("inf") if timeout is None else seconds(timeout, "timeout")
        after, longest, started, self._started = 0, _FIRST_SECONDS / 2, self._started, None
        # Its end will be news, so the first read can wait until after that.
        snapshot = started if takes_success and left and started else None
        while not holds(snapshot := snapshot or await self._snapshot(min(left, _START_SECONDS))):
            if left <= 0:
                on = f" on {snapshot.blocker.kind}" if snapshot.blocker else ""
                raise Overdue(f"{snapshot.execution_id} is still {snapshot.state}{on} after {allowed:g} s.")
            # A deletion is no news, and shows only in the next read.
            longest = min(2 * longest, _FOLLOW_SECONDS)
            span, began = min(left, longest), time.monotonic()
            news = self._neuron.outgoing(Waiting, Finished, after=after, limit=1, follow=span)
            entries = [entry async for entry in _each(news)]
            # An earlier one may be of an Execution of that name that has since been forgotten.
            told = entries[0].synapse if entries and entries[0].at >= snapshot.started_at else None
            if takes_success and isinstance(told, Finished) and told.state == "succeeded":
                self._result_version = told.result_version
                return told
            # A wait with no news counts in full, since in a simulation it takes no real time.
            left -= time.monotonic() - began if entries else span
            after, snapshot = news.resume_sequence, None
        return snapshot


async def _done(answer: Any) -> Any:
    return await answer if inspect.isawaitable(answer) else answer


async def _each(items: Any) -> AsyncIterator[Any]:
    if hasattr(items, "__aiter__"):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item


def _finish(work: Awaitable[T]) -> T:
    """Over a blocking client, the code above never suspends."""
    try:
        next(work.__await__())
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    raise TypeError("An ExecutionHandle takes a Brain. For an AsyncBrain, use AsyncExecutionHandle.")


def _blocking(
    method: Callable[Concatenate[AsyncExecutionHandle[Any], P], Awaitable[T]],
) -> Callable[Concatenate[ExecutionHandle[Any], P], T]:
    return wraps(method)(lambda self, *given, **named: _finish(method(self._awaited, *given, **named)))  # type: ignore[return-value]


class ExecutionHandle(Generic[ResultT]):
    """`AsyncExecutionHandle`, for a `Brain`."""

    def __init__(self, brain: Brain, name: str, *, scope: Scope = "private") -> None:
        self._awaited: AsyncExecutionHandle[ResultT] = AsyncExecutionHandle(brain, name, scope=scope)  # type: ignore[arg-type]

    @property
    def id(self) -> str:
        return self._awaited.id

    snapshot = _blocking(AsyncExecutionHandle.snapshot)
    operations = _blocking(AsyncExecutionHandle.operations)
    wait = _blocking(AsyncExecutionHandle.wait)
    send = _blocking(AsyncExecutionHandle.send)
    cancel = _blocking(AsyncExecutionHandle.cancel)
    retry = _blocking(AsyncExecutionHandle.retry)
    unblock = _blocking(AsyncExecutionHandle.unblock)
    resolve = _blocking(AsyncExecutionHandle.resolve)

    def result(self, timeout: Duration | None = None) -> ResultT:
        return _finish(self._awaited.result(timeout))

    def stream(self) -> Iterator[Chunk]:
        chunks = self._awaited.stream()
        while chunk := _finish(anext(chunks, None)):
            yield chunk

    def _start(self, start: Start) -> Self:
        _finish(self._awaited._start(start))
        return self
