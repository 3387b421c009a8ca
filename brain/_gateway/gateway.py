"""What all of one gateway's callers share."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from itertools import count
from typing import Any, Protocol

from brain._gateway.capabilities import Capabilities
from brain.kernel.api import Vault
from brain.kernel.catalog.manifest import build_manifest
from brain.kernel.hub import Hub
from brain.kernel.store.journals.query import run_query


class Services(Protocol):
    def describe(self) -> list[dict[str, Any]]: ...
    async def call(self, service: str, method: str, packed_arguments: bytes) -> bytes: ...


class Gateway:
    def __init__(
        self, hub: Hub, vault: Vault, off_loop: Callable[..., Awaitable[Any]] = asyncio.to_thread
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

    @cached_property
    def client_id(self) -> str:
        """What is fired through this gateway counts as the input of one client for each member."""
        return self.new_client_id()

    @cached_property
    def capabilities(self) -> Capabilities:
        return Capabilities(build_manifest(self.world.catalog))

    def new_client_id(self) -> str:
        return f"{self.world.random.getrandbits(80):020x}"

    async def query(self, text: str, parameters: Mapping[str, Any] | None = None) -> list[Any]:
        """The rows of a query that may be slow, read off the event loop."""
        return (await self.off_loop(run_query, self.world.database, text, parameters or ()))[1]  # type: ignore[no-any-return]
