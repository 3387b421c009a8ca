"""One run of a worker's function, in one actor's memory.

The function learns of the world only through `backlog`: the ends of its steps, one at a time, each after it
has reacted to the last. A new job gets the whole history there, and so comes to where the last one was.
"""

from __future__ import annotations

import asyncio
import inspect
import sys
from collections import Counter, deque
from collections.abc import Callable, Coroutine, Iterator
from contextvars import Context
from datetime import datetime
from typing import Any, NoReturn

from brain import Refusal
from brain.contracts.execution import Evidence
from brain.errors import SchemaMismatch, first_cause
from brain.modules.execution import deferring, frames
from brain.modules.execution.pending import Row, Step
from brain.modules.execution.record import DELAY, OPERATION, STOP, WAIT, Open, OperationRow, WaitRow
from brain.modules.execution.scheduler import Scheduler, Task
from brain.modules.execution.unwinding import Unwinding
from brain.modules.execution.values import is_same_request

_GUESSES_MAX = 1000


class Unknowable(BaseException):
    """A trial has used the value of a step that has not run."""


class _Unknown:
    def _refuse(self, *_: object) -> NoReturn:
        raise Unknowable

    __getattr__ = __bool__ = __eq__ = __str__ = __format__ = __hash__ = _refuse


class Job:
    def __init__(
        self, seed: str, home: str, now: datetime, on_news: Callable[[], None], *, new_key: str | None
    ) -> None:
        """`new_key` is the first step in the past that a trial has found to be new, and that may now run."""
        self.scheduler = Scheduler(seed, home, self._go_on, self._note_pause, self._begin_timer)
        self.scheduler.on_error, self.scheduler.delay_error = self._note_error, self._delay_error
        self._outlived: deque[deferring.Outlived] = deque(maxlen=100)
        self._signals: dict[Task, Any] = {}  # By the task that was made to receive each.
        self.mark, self.attempt, self.is_logged = "", 0, False
        self.pending: dict[str, Step] = {}
        self.rows: dict[str, OperationRow] = {}
        self.claimed: set[str] = set()
        self.known: set[str] = set()  # The steps that the history has a place for.
        self.unplaced: set[str] = set()  # Those that ended with no place: before an upgrade, or a retry.
        # An entry with no row is a step that must be open by then.
        self.backlog: deque[tuple[str, Row | None]] = deque()
        self.counts: Counter[str] = Counter()
        self.unstarted: dict[Step, Coroutine[Any, Any, Any]] = {}
        self.patches: dict[str, bool] = {}
        self.status: str | None = None
        self.evidence: list[Evidence] = []
        self.result: Any = None
        self.error: BaseException | None = None
        self.unwinding = Unwinding(self.scheduler)
        self._timed_out: Task | None = None  # Whose timeout the last end was.
        self.mismatch: str | None = None
        self.is_quiet = False  # It is doing again what followers have seen.
        self.is_inserting = False  # It waits for new steps, which come before the rest of its history.
        # New steps in the past are first tried with no effect, to see whether the history still follows.
        self._new_key, self.guesses = new_key, list[Step]()
        self.was_stopped = self.has_cancelled_rest = self.has_timed_out = False
        self.is_frozen = self._is_closed = False
        self.root: Task | None = None
        self.context = Context()  # Of the root.
        self._work: Callable[[], Coroutine[Any, Any, Any]]
        self._on_news = on_news
        self._requests: dict[str, OperationRow] = {}
        self.now = now  # When the last step ended, and so the same in every run.

    def load(
        self, work: Callable[[], Coroutine[Any, Any, Any]], rows: dict[str, Row], opened: dict[str, Open]
    ) -> None:
        self._work = work
        ended = sorted((row.end.place, row.end.serial, key) for key, row in rows.items() if row.end)
        self.backlog += [(key, rows[key]) for *_, key in ended]
        self.backlog += [(key, None) for key, each in opened.items() if not each.is_optional]
        dropped = (key for key, row in rows.items() if isinstance(row, WaitRow) and row.is_dropped)
        self.known = {*(key for key, _ in self.backlog), *dropped}
        self.unplaced = rows.keys() - self.known - opened.keys()
        self._requests = {key: row for key, row in rows.items() if isinstance(row, OperationRow)}

    @property
    def has_ended(self) -> bool:
        return self.error is not None or (self.root is not None and self.root.done())

    @property
    def is_caught_up(self) -> bool:
        return self.scheduler.is_settled and (not self.backlog or self.is_inserting)

    @property
    def has_history_left(self) -> bool:
        return bool(self.unplaced) or any(
            not row.end.is_optional if row and row.end else key not in self.claimed
            for key, row in self.backlog
        )

    @property
    def has_new_steps(self) -> bool:
        """A trial has found steps in the past, other than those that clean up after its own error."""
        return bool(self.guesses) and not any(step.during is self.error is not None for step in self.guesses)

    @property
    def fails_in_history(self) -> bool:
        return bool(self.error and self.backlog and not self.backlog[0][0].startswith(STOP))

    @property
    def has_undone(self) -> bool:
        return self.unwinding.has_undone(self.error, was_stopped=self.was_stopped)

    def unread_signals(self) -> list[Any]:
        """Those that a task has received, and whose result the function has never looked at."""
        return [row.value for task, row in self._signals.items() if row.value and not task.is_read]

    def is_elsewhere(self) -> bool:
        return self.scheduler.is_elsewhere() or bool(self.scheduler.tasks and not self.pending)

    def close(self) -> None:
        """Its `finally` blocks run, and each step in them raises `CancelledError`."""
        if self._is_closed:
            return
        self._is_closed = self.is_frozen = True
        for work in self.unstarted.values():
            work.close()  # Or Python warns of each, at some later time.
        self.scheduler.close()
        # With no cycles left it is freed at once. The collector would let a hundred thousand pile up.
        self.error, self.unstarted, self.guesses, self._signals, self._timed_out = None, {}, [], {}, None
        self.unwinding.clear()
        self._outlived.clear()
        del self._work, self._on_news

    async def perform(self, step: Step) -> Any:
        self.unstarted.pop(step, None)
        step.task = task = asyncio.current_task()
        if self._is_closed:
            await asyncio.sleep(0)
            raise asyncio.CancelledError
        assert task is not None
        if task in self.scheduler.outlasted and not frames.is_cleaning_up(task):
            self.scheduler.outlasted.remove(task)
            if task.cancelling():
                raise asyncio.CancelledError
        self._begin(step)
        self.scheduler.in_step.add(task)
        try:
            while step.row is None and step not in self.guesses:
                future = self.scheduler.loop.create_future()
                step.wake = lambda future=future: future.done() or future.set_result(None)  # type: ignore[misc]
                try:
                    await future
                except asyncio.CancelledError:
                    if self._is_closed or not (step.lingers or step.row):
                        raise
                    step.is_cut = True
        finally:
            self.scheduler.in_step.discard(task)
            self.pending.pop(step.key, None)
        if step.row is None:
            is_void = "shape" in step.asks and step.asks["shape"].annotation is type(None)
            return None if is_void or step.kind in ("sleep", "send") else _Unknown()
        if step.row.end and step.row.end.how == "cut":
            raise asyncio.CancelledError
        if step.is_cut:
            self.scheduler.outlasted.add(task)
        if step.kind == "signal" and isinstance(task, Task) and task.work.cr_frame is sys._getframe():  # type: ignore[attr-defined]
            self._signals = {each: got for each, got in self._signals.items() if not each.is_read}
            self._signals[task] = step.row
        try:
            return step.read(step.row)
        except SchemaMismatch as mismatch:
            self.mismatch = str(mismatch)
            return await asyncio.Future()
        except Exception as error:
            vars(error).setdefault("step_end", step.row.end)  # A retry goes on from there.
            vars(error).setdefault("is_of_clean_up", self.was_stopped or frames.is_cleaning_up(task))
            raise

    def within(self, timer: Step) -> Iterator[Step]:
        """The steps that a timeout would cancel, or stop waiting for."""
        # From Python 3.13 on, `as_completed` is an object, which gets its tasks after it has set its timer.
        holds = [*timer.asks["holds"], getattr(timer.asks["owner"], "_todo", None)]
        awaited = frames.awaited_by(timer.task, holds)
        for step in self.pending.values():
            task, is_later = step.task, True
            while task and not (task in awaited and is_later):
                is_later = getattr(task, "number", 0) > timer.asks["after"]
                task = getattr(task, "parent", None)
            if task:
                yield step

    def deferred_steps(self) -> set[Step]:
        return deferring.deferred(self.pending.values(), self.root, self._outlived)

    def _delay_error(
        self, waiter: Task, error: BaseException, members: set[Any] | None, deliver: Callable[[], None]
    ) -> bool:
        """`gather` raises at the first failure, so a saga would not learn of an effect that came after it."""
        self.counts["error"] += 1
        started = {task for task in self.scheduler.tasks if waiter in task.starters and not task.done()}
        others = {task for task in started if members is None or members.intersection([task, *task.starters])}
        for task in others:
            task.is_polled = False
        if others:
            self._outlived.append(deferring.Outlived(first_cause(error), waiter, others))
        under_way = {
            step
            for key, step in self.pending.items()
            if (step.is_delay and step.task is waiter)
            or (step.task in started and key.startswith((OPERATION, DELAY)))
        }
        if not under_way or waiter is self._timed_out:  # A timeout has waited for what it bounds.
            return False
        step = Step(f"{DELAY}{self.counts['error']}", "sleep", seconds=0, is_delay=True)
        step.asks = {"is_timer": True, "others": others, "under_way": under_way}
        step.task, step.wake, step.is_protected = waiter, deliver, frames.is_cleaning_up(waiter)
        self._begin(step)
        return True

    def _begin(self, step: Step) -> None:
        if (row := self._requests.pop(step.key, None)) and row.request_digest and not self.guesses:
            if row.target != step.asks["target"]:
                self.mismatch = (
                    f"The Operation {row.key!r} was {row.target}, and is now {step.asks['target']}."
                )
            elif not is_same_request(row.request_digest, step.asks["digest"]):
                self.mismatch = f"The Operation {row.key!r} was recorded with other arguments."
        if step.key.startswith(OPERATION):
            self.unwinding.note_operation(step)
        step.asked_at, self.pending[step.key] = self.now, step
        self.claimed.add(step.key)
        self.unplaced.discard(step.key)
        if step.task not in self.scheduler.tasks:
            self.scheduler.plan()

    def _begin_timer(self, seconds: float, callback: Any, arguments: Any, context: Context) -> Any:
        self.counts[series := f"timer {seconds:g}"] += 1
        is_sleep = getattr(callback, "__name__", "") == "_set_result_unless_cancelled"
        holds = [cell.cell_contents for cell in getattr(callback, "__closure__", None) or ()]
        owner = getattr(callback, "__self__", None)
        asks = {"after": self.scheduler.last_number, "holds": holds, "owner": owner, "is_timer": True}
        step = Step(
            f"{WAIT}{series} {self.counts[series]}", "sleep" if is_sleep else "timeout", seconds=seconds
        )
        step.asks, step.task = asks, asyncio.current_task()
        step.is_protected = bool(step.task) and frames.is_cleaning_up(step.task)
        step.wake = lambda: self.scheduler.loop.call_soon(callback, *arguments, context=context)
        self._begin(step)
        return _Timer(self.scheduler.time + seconds, self.pending.pop, (step.key, None), self.scheduler.loop)

    async def _main(self) -> None:
        try:
            self.result = await self._work()
            self._require_started(list(self.unstarted), "A step was never awaited, so it did not happen.")
        except SchemaMismatch as mismatch:
            self.mismatch = str(mismatch)
        except GeneratorExit:
            raise
        # Also SystemExit and a stray cancellation: nothing that one worker does may end its neighbours.
        except BaseException as raised:
            self.error = None if self._is_closed else first_cause(raised)
            if self.root and self.error:
                if raised is not self.error:
                    vars(self.error).setdefault("errors_beside", []).append(raised)
                self._note_error(self.root, self.error)

    def _note_error(self, task: Task, error: BaseException) -> None:
        self.unwinding.note_error(task, error, is_root=task is self.root, was_stopped=self.was_stopped)

    def _require_started(self, steps: list[Step], complaint: str) -> None:
        if any(inspect.getcoroutinestate(self.unstarted[step]) == inspect.CORO_CREATED for step in steps):
            raise Refusal("invalid", f"{complaint} Write await before it.")

    def _note_pause(self) -> None:
        is_paused = self.scheduler.is_settled and not self.is_frozen
        if is_paused and (self.is_caught_up or not self.is_elsewhere()):
            self._on_news()

    def _go_on(self) -> bool:
        """Called whenever no task can run. Returns whether one can now."""
        self.is_inserting = False
        if self.is_frozen or self.mismatch:
            return False
        if self.root is None:
            self.root = self.scheduler.start(self._main(), self.context)
            return True
        if self.unstarted and any(key.startswith(OPERATION) for key in self.pending):
            try:  # A forgotten `await` would let an effect past its approval.
                waits = [step for step in self.unstarted if step.key.startswith(WAIT)]
                self._require_started(waits, "A wait was never awaited, so it holds nothing up.")
            except Refusal as misuse:
                self.error, self.is_frozen = misuse, True
                return False
        while self.backlog:
            key, row = self.backlog[0]
            if key in self.claimed or key.startswith(STOP):
                if row and row.end and row.end.was_idle and self.is_elsewhere():
                    return False
                self.backlog.popleft()
                if row:
                    self.tell(key, row)
                    return True
            elif self.is_elsewhere():
                return False
            elif (row and row.end and row.end.is_optional) or self._is_reworded(key):
                self.known.discard(self.backlog.popleft()[0])
            else:
                return self._meet_gap(key, row)
        self.is_quiet = False
        return False

    def tell(self, key: str, row: Row) -> None:
        assert row.end and self.root
        self.scheduler.time += max((row.end.at - self.now).total_seconds(), 0)
        self.now, self.scheduler.serial = row.end.at, row.end.serial
        step = self.pending.pop(key, None)
        self._timed_out = step.task if step and step.kind == "timeout" else None
        if step:
            step.row = row
            self.has_timed_out |= step.kind == "timeout"
            step.wake()
        elif key.startswith(STOP):
            assert isinstance(row, WaitRow)
            if row.end.is_optional:  # It came while new steps ran, so the function never reaches the rest.
                self.backlog = deque(
                    (k, r) for k, r in self.backlog if r and r.end and r.end.serial > row.end.serial
                )
            self.has_cancelled_rest = self.root.done()
            self.was_stopped |= not self.root.done()
            denied = [self.pending[each].task for each in row.value if each in self.pending]
            for task in list(self.scheduler.tasks) if self.root.done() else [self.root]:
                task.cancel()
            for task in denied:
                _ = task.cancelling() or task.cancel()

    def _is_reworded(self, key: str) -> bool:
        """A question whose text has changed is asked again."""
        series = key.rpartition(" ")[0].rpartition(" ")[0]
        return bool(series) and any(
            step.kind == "question" and step.key.startswith(f"{series} ") for step in self.pending.values()
        )

    def _meet_gap(self, key: str, row: Row | None) -> bool:
        """The history goes on with a step that the function has not asked for."""
        new = [
            step for step in self.pending.values() if step.key not in self.known and step.kind != "timeout"
        ]
        if self.error or len(self.guesses) >= _GUESSES_MAX:
            return False
        if not new:
            kind, _, name = key.partition(":")
            what = f"Operation {name!r}" if kind == "operation" else f"wait {_readable(name)!r}"
            self.mismatch = f"The function does not come to the {what}."
        elif self._new_key and self._new_key not in self.claimed:
            self.mismatch = f"The key {new[0].key.partition(':')[2]!r} is another in each run."
        elif self._new_key:
            self.is_inserting, self.is_quiet = True, False
        else:
            step = new[0]
            if isinstance(row, OperationRow) and row.target == step.asks.get("target"):
                step.row = row  # Its key may only have been renamed.
            self.guesses.append(self.pending.pop(step.key))
            step.wake()
            return True
        return False


class _Timer(asyncio.TimerHandle):
    """What `call_later` returns. No loop has it, and its callback is for when it is cancelled."""

    def cancel(self) -> None:
        if not self.cancelled():
            self._run()
        super().cancel()


def _readable(name: str) -> str:
    """Without the digest in a key that was made for it."""
    return " ".join(part for part in name.split(" ") if len(part) != 32)
