"""What Executions have in one actor's memory: their jobs, and the Operations that are being called.

An Operation is called only once its dispatch is committed, and only by the actor whose ticket that names. It
outlasts its job and its neuron's turns, so a failed commit or a move leaves no effect in doubt.
"""

from __future__ import annotations

import asyncio
import inspect
import logging
import secrets
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context, copy_context
from dataclasses import dataclass
from datetime import datetime
from itertools import count, islice
from typing import Any, NamedTuple

from brain import Retry, resource
from brain.background import Background, Outside
from brain.contracts.execution import RESPONSE_BYTES_MAX, Failure, Phase
from brain.modules.execution.errors import OperationFailed, failure_in
from brain.modules.execution.job import Job
from brain.modules.execution.messages import Progress
from brain.modules.execution.pending import Step
from brain.modules.execution.record import OPERATION
from brain.modules.execution.settings import Settings
from brain.modules.execution.values import with_copies

_IDLE_JOBS_MAX = 1000
# `settle` waits this long for an operation.
_SETTLE_SECONDS = 1.0

log = logging.getLogger("brain")


class EffectOutcome(NamedTuple):
    phase: Phase
    at: datetime
    response: Any = None
    form: dict[str, Any] | None = None
    failure: Failure | None = None
    pause_seconds: float = 0.0


@dataclass(eq=False)
class Effect:
    step: Step
    job: Job
    has_thread: bool
    task: asyncio.Task[None] | None = None
    outcome: EffectOutcome | None = None


class LoadedExecution:
    """One Execution's job, its running Operations, and the timer that keeps or unloads them."""

    def __init__(self, executor: Executor, neuron: str, outside: Outside) -> None:
        self.executor, self.id, self.outside = executor, neuron, outside
        self.job: Job | None = None
        self.effects: dict[str, Effect] = {}  # By their tickets.
        self._timer: asyncio.TimerHandle | None = None

    def post(self) -> None:
        ended = ((each.step.key, each.outcome) for each in islice(self.effects.values(), 100))
        phases = {key.removeprefix(OPERATION): outcome.phase for key, outcome in ended if outcome}
        # After a stop, one with no Operation under way may be running elsewhere.
        if not self.executor.is_closed and (self.effects or not self.executor.is_stopping):
            self.outside.post(Progress(operations=phases))

    def discard_job(self) -> None:
        """Its clean-up waits for its Operations, since it may close what they use."""
        job, self.job = self.job, None
        if job:
            job.is_frozen = True
            self._close_if_unused(job)

    def reserve(self, step: Step) -> str | None:
        """A ticket, or None if it has to wait for a thread."""
        needs_thread, executor = not inspect.iscoroutinefunction(step.asks["call"]), self.executor
        if needs_thread and not executor.free_threads:
            executor.waiting[self] = None
            return None
        assert self.job
        executor.free_threads -= needs_thread
        executor.waiting.pop(self, None)
        self.effects[ticket := next(executor.tokens)] = Effect(step, self.job, needs_thread)
        return ticket

    def follow_commit(self, known: list[str], wanted: Container[str | None]) -> None:
        """Of the effects that a turn knew, begin those whose tickets it has stored, and end the others."""
        for ticket in known:
            if (effect := self.effects.get(ticket)) is None:
                continue
            if ticket not in wanted:
                del self.effects[ticket]
                if effect.task:
                    effect.task.cancel()
                self._release_thread(effect)
                self._close_if_unused(effect.job)
            elif effect.task is None:
                context = effect.step.asks["context"]
                effect.task = asyncio.create_task(self._perform(effect), context=context)
                self.executor.running[effect.task] = None
                effect.task.add_done_callback(self.executor.running.pop)
                self.executor.expect_news(self)
        self.executor.offer_threads()

    def keep(self, *, is_busy: bool, seconds: float = 0) -> None:
        """After each turn. While it is busy, posts renew its lease. Otherwise it is kept that long."""
        executor = self.executor
        if is_busy and self._timer and self not in executor.idle:
            return
        executor.idle.pop(self, None)
        if self._timer:
            self._timer.cancel()
        later = asyncio.get_running_loop().call_later
        if is_busy:
            self._timer = later(executor.settings.lease / 3, self._beat, context=Context())
            return
        executor.expected.pop(self, None)
        executor.waiting.pop(self, None)
        executor.idle[self] = None
        self._timer = later(seconds, self._leave, context=Context())
        if len(executor.idle) > _IDLE_JOBS_MAX:
            next(iter(executor.idle))._leave()

    def _beat(self) -> None:
        self.post()
        self._timer = None
        self.keep(is_busy=True)

    def _leave(self) -> None:
        self.discard_job()
        self.executor.idle.pop(self, None)
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if not self.effects and self.executor.loaded.get(self.id) is self:
            del self.executor.loaded[self.id]
            self.outside.unload()

    def _close_if_unused(self, job: Job) -> None:
        if job is not self.job and all(each.job is not job for each in self.effects.values()):
            job.close()

    def _release_thread(self, effect: Effect) -> None:
        if effect.has_thread:
            effect.has_thread = False
            self.executor.free_threads += 1

    async def _perform(self, effect: Effect) -> None:
        step, has_returned = effect.step, False
        call, key = with_copies(step.asks["call"]), step.key.removeprefix(OPERATION)
        try:
            if effect.has_thread:
                # A thread cannot be cut off, so it is free only when the function has returned.
                thread = asyncio.get_running_loop().run_in_executor(
                    self.executor.threads, copy_context().run, call
                )
                effect.has_thread = False
                thread.add_done_callback(self.executor.free_thread)
                returned = await asyncio.shield(thread)
            else:
                returned = call()
            if inspect.isawaitable(returned):
                returned = await returned
            has_returned = True
            packed = step.asks["shape"].pack(returned, f"The response of {key!r}", RESPONSE_BYTES_MAX)
            effect.outcome = EffectOutcome("completed", self.outside.now(), *packed)
        except GeneratorExit:
            raise
        except BaseException as error:
            if self.executor.is_closed or effect not in self.effects.values():
                return
            failure, pause = failure_in(error), error.after_seconds if isinstance(error, Retry) else 0.0
            phase: Phase = "prepared" if step.is_safe or isinstance(error, Retry) else "uncertain"
            if isinstance(error, OperationFailed):
                phase = "failed"
            elif not isinstance(error, Retry):
                trace = None if has_returned else error
                log.error("%s: the Operation %r failed: %s", self.id, key, failure.reason, exc_info=trace)
            effect.outcome = EffectOutcome(phase, self.outside.now(), failure=failure, pause_seconds=pause)
        self.post()


class Executor(Background):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.threads = ThreadPoolExecutor(settings.threads, "brain-operation")
        self.free_threads = settings.threads
        self.is_stopping = self.is_closed = False
        self.loaded: dict[str, LoadedExecution] = {}
        # Dicts stand in for ordered sets.
        self.idle: dict[LoadedExecution, None] = {}
        self.waiting: dict[LoadedExecution, None] = {}  # For a thread.
        self.running: dict[asyncio.Task[None], None] = {}
        self.expected: dict[LoadedExecution, float] = {}
        self.tokens = map(f"{secrets.token_hex(6)}.{{}}".format, count())

    def expect_news(self, work: LoadedExecution) -> None:
        self.expected.pop(work, None)
        self.expected[work] = asyncio.get_running_loop().time() + _SETTLE_SECONDS

    def free_thread(self, done: asyncio.Future[Any]) -> None:
        self.free_threads += 1
        _ = done.cancelled() or done.exception()  # Nobody else asks, if its Operation was cut off.
        self.offer_threads()

    def offer_threads(self) -> None:
        for work in list(islice(self.waiting, 0 if self.is_stopping else self.free_threads)):
            del self.waiting[work]
            work.post()

    def is_busy(self) -> bool:
        return next(reversed(self.expected.values()), 0.0) > asyncio.get_running_loop().time()

    def neurons(self) -> Iterator[str]:
        works = self.loaded.values()
        return (work.id for work in works if (work.effects if self.is_stopping else work not in self.idle))

    def stop(self) -> float:
        for work in self.loaded.values():
            if work not in self.idle:
                work.post()  # So that it goes on at once, under the next leader.
        self.is_stopping = True
        if self.running:
            log.warning("Stopping: %d running Operations get %g s.", len(self.running), self.settings.drain)
        return self.settings.drain if any(work.effects for work in self.loaded.values()) else 0

    async def drain(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self.settings.drain):
                while self.running or any(
                    not e.task for w in self.loaded.values() for e in w.effects.values()
                ):
                    await asyncio.sleep(0.02)
        if self.running:
            log.warning(
                "%d Operations have not ended in time, and are cut off as in a crash.", len(self.running)
            )
        for work in self.loaded.values():
            work.post()
        self.is_closed = True

    def abort(self) -> None:
        self.is_closed = True
        for work in list(self.loaded.values()):
            work.follow_commit(list(work.effects), ())
            work._leave()
        self.threads.shutdown(wait=False, cancel_futures=True)


@resource
def open_executor(settings: Settings) -> Iterator[Executor]:
    opened = Executor(settings)
    try:
        yield opened
    finally:
        opened.abort()
