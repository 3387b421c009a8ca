"""What all of one gateway's callers share."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from itertools import count
from typing import Any, Protocol

from brain._gateway.capabilities import Capabilities
from brain._gateway.sharing.access import Access
from brain._gateway.sharing.batches import BatchedRead
from brain._gateway.sharing.followers import Followers
from brain._gateway.sharing.outcomes import Outcomes
from brain.kernel.access.vault import EncryptedVault
from brain.kernel.catalog.manifest import build_manifest
from brain.kernel.hub import Hub
from brain.kernel.store.database import T
from brain.kernel.store.journals import overview, reads
from brain.kernel.store.journals.query import run_query
from brain.kernel.store.sql import Sql

_HEALTHY_SECONDS = 0.1


class Services(Protocol):
    def describe(self) -> list[dict[str, Any]]: ...
    async def call(self, service: str, method: str, packed_arguments: bytes) -> bytes: ...


class Gateway:
    def __init__(
        self, hub: Hub, vault: EncryptedVault, off_loop: Callable[..., Awaitable[Any]] = asyncio.to_thread
    ) -> None:
        """`off_loop` runs a slow read somewhere that holds up nobody else."""
        self.hub = hub
        self.world = hub.world
        self.vault = vault
        self.off_loop = off_loop
        self.public_url = ""  # Where members reach it, for links.
        self.facts: dict[str, Any] = {}  # About this process, for the status.
        self.counters: Counter[str] = Counter()
        self.reports: dict[str, str] = {}
        self.services: Services | None = None
        self.fire_numbers = count(1)
        self.access = Access(self.world)
        self.followers = Followers()
        self.outcomes = Outcomes(hub)
        # By a type's alias and the most that is counted.
        self.backlogs = BatchedRead(self.world.clock, self._count_backlogs, is_paced=True)
        self._probes = BatchedRead(self.world.clock, self._probe, is_paced=True)
        self._healthy_at = -1.0
        self._scanning = asyncio.Lock()

    @cached_property
    def client_id(self) -> str:
        """What is fired through this gateway counts as the input of one client for each member."""
        return self.new_client_id()

    @cached_property
    def capabilities(self) -> Capabilities:
        return Capabilities(build_manifest(self.world.catalog))

    def new_client_id(self) -> str:
        return f"{self.world.random.getrandbits(80):020x}"

    async def scan(self, work: Callable[[Sql], T]) -> T:
        """For reads that grow with a table. They take turns, so that the hub's own scans find a thread."""
        async with self._scanning:
            return await self.world.database.scan(work)

    async def check_database(self) -> None:
        """Raises unless it can commit, and takes a new connection, as queries need."""
        await self._probes.get(None)

    async def query(self, text: str, parameters: Mapping[str, Any] | None = None) -> list[Any]:
        """The rows of a query that may be slow, read off the event loop."""
        return (await self.off_loop(run_query, self.world.database, text, parameters or ()))[1]  # type: ignore[no-any-return]

    async def _count_backlogs(self, wanted: list[tuple[str, int]]) -> dict[tuple[str, int], int]:
        return await self.world.database.scan(
            lambda sql: {each: overview.count_backlog(sql, *each) for each in wanted}
        )

    async def _probe(self, _: list[None]) -> dict[None, None]:
        def probe(sql: Sql) -> dict[None, None]:
            reads.last_position(sql)
            run_query(self.world.database, "SELECT 1")
            return {None: None}

        # Anyone may ask, and must not be able to keep the database syncing.
        if (now := self.world.clock.elapsed()) > self._healthy_at + _HEALTHY_SECONDS:
            await self.hub.check_health()
            self._healthy_at = now
        return await self.world.database.read(probe)
