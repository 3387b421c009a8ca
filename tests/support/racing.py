"""Real hosts and hubs in this process, on a real clock and on any database."""

from contextlib import closing, contextmanager
from random import Random

import pytest

from brain import AsyncBrain, Vault
from brain._client.connection import GatewayConnection
from brain._gateway.caller import Caller
from brain._gateway.gateway import Gateway
from brain._gateway.socket.session import Session
from brain._runtime.settings import configure
from brain.kernel.catalog.loading import load_in_process
from brain.kernel.clock import Clock
from brain.kernel.hub import Hub, prepare_database
from brain.kernel.store.engines import open_database
from brain.kernel.world import World
from brain.testing._channel import LocalChannel
from brain.testing._faults import FaultInjector
from brain.testing._hosts import LocalTransport


@contextmanager
def world_on(url, *modules):
    """It has connections of its own, as a process would."""
    found = configure(load_in_process(modules), {}, isolated=True)
    with closing(open_database(url)) as database:
        prepare_database(world := World(found.catalog, found.settings, database, Clock(), Random()))
        yield world


async def start_brain(stack, world):
    """It leads, whoever else does."""
    injector = FaultInjector(False, Random(), world.clock)
    hub = Hub(world, LocalTransport(world, injector, {}, pytest.fail))
    await stack.enter_async_context(hub.running())
    await stack.enter_async_context(hub.hosting())
    await stack.enter_async_context(hub.leading())

    async def dial(client_id):
        return LocalChannel(Session(Caller(Gateway(hub, Vault()), "test"), client_id), injector)

    return await stack.enter_async_context(AsyncBrain._over(GatewayConnection(dial)))
