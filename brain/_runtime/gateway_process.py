"""Builds the gateway on its database and on a running Ray, and runs it."""

from __future__ import annotations

import asyncio
import getpass
import os
import secrets
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from random import Random

from brain._client.discovery import TOKEN_FILE
from brain._gateway.caller import Agent
from brain._gateway.gateway import Gateway
from brain._gateway.socket.session import Session
from brain._runtime import host_actor, service_actor
from brain._runtime.actor_spec import pack_actor_spec
from brain._runtime.data_files import prepare_data_files
from brain._runtime.folder import DATABASE_FILE, DataFolder
from brain._runtime.garbage_collection import tune_garbage_collector
from brain._runtime.keys import read_keys
from brain._runtime.lifecycle import STOP_SIGNALS, Launch, live
from brain._runtime.settings import Configuration
from brain._runtime.shipping import Code
from brain._runtime.tunnel import GatewayEnd, TunnelingTransport
from brain.contracts.core.errors import Unavailable, first_cause
from brain.kernel.access.vault import EncryptedVault
from brain.kernel.api import Own
from brain.kernel.clock import Clock
from brain.kernel.cluster.actors import ActorFactory, Beginnings, RayTransport
from brain.kernel.hub import Hub, prepare_database
from brain.kernel.store.accounts import members
from brain.kernel.store.accounts.credentials import token_digest
from brain.kernel.store.engines import open_database
from brain.kernel.store.maintenance.setup import format_of, known_formats, with_no_gateway
from brain.kernel.store.sql import Sql, StoreUnavailable
from brain.kernel.transport import RemoteActor
from brain.kernel.world import World


def run_gateway(
    configuration: Configuration, code: Code, launch: Launch, begun: Beginnings, debugger: str | None
) -> None:
    """Returns after a signal has stopped the brain."""
    settings, folder, ports = configuration.settings, launch.folder, launch.ports
    keys, pack_spec = read_keys(settings.key_file, folder), partial(pack_actor_spec, configuration, code)
    with _opened_world(configuration, folder, code.release) as world:
        host = ActorFactory(host_actor.FACTORY, pack_spec(keys=keys, debugger=debugger))
        transport = RayTransport(begun, host, settings.silence_max, world.database.is_locked_by)

        async def start_service(alias: str, own: Own) -> RemoteActor:
            factory = ActorFactory(service_actor.FACTORY, pack_spec(service=alias, debugger=debugger))
            return await transport.start_service(alias, own.ray_options, factory)

        def open_session(client_id: str, member: str | None, name: str) -> Session:
            return Session(Agent(gateway, member, name), client_id)

        hub = Hub(world, TunnelingTransport(transport, GatewayEnd(open_session)), secrets.token_hex(16))
        gateway = Gateway(hub, EncryptedVault(world, keys))
        gateway.public_url = settings.public_url or ports[0].url
        gateway.facts = {
            "url": ports[0].url,
            "pid": os.getpid(),
            "data": str(folder.path),
            "database": world.database.description,
            "ray": {"address": begun.nodes.address, "namespace": begun.namespace},
            "public_url": gateway.public_url,
        }
        if settings.https:
            gateway.reports["https"] = ports[1].url
        tune_garbage_collector()
        try:
            asyncio.run(live(gateway, launch, start_service))
        except ExceptionGroup as group:
            raise first_cause(group) from None
        finally:
            for stop_signal in STOP_SIGNALS:  # Ray's processes must be ended and awaited, come what may.
                signal.signal(stop_signal, signal.SIG_IGN)


@contextmanager
def _opened_world(configuration: Configuration, folder: DataFolder, release: str) -> Iterator[World]:
    settings = configuration.settings
    with closing(open_database(settings.database_url)) as database:
        world = World(configuration.catalog, settings, database, Clock(), Random(), release)
        try:
            _migrate(world)
            prepare_data_files(database, settings, world.catalog.folders())
            asyncio.run(_provide_owner_token(world, folder))
        except StoreUnavailable as outage:
            raise Unavailable(f"The database cannot be opened. {outage}") from None
        if settings.database_url != settings.own_database_url:
            folder.write(DATABASE_FILE, settings.database_url)
        else:
            folder.remove(DATABASE_FILE)
        yield world


def _migrate(world: World) -> None:
    """Gateways of an earlier format would misread the new one, so none may be running."""
    with world.database.snapshot() as reading:
        found = format_of(reading)
    if found != known_formats()[0]:
        fix = f"This release migrates it from format {found}, so stop all of its gateways first."
        with with_no_gateway(world.database, fix):
            prepare_database(world)


async def _provide_owner_token(world: World, folder: DataFolder) -> None:
    """Whoever can start a brain can read its database, so a lost token is simply replaced."""
    known = folder.read(TOKEN_FILE)
    if known and members.authenticate(world.database.reader, token_digest(known)):
        return
    token = f"brain_{secrets.token_urlsafe(32)}"

    def issue(sql: Sql) -> None:
        owner = members.first_owner(sql, secrets.token_hex(16), _username())
        members.add_token(sql, owner.id, token, world.clock.now_us())

    await world.database.write(issue)
    folder.write(TOKEN_FILE, token)


def _username() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "owner"
