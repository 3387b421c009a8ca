"""One host, whether it serves one neuron or a million. Its whole life is this cycle:

    read     what the outbox holds for the neurons that were woken, and for those that scripts ask
    run      their turns, for a slice of time that their types share
    commit   all of it in one transaction
    tell     the hub what follows: outcomes for scripts, and neurons to wake

Nothing waits for more work to arrive. Batches form by themselves while a commit is being synced.
A host assumes nothing about which neurons are its own, and may be killed at any point.

It starts no new batch while it commits. Batches would get smaller, the commit's thread would compete for the
interpreter's lock, and on SQLite a handler could keep the write lock from being given back.
"""

from __future__ import annotations

import asyncio
import pickle
from collections.abc import Mapping
from functools import partial
from typing import Any

from brain.kernel.api import Own
from brain.kernel.delivery import POST, Delivery
from brain.kernel.host import unawaited
from brain.kernel.host.activation import Activation
from brain.kernel.host.activation_cache import ActivationCache
from brain.kernel.host.committer import Committer
from brain.kernel.host.environment import Environment
from brain.kernel.host.inbox import Inbox
from brain.kernel.host.lanes import Lanes
from brain.kernel.host.messages import Notices, Orders, PendingNotices
from brain.kernel.host.outside import PUBLISHED_MAX, BetweenTurns
from brain.kernel.host.quarantine import Quarantine
from brain.kernel.host.reads import ScriptReads, StoredReads
from brain.kernel.host.snapshots import Snapshots
from brain.kernel.host.threads import Threads
from brain.kernel.host.turn import Turn
from brain.kernel.host.unloader import Unloader
from brain.kernel.log import log
from brain.kernel.store.sql import StoreUnavailable, Unreachable
from brain.kernel.store.turns import outbox
from brain.kernel.store.turns.commit import Changes
from brain.kernel.world import World

# How long turns may run before what they did is committed: briefly, if scripts have been waiting of late.
_SLICE_SECONDS = 0.025
_BULK_SLICE_SECONDS = 0.1
# A host for busy types holds up no others, and its turns are so slow that a slice has few of them.
_BUSY_SLICE_SECONDS = 0.4
_BUSY_SLICE_TURNS = 200
_OF_LATE_SECONDS = 1.0
_ROUNDS_BETWEEN_CYCLES = 6
_OUTAGE_PAUSE_SECONDS = 0.25


class Host:
    def __init__(self, world: World, overrides: Mapping[Any, Any] | None = None) -> None:
        self.world = world
        self.activations = ActivationCache(world)
        self._quarantine = Quarantine(world.clock, self.next_commit, self.notify)
        self._between = BetweenTurns(world, self.notify, self.activations.unload)
        self._environment = Environment(world, overrides or {}, self._quarantine, self._between, self.wake)
        self._resources = self._environment.resources
        self._cycles = 0
        self._cut_off_at: float | None = None
        self._drain_seconds = 0.0
        self.blocking: Turn | None = None
        self.awaited_turns: dict[asyncio.Task[None] | None, Turn] = {}
        self._threads: dict[str, Threads] = {}
        self.lanes = Lanes[Activation](world.clock, self._excuse_awaited_turns)
        self._notices = notices = PendingNotices()
        environment, activations = self._environment, self.activations
        self._inbox = Inbox(
            world, activations, self.lanes, partial(Activation, self, environment), self.look_for_reads
        )
        self._leaving = self._inbox.leaving
        self._committer = Committer(self, environment, activations, self._inbox, notices)
        self._snapshots = Snapshots(self, environment, self._committer.follow_members, self._resume)
        self._unloader = Unloader(self, environment, activations, self._snapshots, self._inbox, notices)
        self._script_reads = ScriptReads(self, world, self._snapshots, notices)
        self._stored_reads = StoredReads(self, world, self._snapshots)
        self._asked_at = -_OF_LATE_SECONDS
        self._is_closing = self._is_for_busy_types = False

        self._offers: list[tuple[list[Delivery], asyncio.Future[Notices]]] = []
        self._guest_offers: list[tuple[list[Delivery], asyncio.Future[Notices]]] = []
        self._commit_waiters: list[asyncio.Future[None]] = []
        self._has_work = asyncio.Event()

    async def exchange(self, packed_orders: bytes) -> bytes:
        """If the orders offer asks, it returns after the commit that had the chance to settle them."""
        orders = Orders.unpack(packed_orders)
        self._environment.own_neuron, self._is_for_busy_types = orders.own, orders.is_for_busy_types
        if orders.deaths:
            self._quarantine.begin(orders.deaths)
        if orders.reshuffled:
            self.activations.unload_resting()
        for neuron in orders.wakes:
            self._inbox.wake(neuron)
        self._unloader.handovers |= dict.fromkeys(orders.handovers)
        for neuron in orders.releases:
            self._leaving[neuron] = None
            # While it waits to move, this order stands for a wake.
            if (activation := self.activations.get(neuron)) and activation.task and activation.type.read_only:
                self.look_for_reads(activation)
        self.notify()
        if not orders.asks:
            return Notices().pack()
        self._asked_at = self.world.clock.elapsed()
        answered: asyncio.Future[Notices] = asyncio.get_running_loop().create_future()
        self._offers.append((orders.asks, answered))
        return (await answered).pack()

    async def offer(self, packed_orders: bytes) -> bytes:
        """Asks from a gateway that does not lead. It hears only what has become of those."""
        answered: asyncio.Future[Notices] = asyncio.get_running_loop().create_future()
        self._asked_at = self.world.clock.elapsed()
        self._guest_offers.append((Orders.unpack(packed_orders).asks, answered))
        self.notify()
        return (await answered).pack()

    async def read(self, packed_orders: bytes) -> bytes:
        """Scripts' read-only asks. They wait for no cycle."""
        reads, outcomes = Orders.unpack(packed_orders).asks, []
        self._asked_at = self.world.clock.elapsed()
        if self._quarantine.is_on:
            return Notices(unread=[read.id for read in reads]).pack()
        if not self._is_closing:
            outcomes = await self._script_reads.answer(reads)
            self._unloader.check_idle_later()
        return Notices(read=outcomes).pack()

    async def listen(self) -> bytes:
        """Waits for notices that no exchange has carried."""
        await self._notices.wait()
        return self._take_notices().pack()

    async def run(self) -> None:
        unawaited.watch(asyncio.get_running_loop())
        try:
            while True:
                await self._has_work.wait()
                self._has_work.clear()
                began = self.world.clock.elapsed()
                await self._cycle()
                # Replies leave first. A call from the hub takes several rounds, and each would wait a cycle.
                is_long = self.world.clock.elapsed() - began > _SLICE_SECONDS
                for _ in range(_ROUNDS_BETWEEN_CYCLES if is_long else 1):
                    await asyncio.sleep(0)
        finally:
            for part in (self._unloader, self._script_reads, self._stored_reads):
                part.cancel()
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
        if not self._is_closing:
            self._is_closing = True
            for activation in self.activations.values():
                activation.withdraw(lambda queued: queued.kind != POST)
            self._drain_seconds = max((each.stop() for each in self._resources.backgrounds), default=0.0)
        return self._drain_seconds

    async def neurons_at_work(self) -> list[str]:
        """It stops, and says which neurons no other host should start on yet."""
        await self.stop()
        in_turn = (a.id for a in self.activations.values() if not (a.is_at_rest or a.waiters))
        return [*in_turn, *self._between.posted, *self._resources.neurons_at_work()]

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
        self._inbox.wake(neuron)
        self.notify()

    def has_changes(self, activation: Activation) -> None:
        self._committer.changed.append(activation)
        self._has_work.set()

    def next_commit(self) -> asyncio.Future[None]:
        """Done when all the changes so far have been committed or discarded."""
        waiter = asyncio.get_running_loop().create_future()
        self._commit_waiters.append(waiter)
        self.notify()
        return waiter

    def may_start_turn(self, activation: Activation) -> bool:
        if (
            activation.is_dropped
            or activation.id in self._leaving
            or activation.id in self._snapshots.holding
        ):
            return False
        if self.world.clock.elapsed() < self.lanes.deadline and not self._quarantine.is_occupied:
            return True
        activation.lane.ready[activation] = activation.weight
        return False

    def _resume(self, neuron: str) -> None:
        if (activation := self.activations.get(neuron)) and activation.queue:
            activation.lane.ready[activation] = activation.weight
        self.wake(neuron)

    def look_for_reads(self, activation: Activation) -> None:
        self._stored_reads.look_soon(activation)

    def is_giving_up(self, activation: Activation) -> bool:
        return self._is_closing or activation.id in self._leaving

    def threads_of(self, neuron_type: str) -> Threads:
        def charge(seconds: float) -> None:
            self.lanes.charge(self.lanes[neuron_type], seconds)
            self.notify()  # A cycle reports it.

        if neuron_type not in self._threads:
            self._threads[neuron_type] = Threads(neuron_type, self.world.threads_per_type, charge)
        return self._threads[neuron_type]

    def drop(self, activation: Activation) -> None:
        """Forget a neuron, with all that it has not committed. The hub decides where it goes on."""
        if not activation.is_dropped:
            activation.is_dropped = True
            del self.activations[activation.id]
            if activation.task:
                activation.task.cancel()
            self._notices.next.wakes.append(activation.id)
            if activation.id in self._between.posted:
                self.notify()

    def move(self, activation: Activation, placement: Own) -> None:
        self._notices.next.placed.append((activation.id, pickle.dumps(placement)))
        self.drop(activation)

    async def _cycle(self) -> None:
        offers, self._offers = self._offers, []
        guests, self._guest_offers = self._guest_offers, []
        asks = [ask for offered, _ in offers for ask in offered]
        asks += [ask for offered, _ in guests for ask in offered if ask.target in self.activations]
        committed: list[Changes] = []
        waiters: list[asyncio.Future[None]] = []
        taken: set[str] = set()
        cut_off_at, self._cut_off_at = self._cut_off_at or self.world.clock.elapsed(), None
        try:
            self._inbox.pass_on_answers()
            asked = [] if self._is_closing else self._inbox.read([] if self._quarantine.is_on else asks)
            if self._between.posted:
                self._inbox.hand_over(self._between.posted)
            self._run(asked)
            await asyncio.sleep(0)  # An async handler that never suspends ends here, and joins this commit.
            for activation in asked:
                # Whatever did not get its turn goes back to the hub, which stores it.
                activation.withdraw(lambda queued: queued.row is None and queued.kind != POST)
            waiters, self._commit_waiters = self._commit_waiters, []
            for changes in (committed := await self._committer.commit()):
                if asks:
                    taken.update(delivery.id for delivery in (*changes.settled, *changes.kept))
            if self._between.rung:
                await self._ring_alarms()
        except StoreUnavailable as outage:
            log.warning("The database failed, so uncommitted turns will run again: %s", outage)
            if isinstance(outage, Unreachable):
                self._cut_off_at = cut_off_at
                self._notices.next.cut_off_seconds = self.world.clock.elapsed() - cut_off_at
            await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)
            self.notify()
        self._unloader.unload()
        self._collect_published()
        self._notices.next.load = self.lanes.report() or self._notices.next.load
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
        for offered, answered in offers:
            if not answered.done():
                self._notices.next.taken = [ask.id for ask in offered if ask.id in taken]
                answered.set_result(self._take_notices())
        for offered, answered in guests:
            if not answered.done():
                answered.set_result(_outcomes_of({ask.id for ask in offered} & taken, committed))
        self._notices.announce()
        may_run, may_read = not self._quarantine.is_occupied, not self._is_closing
        if any((may_run and lane.ready) or (may_read and lane.may_read) for lane in self.lanes.values()):
            self.notify()

    def _run(self, asked: list[Activation]) -> None:
        with_work = (lane for lane in self.lanes.values() if lane.ready)
        # Work under way goes before new work, which keeps less of it in memory. But it must not starve that.
        self._cycles += 1
        posted = self._between.posted if self._cycles % 4 else ()
        for lane in self.lanes.share(self._slice_seconds(), with_work):
            ready = lane.ready
            first = (
                *(a for a in asked if a.lane is lane),
                *([a for a in ready if a.id in posted] if posted else ()),
            )
            self.lanes.enter(lane)
            for activation in dict.fromkeys((*first, *ready)):
                del ready[activation]
                activation.advance()
                if activation in ready:  # The slice is over. This one now stands behind those that had none.
                    lane.shortfalls += 1
                    break
            self.lanes.leave(lane)

    def _slice_seconds(self) -> float:
        if self.world.clock.elapsed() - self._asked_at < _OF_LATE_SECONDS:
            return _SLICE_SECONDS
        wanted = _BUSY_SLICE_TURNS * self.lanes.seconds_per_input if self._is_for_busy_types else 0
        return min(max(wanted, _BULK_SLICE_SECONDS), _BUSY_SLICE_SECONDS)

    def _excuse_awaited_turns(self, seconds: float) -> None:
        culprit = asyncio.current_task()
        for task, turn in self.awaited_turns.items():
            if task is not culprit:
                turn.excuse(seconds)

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
            self._notices.next.due.append(now)

    def _collect_published(self) -> None:
        if published := self._between.published:
            self._notices.next.published += published[: PUBLISHED_MAX - len(self._notices.next.published)]
            published.clear()

    def _take_notices(self) -> Notices:
        self._collect_published()
        return self._notices.take()


def _outcomes_of(taken: set[str], committed: list[Changes]) -> Notices:
    answers = (each for changes in committed for each in changes.answers)
    return Notices(sorted(taken), [(ask.id, ask.actor, a.outcome) for ask, a in answers if ask.id in taken])
