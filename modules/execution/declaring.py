"""`@worker`, which makes a neuron type out of an async function, and starting an Execution of it."""

from __future__ import annotations

import inspect
import sys
import types
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar, get_args, get_type_hints, overload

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
from brain.contracts.ids import Scope
from brain.contracts.measures import Duration, seconds
from brain.contracts.storable import check_storable
from brain.kernel.api import Neuron, Own, Shared
from brain.modules.execution.definitions import Definition, definitions
from brain.modules.execution.execution import Execution
from brain.modules.execution.foreman import Foreman
from brain.modules.execution.handles import AsyncExecutionHandle, ExecutionHandle
from brain.modules.execution.lifecycle import RETRY_SECONDS_MAX
from brain.modules.execution.run import Run
from brain.modules.execution.values import Shape

if TYPE_CHECKING:
    from brain import AsyncBrain, Brain

GoalT = TypeVar("GoalT")
ResultT = TypeVar("ResultT")
GoalT_contra = TypeVar("GoalT_contra", contravariant=True)


class Worker(Protocol[GoalT_contra, ResultT]):
    """What `@worker` returns."""

    __alias__: str

    @overload
    def start(
        self,
        starter: Neuron[Any],
        goal: GoalT_contra,
        *,
        name: str | None = None,
        scope: Scope | None = None,
        deadline: datetime | None = None,
        retry_of: str | None = None,
    ) -> str: ...
    @overload
    def start(
        self,
        starter: Brain,
        goal: GoalT_contra,
        *,
        name: str | None = None,
        scope: Scope | None = None,
        deadline: datetime | None = None,
        retry_of: str | None = None,
    ) -> ExecutionHandle[ResultT]: ...
    @overload
    def start(
        self,
        starter: AsyncBrain,
        goal: GoalT_contra,
        *,
        name: str | None = None,
        scope: Scope | None = None,
        deadline: datetime | None = None,
        retry_of: str | None = None,
    ) -> Awaitable[AsyncExecutionHandle[ResultT]]: ...


class _Startable:
    definition: ClassVar[Definition]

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
    ) -> Any:
        """Start an Execution. A client gets a handle. A neuron gets its id, and later `Finished`.

        name: by default a new one. Starting the same name with the same goal again changes nothing.
        scope: by default that of the neuron, and private for a client.
        """
        definition = cls.definition
        if not (isinstance(starter, Neuron) or hasattr(starter, "send_many")):
            raise TypeError(
                f"Write {cls.__name__}.start(self, goal) in a turn, or .start(brain, goal) in a script."
            )
        if deadline is not None and not (isinstance(deadline, datetime) and deadline.utcoffset() is not None):
            raise TypeError(f"A deadline is a datetime with a time zone, not {deadline!r:.80}.")
        start = (Launch if definition.is_internal else Start)(
            worker=definition.alias,
            goal=definition.goal.to_json(
                goal, f"The goal of {definition.alias}", GOAL_BYTES_MAX, is_input=True
            ),
            policy=Policy(**{**dict(definition.policy), "deadline": deadline}) if deadline else None,
            retry_of=retry_of,
        )
        if isinstance(starter, Neuron):
            full_name = starter.id.partition("/")[2]
            is_shared = full_name in (starter.name, f"workspace.{starter.name}")
            target = Execution.at(
                starter.uuid().hex if name is None else name,
                scope=scope or ("workspace" if is_shared else "private"),
            )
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
) -> Callable[[Callable[[Run, GoalT], Awaitable[ResultT]]], Worker[GoalT, ResultT]]: ...
def worker(
    function: Any = None,
    /,
    *,
    alias: str | None = None,
    tries: int = 8,
    backoff: Duration = 1.0,
    placement: Own | None = None,
    internal: bool = False,
) -> Any:
    """Declare `async def name(run: Run, goal: Goal) -> Result` as work that Executions may do.

    alias: its permanent name in storage, by default `file.function`.
    tries: how many Attempts errors and crashes may use up.
    backoff: the pause before the second Attempt. It doubles, up to 5 minutes.
    placement: `Own(...)` gives each Execution an actor of its own, in place of a shared one.
    internal: only neurons and services start it, so its goal can be trusted.
    """

    def declare(function: Any) -> Any:
        if not inspect.iscoroutinefunction(function):
            raise TypeError("Write @worker, bare or with keywords, on an async def.")
        try:
            if not isinstance(placement, Own | None):
                raise TypeError("its placement is Own(...), or is left out.")
            policy = _policy(tries, backoff)
            definition = _define(function, alias or _default_alias(function), policy, internal)
        except (TypeError, NameError, ValueError) as error:
            raise TypeError(f"The worker {function.__qualname__}: {error}") from None
        definitions[definition.alias] = definition
        members = {"definition": definition, "__module__": function.__module__, "__doc__": function.__doc__}
        keywords = {"alias": definition.alias, "placement": placement or Shared()}
        return types.new_class(
            function.__name__, (_Startable, Foreman), keywords, lambda body: body.update(members)
        )

    return declare(function) if function else declare


def _policy(tries: int, backoff: Duration) -> Policy:
    if not isinstance(tries, int) or tries < 1:
        raise ValueError(f"tries must be 1 or more, not {tries!r}.")
    if (delay := seconds(backoff, "backoff")) > RETRY_SECONDS_MAX:
        raise ValueError(f"backoff must be at most {RETRY_SECONDS_MAX:g} s, not {backoff!r}.")
    return Policy(maximum_attempts=tries, retry_delay=delay)


def _define(function: Any, alias: str, policy: Policy, is_internal: bool) -> Definition:
    hints, names = get_type_hints(function, include_extras=True), list(inspect.signature(function).parameters)
    if len(names) != 2 or hints.get(names[0], Run) is not Run:
        raise TypeError("it takes a Run and one goal. Put several values in a pydantic model.")
    result = hints.get("return", Any)
    finished = Finished[result] if finished_alias(result) else Finished  # type: ignore[valid-type]
    goal = Shape(hints.get(names[1], Any))
    check_storable(goal.annotation, "its goal", is_versioned=True)
    return Definition(alias, function, goal, Shape(result), finished, policy, is_internal)


def _default_alias(function: Any) -> str:
    home = function.__module__
    if home == "__main__":
        home = Path(getattr(sys.modules[home], "__file__", None) or "main").stem
    return f"{home.rpartition('.')[2]}.{function.__name__}".lower()
