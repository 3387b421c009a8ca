"""What runs inside a host's Ray actor."""

from __future__ import annotations

from random import Random

from brain._client.clients import Clients
from brain._runtime.actor_spec import load_actor_spec
from brain._runtime.debugger import held_clock
from brain._runtime.garbage_collection import put_off_collecting
from brain._runtime.tunnel import ActorEnd
from brain.kernel.access.vault import EncryptedVault
from brain.kernel.api import Vault
from brain.kernel.clock import Clock
from brain.kernel.cluster.watchdog import guard
from brain.kernel.host.host import Host
from brain.kernel.store.engines import open_database
from brain.kernel.world import World

FACTORY = f"{__name__}:open_host"

_running: list[object] = []  # The event loop keeps only weak references to its tasks.


class _RemoteHost(Host):
    def __init__(self, world: World, keys: list[str]) -> None:
        tunnel = ActorEnd()
        self.fetch, self.bring = tunnel.fetch, tunnel.bring
        clients = Clients(tunnel.open_connection, world.catalog.services)
        super().__init__(world, {Vault: EncryptedVault(world, keys), Clients: clients})

    async def _cycle(self) -> None:
        put_off_collecting(True)
        try:
            await super()._cycle()
        finally:
            put_off_collecting(False)


async def open_host(spec: bytes) -> Host:
    plan, configuration = load_actor_spec(spec)
    database = open_database(plan["database"])
    clock = held_clock() if plan["debugger"] else Clock()
    world = World(configuration.catalog, configuration.settings, database, clock, Random(), plan["release"])
    host = _RemoteHost(world, plan["keys"])
    _running.append(guard(host))
    return host
