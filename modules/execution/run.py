"""All that a worker's function can do durably."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import ContextVar, copy_context
from datetime import datetime, timedelta
from functools import partial
from types import UnionType
from typing import Any, Generic, NoReturn, ParamSpec, Self, TypeVar, TypeVarTuple, get_args, overload
from uuid import UUID

from pydantic import ValidationError

from brain import Actor, Refusal, Request, Resource, Synapse
from brain.background import Outside
from brain.contracts.execution import (
    EXECUTION,
    GOAL_BYTES_MAX,
    KEY_CHARACTERS_MAX,
    RESULT_BYTES_MAX,
    ROUND_MARK,
    TEXT_CHARACTERS_MAX,
    Blocker,
    Cancel,
    Decision,
    Evidence,
    Finished,
    Party,
    Snapshot,
    Start,
    WorkerBlocker,
    full_execution_id,
)
from brain.errors import explain
from brain.ids import WORKSPACE_MARK, Scope, address, checked_name
from brain.modules.execution import scheduler
from brain.modules.execution.definitions import Definition, Tries
from brain.modules.execution.errors import ExecutionFailed, OperationFailed, TriesExhausted, misuse
from brain.modules.execution.job import Job
from brain.modules.execution.pending import Step
from brain.modules.execution.record import OPERATION, WAIT, Kind, OperationRow
from brain.modules.execution.values import ANYTHING, digest_of, shape_of, shape_returned_by, with_copies
from brain.values import Duration, Shape, dump_synapse, reply_type, seconds

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
P = ParamSpec("P")
ReplyT = TypeVar("ReplyT", bound=Synapse)
SynapseT = TypeVar("SynapseT", bound=Synapse)
Stepping = Coroutine[Any, Any, T]

CHUNK_BYTES_MAX = 64 * 1024
EVIDENCE_MAX = 64
OPEN_STEPS_MAX = 2000
REPLY_SECONDS_MAX = 60.0

_is_in_operation = ContextVar("is_in_operation", default=False)


class Continue(BaseException):
    def __init__(self, goal: Any) -> None:
        self.goal = goal


class Run:
    """A worker's first parameter.

    After a restart or a long wait the function runs again from its first line, and its steps return what was
    recorded. So it must depend only on its goal and on what its steps return.
    """

    # No step is an `async def`, so that one which is never awaited is noticed.

    def __init__(
        self, job: Job, definition: Definition, snapshot: Snapshot, actor: Actor | None, outside: Outside
    ) -> None:
        # Idempotency keys are made from it, so no two rounds have the same.
        self.id = snapshot.execution_id + (f"{ROUND_MARK}{snapshot.round}" if snapshot.round > 1 else "")
        """The Execution's id, which from the second round on ends with the round."""
        self.name = snapshot.execution_id.partition("/")[2].partition(".")[2]
        """The name that the Execution was started with."""
        self.actor = actor
        """The member on whose authority it runs, or None for the system."""
        self._job, self._definition, self._snapshot, self._outside = job, definition, snapshot, outside
        self._tries = Tries(snapshot.policy.maximum_attempts, snapshot.policy.retry_delay)
        self._timeout: float | None = None
        self._is_safe = self._abandon_on_cancel = False
        self._keys: set[str] = set()

    @property
    def attempt(self) -> int:
        return self._job.attempt

    def options(
        self,
        *,
        tries: int | None = None,
        backoff: Duration | None = None,
        timeout: Duration | None = None,
        safe_to_repeat: bool | None = None,
        abandon_on_cancel: bool | None = None,
    ) -> Self:
        """The same run, with other settings for its Operations. `timeout` is for one try.

        abandon_on_cancel: a cancel, or a failure beside them in a `gather`, does not wait for those that are
            safe to repeat. It suits slow reads, which leave nothing to undo.
        """
        other = copy.copy(self)
        try:
            other._tries = Tries.checked(
                self._tries.most if tries is None else tries,
                self._tries.backoff if backoff is None else backoff,
            )
        except ValueError as error:
            raise misuse(str(error)) from None
        other._timeout = self._timeout if timeout is None else _seconds(timeout, "timeout")
        other._is_safe = self._is_safe if safe_to_repeat is None else safe_to_repeat
        other._abandon_on_cancel = self._abandon_on_cancel if abandon_on_cancel is None else abandon_on_cancel
        return other

    @overload
    def operation(
        self, key: str, function: Callable[[*Ts], Awaitable[T]], /, *args: *Ts, safe_to_repeat: bool
    ) -> Stepping[T]: ...
    @overload
    def operation(
        self, key: str, function: Callable[[*Ts], T], /, *args: *Ts, safe_to_repeat: bool
    ) -> Stepping[T]: ...
    @overload
    def operation(
        self, key: str, function: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> Stepping[T]: ...
    @overload
    def operation(
        self, key: str, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Stepping[T]: ...
    def operation(self, key: str, function: Any, /, *args: Any, **kwargs: Any) -> Any:  # type: ignore[misc]
        """Call the function at most once for this key, and record what it returns. A plain one gets a thread.

        If it raises `OperationFailed`, that is recorded and raised here. `Retry` says that nothing happened,
        and has it tried again. After any other error, or a crash, nobody knows what happened, so the
        Execution waits for a person, unless the operation is `safe_to_repeat`.
        """
        if not callable(function):
            if inspect.iscoroutine(function):
                function.close()
            raise misuse(
                "Pass the function and its arguments: run.operation(key, charge, order), not a call."
            )
        is_safe = bool(kwargs.pop("safe_to_repeat", self._is_safe))
        call, context = with_copies(partial(function, *args, **kwargs)), copy_context()
        context.run(scheduler.owner.set, None)
        context.run(_is_in_operation.set, True)
        target = getattr(call.func, "__name__", type(call.func).__name__)[:KEY_CHARACTERS_MAX]
        shape, digest = shape_returned_by(call.func), digest_of([call.args, call.keywords])
        asks = {"call": call, "context": context, "tries": self._tries}
        asks["abandon_on_cancel"] = self._abandon_on_cancel
        return self._operation(key, "call", target, digest, shape, self._timeout, is_safe, asks)

    def send(self, key: str, target: str, synapse: Synapse, *, as_module: bool = False) -> Stepping[None]:
        """Deliver a synapse to a neuron exactly once, on the authority of whoever started the Execution.

        as_module: it may be one that no member can send. Never set it for a synapse that the goal chose.
        """
        return self._relay(key, "send", target, synapse, ANYTHING, None, as_module=as_module)

    def ask(
        self, key: str, target: str, request: Request[ReplyT], *, as_module: bool = False
    ) -> Stepping[ReplyT]:
        """As `send`, and record the reply. A refusal is raised as `OperationFailed`, with its code."""
        if (reply := reply_type(type(request))) is None:
            raise misuse(f"{type(request).__name__} is not a Request, so it has no reply. Use run.send.")
        limit = self._timeout or REPLY_SECONDS_MAX
        return self._relay(key, "ask", target, request, shape_of(reply), limit, as_module=as_module)

    def sleep(self, duration: Duration, *, key: str | None = None) -> Stepping[None]:
        """Wait this long, across restarts, holding no process. A negative length counts as 0."""
        length = duration.total_seconds() if isinstance(duration, timedelta) else duration
        due = 0.0 if isinstance(length, int | float) and length < 0 else _seconds(duration, "A sleep")
        return self._wait(key, ["sleep"], "sleep", lambda _: None, due, text="Sleeping.")

    def wait_for_approval(
        self,
        text: str,
        *,
        party: Party = "starter",
        expires_in: Duration | None = None,
        key: str | None = None,
    ) -> Stepping[Decision]:
        """Wait until a person grants it. If they deny it or it expires, the function is cancelled.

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
    ) -> Stepping[Decision]:
        """As `wait_for_approval`, for any kind of blocker. The decision holds the person's `input`."""
        if kind not in get_args(WorkerBlocker):
            raise misuse(f"A worker waits for {', '.join(get_args(WorkerBlocker))}, and not {kind!r:.80}.")
        expiry = None if expires_in is None else _seconds(expires_in, "expires_in")
        question = [kind, text, party]
        return self._wait(key, question, "question", Decision.model_validate, expiry, text=text, party=party)

    @overload
    def receive(self, signal: type[SynapseT], *, key: str | None = None) -> Stepping[SynapseT]: ...
    @overload
    def receive(
        self, signal: type[SynapseT], *, timeout: Duration | None, key: str | None = None
    ) -> Stepping[SynapseT | None]: ...
    @overload
    def receive(
        self, signal: UnionType, *, timeout: Duration | None = None, key: str | None = None
    ) -> Stepping[Any]: ...
    def receive(self, signal: Any, *, timeout: Duration | None = None, key: str | None = None) -> Any:
        """The oldest signal of this class, or of a union of classes. None if none has come by the timeout."""
        wanted = get_args(signal) or [signal]
        if strangers := [each for each in wanted if each not in self._definition.receives]:
            name = getattr(strangers[0], "__name__", strangers[0])
            raise misuse(f"Declare that it receives {name}: @worker(receives=[{name}]).")
        classes = {each.__alias__: each for each in wanted}

        def read(got: Any) -> Any:
            return got and shape_of(classes[got["alias"]]).unpack(
                got["fields"], {"version": got["version"]}, "A signal"
            )

        aliases, limit = sorted(classes), None if timeout is None else _seconds(timeout, "timeout")
        text = f"Waiting for {' or '.join(aliases)}."
        return self._wait(key, ["signal", *aliases], "signal", read, limit, text=text, signals=aliases)

    def join(
        self, execution_id: str, *, text: str | None = None, cancels: bool = False, key: str | None = None
    ) -> Stepping[Finished]:
        """Wait until another Execution has ended. With `cancels`, it is cancelled if this one ends first.

        It gives `not_found` if that Execution has not started within 25 s.
        """
        return self._join(execution_id, text, key, _finished_in, cancels=cancels)

    async def patched(self, name: str) -> bool:
        """True, except in an Execution that had passed this place before the code had this call."""
        return self._job.patches.setdefault(
            checked_name(name, "A patch's name"), not self._job.has_history_left
        )

    def uuid(self) -> UUID:
        """A new id at each call. A replay gets the same ones."""
        if _is_in_operation.get():
            raise misuse("Call run.uuid() in the worker, and pass the id to the operation.")
        return UUID(digest_of([self.id, self._snapshot.started_at, self._numbered("uuid")]), version=4)

    def continue_with(self, goal: Any) -> NoReturn:
        """End this function, and run it again with that goal and an empty history.

        The Execution keeps its id, its handles and its place in a queue. It also keeps waiting signals, and
        those received by tasks whose result was never read. From the second round on, `run.id` ends in `~2`
        and so on, which keeps idempotency keys apart. Signals to that id arrive too.
        """
        raise Continue(self._definition.goal.to_json(goal, "The next goal", GOAL_BYTES_MAX, is_input=True))

    def set_status(self, status: str | None) -> None:
        """Say how far it has come, for the snapshot, the view and the console."""
        if not isinstance(status, str | None) or len(status or "") > TEXT_CHARACTERS_MAX:
            raise misuse(f"A status is text of at most {TEXT_CHARACTERS_MAX:,} characters, or None.")
        self._job.status = ANYTHING.to_json(status, "A status", CHUNK_BYTES_MAX)
        if _is_in_operation.get():
            self._job.scheduler.loop.call_soon_threadsafe(self._job.scheduler.plan)

    def stream(self, chunk: Any) -> None:
        """Pass plain data to whoever follows this Execution now. It is not stored."""
        item = [self.attempt, ANYTHING.to_json(chunk, "A chunk", CHUNK_BYTES_MAX)]
        publish = partial(self._outside.publish, self._snapshot.execution_id, item)
        if _is_in_operation.get():
            self._job.scheduler.loop.call_soon_threadsafe(publish)
        elif not (self._job.is_quiet or self._job.is_frozen or self._job.guesses):
            publish()

    async def use(self, wanted: Resource[T] | type[T]) -> T:
        """An open resource, or a module's settings."""
        # What a resource starts while it opens is not this function's.
        return await scheduler.apart_from_function(self._outside.use(wanted))

    async def now(self) -> datetime:
        """The brain's clock. Outside an operation it shows when the last step ended, in every run alike."""
        return self._outside.now() if _is_in_operation.get() else self._job.now

    def cite(self, source: str, synapse_id: str) -> None:
        """Name a journal entry as evidence for the result."""
        if len(self._job.evidence) >= EVIDENCE_MAX:
            raise Refusal("limit", f"A result cites at most {EVIDENCE_MAX} entries.")
        self._job.evidence.append(Evidence(source=source[:400], synapse_id=synapse_id[:32]))

    async def _work(self, goal_version: int) -> Any:
        definition = self._definition
        goal = definition.goal.unpack(self._snapshot.goal, {"version": goal_version}, "The goal")
        return definition.result.to_json(
            await definition.function(self, goal), "The result", RESULT_BYTES_MAX
        )

    def _start_child(
        self, definition: Definition, start: Start, name: str | None, scope: Scope
    ) -> Stepping[Child[Any]]:
        key = self._numbered(f"start {(name or definition.alias)[:100]}")
        # With the time, since a name can be used again once its Execution is gone.
        made = f"{definition.alias[:100]}-{digest_of([self.id, self._snapshot.started_at, key])[:16]}"
        target = address(EXECUTION, made if name is None else name, scope)
        child: Child[Any] = Child(self, full_execution_id(target, self._snapshot.actor), definition.result)
        start = start.model_copy(update={"origin": self._snapshot.execution_id, "notices": ()})
        asks = {"synapse": start, "as_module": True, "is_child": True, "read": lambda _: child}
        return self._operation(key, "ask", child.id, digest_of(start.goal), ANYTHING, None, False, asks)

    def _relay(
        self,
        key: str,
        kind: Kind,
        target: str,
        synapse: Synapse,
        shape: Shape,
        limit: float | None,
        **asks: Any,
    ) -> Stepping[Any]:
        dump_synapse(given := synapse)  # So that the worker gets the error.
        synapse = given.model_copy(deep=True)
        if not isinstance(target, str) or len(target) > 500 or "\0" in target:
            raise misuse("A target is a neuron's id, such as Account.at(name).")
        digest = digest_of([given.__alias__, given])
        return self._operation(key, kind, target, digest, shape, limit, False, asks | {"synapse": synapse})

    def _operation(
        self,
        key: str,
        kind: Kind,
        target: str,
        digest: str,
        shape: Shape,
        limit: Any,
        is_safe: bool,
        asks: Any,
    ) -> Stepping[Any]:
        def read(row: OperationRow) -> Any:
            if row.phase == "completed":
                value = shape.unpack(row.response, row.form, f"The response of {key!r}")
                return asks["read"](value) if "read" in asks else value
            assert row.failure
            if row.phase == "failed":
                raise OperationFailed(row.failure.reason, code=row.failure.code)
            raise TriesExhausted(key, row.failure.reason, code=row.failure.code)

        asks |= {"target": target, "digest": digest, "shape": shape}
        return self._step(Step(self._claim(OPERATION, key), kind, read, limit, asks, is_safe, lingers=True))

    def _join(self, written: str, text: str | None, key: str | None, read: Any, **asks: Any) -> Stepping[Any]:
        kind, _, name = str(written).removeprefix(WORKSPACE_MARK).partition("/")
        if kind != EXECUTION:
            raise misuse(f"join takes an Execution's id, such as {EXECUTION}/name, not {written!r:.80}.")
        written = f"{written.partition('/')[0]}/{checked_name(name)}"
        shown = {
            "text": text or f"Waiting for {written}.",
            "dependency": full_execution_id(written, self._snapshot.actor),
        }
        return self._wait(key, ["join", written], "join", read, None, asks, **shown)

    def _wait(
        self,
        key: str | None,
        question: list[str],
        kind: Kind,
        read: Any,
        limit: Any,
        asks: Any = (),
        **shown: Any,
    ) -> Stepping[Any]:
        """With no key, a wait is known by what it asks, and by how many such have come before."""
        try:
            shown["kind"] = question[0] if kind == "question" else "dependency-pending"
            blocker = Blocker(id="", **shown)
        except ValidationError as error:
            raise misuse(f"This cannot be waited for: {explain(error)}.") from None
        if len(ANYTHING.to_json(blocker.text, "A wait's text", CHUNK_BYTES_MAX)) > TEXT_CHARACTERS_MAX:
            raise misuse(f"A wait's text has at most {TEXT_CHARACTERS_MAX} characters.")
        key = self._numbered(f"{question[0]} {digest_of(question[1:])}") if key is None else key
        asks = dict(asks, blocker=blocker)
        step = Step(self._claim(WAIT, key), kind, lambda row: read(copy.deepcopy(row.value)), limit, asks)
        step.lingers = step.asks.get("is_child", False)
        return self._step(step)

    def _step(self, step: Step) -> Stepping[Any]:
        self._job.unstarted[step] = work = self._job.perform(step)
        return work

    def _numbered(self, series: str) -> str:
        self._job.counts[series] += 1
        return f"{series} {self._job.counts[series]}"

    def _claim(self, prefix: str, key: str) -> str:
        job = self._job
        if _is_in_operation.get():
            raise misuse(
                "An operation cannot take steps of its own. Call its function directly from the worker."
            )
        if len(key := checked_name(key, "A step's key")) > KEY_CHARACTERS_MAX:
            raise misuse(f"A step's key has at most {KEY_CHARACTERS_MAX} characters, not {len(key)}.")
        if prefix + key in self._keys:
            reason = f"The key {key!r} is that of an earlier {prefix[:-1]}, whose outcome this one would get."
            raise Refusal(
                "conflict", reason, fix="Give each its own. In a loop, put the round's number in it."
            )
        if len(job.pending) + len(job.unstarted) >= OPEN_STEPS_MAX:
            reason = f"At most {OPEN_STEPS_MAX:,} steps of an Execution are under way at once."
            raise Refusal("limit", reason, fix="Take them in batches, or behind an asyncio.Semaphore.")
        self._keys.add(prefix + key)
        return prefix + key


class Child(Generic[T]):
    """An Execution that this one has started."""

    def __init__(self, run: Run, execution_id: str, shape: Shape) -> None:
        self.id = execution_id
        self._run, self._shape = run, shape

    def result(self) -> Stepping[T]:
        """Raises `ExecutionFailed` unless it succeeds. A cancel passes to the child, and waits for it."""

        def read(value: Any) -> Any:
            if (finished := _finished_in(value)).state == "succeeded":
                return self._shape.unpack(finished.result, None, f"The result of {self.id}")
            raise ExecutionFailed(Snapshot.model_construct(**dict(finished)))

        return self._run._join(self.id, None, None, read, is_child=True)

    def send(self, signal: Synapse) -> Stepping[None]:
        return self._run.send(self._run._numbered(f"signal {signal.__alias__[:100]}"), self.id, signal)

    def cancel(self) -> Stepping[None]:
        return self._run.send(self._run._numbered("cancel"), self.id, Cancel())


def _finished_in(value: Any) -> Finished:
    if refused := value.get("refused"):
        raise OperationFailed(refused["reason"], code=refused["code"])
    return Finished(**value["finished"])


def _seconds(duration: Duration, what: str) -> float:
    try:
        return seconds(duration, what)
    except ValueError as error:
        raise misuse(str(error)) from None
