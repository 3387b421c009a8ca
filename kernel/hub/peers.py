"""This gateway's row in the list of gateways, and what it knows of the others."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from brain.kernel.store import gateways
from brain.kernel.store.gateways import GatewayRow, Role
from brain.kernel.store.sql import Sql
from brain.kernel.world import World

# The leader removes a gateway whose row it has seen unchanged for this long.
_LAPSE_SECONDS = 6.0


class Peers:
    def __init__(self, world: World, own_id: str, on_change: Callable[[set[str]], None]) -> None:
        """`on_change` gets the neurons that are no longer kept."""
        self._world = world
        self._on_change = on_change
        understood = json.dumps(world.catalog.understood)
        self._own = GatewayRow(own_id, "standby", world.release, understood, "[]", "null", 0)
        self._saving, self._reading = asyncio.Lock(), asyncio.Lock()
        self._rows: dict[str, GatewayRow] = {}
        self._changed_at: dict[str, float] = {}
        self.others: list[GatewayRow] = []
        self.of_other_releases: list[GatewayRow] = []
        self.leader: GatewayRow | None = None  # If that is another.
        self.kept: set[str] = set()  # A former leader is still finishing their work.

    @property
    def role(self) -> Role:
        return self._own.role

    @property
    def has_leaving(self) -> bool:
        return any(row.role == "leaving" for row in self.others)

    async def announce(self, role: Role, kept: list[str]) -> None:
        self._own = self._own._replace(role=role, kept=json.dumps(kept), hosts="null")
        await self._save(deposes=role == "leader")

    async def beat(self, hosts: Any) -> None:
        self._own = self._own._replace(hosts=json.dumps(hosts if self.role == "leader" else None))
        await self._save()
        now = self._world.clock.elapsed()
        await self.read()
        lapsed = [row.id for row in self.others if now - self._changed_at[row.id] > _LAPSE_SECONDS]
        if lapsed and self.role == "leader":
            await self._world.database.write(partial(gateways.remove, ids=lapsed))
            await self.read()

    async def read(self) -> None:
        async with self._reading:
            rows = await self._world.database.read(partial(gateways.read, known=self._rows))
        now, before, kept = self._world.clock.elapsed(), self._rows, self.kept
        self._rows = {row.id: row for row in rows}
        self._changed_at = {
            row.id: self._changed_at[row.id] if before.get(row.id) == row else now for row in rows
        }
        self.others = [row for row in rows if row.id != self._own.id]
        self.of_other_releases = gateways.of_other_releases(self.others, self._world.release)
        self.leader = next((row for row in self.others if row.role == "leader"), None)
        if self._rows != before:
            self.kept = {neuron for row in self.others for neuron in json.loads(row.kept)}
            self._on_change(kept - self.kept)

    async def leave(self) -> None:
        await self._world.database.write(partial(gateways.remove, ids=[self._own.id]))

    async def _save(self, *, deposes: bool = False) -> None:
        def save(sql: Sql) -> None:
            gateways.save(sql, self._own, deposes=deposes)

        async with self._saving:
            self._own = self._own._replace(beat=self._own.beat + 1)
            await self._world.database.write(save)
