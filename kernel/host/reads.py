"""Read-only asks. A script's writes nothing, and a neuron's is journaled without waiting for a slow turn."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from contextvars import Context
from typing import Any

from brain.contracts.core.ids import type_of
from brain.contracts.core.outcomes import Outcome
from brain.kernel.api import Retry
from brain.kernel.clock import SECOND_US
from brain.kernel.delivery import Delivery
from brain.kernel.host.activation import Activation, TurnRunner
from brain.kernel.host.messages import PendingNotices
from brain.kernel.host.snapshots import MustAwait, NeedsTurn, Snapshots
from brain.kernel.host.turn import Turn
from brain.kernel.host.write_buffer import Traces
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.store.turns import backlogs, outbox, reading
from brain.kernel.world import World

_SLICE_SECONDS = 0.01
_SLOW_TURN_SECONDS = 0.01
# An answered read counts as running for so long, since the hub may have offered it again meanwhile.
_CROSSING_SECONDS = 0.1
_CLEARED_MAX = 10_000


class _Reads:
    def __init__(self, host: TurnRunner, world: World, snapshots: Snapshots) -> None:
        self._host, self._world, self._snapshots = host, world, snapshots
        self._running: dict[str, asyncio.Task[None]] = {}

    def cancel(self) -> None:
        for task in self._running.values():
            task.cancel()

    def _start(self, read: Delivery, work: Coroutine[Any, Any, None]) -> None:
        lanes = self._host.lanes

        async def charged() -> None:
            await lanes.charged(lanes[type_of(read.target)], work, lambda: None)

        def forget(_: object) -> None:
            del self._running[read.id]
            work.close()  # In case its task was cancelled before its first step.

        self._running[read.id] = task = asyncio.create_task(charged(), context=Context())
        task.add_done_callback(forget)


class ScriptReads(_Reads):
    """It keeps none that has to wait. The hub offers those again, as it does any that gets no answer."""

    def __init__(self, host: TurnRunner, world: World, snapshots: Snapshots, notices: PendingNotices) -> None:
        super().__init__(host, world, snapshots)
        self._notices = notices
        # By sender and target, the mark up to which all input was found to be settled.
        self._cleared: dict[tuple[str, str], int] = {}

    async def answer(self, reads: list[Delivery]) -> list[tuple[str, Outcome]]:
        """Returns the outcomes that take no waiting. The others follow as notices."""
        outcomes, clock, lanes = [], self._world.clock, self._host.lanes
        with suppress(StoreUnavailable):
            due = self._without_earlier_input([read for read in reads if read.id not in self._running])
            # Only now, so that the snapshots have all the input that was found to be settled.
            self._snapshots.refresh(list({read.target: None for read in due}))
            began = slice_began = clock.elapsed()
            for read in due:
                try:
                    outcomes.append((read.id, self._snapshots.answer_now(read)))
                except MustAwait:
                    self._start(read, self._answer_later(read))
                except (Retry, NeedsTurn) as error:
                    self._give_back(read, error)
                lane, now = lanes[type_of(read.target)], clock.elapsed()
                lane.count(read.target, 1)
                lanes.charge(lane, now - began)
                if (began := now) - slice_began > _SLICE_SECONDS:
                    self._notices.next.read += outcomes
                    outcomes = []
                    self._host.notify()  # A cycle reports the load.
                    await asyncio.sleep(0.001)
                    began = slice_began = clock.elapsed()
        self._notices.announce()
        return outcomes

    async def _answer_later(self, read: Delivery) -> None:
        with suppress(StoreUnavailable):
            try:
                outcome = await self._snapshots.answer(read)
                self._notices.next.read.append((read.id, outcome))
                self._notices.announce()
                await asyncio.sleep(_CROSSING_SECONDS)
            except (Retry, NeedsTurn) as error:
                self._give_back(read, error)
        self._notices.announce()

    def _give_back(self, read: Delivery, error: Retry | NeedsTurn) -> None:
        if isinstance(error, Retry):
            self._notices.next.retried_reads.append((read.id, error.after_seconds))
        else:
            self._notices.next.unread.append(read.id)

    def _without_earlier_input(self, reads: list[Delivery]) -> list[Delivery]:
        """One that has waited names what for, so that its sender's later input cannot keep it waiting."""
        sql, due = self._world.database.reader, []
        by_sender: dict[str, list[Delivery]] = defaultdict(list)
        there = backlogs.present(sql, [read.row for read in reads if read.row is not None])
        for read in reads:
            if read.row is None:
                by_sender[read.sender].append(read)
            # A redrive gives the deliveries behind it new serials.
            elif row := (
                read.row if read.row in there else outbox.find(sql, read.target, read.original or "")
            ):
                self._notices.next.early_reads.append((read.id, row, read.original))
            else:
                due.append(read)
        for sender, some in by_sender.items():
            marks = reading.marks_of_waiting(sql, sender, list({read.target: None for read in some}))
            last = {target: self._last_waiting(sender, target, mark) for target, mark in marks.items()}
            for read in some:
                if found := last.get(read.target):
                    self._notices.next.early_reads.append((read.id, *found))
                else:
                    due.append(read)
        return due

    def _last_waiting(self, sender: str, target: str, mark: int) -> tuple[int, str] | None:
        if self._cleared.get((sender, target)) == mark:
            return None
        if not (found := reading.last_waiting(self._world.database.reader, sender, target)):
            self._cleared[sender, target] = mark
            if len(self._cleared) > _CLEARED_MAX:
                self._cleared.clear()
        return found


class StoredReads(_Reads):
    """Those in the outbox of a neuron whose turn awaits. Whatever it leaves gets an ordinary turn."""

    def __init__(self, host: TurnRunner, world: World, snapshots: Snapshots) -> None:
        super().__init__(host, world, snapshots)
        self._wanted: dict[Activation, None] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._pause_seconds = _SLOW_TURN_SECONDS

    def look_soon(self, activation: Activation) -> None:
        self._wanted[activation] = None
        if self._timer is None:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(self._pause_seconds, self._look, context=Context())

    def cancel(self) -> None:
        super().cancel()
        if self._timer:
            self._timer.cancel()

    def _look(self) -> None:
        wanted, self._wanted, self._timer = self._wanted, {}, None
        clock, sql = self._world.clock, self._world.database.reader
        began = clock.elapsed()
        for activation in wanted:
            turn = self._host.awaited_turns.get(activation.task)
            if not (turn and turn.subject) or activation.is_dropped or turn.is_suspect:
                continue
            if not activation.buffer.is_saved or began - turn.began_at < _SLOW_TURN_SECONDS / 2:
                self.look_soon(activation)
                continue
            by_sender: dict[str, list[Delivery]] = defaultdict(list)
            with suppress(StoreUnavailable):
                for read in outbox.leading_reads(sql, activation.id, clock.now_us(), activation.type.is_read):
                    by_sender[read.sender].append(read)
            for first, *more in by_sender.values():
                if not (
                    first.id in self._running
                    or first.tries
                    or first.row in (turn.cause.row, *turn.left_reads)
                ):
                    self._start(first, self._answer(activation, turn, [first, *more]))
        self._pause_seconds = max(_SLOW_TURN_SECONDS, 10 * (clock.elapsed() - began))

    async def _answer(self, activation: Activation, turn: Turn, reads: list[Delivery]) -> None:
        """Of one sender, in order."""
        clock, answers = self._world.clock, []
        for read in reads:
            began, outcome = clock.elapsed(), None
            with suppress(StoreUnavailable, NeedsTurn, Retry):
                outcome = await self._snapshots.answer(read)
            if outcome is None or outcome.status == "abandoned":
                turn.left_reads += (read.row,)
                break
            told = outcome if outcome.status == "handled" else read.told(outcome)
            answers.append((read, told, Traces(duration_us=int((clock.elapsed() - began) * SECOND_US))))
            await asyncio.sleep(0)
        # While that turn lasts the state is the last commit's, so a replay finds the same in this place.
        if answers and not (turn.ended or activation.is_dropped):
            rows = {read.row for read, _, _ in answers}
            activation.withdraw(lambda queued: queued.row in rows)
            for answer in answers:
                activation.buffer.settle(*answer, has_effects=False)
        self.look_soon(activation)
