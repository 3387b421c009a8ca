"""The verbs that describe a brain. They load no neuron, journal nothing, and show what the caller may see."""

from __future__ import annotations

from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.capabilities import INTENT_LENGTH_MAX
from brain._gateway.gateway import Gateway
from brain._gateway.operations.search import gather_offers
from brain._gateway.similarity import similarities
from brain.contracts.core.entries import time_text
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import checked_name, type_of
from brain.kernel.graph.routes import StoredConnection, declared_routes
from brain.kernel.identity import WORKSPACE, split_private
from brain.kernel.store.journals import overview, reads
from brain.kernel.store.schema import INCOMING, OUTGOING
from brain.kernel.store.turns.neurons import read_graph
from brain.kernel.world import SECOND_US, World

NEURONS_PER_PAGE = 1000
_LAST_ID = "\U0010ffff"


def side_of(direction: str) -> int:
    if direction not in ("incoming", "outgoing"):
        raise Refusal("invalid", f"A direction is incoming or outgoing, not {direction!a:.40}.")
    return INCOMING if direction == "incoming" else OUTGOING


class IntrospectionVerbs:
    _gateway: Gateway
    _world: World
    _caller: Caller

    async def manifest(self) -> list[dict[str, Any]]:
        return self._gateway.capabilities.manifest

    async def find_capabilities(self, intent: str, limit: int) -> list[dict[str, Any]]:
        if not isinstance(intent, str) or len(intent) > INTENT_LENGTH_MAX:
            raise Refusal("invalid", f"An intent is a text of at most {INTENT_LENGTH_MAX:,} characters.")
        caller = self._caller
        capabilities = self._gateway.capabilities.with_offers(await gather_offers(self._gateway, caller))
        near = await similarities(self._gateway, intent, capabilities)
        found = capabilities.search(intent, caller.role, caller.may_decide, max(1, limit), near)
        return [each.describe() for each in found]

    async def tally(self, target: str, direction: str) -> dict[str, Any]:
        neuron = self._caller.resolve(target)
        # A cursor beyond the end is answered with the journal's totals.
        totals = reads.read_page(
            self._world.database.reader, neuron, side_of(direction), 2**62, 1, [], None
        ).reset
        assert totals is not None
        return {
            name: totals[name] for name in ("total_recorded", "last_sequence", "retained_count", "tallies")
        }

    async def topology(self, neuron_type: str | None, page: str | None) -> dict[str, Any]:
        """Only the first page lists the connections."""
        catalog, now = self._world.catalog, self._world.clock.now_us()
        after, before = "", _LAST_ID
        if neuron_type is not None:
            alias = catalog.type_named(checked_name(neuron_type, "A type")).alias
            after, before = f"{alias}/", f"{alias}0"  # "0" is the character after "/".
        if page is not None and not (isinstance(page, str) and "/" in page and "\0" not in page):
            raise Refusal("invalid", "page must be the next_page of an earlier answer.")
        neurons = self._neurons(max(after, page or ""), before, now)
        connections = [] if page else self._connections(now)
        return {
            "modules": [{"name": each.name, "version": each.version} for each in catalog.modules.values()],
            "neurons": neurons[:NEURONS_PER_PAGE],
            "connections": [
                each
                for each in connections
                if neuron_type in (None, type_of(each["source"]), type_of(each["target"]))
            ],
            "broadcast_routes": [
                {"alias": alias, "target": f"{found.alias}/{handler.broadcast}"}
                for found in catalog.types.values()
                for alias, handler in found.handlers.items()
                if handler.broadcast and neuron_type in (None, found.alias)
            ],
            "observed_at": time_text(now),
            "next_page": neurons[NEURONS_PER_PAGE - 1]["neuron"] if len(neurons) > NEURONS_PER_PAGE else None,
        }

    def _neurons(self, after: str, before: str, now_us: int) -> list[dict[str, Any]]:
        """One more than a page, if there are that many."""
        sql, router = self._world.database.reader, self._gateway.hub.router
        rows: list[tuple[str, int, int, str | None]] = []
        while len(rows) <= NEURONS_PER_PAGE and (
            some := overview.page_neurons(sql, after, before, NEURONS_PER_PAGE + 1)
        ):
            rows += [row for row in some if self._caller.may_see(row[0])]
            after = some[-1][0]
            if not self._caller.may_see(after):  # Past all of that member's, however many they are.
                after = f"{type_of(after)}/{self._world.catalog.split(after)[0]}/"
        rows = rows[: NEURONS_PER_PAGE + 1]
        pending = overview.count_pending(sql, [row[0] for row in rows])
        placements, idle_us = router.placer.placements, self._world.options.idle_after * SECOND_US
        return [
            {
                "neuron": neuron,
                "scope": "private" if self._world.catalog.split(neuron)[0] else "workspace",
                "turns": turns,
                "updated_at": time_text(updated_at),
                "active": now_us - updated_at < idle_us,
                "halted": halted,
                "pending": pending.get(neuron, 0),
                "placement": placement and type(placement).__name__.lower(),
                "actor": router.serving(neuron).name if placement and router.is_open else None,
            }
            for neuron, turns, updated_at, halted in rows
            for placement in [placements.get(type_of(neuron))]
        ]

    def _connections(self, now_us: int) -> list[dict[str, Any]]:
        stored = map(StoredConnection.model_validate_json, read_graph(self._world.database.reader)[1])
        found: list[tuple[str | None, StoredConnection]] = [
            (None, each)
            for each in stored
            if (each.expires_at is None or each.expires_at > now_us) and self._may_know(each)
        ]
        found += [(module, route.connection) for module, route in declared_routes(self._world.catalog)]
        return [
            each.model_dump(exclude={"at"})
            | {"expires_at": each.expires_at and time_text(each.expires_at), "module": module}
            | {"created_at": time_text(each.at) if each.at else None}
            for module, each in found
        ]

    def _may_know(self, connection: StoredConnection) -> bool:
        def is_private(end: str) -> bool:
            found = self._world.catalog.types.get(type_of(end))
            prefix, _ = split_private(end.partition("/")[2])
            return (found is None or found.is_private) and prefix != WORKSPACE

        if self._caller.id in (None, connection.author):
            return True
        ends = (connection.source, connection.target)
        if connection.author is None:
            return all(map(self._caller.may_see, ends))
        return not any(map(is_private, ends))
