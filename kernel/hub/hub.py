"""The hub's parts, wired together."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress

from brain.contracts.core.entries import to_microseconds
from brain.contracts.core.outcomes import Outcome
from brain.contracts.core.synapse import Restored
from brain.kernel.api import NEXT_START, Started
from brain.kernel.delivery import CLIENT, SEND, Delivery, stored_values
from brain.kernel.graph.routes import declared_routes
from brain.kernel.host.messages import Notices
from brain.kernel.hub.backpressure import Pressure
from brain.kernel.hub.intake import Intake
from brain.kernel.hub.placement.router import DRAIN_SECONDS, Router
from brain.kernel.hub.scheduler import Keeper
from brain.kernel.hub.streams import Streams
from brain.kernel.hub.trimmer import Trimmer
from brain.kernel.identity import WORKSPACE
from brain.kernel.store.maintenance import interventions, restoring
from brain.kernel.store.maintenance.setup import prepare
from brain.kernel.store.sql import Sql, StoreUnavailable
from brain.kernel.store.turns import backlogs, outbox
from brain.kernel.transport import Transport
from brain.kernel.world import World, log


def prepare_database(world: World) -> None:
    declared = [
        route.connection.model_dump(include={"connection_id", "source", "alias", "target", "transform"})
        | {"module": module}
        for module, route in declared_routes(world.catalog)
    ]
    catalog = world.catalog
    types = [{"type": t, "owner": catalog.owner, "contract": catalog.contract_of(t)} for t in catalog.types]
    prepare(world.database, catalog.modules.values(), declared, types)


class Hub:
    def __init__(self, world: World, transport: Transport) -> None:
        self.world = world
        self.router = Router(world, transport, self._heard, lambda: self.keeper.look_now())
        # Something was written that other gateways may wait for.
        self.on_news: Callable[[], None] = lambda: None
        self.intake = Intake(world, self.router, lambda: self.on_news())
        self.pressure = Pressure(world)
        self.keeper: Keeper = Keeper(world, self.router, self.intake, self.pressure)
        self.trimmer = Trimmer(world)
        self.streams = Streams(world.clock)
        self._watchers: dict[str | None, dict[asyncio.Event, None]] = defaultdict(dict)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Take input. Leaving the block stores what has been received."""
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(part.run()) for part in (self.intake, self.keeper)]
            yield
            with suppress(TimeoutError):
                async with asyncio.timeout(DRAIN_SECONDS):
                    while not self.intake.is_empty:
                        await asyncio.sleep(0.01)
            for task in tasks:
                task.cancel()

    @asynccontextmanager
    async def leading(self) -> AsyncIterator[None]:
        """Run the hosts as well, inside `running`."""
        await self._reopen()
        async with self.router.open(), asyncio.TaskGroup() as group:
            trimming = group.create_task(self.trimmer.run())
            yield
            trimming.cancel()

    async def _reopen(self) -> None:
        """What must come before any turn: parked neurons get to try the new code, and a restore is told."""
        types = self.world.catalog.types
        listeners = [alias for alias, found in types.items() if Restored.__alias__ in found.handlers]

        def work(sql: Sql) -> None:
            interventions.unpark(sql, list(types))
            outbox.bring_forward(sql, to_microseconds(NEXT_START), self.world.clock.now_us())
            sql.run_many(outbox.ADD, list(map(stored_values, self._tell_of_start())))
            restoring.announce(sql, listeners, self.world.new_id)

        while True:
            try:
                return await self.world.database.write(work)
            except StoreUnavailable as outage:
                log.warning("The database failed, so the start waits: %s", outage)
                await asyncio.sleep(0.25)

    def _tell_of_start(self) -> Iterator[Delivery]:
        catalog, now, source = self.world.catalog, self.world.clock.now_us(), f"{CLIENT}/{WORKSPACE}.start"
        for alias, found in catalog.types.items():
            if (handler := found.handlers.get(Started.__alias__)) and handler.broadcast:
                target, own_id = catalog.resolve(f"{alias}/{handler.broadcast}", None), self.world.new_id()
                yield Delivery(
                    own_id,
                    target,
                    "start",
                    SEND,
                    Started.__alias__,
                    1,
                    "{}",
                    own_id,
                    source,
                    0,
                    now,
                    now,
                    own_id,
                )

    def catch_up(self) -> None:
        """Another gateway may have written something."""
        if self.router.is_open:
            self.keeper.look_at(self.world.clock.now_us())
        else:
            self.intake.recover_outcomes()
            self._alert(list(self._watchers))

    async def intervene(self, work: Callable[[Sql], list[str]]) -> None:
        """Change neurons from outside their turns. The work returns their ids."""
        neurons = await self.world.database.write(work)
        for neuron in neurons:
            self.router.evict(neuron)
        self.router.wake(neurons)
        self._alert([None, *neurons])
        self.on_news()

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
        await self.trimmer.trim_now()

    async def _is_at_rest(self) -> bool:
        """Hosts are asked before and after, since work may pass from one of them to the outbox and back."""
        if not self._is_settled() or None in (before := await self.router.progress()):
            return False
        return self._is_settled() and await self.router.progress() == before

    def _is_settled(self) -> bool:
        sql, now = self.world.database.reader, self.world.clock.now_us()

        def is_anything_due() -> bool:
            return (due := outbox.next_due(sql)) is not None and due <= now

        if not self.intake.is_empty or is_anything_due():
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
        if held and not self.pressure.holds_stand(held):
            return False
        now = self.world.clock.now_us()
        return not is_anything_due()

    def _heard(self, notices: Notices) -> None:
        for request_id, actor, outcome in notices.outcomes:
            self.intake.answer(request_id, actor, Outcome(*outcome))
        for name, item in notices.published:
            self.streams.publish(name, item)
        if notices.due:
            self.keeper.look_at(min(notices.due))
        if notices.committed:
            self.keeper.look_soon()
            self.trimmer.suspect(notices.overgrown)
            self.on_news()
            if self._watchers:
                self._alert([None, *notices.committed])

    def _alert(self, neurons: list[str | None]) -> None:
        for neuron in neurons:
            for committed in self._watchers.get(neuron, ()):
                committed.set()
