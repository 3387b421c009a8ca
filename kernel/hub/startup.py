"""What the database is told before any turn: at each start, and each time that a gateway takes the lead."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator

from brain.contracts.core.entries import to_microseconds
from brain.contracts.core.ids import WORKSPACE
from brain.contracts.core.synapse import Restored
from brain.kernel.api import NEXT_START, Started
from brain.kernel.delivery import CLIENT, Delivery, from_system, stored_values
from brain.kernel.graph.routes import declared_routes
from brain.kernel.hub.rebuilding import rebuild
from brain.kernel.log import log
from brain.kernel.store.maintenance import interventions, restoring
from brain.kernel.store.maintenance.setup import prepare
from brain.kernel.store.sql import Sql, Stale, StoreUnavailable
from brain.kernel.store.turns import outbox
from brain.kernel.world import World


def prepare_database(world: World, *, is_trial: bool = False) -> None:
    """Migrate it, and declare the modules' tables, views, connections and types. Only a leader does."""
    declared = [
        route.connection.model_dump(
            include={"connection_id", "source", "alias", "target", "transform", "catch_up"}
        )
        | {"module": module}
        for module, route in declared_routes(world.catalog)
    ]
    catalog = world.catalog
    types = [{"type": t, "owner": catalog.owner, "contract": catalog.contract_of(t)} for t in catalog.types]
    tables = [(found.alias, table.definition) for found, table in catalog.tables.values()]
    prepare(world.database, catalog.modules.values(), declared, types, tables, is_trial=is_trial)


async def reopen(world: World) -> None:
    """Parked neurons get to try the new code, and modules hear of the start and of a restore."""
    types = world.catalog.types
    hearers = [alias for alias, found in types.items() if Restored.__alias__ in found.handlers]

    def work(sql: Sql) -> None:
        interventions.unpark(sql, list(types))
        outbox.bring_forward(sql, to_microseconds(NEXT_START), world.clock.now_us())
        sql.run_many(outbox.ADD, list(map(stored_values, _tell_of_start(world))))
        restoring.announce(sql, hearers, world.new_id)

    while True:
        try:
            await rebuild(world)
            return await world.database.write(work)
        except Stale:
            pass
        except StoreUnavailable as outage:
            log.warning("The database failed, so the start waits: %s", outage)
            await asyncio.sleep(0.25)


def _tell_of_start(world: World) -> Iterator[Delivery]:
    catalog, now, source = world.catalog, world.clock.now_us(), f"{CLIENT}/{WORKSPACE}.start"
    for alias, found in catalog.types.items():
        if (handler := found.handlers.get(Started.__alias__)) and handler.broadcast:
            target, own_id = catalog.resolve(f"{alias}/{handler.broadcast}", None), world.new_id()
            yield from_system(Started(), own_id, target, "start", source, now)
