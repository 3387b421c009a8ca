"""What all of a brain's client sessions share."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any, Protocol

from brain._gateway.capabilities import Capabilities
from brain._gateway.operations.fire import Firing
from brain.kernel.api import Vault
from brain.kernel.catalog.manifest import build_manifest
from brain.kernel.hub.hub import Hub


class Services(Protocol):
    def describe(self) -> list[dict[str, Any]]: ...
    async def call(self, service: str, method: str, packed_arguments: bytes) -> bytes: ...


class Gateway:
    def __init__(
        self, hub: Hub, vault: Vault, off_loop: Callable[..., Awaitable[Any]] = asyncio.to_thread
    ) -> None:
        """`off_loop` runs a slow read somewhere that holds up nobody else."""
        self.hub = hub
        self.vault = vault
        self.off_loop = off_loop
        self.public_url = ""  # Where members reach it, for links.
        self.facts: dict[str, Any] = {}  # About this process, for the status.
        self.counters: Counter[str] = Counter()
        self.reports: dict[str, str] = {}
        self.services: Services | None = None

    @cached_property
    def firing(self) -> Firing:
        return Firing(self)

    @cached_property
    def capabilities(self) -> Capabilities:
        return Capabilities(build_manifest(self.hub.world.catalog))
