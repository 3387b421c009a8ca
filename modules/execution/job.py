"""One run of a worker's function, from an offer until it ends or parks. It lives in one process's memory.

A job is outside every turn, so it takes as long as it likes and survives a turn that is run again. It acts
on the world only with a grant for a ticket of its own, and it talks only through `reports`, which its neuron
reads by position. So neither a repeated turn nor a second copy of the neuron can repeat an effect.
"""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

from brain.contracts.errors import Refusal
from brain.contracts.execution import Operation
from brain.contracts.synapse import Synapse
from brain.modules.execution.attempts import (
    AttemptAccepted,
    AttemptCancelled,
    AttemptSucceeded,
    AttemptWaiting,
    Cursor,
    OperationRequest,
)

T = TypeVar("T")

# How long an effect may go on after its job was told to stop. Its outcome is still worth having.
LINGER_SECONDS = 300.0
# A turn stays this long for the next step. Most operations end within it, and so cost no turn of their own.
_VISIT_SECONDS = 1.0
_OVERSTAY_SECONDS = 3.0
# A report waits for the one that follows it, so that both share a commit. This is counted in passes of the
# event loop, since on a busy actor any short time is over before the function has run at all.
_PASSES_BETWEEN_STEPS = 8
_RETURN_SECONDS = 0.05
_CLEAN_UP_SECONDS = 1.0


class Job:
    def __init__(self, offer_id: str, cursor: Cursor, call_neuron: Callable[[], None]) -> None:
        self.offer_id = offer_id
        self.cursor = cursor
        self.token = secrets.token_hex(8)
        self.reports: list[Synapse] = [AttemptAccepted(cursor=cursor)]
        self.is_over = False  # Its last report is among them.
        self.is_halted = False  # No further effect may begin.
        self.cancels: list[str] = []  # The joins that go with its last report, whichever that is.
        self._call_neuron = call_neuron
        self._errands: list[tuple[Callable[[Any], Any], asyncio.Future[Any]]] = []
        self._answers: dict[str, asyncio.Future[Operation | Refusal]] = {}
        self._steps: dict[asyncio.Task[Any], bool] = {}  # Whether each may be interrupted.
        self._doubts: list[Synapse] = []
        self._ending = asyncio.Future[Synapse | None]()
        self._closed = asyncio.Event()
        self._stirred = asyncio.Event()
        self._is_visited = False
        self._tasks: list[asyncio.Task[Any]] = []
        self._linger: asyncio.TimerHandle | None = None

    # What its neuron calls. All of it is safe to repeat.

    def begin(self, work: Coroutine[Any, Any, Synapse]) -> None:
        body = asyncio.create_task(work)
        self._tasks += [body, asyncio.create_task(self._supervise(body))]

    async def visit(self, neuron: Any, reported: int, *, has_news: bool) -> None:
        """Run the job's errands, and stay until it has something to send or is busy with something slow."""
        clock = asyncio.get_running_loop().time
        leave_at = clock() + (_VISIT_SECONDS if has_news or self._errands else 0)
        self._is_visited, quiet_passes = True, 0
        try:
            while True:
                quiet_passes = 0 if self._stirred.is_set() else quiet_passes + 1
                self._stirred.clear()
                self._run_errands(neuron)
                if self.is_over or self._answers or clock() > leave_at + _OVERSTAY_SECONDS:
                    return
                if quiet_passes < _PASSES_BETWEEN_STEPS:
                    await asyncio.sleep(0)
                elif len(self.reports) > reported or clock() >= leave_at:
                    return
                else:
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(leave_at):
                            await self._stirred.wait()
        finally:
            self._is_visited = False

    def answer(self, ticket: str, answer: Operation | Refusal) -> None:
        if (waiter := self._answers.pop(ticket, None)) and not waiter.done():
            waiter.set_result(answer)

    def stop(self, ending: Synapse | None = None) -> None:
        """An effect that is not safe to repeat runs on, since cutting it off would leave it uncertain."""
        self.end(ending or AttemptCancelled(cursor=self.cursor))
        if self._linger is None and not self.is_over:
            self._linger = asyncio.get_running_loop().call_later(LINGER_SECONDS, self._interrupt, True)

    def kill(self) -> None:
        self.is_halted = True
        self._interrupt(True)
        self._close()
        for task in self._tasks:
            task.cancel()

    # What its `Run` calls.

    @property
    def is_closed(self) -> bool:
        return self._closed.is_set()

    def report(self, report: Synapse) -> None:
        self.reports.append(report)
        self._stir()

    def ticket(self) -> str:
        return f"{self.token}.{len(self.reports)}"

    async def request(self, request: OperationRequest) -> Operation | Refusal:
        waiter = self._answers[request.ticket] = asyncio.Future()
        self.report(request)
        return await waiter

    def errand(self, errand: Callable[[Any], T]) -> Awaitable[T]:
        """Have the neuron read something in a turn."""
        self._errands.append((errand, done := asyncio.Future[T]()))
        self._stir()
        return done

    async def step(self, make: Callable[[], Coroutine[Any, Any, T | None]], *, is_safe: bool) -> T:
        """A step has a task of its own, which the function cannot cut off. Its None ends the job."""
        if self._ending.done():
            await self.halt()
        self._steps[task := asyncio.create_task(make())] = is_safe
        task.add_done_callback(self._steps.pop)
        await asyncio.wait([task])
        if task.cancelled() or (outcome := task.result()) is None:
            await self.halt()
        return outcome

    def doubt(self, report: Synapse) -> None:
        """Held back until the other steps have ended, since it makes all that are under way uncertain."""
        self._doubts.append(report)
        self.end(None)

    def end(self, ending: Synapse | None) -> None:
        """The first ending counts. Parking lets the steps under way finish."""
        if not self._ending.done():
            self._ending.set_result(ending)
        if not isinstance(ending, AttemptWaiting):
            self.is_halted = True
            self._interrupt(False)

    async def halt(self) -> NoReturn:
        """Not raising at once keeps the function's clean-up from closing what another step still uses."""
        await self._closed.wait()
        raise asyncio.CancelledError

    async def _supervise(self, body: asyncio.Task[Synapse]) -> None:
        either: list[asyncio.Future[Any]] = [body, self._ending]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if body.done():
            self.end(body.result())
        ending = self._ending.result()
        if self._steps:
            await asyncio.wait(self._steps)
            await asyncio.wait([body], timeout=_RETURN_SECONDS)
        # If the effect that a cancel waited for was the last, the goal has been reached after all.
        if (
            isinstance(ending, AttemptCancelled)
            and body.done()
            and isinstance(body.result(), AttemptSucceeded)
        ):
            ending = body.result()
        self._close()
        if body.cancel():
            await asyncio.wait([body], timeout=_CLEAN_UP_SECONDS)
        last = [ending.model_copy(update={"cancels": tuple(self.cancels)})] if ending else []
        self.reports += self._doubts or last
        self.is_over = True
        self._stir()

    def _close(self) -> None:
        self._closed.set()
        if self._linger:
            self._linger.cancel()

    def _interrupt(self, even_unsafe: bool) -> None:
        for task, is_safe in self._steps.items():
            if is_safe or even_unsafe:
                task.cancel()

    def _run_errands(self, neuron: Any) -> None:
        while self._errands:
            errand, done = self._errands[0]
            # If this fails the turn, the errand is still there for the rerun.
            if not done.done():
                done.set_result(errand(neuron))
            del self._errands[0]

    def _stir(self) -> None:
        self._stirred.set()
        if not self._is_visited:
            self._call_neuron()
