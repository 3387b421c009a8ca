"""All that a worker's function can do durably."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import json
import logging
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Executor
from datetime import datetime, timedelta
from functools import lru_cache, partial
from typing import Any, TypeVar, get_args, get_origin, get_type_hints, overload

from pydantic import ValidationError

from brain.contracts.bodies import dump_synapse, explain
from brain.contracts.errors import Refusal, first_cause
from brain.contracts.execution import (
    EXECUTION,
    KEY_CHARACTERS_MAX,
    RESPONSE_BYTES_MAX,
    RESULT_BYTES_MAX,
    Decision,
    Evidence,
    Failure,
    Finished,
    Operation,
    Party,
    Phase,
    WorkerBlocker,
)
from brain.contracts.ids import WORKSPACE_MARK, checked_name
from brain.contracts.measures import Duration, seconds
from brain.contracts.synapse import Actor, ReplyT, Request, Synapse, reply_type
from brain.contracts.versions import upgraded
from brain.kernel.api import Resource, Retry
from brain.modules.execution.attempts import (
    AttemptFailed,
    AttemptSucceeded,
    AttemptWaiting,
    Offer,
    OperationRequest,
    PrepareOperation,
    RelayOperation,
    TransitionOperation,
)
from brain.modules.execution.definitions import Definition
from brain.modules.execution.errors import OperationFailed
from brain.modules.execution.job import Job
from brain.modules.execution.trail import Trail, misuse
from brain.modules.execution.values import ANYTHING, Shape, digest_of, failure_of

T = TypeVar("T")

CHUNK_BYTES_MAX = 64 * 1024
EVIDENCE_MAX = 64

log = logging.getLogger("brain")


class Run:
    """A worker's first parameter.

    The function runs again from its first line after each wait and in each Attempt. Steps that have ended
    then return what was recorded. So it must depend only on its goal and on what its steps return.
    """

    # No step is an `async def`, so that one which is never awaited is noticed.
    _trail: Trail

    def __init__(
        self,
        job: Job,
        execution_id: str,
        name: str,
        actor: Actor | None,
        publish: Callable[[Any], None],
        threads: Executor,
    ) -> None:
        self.id = execution_id
        self.name = name
        self.actor = actor
        self.attempt = job.cursor.attempt
        self._job = job
        self._publish = publish
        self._threads = threads
        self._evidence: list[Evidence] = []

    @overload
    async def operation(
        self,
        key: str,
        function: Callable[..., Awaitable[T]],
        /,
        *args: Any,
        safe_to_repeat: bool = False,
        **kwargs: Any,
    ) -> T: ...
    @overload
    async def operation(
        self, key: str, function: Callable[..., T], /, *args: Any, safe_to_repeat: bool = False, **kwargs: Any
    ) -> T: ...
    def operation(
        self, key: str, function: Any, /, *args: Any, safe_to_repeat: bool = False, **kwargs: Any
    ) -> Any:
        """Call the function at most once for this key, and record what it returns. A plain one gets a thread.

        If it raises `OperationFailed`, that is recorded and raised here. `Retry` says that nothing happened,
        and has it called again in the next Attempt. After any other error, or a crash, nobody knows what
        happened, so the Execution waits for a person, unless the operation is `safe_to_repeat`.
        """
        if not callable(function):
            if inspect.iscoroutine(function):
                function.close()
            raise misuse(
                "Pass the function and its arguments: run.operation(key, charge, order), not a call."
            )
        call = partial(function, *args, **kwargs)
        shape = _shape_returned_by(call.func)
        request = partial(
            PrepareOperation,
            operation_key=self._trail.operation_key(key),
            target=getattr(call.func, "__name__", type(call.func).__name__)[:KEY_CHARACTERS_MAX],
            request_digest=digest_of([call.args, call.keywords]),
            safe_to_repeat=bool(safe_to_repeat),
        )
        return self._trail.step(self._step(request, shape, call))

    def send(
        self, key: str, target: str, synapse: Synapse, *, as_module: bool = False
    ) -> Coroutine[Any, Any, None]:
        """Deliver a synapse to a neuron exactly once, on the authority of whoever started the Execution.

        as_module: it may be one that no member can send. Never set it for a synapse that the goal chose.
        """
        relay = _relay(
            self._trail.operation_key(key), target, synapse, awaits_reply=False, as_module=as_module
        )
        return self._trail.step(self._step(relay, ANYTHING))

    def ask(
        self, key: str, target: str, request: Request[ReplyT], *, as_module: bool = False
    ) -> Coroutine[Any, Any, ReplyT]:
        """As `send`, and record the reply. A refusal is raised as `OperationFailed`, with its code."""
        if (reply := reply_type(type(request))) is None:
            raise misuse(f"{type(request).__name__} is not a Request, so it has no reply. Use run.send.")
        relay = _relay(
            self._trail.operation_key(key), target, request, awaits_reply=True, as_module=as_module
        )
        return self._trail.step(self._step(relay, _shape_of(reply)))

    def sleep(self, duration: Duration, *, key: str | None = None) -> Coroutine[Any, Any, None]:
        """Park for this long, across restarts, holding no process. A negative length counts as 0."""
        due = 0.0 if _is_negative(duration) else _seconds(duration, "A sleep")
        waiting = self._waiting(key, "sleep", kind="dependency-pending", text="Sleeping.", due_seconds=due)

        async def sleep() -> None:
            await self._wait(waiting)

        return self._trail.wait(sleep())

    def wait_for_approval(
        self,
        text: str,
        *,
        party: Party = "starter",
        expires_in: Duration | None = None,
        key: str | None = None,
    ) -> Coroutine[Any, Any, Decision]:
        """Park until a person grants it. If they deny it or it expires, the Execution fails.

        party: "starter" lets the starter decide, and on a shared Execution Admins too; "admin", only those.
        """
        return self.wait_for("approval-required", text, party=party, expires_in=expires_in, key=key)

    def wait_for(
        self,
        kind: WorkerBlocker,
        text: str,
        *,
        party: Party = "starter",
        expires_in: Duration | None = None,
        key: str | None = None,
    ) -> Coroutine[Any, Any, Decision]:
        """As `wait_for_approval`, for any kind of blocker. The decision holds the person's `input`."""
        expiry = None if expires_in is None else _seconds(expires_in, "expires_in")
        waiting = self._waiting(
            key, kind, text, party, kind=kind, text=text, party=party, expiry_seconds=expiry
        )
        return self._trail.wait(self._wait(waiting))

    def join(
        self, execution_id: str, *, text: str | None = None, cancels: bool = False, key: str | None = None
    ) -> Coroutine[Any, Any, Finished]:
        """Park until another Execution has ended. With `cancels`, it is cancelled if this one ends first."""
        kind, _, name = str(execution_id).removeprefix(WORKSPACE_MARK).partition("/")
        if kind != EXECUTION:
            raise misuse(f"join takes an Execution's id, such as {EXECUTION}/name, not {execution_id!r:.80}.")
        dependency = f"{execution_id.partition('/')[0]}/{checked_name(name)}"
        text = text or f"Waiting for {execution_id}."
        waiting = self._waiting(
            key, "join", dependency, kind="dependency-pending", text=text, dependency=dependency
        )

        async def join() -> Finished:
            if cancels:
                self._job.cancels.append(dependency)
            decision = await self._wait(waiting)
            if cancels:
                self._job.cancels.remove(dependency)
            if refused := decision.input.get("refused"):
                raise OperationFailed(refused["reason"], code=refused["code"])
            return Finished(**decision.input["finished"])

        return self._trail.wait(join())

    def stream(self, chunk: Any) -> None:
        """Pass plain data to whoever follows this Execution now. It is not stored."""
        self._publish([self.attempt, ANYTHING.to_json(chunk, "A chunk", CHUNK_BYTES_MAX)])

    async def use(self, wanted: Resource[T] | type[T]) -> T:
        """An open resource, or a module's settings."""

        def open_it(neuron: Any) -> tuple[Any, Exception | None]:
            try:
                return neuron.use(wanted), None
            except Exception as error:
                return None, error

        opened, error = await self._job.errand(open_it)
        if error:
            raise error
        return opened  # type: ignore[no-any-return]

    async def now(self) -> datetime:
        """The brain's clock as of the latest turn. It differs in each run, so call it in an operation."""
        return await self._job.errand(lambda neuron: neuron.now)  # type: ignore[no-any-return]

    def cite(self, source: str, synapse_id: str) -> None:
        """Name a journal entry as evidence for the result."""
        if len(self._evidence) >= EVIDENCE_MAX:
            raise Refusal("limit", f"A result cites at most {EVIDENCE_MAX} entries.")
        self._evidence.append(Evidence(source=source[:400], synapse_id=synapse_id[:32]))

    async def _work(self, definition: Definition, offer: Offer) -> Synapse:
        """Returns the report that ends the Attempt."""
        self._trail = Trail()
        try:
            goal = json.loads(
                upgraded(definition.goal.annotation, offer.goal_version, json.dumps(offer.goal))
            )
            returned = await definition.function(self, definition.goal.from_json(goal, "The goal"))
            self._trail.require_all_awaited()
            result = definition.result.to_json(returned, "The result", RESULT_BYTES_MAX)
            return AttemptSucceeded(cursor=offer.cursor, result=result, evidence=tuple(self._evidence))
        except GeneratorExit:
            raise
        # Also SystemExit and a stray cancellation: nothing that one worker does may end its neighbours.
        except BaseException as raised:
            error = first_cause(raised)
            if not (self._job.is_closed or isinstance(error, OperationFailed | Retry)):
                log.error("%s failed in attempt %d.", self.id, self.attempt, exc_info=raised)
            return self._failed(error)
        finally:
            self._trail.close()

    def _failed(self, error: BaseException) -> AttemptFailed:
        return AttemptFailed(
            cursor=self._job.cursor,
            failure=_failure_in(error),
            retryable=not isinstance(error, OperationFailed | Refusal),
            delay_seconds=error.after_seconds if isinstance(error, Retry) else 0.0,
        )

    async def _step(self, request: partial[Any], shape: Shape, call: partial[Any] | None = None) -> Any:
        await self._trail.require_waits_begun()
        is_safe = request.keywords.get("safe_to_repeat", False)
        try:
            row = await self._job.step(partial(self._settle, request, shape, call), is_safe=is_safe)
        except asyncio.CancelledError:
            if not self._job.is_closed:
                self._trail.cut_off = request.keywords["operation_key"]
            raise
        if isinstance(row, Refusal):
            raise row
        if row.phase == "failed":
            assert row.failure
            raise OperationFailed(row.failure.reason, code=row.failure.code)
        # Read back even in the first run, so that every run sees the same value.
        try:
            return shape.from_json(row.response, "The recorded response")
        except Refusal as misfit:
            self._job.doubt(self._transition(row.key, "uncertain", failure=_failure_in(misfit)))
            await self._job.halt()

    async def _settle(
        self, request: partial[OperationRequest], shape: Shape, call: partial[Any] | None
    ) -> Operation | Refusal | None:
        job, asked = self._job, request.keywords
        row: Operation | Refusal | None = await job.errand(
            lambda neuron: neuron.ended.get(asked["operation_key"])
        )
        if isinstance(row, Operation) and (row.target, row.request_digest) == (
            asked["target"],
            asked["request_digest"],
        ):
            return row
        if job.is_halted:
            return None
        row = await job.request(request(cursor=job.cursor, ticket=job.ticket()))
        if isinstance(row, Refusal):
            return None if job.is_halted else row
        if row.phase == "uncertain":
            job.end(None)
            return None
        if row.phase != "dispatched":
            return row
        if job.is_halted:
            job.report(self._transition(row.key, "prepared"))
            return None
        assert call
        return await self._perform(row, shape, call)

    async def _perform(self, row: Operation, shape: Shape, call: partial[Any]) -> Operation | None:
        job, key, has_returned = self._job, row.key, False
        try:
            if inspect.iscoroutinefunction(call):
                returned = call()
            else:
                in_context = partial(contextvars.copy_context().run, call)
                returned = await asyncio.get_running_loop().run_in_executor(self._threads, in_context)
            if inspect.isawaitable(returned):
                returned = await returned
            has_returned = True
            response = shape.to_json(returned, f"The response of {key!r}", RESPONSE_BYTES_MAX)
        except GeneratorExit:
            raise
        except BaseException as error:
            failure = _failure_in(error)
            if isinstance(error, OperationFailed):
                job.report(self._transition(key, "failed", failure=failure))
                return row.model_copy(update={"phase": "failed", "failure": failure})
            if not (
                isinstance(error, Retry) or (job.is_halted and isinstance(error, asyncio.CancelledError))
            ):
                trace = None if has_returned else error
                log.error("%s: the Operation %r failed: %s", self.id, key, failure.reason, exc_info=trace)
            if row.safe_to_repeat or isinstance(error, Retry):
                job.report(self._transition(key, "prepared", failure=failure))
                job.end(self._failed(error))
            else:
                job.doubt(self._transition(key, "uncertain", failure=failure))
            return None
        job.report(self._transition(key, "completed", response_payload=response))
        return row.model_copy(update={"phase": "completed", "response": response})

    def _transition(self, key: str, phase: Phase, **more: Any) -> TransitionOperation:
        return TransitionOperation(cursor=self._job.cursor, operation_key=key, phase=phase, **more)

    def _waiting(self, key: str | None, /, *question: str, **blocker: Any) -> AttemptWaiting:
        try:
            waiting = AttemptWaiting(
                cursor=self._job.cursor, key=self._trail.wait_key(key, *question), **blocker
            )
        except ValidationError as error:
            raise misuse(f"This cannot be waited for: {explain(error)}.") from None
        dump_synapse(waiting)
        return waiting

    async def _wait(self, waiting: AttemptWaiting) -> Decision:
        decision: Decision | None = await self._job.errand(lambda neuron: neuron.decisions.get(waiting.key))
        if decision is None:
            self._job.end(waiting)
            await self._job.halt()
        return decision.model_copy(deep=True)


def _relay(
    key: str, target: str, synapse: Synapse, *, awaits_reply: bool, as_module: bool
) -> partial[RelayOperation]:
    body = json.loads(dump_synapse(synapse))
    if not isinstance(target, str) or len(target) > 500 or "\0" in target:
        raise misuse("A target is a neuron's id, such as Account.at(name).")
    return partial(
        RelayOperation,
        operation_key=key,
        target=target,
        request_digest=digest_of([synapse.__alias__, synapse]),
        request_alias=synapse.__alias__,
        request_payload=ANYTHING.to_json(body, synapse.__alias__, RESPONSE_BYTES_MAX),
        awaits_reply=awaits_reply,
        as_module=as_module,
    )


def _shape_returned_by(function: Any) -> Shape:
    if isinstance(function, type):
        return _shape_of(function)
    try:
        returned = get_type_hints(function, include_extras=True).get("return", Any)
        return _shape_of(
            get_args(returned)[-1] if get_origin(returned) in (Awaitable, Coroutine) else returned
        )
    except (NameError, TypeError, AttributeError):  # Some callables have no annotations that can be read.
        return ANYTHING


@lru_cache(1024)
def _shape_of(annotation: Any) -> Shape:
    try:
        return Shape(annotation)
    except TypeError as error:
        raise misuse(f"An operation's response is recorded, and {error}") from None


def _is_negative(duration: Duration) -> bool:
    length = duration.total_seconds() if isinstance(duration, timedelta) else duration
    return isinstance(length, int | float) and length < 0


def _seconds(duration: Duration, what: str) -> float:
    try:
        return seconds(duration, what)
    except ValueError as error:
        raise misuse(str(error)) from None


def _failure_in(error: BaseException) -> Failure:
    if isinstance(error, OperationFailed):
        return failure_of(error.code, error.reason)
    if isinstance(error, Refusal):
        return failure_of(error.code, f"{error.reason} {error.fix or ''}".rstrip())
    if isinstance(error, Retry):
        if error.__cause__:
            return failure_of("retry", error.__cause__)
        return failure_of("retry", f"It asked to be tried again after {error.after_seconds:g} s.")
    return failure_of("error", "".join(traceback.format_exception_only(error)).strip())
