"""The one face of the hub. Nothing outside this folder touches its parts."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from brain.contracts.core.ids import type_of
from brain.contracts.core.outcomes import Outcome
from brain.contracts.graph import GRAPH
from brain.kernel.host.deletion import tell_of_deletion
from brain.kernel.host.messages import Notices
from brain.kernel.hub.backpressure import Backpressure
from brain.kernel.hub.catch_up import CatchUp
from brain.kernel.hub.expiry import Expiry
from brain.kernel.hub.intake import Intake, Submission, Submitter
from brain.kernel.hub.leadership import Leadership
from brain.kernel.hub.placement.router import Router
from brain.kernel.hub.scheduler import Scheduler
from brain.kernel.hub.startup import reopen
from brain.kernel.hub.streams import Streams
from brain.kernel.hub.sweeper import Sweeper
from brain.kernel.hub.table_trimmer import WARNING_SHARE, size_warning
from brain.kernel.hub.trimmer import Trimmer
from brain.kernel.store.journals import retention
from brain.kernel.store.maintenance import interventions
from brain.kernel.store.sql import Sql, Stale
from brain.kernel.store.turns import outbox
from brain.kernel.transport import DRAIN_SECONDS, HostTransport
from brain.kernel.world import World


class Hub:
    def __init__(self, world: World, transport: HostTransport) -> None:
        self.world = world
        self._router = Router(world, transport, self._heard, lambda: self._sweeper.look_now())
        # Something was written that other gateways may wait for.
        self._on_news: Callable[[], None] = lambda: None
        self._intake = Intake(world, self._router, lambda: self._on_news())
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
        self._watchers: dict[str | None, dict[asyncio.Event, None]] = defaultdict(dict)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Take input. Leaving the block stores what has been received."""
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(part.run()) for part in (self._intake, self._scheduler, self._sweeper)]
            yield
            with suppress(TimeoutError):
                async with asyncio.timeout(DRAIN_SECONDS):
                    while not self._intake.is_empty:
                        await asyncio.sleep(0.01)
            for task in tasks:
                task.cancel()

    @asynccontextmanager
    async def leading(self) -> AsyncIterator[None]:
        """Run the hosts as well, inside `running`."""
        await reopen(self.world)
        async with self._router.open(), asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(part.run()) for part in (self._trimmer, self._expiry, self._catching_up)
            ]
            yield
            for task in tasks:
                task.cancel()

    @asynccontextmanager
    async def competing(self) -> AsyncIterator[Leadership]:
        """Claim the lead among the gateways of this database, and exchange hints with them."""
        leadership = Leadership(self.world, self._hear_peers)
        self._on_news = leadership.note_news
        async with leadership.joined():
            yield leadership

    @property
    def is_leading(self) -> bool:
        return self._router.is_open

    def submit(self, submission: Submission) -> None:
        self._intake.submit(submission)
        self._sweeper.look_soon()

    def forget(self, submitter: Submitter) -> None:
        """Its input still counts. It only hears no more."""
        self._intake.forget(submitter)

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

    def _note_expired(self, told: list[str]) -> None:
        self._wake(told)
        self._trimmer.note_erasure()

    async def _hear_peers(self) -> None:
        """Another gateway may have written something."""
        if self._router.is_open:
            await self._sweeper.wake_newest()
        else:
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
        self, neuron: str | None, seconds_max: float, look: Callable[[], Awaitable[Any]] | None = None
    ) -> Any:
        """Until this neuron, or with None any, has committed. The hint may be lost, hence the limit.

        `look` runs first, and no commit during it is missed. What it finds is returned with no wait.
        """
        committed = asyncio.Event()
        self._watchers[neuron][committed] = None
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
        for name, item in notices.published:
            self._streams.publish(name, item)
        if notices.due:
            self._scheduler.look_at(min(notices.due))
        if notices.committed:
            self._commits += 1
            self._sweeper.look_soon()
            self._trimmer.suspect(notices.overgrown)
            self._expiry.note_commits(notices.committed)
            self._catching_up.note_commits(notices.committed)
            if notices.has_erased:
                self._trimmer.note_erasure()
            self._on_news()
            if self._watchers:
                self._alert([None, *notices.committed])

    def _alert(self, neurons: list[str | None]) -> None:
        for neuron in neurons:
            for committed in self._watchers.get(neuron, ()):
                committed.set()
