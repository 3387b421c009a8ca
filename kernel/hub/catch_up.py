"""Delivers what the journals retain to each connection that starts at the earliest, and then makes it live.

Until then hosts route nothing along it, so each emit reaches it from the journal, in order. The last page
is read under the graph's lock, in the transaction that raises the graph's revision: an emit was either
committed before that, or is routed again by the new graph.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from brain.contracts.core.ids import type_of
from brain.contracts.graph import GRAPH
from brain.kernel.delivery import Delivery, stored_values
from brain.kernel.graph.routes import Route
from brain.kernel.graph.routing import Routing
from brain.kernel.hub.wakeup import Wakeup
from brain.kernel.log import log
from brain.kernel.store.journals import catch_ups, reads
from brain.kernel.store.maintenance import interventions
from brain.kernel.store.sql import Sql, Stale, StoreUnavailable
from brain.kernel.store.turns import backlogs, outbox
from brain.kernel.store.turns.neurons import read_graph_revision
from brain.kernel.world import World

# A page waits this long for its receivers to take the last one, so that it seldom makes them congested.
_PATIENCE_SECONDS = 1.0
_LOOK_SECONDS = 2.0
_END = 2**62


class CatchUp:
    def __init__(self, world: World, wake: Callable[[list[str]], None], on_live: Callable[[], None]) -> None:
        self._world = world
        self._wake = wake
        self._on_live = on_live
        self._routing = Routing(world)
        self._wakeup = Wakeup(world.clock)

    def note_commits(self, neurons: list[str]) -> None:
        """The hint of a change to the graph may be lost, so any commit leads to a look."""
        self._wakeup.now() if GRAPH in neurons else self._wakeup.after(_LOOK_SECONDS)

    async def is_done(self) -> bool:
        if routes := await self._routes():
            self._wakeup.now()
        return not routes

    async def source_types(self) -> set[str]:
        return {type_of(route.connection.source) for route in await self._routes()}

    async def run(self) -> None:
        while True:
            try:
                while routes := await self._routes():
                    for route in routes:
                        await self._deliver_page(route, self._routing.revision)
            except Stale:
                continue
            except StoreUnavailable as outage:
                log.warning("The database failed, so new connections wait: %s", outage)
                self._wakeup.after(0.25)
            self._wakeup.after(self._world.idle_look_seconds)
            await self._wakeup.wait()

    async def _routes(self) -> list[Route]:
        database = self._world.database
        if await database.read(read_graph_revision) != self._routing.revision:
            self._routing.adopt(await database.scan(self._routing.read))
        return self._routing.catching_up

    async def _deliver_page(self, route: Route, revision: int) -> None:
        database, connection = self._world.database, route.connection
        key = connection.catch_up or ""
        read = partial(catch_ups.read_emits, source=connection.source, alias=connection.alias)
        if route not in self._routing.catching_up:
            return
        if (after := (await database.read(partial(catch_ups.read_positions, keys=[key]))).get(key)) is None:
            self._routing.revision = -1  # It is live, so the graph is read again.
            return
        last = await database.read(reads.last_position)
        await database.wait_for_writers()
        emits, reached = await database.scan(partial(read, after=after, until=max(after, last)))
        made = self._route(route, emits)

        def write(sql: Sql) -> tuple[list[Delivery], bool]:
            sql.lock_rules(to_change=(may_end := reached >= last))
            if read_graph_revision(sql) != revision:
                raise Stale
            rest, position = list[Delivery](), reached
            if may_end:
                later, position = read(sql, after=reached, until=_END)
                rest = self._route(route, later)
            catch_ups.move(sql, key, after, None if (is_live := position == _END) else position)
            sql.run_many(outbox.ADD, [stored_values(delivery) for delivery in (*made, *rest)])
            if is_live:
                interventions.take_over(sql, GRAPH)
            return [*made, *rest], is_live

        delivered, is_live = await database.write(write)
        self._wake(list({delivery.target: None for delivery in delivered}))
        if is_live:
            self._on_live()
        elif delivered:
            await self._wait_for(delivered[-1].target)

    def _route(self, route: Route, emits: list[reads.EntryRow]) -> list[Delivery]:
        return [delivery for entry in emits for delivery in self._routing.expand_retained(route, entry)]

    async def _wait_for(self, target: str) -> None:
        clock = self._world.clock
        give_up_at = clock.elapsed() + _PATIENCE_SECONDS
        while clock.elapsed() < give_up_at and await self._world.database.read(
            partial(backlogs.has_input, target=target)
        ):
            await asyncio.sleep(0.02)
