"""Runs read-only handlers on neurons as of their last commits, beside whatever turns those are in.

Reads share one parsed state, which is checked afterwards by the addresses of its objects. Copying or writing
a large state would take twenty times as long as the read.
"""

from __future__ import annotations

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Any

from brain.contracts.core.errors import Refusal, first_cause
from brain.contracts.core.forms import Lossy
from brain.contracts.core.outcomes import Outcome
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.api import Retry
from brain.kernel.catalog.neuron_types import Handler
from brain.kernel.delivery import Delivery
from brain.kernel.host.activation import TurnRunner
from brain.kernel.host.control import Misplaced
from brain.kernel.host.dispatch import can_load, find_handler, invoke
from brain.kernel.host.environment import Environment
from brain.kernel.host.failures import from_the_handler, outcome_of_refusal, summary_of
from brain.kernel.host.handling import HandlingNeuron, overtime
from brain.kernel.host.resources import NotOpen
from brain.kernel.host.turn import Turn
from brain.kernel.host.write_buffer import WriteBuffer
from brain.kernel.log import log
from brain.kernel.store.sql import Stale, StoreUnavailable
from brain.kernel.store.turns.neurons import NeuronRow, read_page_of
from brain.kernel.store.turns.reading import read_revisions

_WEIGHT_MAX = 128 * 2**20
# Reads that await side by side each have a copy of the state.
_COPIES_WEIGHT_MAX = 32 * 2**20
_RERUNS_BEFORE_HOLDING = 2
_RERUN_PAUSE_SECONDS = 0.005


class NeedsTurn(Exception):
    """Only an ordinary turn can deal with this read, by parking its neuron, say."""


class MustAwait(Exception):
    """This read cannot be answered without waiting."""


class Snapshot(HandlingNeuron):
    def __init__(self, environment: Environment, row: NeuronRow) -> None:
        super().__init__(environment, WriteBuffer(environment.world, row, lambda: None))
        self.room = asyncio.Semaphore(max(1, _COPIES_WEIGHT_MAX // self.weight))
        self.used_at = 0.0
        try:
            self.check_data()
        except SchemaMismatch:
            raise NeedsTurn from None


class Snapshots:
    """Its reads raise `Retry`, `NeedsTurn` and `StoreUnavailable`. Any other end is an outcome."""

    def __init__(
        self,
        host: TurnRunner,
        environment: Environment,
        follow_members: Callable[[], object],
        resume: Callable[[str], None],
    ) -> None:
        self._host, self._environment, self._world = host, environment, environment.world
        self._follow_members = follow_members
        self._resume = resume
        self._loaded: OrderedDict[str, Snapshot] = OrderedDict()
        self._weight = 0
        # These neurons start no turns, since their commits keep overtaking a read of their collections.
        self.holding = Counter[str]()

    def __bool__(self) -> bool:
        return bool(self._loaded)

    def refresh(self, neurons: list[str]) -> None:
        """Forget those that have committed since they were loaded, here or anywhere else."""
        membership, revisions = read_revisions(self._world.database.reader, neurons)
        if membership != self._environment.members.revision:
            self._follow_members()
        for neuron in neurons:
            if (found := self._loaded.get(neuron)) and found.buffer.row.revision != revisions.get(neuron, 0):
                self._weight -= self._loaded.pop(neuron).weight

    def unload_idle(self) -> None:
        since = self._world.clock.elapsed() - self._world.options.idle_after
        while self._loaded and (
            (self._weight > _WEIGHT_MAX and len(self._loaded) > 1)
            or next(iter(self._loaded.values())).used_at < since
        ):
            self._weight -= self._loaded.popitem(last=False)[1].weight

    def answer_now(self, read: Delivery) -> Outcome:
        """After `refresh`. Raises `MustAwait` if it takes `answer`."""
        snapshot = self._get(read.target)
        if isinstance(handler := _handler_for(snapshot, read), Outcome):
            return handler
        if handler.is_async or (handler.is_blocking and self._world.threads_per_type):
            raise MustAwait
        turn = self._host.blocking = Turn(snapshot, handler, [read], False)
        try:
            neuron = snapshot.begin(turn)
            return snapshot.answer(turn, neuron, invoke(handler, neuron, turn.inputs))
        except BaseException as error:
            return self._failure(turn, error)
        finally:
            self._host.blocking = None
            snapshot.end(turn)

    async def answer(self, read: Delivery) -> Outcome:
        """In a task of its own. It runs again if a commit comes between two reads of a collection."""
        neuron, reruns = read.target, 0
        try:
            while True:
                self.refresh([neuron])
                try:
                    return await self._run(self._get(neuron), read)
                except MustAwait:
                    reruns += 1
                if reruns == _RERUNS_BEFORE_HOLDING:
                    self.holding[neuron] += 1
                elif reruns > _RERUNS_BEFORE_HOLDING:
                    await asyncio.sleep(_RERUN_PAUSE_SECONDS)
        finally:
            if reruns >= _RERUNS_BEFORE_HOLDING:
                self.holding -= Counter([neuron])
                self._resume(neuron)

    async def _run(self, snapshot: Snapshot, read: Delivery, needs: Any = None) -> Outcome:
        if isinstance(handler := _handler_for(snapshot, read), Outcome):
            return handler
        async with snapshot.room:
            turn = self._host.awaited_turns[asyncio.current_task()] = Turn(snapshot, handler, [read], False)
            try:
                if needs:
                    await self._environment.resources.open_async(needs)
                return snapshot.answer(turn, *await self._invoke(snapshot, turn))
            except NotOpen as closed:
                needs = closed.resource
            except GeneratorExit:
                raise
            except BaseException as error:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise
                is_late = turn.timer and turn.timer.expired()
                return self._failure(turn, overtime(turn, error) if is_late else error)
            finally:
                turn.ended = True
                snapshot.end(turn)
                self._host.awaited_turns.pop(asyncio.current_task(), None)
        return await self._run(snapshot, read, needs)

    async def _invoke(self, snapshot: Snapshot, turn: Turn) -> tuple[Any, Any]:
        handler = turn.handler
        if handler.is_blocking and self._world.threads_per_type:
            async with self._host.threads_of(snapshot.type.alias).reserved() as run:
                neuron = snapshot.begin(turn, is_for_thread=True)
                async with asyncio.timeout(handler.timeout_seconds) as turn.timer:
                    return neuron, await run(partial(invoke, handler, neuron, turn.inputs))
        return await snapshot.invoke_on_loop(turn, snapshot.begin(turn))

    def _get(self, neuron: str) -> Snapshot:
        if (snapshot := self._loaded.get(neuron)) is None:
            row = read_page_of(self._world.database.reader, [neuron])[neuron]
            snapshot = self._loaded[neuron] = Snapshot(self._environment, row)
            self._weight += snapshot.weight
        snapshot.used_at = self._world.clock.elapsed()
        self._loaded.move_to_end(neuron)
        if self._weight > _WEIGHT_MAX:
            self.unload_idle()
        return snapshot

    def _failure(self, turn: Turn, error: BaseException) -> Outcome:
        turn.ended, read = True, turn.cause
        if isinstance(error, NotOpen) or isinstance(turn.fault, Stale):
            raise MustAwait
        if isinstance(turn.fault, StoreUnavailable):
            raise turn.fault
        self._world.on_handler_error(error)
        error = first_cause(error)
        if isinstance(error, Retry):
            raise error
        if turn.fault or isinstance(error, Misplaced) or not can_load(turn.handler, read):
            raise NeedsTurn
        if isinstance(error, Refusal) and not isinstance(error, Lossy):
            return outcome_of_refusal(error)
        log.error("%s failed on %s.", read.target, read.alias, exc_info=from_the_handler(error))
        return Outcome.abandoned(f"{read.target} failed on {read.alias}: {summary_of(error)}")


def _handler_for(snapshot: Snapshot, read: Delivery) -> Handler | Outcome:
    """Or the refusal of one who may not ask."""
    try:
        if read.actor is not None:
            snapshot.require_access(read)
    except Refusal as refusal:
        return Outcome.refused(refusal)
    except ValueError:
        raise NeedsTurn from None
    handler = find_handler(snapshot.type, read)
    assert handler is not None
    return handler
