"""A simulated `brain up`, under a supervisor that starts it again after each crash."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.gateway import Gateway
from brain._gateway.socket.session import Session
from brain._runtime.roles import take_roles
from brain.contracts.core.errors import first_cause
from brain.kernel.access.vault import EncryptedVault
from brain.kernel.api import Vault
from brain.kernel.hub import Hub, prepare_database
from brain.kernel.store.gateways import Role
from brain.kernel.world import World
from brain.testing._faults import FaultInjector, FaultyDatabase
from brain.testing._hosts import LocalActor, LocalTransport
from brain.testing._lead import Lease
from brain.testing._services import ServicePlan, SimulatedSupervisor

_KEYS = ["a simulation keeps no secret"]


@dataclass
class Cluster:
    """What the gateways of one simulation share."""

    injector: FaultInjector
    node_count: int
    lease: (
        Lease | None
    )  # A lone gateway has none, since renewing it would make each virtual second cost time.
    services: ServicePlan
    provide: Callable[[World], Mapping[Any, Any]]
    on_error: Callable[[BaseException], None]
    changed: asyncio.Event = field(default_factory=asyncio.Event)  # Set when a gateway's role does.
    hosts: dict[tuple[Any, str], LocalActor] = field(default_factory=dict)
    lives: count[int] = field(default_factory=count)


class SimulatedGateway:
    def __init__(self, world: World, cluster: Cluster, loop: asyncio.AbstractEventLoop) -> None:
        self.world = world
        self._cluster = cluster
        self.role: Role | None = None
        self.serving: Gateway | None = None
        self.database: FaultyDatabase | None = None
        self._sessions: dict[Session, None] = {}
        self._stopping = asyncio.Event()
        self._downtime_seconds = 0.0
        self._life: asyncio.Task[None] | None = None
        self.supervising = loop.create_task(self._supervise())

    def open_session(self, caller: Caller, client_id: str) -> Session:
        session = Session(caller, client_id, may_move=self._cluster.lease is not None)
        self._sessions[session] = None
        return session

    def crash(self, downtime_seconds: float) -> None:
        self._downtime_seconds = downtime_seconds
        self._stop_serving()
        if self.database and self._cluster.lease:
            self.database.is_cut_off = True  # Or it would resign as it is cancelled.
        if self._life:
            self._life.cancel()

    async def stop(self) -> None:
        self._stopping.set()
        await self.supervising

    async def _supervise(self) -> None:
        cluster = self._cluster
        while not self._stopping.is_set():
            provided = {Vault: EncryptedVault(self.world, _KEYS), **cluster.provide(self.world)}
            transport = LocalTransport(self.world, cluster.injector, provided, cluster.on_error)
            transport.place, transport.node_count = next(cluster.lives), cluster.node_count
            if cluster.lease:
                transport.hosts = cluster.hosts
            self._life = asyncio.create_task(self._live(transport))
            await asyncio.wait([self._life])
            transport.end_zombies()
            self._stop_serving()
            if not self._life.cancelled() and (error := self._life.exception()):
                cluster.on_error(first_cause(error))
                return
            await asyncio.sleep(0.001 + self._downtime_seconds)

    async def _live(self, transport: LocalTransport) -> None:
        def crash() -> None:
            if life is self._life:
                self.crash(cluster.injector.long_pause())

        life, cluster = asyncio.current_task(), self._cluster
        self.database = FaultyDatabase(self.world.database, cluster.injector, crash, lease=cluster.lease)
        hub = Hub(replace(self.world, database=self.database), transport, str(transport.place))
        self._gateway = Gateway(hub, EncryptedVault(hub.world, _KEYS), _in_place)
        if cluster.lease:
            async with hub.competing() as leadership, hub.running():
                await take_roles(hub, leadership, self, self._stopping)
                self._stop_serving()
        else:
            services = self.new_supervisor()
            async with hub.running(), hub.hosting(), services.answering(), hub.leading(), services.running():
                await self.become("leader")
                await self._stopping.wait()

    def _stop_serving(self) -> None:
        self.serving = self.role = None
        while self._sessions:
            self._sessions.popitem()[0].close()

    # Its `Duties`.

    async def declare(self, *, is_trial: bool) -> None:
        prepare_database(self.world, is_trial=is_trial)

    def new_supervisor(self) -> SimulatedSupervisor:
        self.serving = self._gateway
        return SimulatedSupervisor(self._gateway, self._cluster.services)

    async def become(self, role: Role) -> None:
        self.serving, self.role = self._gateway, role
        self._cluster.changed.set()

    def note_resigned(self) -> None:
        pass


async def _in_place(work: Callable[..., Any], *arguments: Any) -> Any:
    return work(*arguments)
