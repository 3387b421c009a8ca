"""What runs inside a host's Ray actor."""

from __future__ import annotations

from random import Random

from brain._client.clients import Clients
from brain._runtime.actor_spec import follow_blueprint
from brain._runtime.tunnel import Switchboard
from brain.kernel.access.vault import SealedVault
from brain.kernel.api import Vault
from brain.kernel.cluster.watchdog import guard
from brain.kernel.host.host import Host
from brain.kernel.store.database import open_database
from brain.kernel.world import Clock, World

FACTORY = f"{__name__}:open_host"

_running: list[object] = []  # The event loop keeps only weak references to its tasks.


class _RemoteHost(Host):
    def __init__(self, world: World, keys: list[str]) -> None:
        switchboard = Switchboard()
        self.fetch, self.bring = switchboard.fetch, switchboard.bring
        clients = Clients(switchboard.open_line, world.catalog.services)
        super().__init__(world, {Vault: SealedVault(world, keys), Clients: clients})


async def open_host(blueprint: bytes) -> Host:
    plan, configuration = follow_blueprint(blueprint)
    database = open_database(plan["database"])
    world = World(configuration.catalog, configuration.settings, database, Clock(), Random())
    host = _RemoteHost(world, plan["keys"])
    _running.append(guard(host))
    return host
