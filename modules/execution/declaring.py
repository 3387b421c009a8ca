"""`@worker`, which makes a neuron type out of an async function, and starting an Execution of it."""

from __future__ import annotations

import dis
import inspect
import sys
import types
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypedDict, TypeVar, Unpack, get_args, get_type_hints, overload

from brain import AsyncBrain, Brain, Neuron, Own, Refusal, Request, Restored, Synapse
from brain.contracts.execution import (
    GOAL_BYTES_MAX,
    Finished,
    Launch,
    Notice,
    Policy,
    Start,
    Waiting,
    finished_alias,
)
from brain.contracts.time import ArmSchedule
from brain.ids import Scope
from brain.modules.execution.definitions import Definition, Rate, Tries, definitions
from brain.modules.execution.errors import misuse
from brain.modules.execution.execution import Execution
from brain.modules.execution.handles import AsyncExecutionHandle, ExecutionHandle
from brain.modules.execution.queue import Cron, Queue
from brain.modules.execution.run import Child, Run
from brain.modules.time import first_due
from brain.values import Duration, Shape, seconds

GoalT = TypeVar("GoalT")
ResultT = TypeVar("ResultT")
GoalT_contra = TypeVar("GoalT_contra", contravariant=True)


class StartOptions(TypedDict, total=False):
    name: str | None
    scope: Scope | None
    deadline: datetime | None
    retry_of: str | None
    priority: int


class Worker(Protocol[GoalT_contra, ResultT]):
    """What `@worker` returns.

    `start` takes these options. `name` makes the start idempotent, `scope` is "private" or "workspace", and
    `deadline` is a datetime with a time zone. In a queue the highest `priority` goes first, from -1,000 to
    1,000. `retry_of` names a finished Execution that this one repeats.
    """

    __alias__: str

    @overload
    def start(self, starter: Neuron[Any], goal: GoalT_contra, **options: Unpack[StartOptions]) -> str: ...
    @overload
    def start(
        self, starter: Run, goal: GoalT_contra, **options: Unpack[StartOptions]
    ) -> Coroutine[Any, Any, Child[ResultT]]: ...
    @overload
    def start(
        self, starter: Brain, goal: GoalT_contra, **options: Unpack[StartOptions]
    ) -> ExecutionHandle[ResultT]: ...
    @overload
    def start(
        self, starter: AsyncBrain, goal: GoalT_contra, **options: Unpack[StartOptions]
    ) -> Awaitable[AsyncExecutionHandle[ResultT]]: ...


class _Startable:
    _definition: ClassVar[Definition]

    def __new__(cls, *given: object) -> Any:
        if given:
            raise misuse(f"A worker is not called. Write await {cls.__name__}.start(run, goal).")
        return super().__new__(cls)

    @classmethod
    def start(
        cls,
        starter: Any,
        goal: Any,
        *,
        name: str | None = None,
        scope: Scope | None = None,
        deadline: datetime | None = None,
        retry_of: str | None = None,
        priority: int = 0,
    ) -> Any:
        """Start an Execution. A client gets a handle, a worker a child, and a neuron its id and `Finished`.

        name: by default a new one. Starting the same name with the same goal again changes nothing.
        scope: by default that of the neuron or the worker, and private for a client.
        priority: in the worker's queue, the higher goes first.
        """
        definition = cls._definition
        if not (isinstance(starter, Neuron | Run) or hasattr(starter, "send_many")):
            raise TypeError(
                f"Write {cls.__name__}.start(self, goal) in a turn, .start(run, goal) in a worker, "
                "or .start(brain, goal) in a script."
            )
        if deadline is not None and not (isinstance(deadline, datetime) and deadline.utcoffset() is not None):
            raise TypeError(f"A deadline is a datetime with a time zone, not {deadline!r:.80}.")
        start = (Launch if definition.is_internal else Start)(
            worker=definition.alias,
            goal=definition.goal.to_json(
                goal, f"The goal of {definition.alias}", GOAL_BYTES_MAX, is_input=True
            ),
            goal_version=definition.goal.version,
            policy=Policy(**{**dict(definition.policy), "deadline": deadline}) if deadline else None,
            retry_of=retry_of,
            priority=priority,
        )
        if isinstance(starter, Neuron | Run):
            full_name = starter.id.partition("/")[2]
            is_shared = full_name == starter.name or full_name.startswith("workspace.")
            scope = scope or ("workspace" if is_shared else "private")
            if isinstance(starter, Run):
                return starter._start_child(definition, start, name, scope)
            target = Execution.at(starter.uuid().hex if name is None else name, scope=scope)
            notices = _notices_handled_by(type(starter), definition.finished)  # type: ignore[arg-type]
            starter.send(target, start.model_copy(update={"origin": starter.id, "notices": notices}))
            return target
        handle = AsyncExecutionHandle if inspect.iscoroutinefunction(starter.send_many) else ExecutionHandle
        name = uuid.uuid4().hex if name is None else name
        return handle(starter, name, scope=scope or "private")._start(start)


@cache
def _notices_handled_by(neuron_class: type, finished: type) -> tuple[Notice, ...]:
    """Sending what it has no handler for would only fill its journal with refusals."""
    hints: list[Any] = []
    for _, method in inspect.getmembers(neuron_class, inspect.isfunction):
        with suppress(NameError):
            hints += get_type_hints(method).values()
    for hint in hints:
        hints += [inner for inner in get_args(hint) if not isinstance(inner, list)]
    notices: list[Notice] = ["waiting"] if Waiting in hints else []
    if Finished in hints and finished not in hints:
        notices.append("terminal")
    # Even if it handles only another `Finished[...]`: the refusal then shows the mismatch.
    elif any(isinstance(hint, type) and issubclass(hint, Finished) for hint in hints):
        notices.append("finished")
    return tuple(notices)


@overload
def worker(function: Callable[[Run, GoalT], Awaitable[ResultT]], /) -> Worker[GoalT, ResultT]: ...
@overload
def worker(
    *,
    alias: str | None = None,
    tries: int = 8,
    backoff: Duration = 1.0,
    placement: Own | None = None,
    internal: bool = False,
    keep_loaded: Duration = 300.0,
    receives: Sequence[type[Synapse]] = (),
    concurrency: int | None = None,
    rate: str | None = None,
    cron: str | None = None,
    time_zone: str = "UTC",
) -> Callable[[Callable[[Run, GoalT], Awaitable[ResultT]]], Worker[GoalT, ResultT]]: ...
def worker(function: Any = None, /, **options: Any) -> Any:
    """Declare `async def name(run: Run, goal: Goal) -> Result` as work that Executions may do.

    alias: its permanent name in storage, by default `file.function`.
    tries: how often each Operation is tried, and the function itself after an error.
    backoff: the pause before the second try. It doubles, up to 5 minutes.
    placement: `Own(...)` gives each Execution an actor of its own, in place of a shared one.
    internal: only neurons and services start it, so its goal can be trusted.
    keep_loaded: how long a waiting function stays in memory, with whatever it holds open. Unloading raises
        `CancelledError` in it, so its `finally` blocks run, but their steps do not.
    receives: the synapses that `run.receive` may take.
    concurrency, rate: how many of its Executions may be under way, and how many begin, as in "2/10s".
    cron, time_zone: start one at these times. Its goal is None, or the time if it takes a datetime. After an
        outage, one starts for each missed time if it takes the time, and otherwise one for them all.
    """

    def declare(function: Any) -> Any:
        if not inspect.iscoroutinefunction(function):
            raise TypeError("Write @worker, bare or with keywords, on an async def.")
        try:
            definition = _define(function, **options)
        except (TypeError, NameError, ValueError, Refusal) as error:
            raise TypeError(
                f"The worker {function.__qualname__}: {str(error).removeprefix('_define() ')}"
            ) from None
        definitions[definition.alias] = definition
        members = {"_definition": definition, "__module__": function.__module__, "__doc__": function.__doc__}
        bases, keywords = (_Startable, *[Cron] * bool(definition.cron), Queue), {"alias": definition.alias}
        return types.new_class(function.__name__, bases, keywords, lambda body: body.update(members))

    return declare(function) if function else declare


def _define(
    function: Any,
    *,
    alias: str | None = None,
    tries: int = 8,
    backoff: Duration = 1.0,
    placement: Own | None = None,
    internal: bool = False,
    keep_loaded: Duration = 300.0,
    receives: Sequence[Any] = (),
    concurrency: int | None = None,
    rate: str | None = None,
    cron: str | None = None,
    time_zone: str = "UTC",
) -> Definition:
    hints, names = get_type_hints(function, include_extras=True), list(inspect.signature(function).parameters)
    if len(names) != 2 or hints.get(names[0], Run) is not Run:
        raise TypeError("it takes a Run and one goal. Put several values in a pydantic model.")
    if "uuid4" in function.__code__.co_names and _has_call(function, "uuid4"):
        raise TypeError("it calls uuid4(), which gives another id in each replay. Call run.uuid().")
    if not isinstance(placement, Own | None):
        raise TypeError("its placement is Own(...), or is left out.")
    if concurrency is not None and (not isinstance(concurrency, int) or concurrency < 1):
        raise ValueError(f"concurrency must be 1 or more, not {concurrency!r}.")
    for signal in receives if isinstance(receives, list | tuple) else [None]:
        if not (isinstance(signal, type) and issubclass(signal, Synapse) and signal.__alias__):
            raise TypeError("receives takes a list of Synapse classes, each with an alias.")
        if issubclass(signal, Request | Restored) or signal.__decision__:
            raise TypeError(f"{signal.__name__} cannot be a signal, which gets no reply and is no decision.")
    result, goal = hints.get("return", Any), Shape(hints.get(names[1], Any), is_versioned=True)
    finished = Finished[result] if finished_alias(result) else Finished  # type: ignore[valid-type]
    most, pause = Tries.checked(tries, backoff)
    definition = Definition(
        alias or _default_alias(function), function, goal, Shape(result), finished,
        Policy(maximum_attempts=most, retry_delay=pause), placement, internal,
        seconds(keep_loaded, "keep_loaded"), tuple(receives), concurrency,
        None if rate is None else Rate.parse(rate),
        None if cron is None else ArmSchedule(cron=cron, time_zone=time_zone),
    )  # fmt: skip
    if definition.cron:
        due_at = first_due(definition.cron, datetime.now(UTC))
        try:
            definition.start_by_cron(due_at)
        except Refusal:
            raise TypeError("with cron=, annotate its goal as None, or as datetime for the time.") from None
    return definition


def _has_call(function: Any, name: str) -> bool:
    """Whether the function's own code calls that with no arguments. Its inner functions are left out."""
    steps = [each for each in dis.get_instructions(function) if each.opname not in ("PUSH_NULL", "PRECALL")]
    return any(one.argval == name and (two.opname, two.arg) == ("CALL", 0) for one, two in pairwise(steps))


def _default_alias(function: Any) -> str:
    home = function.__module__
    if home == "__main__":
        home = Path(getattr(sys.modules[home], "__file__", None) or "main").stem
    return f"{home.rpartition('.')[2]}.{function.__name__}".lower()
