"""The one face of the hub. Nothing outside this folder touches its parts."""

from __future__ import annotations

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial
from typing import Any

from brain.contracts.core.errors import Unavailable
from brain.contracts.core.ids import type_of
from brain.contracts.core.outcomes import Outcome
from brain.contracts.graph import GRAPH
from brain.kernel.delivery import Delivery
from brain.kernel.host.deletion import tell_of_deletion
from brain.kernel.host.messages import Notices
from brain.kernel.hub.backpressure import Backpressure
from brain.kernel.hub.catch_up import CatchUp
from brain.kernel.hub.expiry import Expiry
from brain.kernel.hub.intake import Intake
from brain.kernel.hub.leadership import Leadership
from brain.kernel.hub.peers import Peers
from brain.kernel.hub.placement.link import FULL_OFFER
from brain.kernel.hub.placement.router import Router
from brain.kernel.hub.placement.shortcuts import Shortcuts
from brain.kernel.hub.scheduler import Scheduler
from brain.kernel.hub.startup import reopen
from brain.kernel.hub.streams import Streams
from brain.kernel.hub.submission import Submission, Submitter
from brain.kernel.hub.sweeper import Sweeper
from brain.kernel.hub.table_trimmer import WARNING_SHARE, size_warning
from brain.kernel.hub.trimmer import Trimmer
from brain.kernel.log import log
from brain.kernel.store import gateways
from brain.kernel.store.journals import retention
from brain.kernel.store.maintenance import interventions
from brain.kernel.store.sql import Sql, Stale, StoreUnavailable
from brain.kernel.store.turns import outbox
from brain.kernel.transport import DRAIN_SECONDS, HostTransport
from brain.kernel.world import World

# About what an ask takes in client and gateway together, and in the commit itself.
_ASK_SECONDS = 0.0001


class Hub:
    def __init__(self, world: World, transport: HostTransport, gateway_id: str = "") -> None:
        self.world = world
        self.peers = Peers(world, gateway_id, self._note_peers)
        self._leadership: Leadership | None = None
        self._router = Router(world, transport, self._heard, lambda: self._sweeper.look_now())
        # Something was written that other gateways may wait for.
        self._on_news: Callable[[], None] = lambda: None
        self._shortcuts = Shortcuts(transport, self._heard)
        self._intake = Intake(world, self._router, self._shortcuts, self._note_stored)
        self._backpressure = Backpressure(world)
        self._scheduler = Scheduler(world, self._router, lambda: self._sweeper.look_soon())
        self._sweeper: Sweeper = Sweeper(
            world, self._router, self._intake, self._backpressure, self._scheduler.look_now
        )
        self._catching_up = CatchUp(world, self._wake, lambda: self._router.evict(GRAPH))
        self._trimmer = Trimmer(world, self._catching_up.source_types)
        self._expiry = Expiry(world, self._note_expired)
        self._streams = Streams(world.clock)
        self._commits = 0
        self._commit_seconds = 0.0  # About the least that one has taken of late.
        # By neuron, each with whether it waits only for outgoing entries.
        self._watchers: dict[str | None, dict[asyncio.Event, bool]] = defaultdict(dict)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Take input. Leaving the block stores what has been received."""
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(part.run()) for part in (self._intake, self._scheduler, self._sweeper)]
            try:
                yield
                with suppress(TimeoutError):
                    async with asyncio.timeout(DRAIN_SECONDS):
                        while not self._intake.is_empty:
                            await asyncio.sleep(0.01)
            finally:
                self._shortcuts.follow("null")
            for task in tasks:
                task.cancel()

    @asynccontextmanager
    async def competing(self, *, expects_leader: bool = False) -> AsyncIterator[Leadership]:
        """Claim the lead among the gateways of this database, and exchange hints with them."""
        self._leadership = Leadership(
            self.world, self.peers, self._hear_peers, self._router.describe_placement
        )
        self._on_news, leadership = self._leadership.note_news, self._leadership
        self._router.reached_seconds = lambda: leadership.reached_seconds
        async with self._leadership.joined(expects_leader=expects_leader):
            yield self._leadership

    def hosting(self) -> AbstractAsyncContextManager[None]:
        """Start the hosts, inside `running`. A standby has them ready, so that it takes over at once."""
        return self._router.running()

    async def wait_for_hosts(self) -> None:
        await self._router.wait_for_hosts()

    @asynccontextmanager
    async def leading(self, on_resigned: Callable[[], None] = lambda: None) -> AsyncIterator[None]:
        """Give the hosts work, once inside each `hosting`.

        Leaving the block hands the neurons over and lets the work under way end, unless an error is why.
        """
        await reopen(self.world)
        await self.announce("leader")
        await self._router.open()
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(part.run()) for part in (self._trimmer, self._expiry, self._catching_up)
            ]
            await self._router.wait_for_hosts()
            yield
            for task in tasks:
                task.cancel()
        if self._leadership and not self.peers.of_other_releases:
            with suppress(StoreUnavailable, TimeoutError):
                async with asyncio.timeout(1):
                    await self.peers.read()
            if self.peers.of_other_releases:
                # It has only just come, so the input under way is in a form that it may not understand.
                await asyncio.sleep(0.1)

        async def hand_over(kept: list[str]) -> None:
            if self._leadership:
                await self.peers.announce("leaving", kept)
                if self._leadership.is_competing:
                    await self.peers.read()
                    await self._leadership.resign()
                    on_resigned()

        await self._router.close(hand_over)

    async def announce(self, role: gateways.Role) -> None:
        """Tell the other gateways, and read what they tell."""
        while self._leadership:
            try:
                await self.peers.announce(role, [])
                return await self.peers.read()
            except StoreUnavailable as outage:
                log.warning("The database failed, so the start waits: %s", outage)
                await asyncio.sleep(0.25)
        return None

    async def check_health(self) -> None:
        """Raises `StoreUnavailable` unless it can commit, and `Unavailable` if it leads in name only."""
        await self.world.database.write(gateways.probe)
        if self.is_leading and not self._router.can_commit:
            raise Unavailable("No actor can start, or reach the database. See the output of `brain up`.")
        if self._leadership and self.is_leading:
            await self._leadership.claim()
            if not self._leadership.is_leading:
                raise Unavailable("Another gateway has taken the lead from this one.")

    @property
    def is_leading(self) -> bool:
        return self._router.is_open

    def submit(self, submission: Submission) -> None:
        self._intake.submit(submission)
        self._sweeper.look_soon()

    def forget(self, submitter: Submitter) -> None:
        """Its input still counts. It only hears no more."""
        self._intake.forget(submitter)

    def forget_one(self, request: Submission) -> None:
        self._intake.forget_one(request)

    def gains_by_halves(self, asks: int) -> bool:
        """With two batches, client and gateway work on one while a host has the other. It costs a commit."""
        return asks >= 2 * FULL_OFFER and self._commit_seconds < asks * _ASK_SECONDS

    def is_read(self, delivery: Delivery) -> bool:
        return self._intake.is_read(delivery)

    @property
    def congested(self) -> list[str]:
        """The neurons that have so much waiting that their senders must wait."""
        return self._backpressure.congested

    def watch_congestion(self, on_change: Callable[[], None]) -> None:
        self._backpressure.watchers[on_change] = None

    def unwatch_congestion(self, on_change: Callable[[], None]) -> None:
        self._backpressure.watchers.pop(on_change, None)

    def publish(self, stream: str, item: Any) -> None:
        self._streams.publish(stream, item)

    async def read_stream(self, name: str, cursor: int | None, seconds_max: float) -> tuple[int, list[Any]]:
        return await self._streams.read(name, cursor, seconds_max)

    def placement_of(self, neuron_type: str) -> str | None:
        """None if the type's module is not running."""
        placement = self._router.placer.placements.get(neuron_type)
        return type(placement).__name__.lower() if placement else None

    def is_packed(self, neuron_type: str) -> bool:
        return neuron_type in self._router.placer.packed

    def is_busy(self, neuron_type: str) -> bool:
        """Whether its turns took so much of a shared actor's time that it runs on others."""
        return self._router.busy.serves(neuron_type)

    @property
    def waiting_for_actors(self) -> tuple[dict[str, int], str | None]:
        """By type, how many neurons wait for an actor of their own. And what is lacking, if anything."""
        return self._router.waiting.counts(), self._router.capacity.lack

    def host_of(self, neuron: str) -> str | None:
        is_served = self.is_leading and self.world.catalog.knows(neuron) and self._router.has_host(neuron)
        return self._router.serving(neuron).name if is_served else None

    def describe_hosts(self) -> list[dict[str, Any]]:
        return self._router.describe()

    @property
    def actor_budget(self) -> int:
        return self._router.placer.budget

    @property
    def is_over_size(self) -> bool:
        return self._trimmer.is_over_budget

    def describe_table(self, name: str, used_bytes: int) -> dict[str, Any]:
        """What bounds it, and a warning if it is near that."""
        retention, size = (
            self._trimmer.tables.retentions[name],
            self._trimmer.tables.size_of(name, used_bytes),
        )
        warning = size_warning(name, used_bytes, size) if size and used_bytes > WARNING_SHARE * size else None
        return {
            "size": size,
            "age": retention.age,
            "follows_journal": retention.follows_journal,
            "warning": warning,
        }

    def note_new_members(self) -> None:
        self._sweeper.look_now()
        self._on_news()

    async def change_neuron(self, act: interventions.Act, neuron: str) -> None:
        """Pause, resume or delete it."""

        def shorten_journals(sql: Sql) -> bool:
            return not interventions.is_done(sql, act.id) and retention.forget_some(sql, neuron)

        with suppress(Stale):  # The trimmer is at it too.
            while act.verb == "delete" and await self.world.database.write(shorten_journals):
                await asyncio.sleep(0.002)
        tell = partial(tell_of_deletion, self.world)
        await self.intervene(lambda sql: interventions.change_neuron(sql, act, neuron, tell))
        if act.verb == "delete":
            await self._trimmer.tables.purge()

    def _wake(self, neurons: list[str]) -> None:
        self._router.wake(neurons)
        self._sweeper.look_soon()

    def _note_stored(self) -> None:
        self._sweeper.look_soon()
        self._on_news()

    def _note_expired(self, told: list[str]) -> None:
        self._wake(told)
        self._trimmer.note_erasure()

    def _note_peers(self, released: set[str]) -> None:
        self._router.kept_elsewhere, leader = self.peers.kept, self.peers.leader
        self._shortcuts.follow(leader.hosts if leader and self.peers.role != "leader" else "null")
        if released:
            self._scheduler.look_now()
            self._wake(sorted(released))
        if self._leadership:
            self._leadership.note_peers()

    async def _hear_peers(self) -> None:
        """Another gateway may have written something."""
        if self._router.is_open:
            await self._sweeper.wake_newest()
        if not self._router.is_open or self.peers.has_leaving:
            await self._intake.recover_outcomes()
            self._alert(list(self._watchers))

    async def intervene(self, work: Callable[[Sql], list[str]]) -> None:
        """Change neurons from outside their turns. The work returns their ids."""
        neurons = await self.world.database.write(work)
        for neuron in neurons:
            self._router.evict(neuron)
        self._router.wake(neurons)
        self._sweeper.look_soon()  # A host drops the wake of a neuron that it is releasing.
        self._alert([None, *neurons])
        self._on_news()

    async def wait_for_commit(
        self,
        neuron: str | None,
        seconds_max: float,
        look: Callable[[], Awaitable[Any]] | None = None,
        *,
        with_output: bool = False,
    ) -> Any:
        """Until this neuron, or with None any, has committed. The hint may be lost, hence the limit.

        `look` runs first, and no commit during it is missed. What it finds is returned with no wait.
        """
        committed = asyncio.Event()
        self._watchers[neuron][committed] = with_output
        try:
            if look and (found := await look()) is not None:
                return found
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds_max):
                    await committed.wait()
            return None
        finally:
            del self._watchers[neuron][committed]
            if not self._watchers[neuron]:
                del self._watchers[neuron]

    async def settle(self) -> None:
        self._scheduler.look_now()  # The clock may have been set.
        while True:
            began, commits = self.world.clock.elapsed(), self._commits
            if await self._is_at_rest():
                return await self._trimmer.trim_now()
            self._sweeper.look_soon()
            await asyncio.sleep(0.002 + min(4 * (self.world.clock.elapsed() - began), 0.25))
            if commits == self._commits:
                await self.wait_for_commit(None, 0.05)

    async def _is_at_rest(self) -> bool:
        """Hosts are asked before and after, since work may pass from one of them to the outbox and back."""
        if not await self._is_settled() or None in (before := await self._router.progress()):
            return False
        return await self._is_settled() and await self._router.progress() == before

    async def _is_settled(self) -> bool:
        if not (self._intake.is_empty and await self.world.database.scan(self._has_nothing_to_deliver)):
            return False
        return await self._catching_up.is_done()

    def _has_nothing_to_deliver(self, sql: Sql) -> bool:
        def is_anything_due() -> bool:
            return (due := outbox.next_due(sql)) is not None and due <= self.world.clock.now_us()

        def is_anything_deliverable() -> bool:
            after = ""
            while targets := outbox.deliverable_targets(sql, self.world.clock.now_us(), after, 1):
                if self.world.catalog.knows(targets[0]):
                    return True
                after = type_of(targets[0]) + "/\U0010ffff"
            return False

        # Holds are judged before the last look, since they may be lifted meanwhile.
        return not (
            is_anything_due()
            or is_anything_deliverable()
            or not self._backpressure.holds_stand(sql)
            or is_anything_deliverable()
            or is_anything_due()
        )

    def _heard(self, notices: Notices) -> None:
        for request_id, actor, outcome in notices.outcomes:
            self._intake.answer(request_id, actor, Outcome(*outcome))
        self._intake.reads.heard(notices)
        for name, item in notices.published:
            self._streams.publish(name, item)
        if notices.due:
            self._scheduler.look_at(min(notices.due))
        if notices.committed:
            self._commits += 1
            self._commit_seconds = min(notices.commit_seconds, 1.05 * self._commit_seconds or math.inf)
            self._sweeper.look_soon()
            self._trimmer.suspect(notices.overgrown)
            self._expiry.note_commits(notices.committed)
            self._catching_up.note_commits(notices.committed)
            if notices.has_erased:
                self._trimmer.note_erasure()
            self._on_news()
            if self._watchers:
                self._alert([None, *notices.committed], has_output=False)
                self._alert(notices.with_output)

    def _alert(self, neurons: Iterable[str | None], *, has_output: bool = True) -> None:
        for neuron in neurons:
            if neuron in self._watchers:
                for committed, needs_output in self._watchers[neuron].items():
                    if has_output or not needs_output:
                        committed.set()
