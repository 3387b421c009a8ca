"""One Execution, as a script sees it."""

from __future__ import annotations

import inspect
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self

from typing_extensions import TypeVar

from brain.contracts.errors import Overdue, Refusal
from brain.contracts.execution import (
    EXECUTION,
    RESPONSE_BYTES_MAX,
    STREAM_END,
    Cancel,
    Finished,
    Launch,
    Operation,
    ReadOperations,
    Resolution,
    ResolveOperation,
    Snapshot,
    Start,
    Unblock,
    Waiting,
)
from brain.contracts.ids import WORKSPACE_MARK, Scope
from brain.contracts.measures import Duration, seconds
from brain.modules.execution.definitions import definitions
from brain.modules.execution.errors import ExecutionFailed
from brain.modules.execution.execution import Execution
from brain.modules.execution.values import ANYTHING

if TYPE_CHECKING:
    from brain import AsyncBrain, Brain

ResultT = TypeVar("ResultT", default=Any)
T = TypeVar("T")

_FOLLOW_SECONDS = 20.0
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

    async def snapshot(self) -> Snapshot:
        record = await _done(self._neuron.state())
        if record.snapshot is None:
            raise Refusal("not_found", f"There is no Execution {self.id.partition('/')[2]}.")
        return record.snapshot  # type: ignore[no-any-return]

    async def operations(self) -> list[Operation]:
        rows: list[Operation] = []
        after_key: str | None = ""
        while after_key is not None:
            page = await _done(self._neuron.ask(ReadOperations(after_key=after_key)))
            rows, after_key = [*rows, *page.operations], page.resume_key
        return rows

    async def wait(self, timeout: Duration | None = None) -> Snapshot:
        """Until it has finished, or waits for a person or for another Execution."""
        return await self._until(
            lambda now: now.is_finished or bool(now.blocker and not now.blocker.due_at), timeout
        )

    async def result(self, timeout: Duration | None = None) -> ResultT:
        """Until it has finished. Raises `ExecutionFailed` unless it succeeded. A timeout cancels nothing."""
        snapshot = await self._until(lambda now: now.is_finished, timeout)
        if snapshot.state != "succeeded":
            raise ExecutionFailed(snapshot)
        shape = definitions[snapshot.worker].result if snapshot.worker in definitions else ANYTHING
        return shape.from_json(snapshot.result, "The result")  # type: ignore[no-any-return]

    async def stream(self) -> AsyncIterator[Chunk]:
        """What its worker streams, until it has finished."""
        await self._await_start(_START_SECONDS)
        snapshot = await self.snapshot()
        async for item in _each(self._brain.stream(snapshot.execution_id, quiet=_QUIET_SECONDS)):
            if item == STREAM_END:
                # Published before its commit, which may yet fail.
                with suppress(TimeoutError):
                    await self._until(lambda now: now.is_finished, _QUIET_SECONDS)
                    return
            elif item is not None:
                yield Chunk(*item)
            elif snapshot.is_finished:  # And was so before this silence, so no chunk is on its way.
                return
            else:
                snapshot = await self.snapshot()

    async def cancel(self) -> Snapshot:
        return await self._ask(Cancel())

    async def unblock(
        self, granted: bool = True, *, input: Any = None, blocker_id: str | None = None
    ) -> Snapshot:
        """Without `blocker_id`, it answers whatever the Execution waits for now."""
        if blocker_id is None:
            snapshot = await self.snapshot()
            if snapshot.blocker is None:
                raise Refusal("conflict", f"The Execution waits for nothing: it is {snapshot.state}.")
            blocker_id = snapshot.blocker.id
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
        fields = {
            "expected_revision": (await self.snapshot()).revision
            if expected_revision is None
            else expected_revision,
            "operation_key": key,
            "resolution": resolution,
            "response_payload": ANYTHING.to_json(response, "The response", RESPONSE_BYTES_MAX),
            "redacted_summary": summary,
        }
        # By alias, so that a mistake comes back as a refusal.
        return Snapshot.model_validate(await _done(self._neuron.ask(ResolveOperation.__alias__, fields)))

    async def _start(self, start: Start) -> Self:
        self.id = (await self._ask(start)).execution_id
        return self

    async def _ask(self, request: Any) -> Snapshot:
        return await _done(self._neuron.ask(request))  # type: ignore[no-any-return]

    async def _await_start(self, span: float) -> None:
        """A neuron has the id as soon as it sends the start, which may still be on its way."""
        if (await _done(self._neuron.state())).snapshot is None:
            async for _ in _each(self._neuron.incoming(Start, Launch, limit=1, follow=span)):
                pass

    async def _until(self, holds: Callable[[Snapshot], bool], timeout: Duration | None) -> Snapshot:
        left = allowed = float("inf") if timeout is None else seconds(timeout, "timeout")
        after = 0
        await self._await_start(min(left, _START_SECONDS))
        while not holds(snapshot := await self.snapshot()):
            if left <= 0:
                on = f" on {snapshot.blocker.kind}" if snapshot.blocker else ""
                raise Overdue(f"{snapshot.execution_id} is still {snapshot.state}{on} after {allowed:g} s.")
            span, began = min(left, _FOLLOW_SECONDS), time.monotonic()
            news = self._neuron.outgoing(Waiting, Finished, after=after, limit=1, follow=span)
            # A wait with no news counts in full, since in a simulation it takes no real time.
            left -= time.monotonic() - began if [entry async for entry in _each(news)] else span
            after = news.resume_sequence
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


class ExecutionHandle(Generic[ResultT]):
    """`AsyncExecutionHandle`, for a `Brain`."""

    def __init__(self, brain: Brain, name: str, *, scope: Scope = "private") -> None:
        self._awaited: AsyncExecutionHandle[ResultT] = AsyncExecutionHandle(brain, name, scope=scope)  # type: ignore[arg-type]

    @property
    def id(self) -> str:
        return self._awaited.id

    def snapshot(self) -> Snapshot:
        return _finish(self._awaited.snapshot())

    def operations(self) -> list[Operation]:
        return _finish(self._awaited.operations())

    def wait(self, timeout: Duration | None = None) -> Snapshot:
        return _finish(self._awaited.wait(timeout))

    def result(self, timeout: Duration | None = None) -> ResultT:
        return _finish(self._awaited.result(timeout))

    def stream(self) -> Iterator[Chunk]:
        chunks = self._awaited.stream()
        while chunk := _finish(anext(chunks, None)):
            yield chunk

    def cancel(self) -> Snapshot:
        return _finish(self._awaited.cancel())

    def unblock(self, granted: bool = True, *, input: Any = None, blocker_id: str | None = None) -> Snapshot:
        return _finish(self._awaited.unblock(granted, input=input, blocker_id=blocker_id))

    def resolve(
        self,
        key: str,
        resolution: Resolution,
        response: Any = None,
        *,
        summary: str | None = None,
        expected_revision: int | None = None,
    ) -> Snapshot:
        return _finish(
            self._awaited.resolve(
                key, resolution, response, summary=summary, expected_revision=expected_revision
            )
        )

    def _start(self, start: Start) -> Self:
        _finish(self._awaited._start(start))
        return self
