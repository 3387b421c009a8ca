"""One host, whether it serves one neuron or a million. Its whole life is this cycle:

    read     what the outbox holds for the neurons that were woken, and for those that scripts ask
    run      their turns, for a slice of time
    commit   all of it in one transaction
    tell     the hub what follows: outcomes for scripts, and neurons to wake

Nothing waits for more work to arrive. Batches form by themselves while a commit is being synced.
A host assumes nothing about which neurons are its own, and may be killed at any point.
"""

from __future__ import annotations

import asyncio
import pickle
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any

from brain.contracts.core.bodies import storable_text
from brain.contracts.core.ids import type_of
from brain.kernel.api import Own
from brain.kernel.delivery import CALL, POST, Delivery
from brain.kernel.host import unawaited
from brain.kernel.host.activation import Activation
from brain.kernel.host.activation_cache import ActivationCache
from brain.kernel.host.environment import Environment
from brain.kernel.host.messages import Notices, Orders
from brain.kernel.host.outside import PUBLISHED_MAX, BetweenTurns
from brain.kernel.host.quarantine import Quarantine
from brain.kernel.host.turn import Turn
from brain.kernel.log import log
from brain.kernel.store.accounts.members import read_members
from brain.kernel.store.journals.retention import may_be_overgrown
from brain.kernel.store.maintenance import interventions
from brain.kernel.store.sql import Stale, StoreUnavailable, Violation
from brain.kernel.store.turns import outbox
from brain.kernel.store.turns.calls import read_answers
from brain.kernel.store.turns.commit import Changes, Commit, find_stale, write
from brain.kernel.store.turns.neurons import NeuronRow, read_neurons
from brain.kernel.world import World

# How long turns may run before what they did is committed: briefly, if scripts have been waiting of late.
_SLICE_SECONDS = 0.025
_BULK_SLICE_SECONDS = 0.1
_OF_LATE_SECONDS = 1.0
_NEURONS_READ_AT_ONCE = 1000
_AWAITED_TURNS_MAX = 10_000
_COMMIT_ATTEMPTS = 5
_OUTAGE_PAUSE_SECONDS = 0.25


class Host:
    def __init__(self, world: World, overrides: Mapping[Any, Any] | None = None) -> None:
        self.world = world
        self.activations = ActivationCache(world)
        self._quarantine = Quarantine(world.clock, self.next_commit, self.notify)
        self._between = BetweenTurns(world, self.notify, self.activations.unload)
        self._environment = Environment(world, overrides or {}, self._quarantine, self._between, self.wake)
        self._resources, self._routing = self._environment.resources, self._environment.routing
        self._cycles = 0
        self.blocking: Turn | None = None
        self.awaited_turns: dict[asyncio.Task[None] | None, Turn] = {}
        # Dicts stand in for ordered sets, so that a seed replays.
        self._woken: dict[str, None] = {}
        self._ready: dict[Activation, None] = {}
        self._changed: list[Activation] = []
        self._leaving: dict[str, None] = {}
        self._slice_end = 0.0
        self._asked_at = -_OF_LATE_SECONDS
        self._is_closing = False

        self._offers: list[tuple[list[Delivery], asyncio.Future[Notices]]] = []
        self._commit_waiters: list[asyncio.Future[None]] = []
        self._notices = Notices()
        self._has_work = asyncio.Event()
        self._has_notices = asyncio.Event()
        self._idle_check: asyncio.TimerHandle | None = None

    async def exchange(self, packed_orders: bytes) -> bytes:
        """If the orders offer asks, it returns after the commit that had the chance to settle them."""
        orders = Orders.unpack(packed_orders)
        self._environment.own_neuron = orders.own
        if orders.deaths:
            self._quarantine.begin(orders.deaths)
        if orders.reshuffled:
            self.activations.unload_resting()
        self._woken |= dict.fromkeys(orders.wakes)
        self._leaving |= dict.fromkeys(orders.releases)
        self.notify()
        if not orders.asks:
            return Notices().pack()
        self._asked_at = self.world.clock.elapsed()
        answered: asyncio.Future[Notices] = asyncio.get_running_loop().create_future()
        self._offers.append((orders.asks, answered))
        return (await answered).pack()

    async def listen(self) -> bytes:
        """Waits for notices that no exchange has carried."""
        while not self._notices:
            self._has_notices.clear()
            await self._has_notices.wait()
        return self._take_notices().pack()

    async def run(self) -> None:
        unawaited.watch(asyncio.get_running_loop())
        try:
            while True:
                await self._has_work.wait()
                self._has_work.clear()
                await self._cycle()
        finally:
            if self._idle_check:
                self._idle_check.cancel()
            for activation in list(self.activations.values()):
                self.drop(activation)
            for background in self._resources.backgrounds:
                background.abort()

    async def progress(self) -> int | None:
        """How many posts it has handled, or None if one is to come."""
        is_busy = self._between.posted or any(each.is_busy() for each in self._resources.backgrounds)
        return None if is_busy else self._between.posts_handled

    async def stop(self) -> float:
        """Start no more turns but for posts. Returns the most seconds that background work may yet take."""
        self._is_closing = True
        for activation in self.activations.values():
            activation.withdraw(lambda queued: queued.kind != POST)
        return max((each.stop() for each in self._resources.backgrounds), default=0.0)

    async def close(self) -> bytes:
        """After `stop`: commit what is under way, and close the resources. Returns the last notices."""
        await asyncio.gather(*(each.drain() for each in self._resources.backgrounds))
        # A turn that awaits a call is left to run again, since its receiver may be closing too.
        while self._between.posted or any(
            (a.task and not a.waiters) or not a.buffer.is_saved for a in self.activations.values()
        ):
            await self.next_commit()
            await asyncio.sleep(0.01)
        try:
            await self._resources.close()
        except Exception:
            log.exception("A resource failed to close.")
        return self._take_notices().pack()

    def notify(self) -> None:
        self._has_work.set()

    def wake(self, neuron: str) -> None:
        self._woken[neuron] = None
        self.notify()

    def has_changes(self, activation: Activation) -> None:
        self._changed.append(activation)
        self._has_work.set()

    def next_commit(self) -> asyncio.Future[None]:
        """Done when all the changes so far have been committed or discarded."""
        waiter = asyncio.get_running_loop().create_future()
        self._commit_waiters.append(waiter)
        self.notify()
        return waiter

    def may_start_turn(self, activation: Activation) -> bool:
        if activation.is_dropped or activation.id in self._leaving:
            return False
        if self.world.clock.elapsed() < self._slice_end and not self._quarantine.is_occupied:
            return True
        self._ready[activation] = None
        return False

    def drop(self, activation: Activation) -> None:
        """Forget a neuron, with all that it has not committed. The hub decides where it goes on."""
        if not activation.is_dropped:
            activation.is_dropped = True
            del self.activations[activation.id]
            if activation.task:
                activation.task.cancel()
            self._notices.wakes.append(activation.id)
            if activation.id in self._between.posted:
                self.notify()

    def move(self, activation: Activation, placement: Own) -> None:
        self._notices.placed.append((activation.id, pickle.dumps(placement)))
        self.drop(activation)

    async def _cycle(self) -> None:
        offers, self._offers = self._offers, []
        asks = [ask for offered, _ in offers for ask in offered]
        waiters: list[asyncio.Future[None]] = []
        taken: set[str] = set()
        try:
            asked = self._read(asks)
            if self._between.posted:
                self._hand_over_posts()
            self._run(asked)
            await asyncio.sleep(0)  # An async handler that never suspends ends here, and joins this commit.
            for activation in asked:
                # Whatever did not get its turn goes back to the hub, which stores it.
                activation.withdraw(lambda queued: queued.row is None and queued.kind != POST)
            waiters, self._commit_waiters = self._commit_waiters, []
            for changes in await self._commit():
                if asks:
                    taken.update(delivery.id for delivery in (*changes.settled, *changes.kept))
            if self._between.rung:
                await self._ring_alarms()
        except StoreUnavailable as outage:
            log.warning("The database failed, so uncommitted turns will run again: %s", outage)
            await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)
            self.notify()
        self._unload()
        self._collect_published()
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
        for offered, answered in offers:
            if not answered.done():
                self._notices.taken = [ask.id for ask in offered if ask.id in taken]
                answered.set_result(self._take_notices())
        if self._notices:
            self._has_notices.set()
        if self._woken or (self._ready and not self._quarantine.is_occupied):
            self.notify()

    def _read(self, asks: list[Delivery]) -> list[Activation]:
        """Fills the queues. Returns the neurons that were given asks, which come after all that is stored."""
        # Reading more than the turns keep up with would only lengthen the list that each cycle walks.
        has_room = len(self._ready) < _NEURONS_READ_AT_ONCE or self._quarantine.is_occupied
        woken = list(islice(self._woken, _NEURONS_READ_AT_ONCE if has_room else 0))
        for neuron in woken:
            del self._woken[neuron]
        if self._quarantine.is_on:
            asks = []
        self._pass_on_answers([*woken, *self._leaving])
        wanted = [n for n in dict.fromkeys((*woken, *(ask.target for ask in asks))) if n not in self._leaving]
        if not wanted or self._is_closing or self._is_crowded():
            return []
        sql, now = self.world.database.reader, self.world.clock.now_us()

        # Loaded before the outbox is read: a turn settled elsewhere in between then fails our commit.
        unloaded = [neuron for neuron in woken if neuron not in self.activations]
        resting = self._load(wanted)
        for neuron in woken:
            if neuron in self.activations:
                self.activations[neuron].is_behind = True

        page, share = outbox.read_page(sql, list(resting), now) if resting else ([], 0)
        held = outbox.read_holds(sql, list(resting), now) if asks and resting else set()
        self.activations.unweighed_bytes += sum(500 + len(delivery.body) for delivery in page)
        for delivery in page:
            activation = resting[delivery.target]
            activation.queue.append(delivery)
            self._ready[activation] = None
        for neuron, activation in resting.items():
            activation.is_behind = len(activation.queue) >= share
            if activation.is_behind and not activation.queue:
                self._woken[neuron] = None

        stored = {delivery.id for delivery in page} if asks else set()
        asked: dict[Activation, None] = {}
        for ask in asks:
            receiver = resting.get(ask.target)
            if (
                receiver
                and not receiver.is_behind
                and ask.id not in stored
                and (not held or held.isdisjoint([(ask.target, ask.sender), (ask.target, outbox.EVERYONE)]))
            ):
                receiver.queue.append(ask)
                asked[receiver] = None
        # A wake may be stale, or only tell of a hold. Neurons with no work would fill the host.
        for neuron in unloaded:
            if (found := resting.get(neuron)) and not (found.queue or found.is_behind):
                del self.activations[neuron]
        return list(asked)

    def _hand_over_posts(self) -> None:
        """Only to a neuron at rest, whose stored input has just been read, so that posts cannot starve it."""
        posted = self._between.posted
        oldest = islice((neuron for neuron in posted if neuron not in self._leaving), _NEURONS_READ_AT_ONCE)
        resting = self._load(neurons := list(oldest))
        for neuron in neurons:
            if activation := resting.get(neuron):
                activation.queue.append(posted[neuron])
                self._ready[activation] = None
            elif self.activations[neuron].buffer.row.halted:
                del posted[neuron]

    def _load(self, neurons: list[str]) -> dict[str, Activation]:
        """Returns those that can take new input."""
        loaded = self.activations
        # A halted one is read again, since it may have been resumed.
        unloaded = [n for n in neurons if not (a := loaded.get(n)) or (a.buffer.row.halted and a.is_at_rest)]
        if unloaded:
            rows = read_neurons(self.world.database.reader, unloaded)
            for neuron in unloaded:
                loaded.touch(
                    Activation(
                        self, self._environment, rows.get(neuron) or NeuronRow(neuron, type_of(neuron))
                    )
                )
        return {n: a for n in neurons if (a := loaded[n]).is_at_rest and not a.buffer.row.halted}

    def _is_crowded(self) -> bool:
        """Turns that await a call do not count, since only new turns can answer them."""
        turns = self.awaited_turns.values()
        return len(turns) > _AWAITED_TURNS_MAX < sum(not turn.neuron.waiters for turn in turns)

    def _pass_on_answers(self, neurons: list[str]) -> None:
        if callers := [n for n in neurons if n in self.activations and self.activations[n].waiters]:
            for neuron, request_id, answer in read_answers(self.world.database.reader, callers):
                if (waiter := self.activations[neuron].waiters.get(request_id)) and not waiter.done():
                    waiter.set_result(answer)

    def _run(self, asked: list[Activation]) -> None:
        now = self.world.clock.elapsed()
        is_awaited = now - self._asked_at < _OF_LATE_SECONDS
        self._slice_end = now + (_SLICE_SECONDS if is_awaited else _BULK_SLICE_SECONDS)
        ready, self._ready = self._ready, {}
        interrupted = None
        # Work under way goes before new work, which keeps less of it in memory. But it must not starve that.
        self._cycles += 1
        posted = self._between.posted if self._cycles % 4 else ()
        for activation in dict.fromkeys(
            (*asked, *([a for a in ready if a.id in posted] if posted else ()), *ready)
        ):
            activation.advance()
            if interrupted is None and activation in self._ready:
                interrupted = activation
        if interrupted:
            # It has had its share, and goes behind those that had none.
            self._ready[interrupted] = self._ready.pop(interrupted)

    async def _commit(self) -> list[Changes]:
        batch = {a: a.buffer.seal() for a in self._changed if not a.is_dropped}
        self._changed = []
        unsaved = dict(batch)
        try:
            return await self._write(batch, unsaved)
        finally:
            # If the commit landed after all, the reload sees it, or else the next commit is found stale.
            for activation in unsaved:
                self.drop(activation)

    async def _write(
        self, batch: dict[Activation, Changes], unsaved: dict[Activation, Changes]
    ) -> list[Changes]:
        """Takes those that it commits out of `unsaved`."""
        for _ in range(_COMMIT_ATTEMPTS):
            if not (batch := {a: changes for a, changes in batch.items() if not a.is_dropped}):
                break
            commit = self._assemble(list(batch.values()))
            try:
                await self.world.database.write(partial(write, commit=commit))
            except Stale:
                self._catch_up(commit)
            except Violation as violation:
                if len(parts := list(batch.items())) == 1:
                    await self._park(parts[0][0], violation)
                    break
                first, second = dict(parts[: len(parts) // 2]), dict(parts[len(parts) // 2 :])
                return await self._write(first, unsaved) + await self._write(second, unsaved)
            else:
                self._announce(commit)
                for activation in batch:
                    self._committed(activation)
                    del unsaved[activation]
                for changes in commit.changes:
                    for callback in changes.callbacks:
                        callback()
                return commit.changes
        return []

    async def _park(self, activation: Activation, violation: Violation) -> None:
        fix = "Remove that rule or mend the handler, and resume the neuron."
        reason = storable_text(f"The database refused what a turn wrote: {violation}. {fix}")
        await self.world.database.write(partial(interventions.park, neuron=activation.id, reason=reason))
        log.error("%s is parked, and keeps its data and its input. %s", activation.id, reason)

    def _assemble(self, batch: list[Changes]) -> Commit:
        commit = Commit(batch, [], set(), self._environment.members.revision, None, self.world.clock.now_us())
        for changes in batch:
            for delivery in changes.outgoing:
                if delivery.target:
                    commit.outgoing.append(delivery)
                    continue
                routed = self._routing.expand(delivery)
                commit.outgoing += routed
                commit.graph_revision = self._routing.revision
                if not routed:
                    commit.unrouted.add(delivery.id)
        return commit

    def _catch_up(self, stale: Commit) -> None:
        sql = self.world.database.reader
        members = read_members(sql)
        if members.revision != self._environment.members.revision:
            self._environment.set_members(members)
            doomed = list(self.activations)
        else:
            doomed = sorted(find_stale(sql, stale.changes))
        for neuron in doomed:
            if neuron in self.activations:
                self.drop(self.activations[neuron])
        if stale.graph_revision is not None:
            self._routing.reload()

    def _announce(self, commit: Commit) -> None:
        notices = self._notices
        woken = [delivery.target for delivery in commit.outgoing if delivery.ready_at <= delivery.at]
        due = [delivery.ready_at for delivery in commit.outgoing if delivery.ready_at > delivery.at]
        for changes in commit.changes:
            row = changes.neuron
            notices.committed.append(row.id)
            if may_be_overgrown(row, self.world.options.retention_of(row.type)):
                notices.overgrown.append(row.id)
            if changes.alarms or changes.kept:
                due += [alarm.ready_at for alarm in changes.alarms.values() if alarm]
                due += [delivery.retry_at for delivery in changes.kept if delivery.retry_at]
            for request, answer in changes.answers:
                if request.kind == CALL:
                    woken.append(request.source)
                else:
                    notices.outcomes.append((request.id, request.actor, answer.outcome))
        for neuron in dict.fromkeys(woken):
            if neuron in self.activations:
                self._woken[neuron] = None
            else:
                notices.wakes.append(neuron)
        if due:
            notices.due.append(min(due))

    def _committed(self, activation: Activation) -> None:
        activation.buffer.sealed = None
        if not activation.is_dropped:
            self.activations.touch(activation)
            if self._between.posted:
                self.notify()
            if activation.is_behind and activation.is_at_rest:
                self._woken[activation.id] = None

    async def _ring_alarms(self) -> None:
        """A neuron with a turn under way is left for later, since that turn may set the alarm."""
        rung, loaded = self._between.rung, self.activations
        alarms = [
            each for each in rung if not (a := loaded.get(each[0])) or (a.task is None and a.buffer.is_saved)
        ]
        for alarm in alarms:
            del rung[alarm]
        if alarms:
            now = self.world.clock.now_us()
            await self.world.database.write(partial(outbox.ring, alarms=alarms, now_us=now))
            self._notices.due.append(now)

    def _collect_published(self) -> None:
        if published := self._between.published:
            self._notices.published += published[: PUBLISHED_MAX - len(self._notices.published)]
            published.clear()

    def _unload(self) -> None:
        """Unload the neurons that are moving away, are idle, or are too many."""
        for neuron in list(self._leaving):
            if activation := self.activations.get(neuron):
                activation.queue.clear()
                if not activation.is_at_rest:
                    continue
                del self.activations[neuron]
            del self._leaving[neuron]
            if self._woken.pop(neuron, False) is None:
                self._notices.wakes.append(neuron)
            self._notices.released.append(neuron)
            if neuron in self._between.posted:
                self.notify()

        self.activations.unload_idle()
        self._woken |= dict.fromkeys(self.activations.shed_weight())
        if self.activations and self._idle_check is None:
            delay = self.world.options.idle_after / 2
            self._idle_check = asyncio.get_running_loop().call_later(delay, self._check_idle)

    def _check_idle(self) -> None:
        self._idle_check = None
        self.notify()

    def _take_notices(self) -> Notices:
        self._collect_published()
        notices, self._notices = self._notices, Notices()
        return notices
