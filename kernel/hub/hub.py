"""The one face of the hub. Nothing outside this folder touches its parts."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from brain.contracts.core.outcomes import Outcome
from brain.kernel.host.messages import Notices
from brain.kernel.hub.backpressure import Backpressure
from brain.kernel.hub.deletion import tell_of_deletion
from brain.kernel.hub.intake import Intake, Submission, Submitter
from brain.kernel.hub.leadership import Leadership
from brain.kernel.hub.placement.router import Router
from brain.kernel.hub.scheduler import Scheduler
from brain.kernel.hub.startup import reopen
from brain.kernel.hub.streams import Streams
from brain.kernel.hub.trimmer import Trimmer
from brain.kernel.store.maintenance import interventions
from brain.kernel.store.sql import Sql
from brain.kernel.store.turns import backlogs, outbox
from brain.kernel.transport import DRAIN_SECONDS, HostTransport
from brain.kernel.world import World


class Hub:
    def __init__(self, world: World, transport: HostTransport) -> None:
        self.world = world
        self._router = Router(world, transport, self._heard, lambda: self._scheduler.look_now())
        # Something was written that other gateways may wait for.
        self._on_news: Callable[[], None] = lambda: None
        self._intake = Intake(world, self._router, lambda: self._on_news())
        self._backpressure = Backpressure(world)
        self._scheduler: Scheduler = Scheduler(world, self._router, self._intake, self._backpressure)
        self._trimmer = Trimmer(world)
        self._streams = Streams(world.clock)
        self._watchers: dict[str | None, dict[asyncio.Event, None]] = defaultdict(dict)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Take input. Leaving the block stores what has been received."""
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(part.run()) for part in (self._intake, self._scheduler)]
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
            trimming = group.create_task(self._trimmer.run())
            yield
            trimming.cancel()

    @asynccontextmanager
    async def competing(self) -> AsyncIterator[Leadership]:
        """Claim the lead among the gateways of this database, and exchange hints with them."""
        leadership = Leadership(self.world, self._catch_up)
        self._on_news = leadership.note_news
        async with leadership.joined():
            yield leadership

    @property
    def is_leading(self) -> bool:
        return self._router.is_open

    def submit(self, submission: Submission) -> None:
        self._intake.submit(submission)
        self._scheduler.look_soon()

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

    def host_of(self, neuron: str) -> str | None:
        return (
            self._router.serving(neuron).name
            if self.is_leading and self.world.catalog.knows(neuron)
            else None
        )

    def describe_hosts(self) -> list[dict[str, Any]]:
        return self._router.describe()

    @property
    def actor_budget(self) -> int:
        return self._router.placer.budget

    @property
    def is_over_size(self) -> bool:
        return self._trimmer.is_over_budget

    def note_new_members(self) -> None:
        self._scheduler.look_now()
        self._on_news()

    async def change_neuron(self, act: interventions.Act, neuron: str) -> None:
        """Pause, resume or delete it."""
        tell = partial(tell_of_deletion, self.world)
        await self.intervene(lambda sql: interventions.change_neuron(sql, act, neuron, tell))

    def _catch_up(self) -> None:
        """Another gateway may have written something."""
        if self._router.is_open:
            self._scheduler.look_at(self.world.clock.now_us())
        else:
            self._intake.recover_outcomes()
            self._alert(list(self._watchers))

    async def intervene(self, work: Callable[[Sql], list[str]]) -> None:
        """Change neurons from outside their turns. The work returns their ids."""
        neurons = await self.world.database.write(work)
        for neuron in neurons:
            self._router.evict(neuron)
        self._router.wake(neurons)
        self._scheduler.look_soon()  # A host drops the wake of a neuron that it is releasing.
        self._alert([None, *neurons])
        self._on_news()

    async def wait_for_commit(self, neuron: str | None, seconds_max: float) -> None:
        """Until this neuron, or with None any, has committed. The hint may be lost, hence the limit."""
        committed = asyncio.Event()
        self._watchers[neuron][committed] = None
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds_max):
                    await committed.wait()
        finally:
            del self._watchers[neuron][committed]
            if not self._watchers[neuron]:
                del self._watchers[neuron]

    async def settle(self) -> None:
        while not await self._is_at_rest():
            await self.wait_for_commit(None, 0.05)
            await asyncio.sleep(0.002)
        await self._trimmer.trim_now()

    async def _is_at_rest(self) -> bool:
        """Hosts are asked before and after, since work may pass from one of them to the outbox and back."""
        if not self._is_settled() or None in (before := await self._router.progress()):
            return False
        return self._is_settled() and await self._router.progress() == before

    def _is_settled(self) -> bool:
        sql, now = self.world.database.reader, self.world.clock.now_us()

        def is_anything_due() -> bool:
            return (due := outbox.next_due(sql)) is not None and due <= now

        if not self._intake.is_empty or is_anything_due():
            return False
        after, held = "", None
        while targets := outbox.deliverable_targets(sql, now, after, 1):
            (after,) = targets
            if not self.world.catalog.knows(after):
                after = after.partition("/")[0] + "/\U0010ffff"
                continue
            held = held or backlogs.read_held(sql)
            if (after, outbox.EVERYONE) not in held or outbox.read_page(sql, targets, now)[0]:
                return False
        # Only held neurons have input. Those that they wait for cannot move, or have only just drained.
        if held and not self._backpressure.holds_stand(held):
            return False
        now = self.world.clock.now_us()
        return not is_anything_due()

    def _heard(self, notices: Notices) -> None:
        for request_id, actor, outcome in notices.outcomes:
            self._intake.answer(request_id, actor, Outcome(*outcome))
        for name, item in notices.published:
            self._streams.publish(name, item)
        if notices.due:
            self._scheduler.look_at(min(notices.due))
        if notices.committed:
            self._scheduler.look_soon()
            self._trimmer.suspect(notices.overgrown)
            self._on_news()
            if self._watchers:
                self._alert([None, *notices.committed])

    def _alert(self, neurons: list[str | None]) -> None:
        for neuron in neurons:
            for committed in self._watchers.get(neuron, ()):
                committed.set()
