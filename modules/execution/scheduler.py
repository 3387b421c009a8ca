"""Runs the tasks of one function in an order that depends on nothing but what it is given.

They are tasks of the actor's own event loop, so they can use any client. While one of them runs, the loop's
methods are replaced: callbacks go to a queue of their own, and the function's timers become steps.
"""

from __future__ import annotations

import asyncio
import logging
import sys
import zlib
from asyncio import Handle, tasks
from collections.abc import Callable, Coroutine, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar, copy_context
from functools import partial
from itertools import count
from typing import Any, TypeVar

from brain.modules.execution import frames

T = TypeVar("T")

# After this many rounds of callbacks, the actor's other work gets its turn.
_ROUNDS_MAX = 1000
_SECONDS_MAX = 3e10  # Nearly a thousand years.

owner: ContextVar[Scheduler | None] = ContextVar("scheduler", default=None)


class Task(asyncio.Task[Any]):
    """Its hash is the same in every run, and so is the order of the sets that `asyncio.wait` returns."""

    number: int
    parent: Task | None
    is_clean_up: bool
    during: BaseException | None  # The error that was being handled where it was started.
    work: Coroutine[Any, Any, Any]

    group: asyncio.TaskGroup | None = None
    born_at = acted_at = 0  # The serials at its start, and when it last led to an Operation.
    is_polled = False  # The function has asked whether it is done.
    callbacks = 0  # The scheduler has one, and so has each that waits for it.
    is_read = False  # Some code has asked for its outcome.

    @property
    def starters(self) -> list[Task]:
        """Its parent, that one's parent, and so on."""
        found, task = list[Task](), self
        while task.parent:
            found.append(task := task.parent)
        return found

    def __hash__(self) -> int:
        return self.number

    def __await__(self) -> Generator[Any, None, Any]:
        try:
            outcome = yield from super().__await__()
        except (Exception, asyncio.CancelledError) as error:
            if (scheduler := owner.get()) and (waiter := asyncio.current_task()) in scheduler.tasks:
                (gathering := _Gathering([self], scheduler, waiter, is_single=True)).set_exception(error)
                yield from gathering.__await__()
            raise
        self.is_read = True
        # The cancel of a task goes to the one that it awaits, and would be lost with that one.
        scheduler, waiter = owner.get(), asyncio.current_task()
        if scheduler and self in scheduler.outlasted and waiter and waiter.cancelling():
            scheduler.outlasted.add(waiter)
        return outcome

    def add_done_callback(self, callback: Any, /, **named: Any) -> None:
        self.callbacks += 1
        if isinstance(group := getattr(callback, "__self__", None), asyncio.TaskGroup):
            self.group = group
        super().add_done_callback(callback, **named)

    def remove_done_callback(self, callback: Any, /) -> int:
        self.callbacks -= (removed := super().remove_done_callback(callback))
        return removed

    def done(self) -> bool:
        self.is_polled = self.is_polled or frames.is_users(sys._getframe(1))
        return super().done()

    def cancelling(self) -> int:
        # From Python 3.13 on, a failed `TaskGroup` would cancel it again, and so cut off its clean-up.
        is_asked_by_group = sys._getframe(1).f_globals.get("__name__") == "asyncio.taskgroups"
        if is_asked_by_group and super().cancelling() and (scheduler := owner.get()):
            scheduler.outlasted.add(self)
            return 0
        return super().cancelling()

    def result(self) -> Any:
        self.is_read = True
        return super().result()


_GatheringFuture: Any = vars(tasks)["_GatheringFuture"]


class _Gathering(_GatheringFuture):  # type: ignore[misc]
    """The future of a `gather`, or of a task that has failed. The scheduler's owner may delay its error."""

    def __init__(
        self, children: list[Any], scheduler: Scheduler, waiter: Any, *, is_single: bool = False
    ) -> None:
        super().__init__(children, loop=scheduler.loop)
        self._scheduler, self._waiter, self._is_single = scheduler, waiter, is_single
        self._error: BaseException | None = None

    def set_exception(self, error: BaseException) -> None:
        if self._error is not None:
            vars(self._error).setdefault("errors_beside", []).append(error)
            return
        leaves = self._waiter and (isinstance(error, Exception) or self._waiter.cancelling())
        self._error = error
        if not (leaves and self._scheduler.delay_error(self._waiter, error, self._members(), self._fail)):
            self._fail()

    def set_result(self, result: Any) -> None:
        if self._error is None:
            super().set_result(result)

    def cancel(self, msg: Any = None) -> bool:
        is_cancelled: bool = super().cancel(msg)
        if self._error is None or self.done():
            return is_cancelled
        if isinstance(self._error, Exception):
            self._error, cause = asyncio.CancelledError(), self._error
            self._error.__context__ = cause
        if self._scheduler.is_closed:
            self._fail()
        return True

    def _members(self) -> set[Any] | None:
        """The tasks that are gathered. None for a single task, since any other may be awaited in its turn."""
        return None if self._is_single else frames.awaited_by(self)

    def _fail(self) -> None:
        if not self.done():
            super().set_exception(self._error)
            if isinstance(self._error, asyncio.CancelledError):
                self.exception()  # Or asyncio logs a cancel that nothing has looked at.


class Scheduler:
    def __init__(
        self, seed: str, home: str, on_idle: Callable[[], bool], on_pause: Callable[[], None], timer: Any
    ) -> None:
        """`on_idle` says whether it has given a task work, and `on_pause` hears of a run between turns."""
        self.loop = asyncio.get_running_loop()
        self.tasks: dict[Task, None] = {}
        self.in_step: set[object] = set()
        self.outlasted: set[object] = set()  # Tasks whose cancellation an Operation has outlasted.
        self.last_number = zlib.crc32(seed.encode())
        self.home = home
        self.serial = 0  # Of the last end that the function was told.
        self._on_idle, self._on_pause, self._timer = on_idle, on_pause, timer
        self.on_error: Callable[[Task, BaseException], None] = lambda *_: None
        self.delay_error: Callable[..., bool] = lambda *_: False
        self.on_stray_error: Callable[[BaseException], None] = lambda _: None
        self._resumptions = count()
        self._ready: list[Handle] = []
        self._library_timers: list[asyncio.TimerHandle] = []
        self._is_running = self._is_planned = self._is_spinning = False
        self.time = self._paused_at = self.loop.time()

    @property
    def is_settled(self) -> bool:
        return self._is_spinning or not self._ready

    @property
    def is_closed(self) -> bool:
        return self._timer is None

    def run(self) -> None:
        if outer := asyncio.current_task():
            tasks._leave_task(self.loop, outer)
        try:
            with self._intercepting():
                self._run_rounds()
        finally:
            if outer:
                tasks._enter_task(self.loop, outer)

    def close(self) -> None:
        self._on_idle, self._on_pause, self._timer = bool, lambda: None, None
        self.on_error, self.delay_error = lambda *_: None, lambda *_: False
        for task in list(self.tasks):
            task.cancel()

    def plan(self) -> None:
        """Have `run` called soon, since something has happened outside it."""
        if not self._is_planned:
            self._is_planned = True
            type(self.loop).call_soon(self.loop, self._run_planned, context=Context())

    def start(self, work: Coroutine[Any, Any, Any], context: Context, name: str | None = None) -> Task:
        context.run(owner.set, self)
        task = Task.__new__(Task)
        self.last_number += 1
        parent = asyncio.current_task()
        task.number, task.work, task.parent = self.last_number, work, parent if parent in self.tasks else None
        task.is_clean_up = bool(task.parent) and frames.is_cleaning_up(parent)
        task.during, task.born_at = handled_error() if task.parent else None, self.serial
        task.__init__(_Driven(self, work), name=name, context=context)  # type: ignore[misc]
        task.add_done_callback(self._end, context=context)
        self.tasks[task] = None
        return task

    def _end(self, task: Any) -> None:
        del self.tasks[task]
        if not task.cancelled() and (error := task.exception()):
            self.on_error(task, error)
            # asyncio would report it only when the task is freed, and with no word of the Execution.
            if task.callbacks == 1:
                self.on_stray_error(error)

    def _finalize(self, generator: Any, otherwise: Any) -> None:
        """asyncio would close a generator that was left early at some later time, and in no order."""
        if not self._is_running or frames.is_library(generator.ag_frame.f_globals, self.home):
            return otherwise(generator)  # type: ignore[no-any-return]

        async def close() -> None:
            await generator.aclose()

        self.start(close(), copy_context()).is_clean_up = True
        return None

    def is_elsewhere(self) -> bool:
        """Whether a task awaits something that is no step, such as a thread or a socket."""
        if self._library_timers:
            now = type(self.loop).time(self.loop)
            self._library_timers = [t for t in self._library_timers if not t.cancelled() and t.when() > now]
        if self._is_spinning or self._library_timers:
            return True
        return any(self._awaits_outside(task) for task in self.tasks if task not in self.in_step)

    def _awaits_outside(self, task: Any) -> bool:
        names = [frame.f_globals for frame in frames.of(task)]
        if any(not frames.is_asyncio(each) and frames.is_library(each, self.home) for each in names):
            return True
        waiter = task._fut_waiter
        return not waiter or waiter.done() or not (frames.is_asyncio(names[-1]) or self._is_ours(waiter))

    def _is_ours(self, future: Any) -> bool:
        children = getattr(future, "_children", None)
        return all(map(self._is_ours, children)) if children else future.done() or future in self.tasks

    def _run_rounds(self) -> None:
        self._is_spinning, has_idled = False, False
        for _ in range(_ROUNDS_MAX):
            handles, self._ready = self._ready, []
            for handle in handles:
                if not handle.cancelled():
                    with suppress(SystemExit):  # Its task has it, and it must not end the actor.
                        handle._run()
            if not self._ready:
                if not self._on_idle():
                    return
                has_idled = True
        # A task that polls with `asyncio.sleep(0)` must not keep the others from their outcomes.
        self._is_spinning = not has_idled
        if self._is_spinning:
            self._on_idle()
        self.plan()

    def _run_planned(self) -> None:
        self._is_planned = False
        self.run()
        self._on_pause()

    def resume(self, method: Callable[..., Any], *arguments: Any) -> Any:
        if self.is_closed and next(self._resumptions) > 10 * _ROUNDS_MAX:
            raise asyncio.CancelledError  # It is closed, and keeps catching that.
        if self._is_running:
            return method(*arguments)
        self.time += self.loop.time() - self._paused_at
        self.plan()
        with self._intercepting():
            return method(*arguments)

    @contextmanager
    def _intercepting(self) -> Iterator[None]:
        ours = {
            "call_soon": self._call_soon,
            "call_later": self._call_later,
            "call_at": lambda when, *more, **named: self._call_later(when - self._time(), *more, **named),
            "create_task": self._create_task,
            "time": self._time,
        }
        self._is_running = True
        vars(self.loop).update(ours)
        vars(tasks).update(set=_set_in_order, _GatheringFuture=self._gather)
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(finalizer=partial(self._finalize, otherwise=hooks.finalizer))
        try:
            yield
        finally:
            sys.set_asyncgen_hooks(*hooks)
            for name in ours:
                del vars(self.loop)[name]
            del vars(tasks)["set"]
            vars(tasks)["_GatheringFuture"] = _GatheringFuture
            self._is_running, self._paused_at = False, self.loop.time()

    def _is_called_by_function(self) -> bool:
        return owner.get() is self and not frames.is_library(
            frames.caller(sys._getframe(2), __name__), self.home
        )

    def _time(self) -> float:
        return self.time if self._is_called_by_function() else type(self.loop).time(self.loop)

    def _call_soon(self, callback: Any, *arguments: Any, context: Context | None = None) -> Handle:
        if (owner.get() if context is None else context.get(owner)) is not self:
            return type(self.loop).call_soon(self.loop, callback, *arguments, context=context)
        self._ready.append(handle := Handle(callback, arguments, self.loop, context))
        return handle

    def _call_later(
        self, delay: float, callback: Any, *arguments: Any, context: Context | None = None
    ) -> Any:
        if self._timer and self._is_called_by_function():
            return self._timer(
                round(min(delay, _SECONDS_MAX), 3), callback, arguments, context or copy_context()
            )
        context = _apart(context)
        replaced = {name: vars(self.loop).pop(name) for name in ("call_later", "call_at", "time")}
        try:
            self._library_timers.append(self.loop.call_later(delay, callback, *arguments, context=context))
        finally:
            vars(self.loop).update(replaced)
        return self._library_timers[-1]

    def _gather(self, children: list[Any], *, loop: asyncio.AbstractEventLoop) -> Any:
        if loop is self.loop and self._is_called_by_function():
            return _Gathering(children, self, asyncio.current_task())
        return _GatheringFuture(children, loop=loop)

    def _create_task(
        self, work: Any, *, name: str | None = None, context: Context | None = None, **_: Any
    ) -> Any:
        frame = getattr(work, "cr_frame", None)
        is_own = frame and owner.get() is self and not frames.is_library(frame.f_globals, self.home)
        if is_own or self._is_called_by_function():
            return self.start(work, context or copy_context(), name)
        # A client's background task may serve others too, and must outlast this function.
        return type(self.loop).create_task(self.loop, work, name=name, context=_apart(context))


class _Driven(Coroutine[Any, Any, Any]):
    """Notices when something outside wakes a task."""

    def __init__(self, scheduler: Scheduler, work: Coroutine[Any, Any, Any]) -> None:
        self._resume, self._work = scheduler.resume, work

    def send(self, value: Any) -> Any:
        return self._resume(self._work.send, value)

    def throw(self, *error: Any) -> Any:
        return self._resume(self._work.throw, *error)

    def close(self) -> None:
        self._work.close()

    def __await__(self) -> Any:
        return self._work.__await__()


def handled_error() -> BaseException | None:
    """The error in whose wake the current task runs."""
    return sys.exception() or getattr(asyncio.current_task(), "during", None)


async def apart_from_function(work: Coroutine[Any, Any, T]) -> T:
    token = owner.set(None)
    try:
        return await work
    finally:
        with suppress(ValueError):  # It is being collected.
            owner.reset(token)


def _apart(context: Context | None) -> Context:
    (context := context.copy() if context else copy_context()).run(owner.set, None)
    return context


def _set_in_order(given: Iterable[Any] = ()) -> Any:
    """`as_completed` puts its coroutines in a set, and would start them in the order of their addresses."""
    items = list(given)
    return dict.fromkeys(items) if any(map(asyncio.iscoroutine, items)) else set(items)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Unloading a function cancels its tasks, and asyncio reports each `gather` that is then not awaited."""
    _, error, traceback = record.exc_info or (None, None, None)
    is_from_here = traceback and traceback.tb_frame.f_globals is globals()
    return not (is_from_here and isinstance(error, asyncio.CancelledError))


logging.getLogger("asyncio").addFilter(_is_worth_logging)
