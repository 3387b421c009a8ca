from __future__ import annotations

import asyncio
import math
import weakref
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any, Self

from brain._client.asynchronous import AsyncBrain
from brain._client.blocking import Brain
from brain._client.clients import Clients
from brain._client.connection import GatewayConnection
from brain._gateway.caller import Agent, Caller, authenticate
from brain._gateway.gateway import Gateway
from brain._gateway.socket.session import Session
from brain._runtime.settings import configure
from brain.contracts.core.entries import to_datetime, to_microseconds
from brain.contracts.core.errors import ModuleError, first_cause
from brain.contracts.core.measures import Duration, seconds
from brain.contracts.core.synapse import Role
from brain.kernel.access.vault import EncryptedVault
from brain.kernel.api import Vault
from brain.kernel.catalog.loading import ModuleLike, load_in_process
from brain.kernel.hub import Hub, prepare_database
from brain.kernel.store.accounts import members
from brain.kernel.store.accounts.credentials import token_digest
from brain.kernel.store.accounts.principals import Principal
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.world import World
from brain.testing._channel import LocalChannel
from brain.testing._driver import BridgedConnection, Driver
from brain.testing._failures import FailureLog
from brain.testing._faults import Fault, FaultInjector, Faults, FaultyDatabase
from brain.testing._hosts import LocalTransport
from brain.testing._scratch import scratch_database
from brain.testing._services import ServicePlan, Services, SimulatedSupervisor, wanted_aliases
from brain.testing._time import VirtualClock, VirtualLoop
from brain.testing._watching import WatchedConnection

_START = datetime(2026, 1, 1, tzinfo=UTC)
_OWNER = "owner"
_KEYS = ["a simulation keeps no secret"]
_SETTLE_SECONDS = 3600.0
_BRIEF_SETTLE_SECONDS = 1.0


class Simulation:
    """The real kernel on a real database, with no Ray and no network.

    Time moves only in `advance`, and while a client waits for something that needs time, such as a retry.
    The same `seed` replays the same run.

    faults: True for all of them, or some by name, or a dict of their chances.
    services: True to run all from the start, or some by class or alias. Others run only once called.
    overrides: what `self.use` returns in place of a resource or a settings class.
    settings: what brain.toml would hold. The file and the environment are not read.
    database: a PostgreSQL server to make a scratch schema on, in place of SQLite.
    """

    def __init__(
        self,
        *modules: ModuleLike,
        seed: int = 0,
        faults: Faults = False,
        services: Services = False,
        overrides: Mapping[Any, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        database: str | None = None,
        start: datetime = _START,
    ) -> None:
        self.seed = seed
        self._overrides = overrides or {}
        self._settings = settings or {}
        self._random = Random(seed)
        self._clock = VirtualClock(to_microseconds(start))
        self._injector = FaultInjector(faults, Random(f"fate {seed}"), self._clock)
        scratch = ExitStack()
        self._remove_database = weakref.finalize(self, scratch.close)
        self._database = scratch.enter_context(scratch_database(database))
        self._install(modules)
        wanted = wanted_aliases(services, self._world.catalog)
        self._services = ServicePlan(wanted, self._overrides, self._hear_service_error)
        self._driver = Driver(VirtualLoop(self._clock))
        self._failures = FailureLog(self._database)
        self._failures.keep_reading(self._driver.loop)
        self._gateway: Gateway | None = None
        self._sessions: dict[Session, None] = {}
        self._tokens: dict[str, str] = {}
        self._is_up, self._is_ending = asyncio.Event(), asyncio.Event()
        self._downtime_seconds = 0.0
        self._add_member(_OWNER, "owner")
        self._supervising = self._driver.loop.create_task(self._supervise())
        try:
            self._driver.run(self._is_up.wait())
        except ModuleError:  # A service could not start.
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error:
            error.add_note(
                f"Replay it with seed={self.seed}. Faults that fired: {self.faults_fired or 'none'}."
            )
        self.close()

    @property
    def faults_fired(self) -> dict[Fault, int]:
        return dict(+self._injector.fired)

    @property
    def now(self) -> datetime:
        return to_datetime(self._clock.now_us())

    def client(self, username: str = _OWNER, *, role: Role | None = None) -> Brain:
        """A client that acts as this member, who joins as a Builder if new. `role` sets their role."""
        connection = WatchedConnection(self._connection(username, role), self._failures)
        return Brain._over(AsyncBrain._over(connection), self._driver)

    def async_client(self, username: str = _OWNER, *, role: Role | None = None) -> AsyncBrain:
        connection = WatchedConnection(self._connection(username, role), self._failures)
        return AsyncBrain._over(BridgedConnection(connection, self._driver))

    def advance(self, duration: Duration = 0, **parts: float) -> None:
        """Move the clock, as in `advance(90)` or `advance(minutes=10)`, running all that falls due."""

        async def pass_time() -> None:
            await self._settle()
            await asyncio.sleep(seconds(duration, "duration") + seconds(timedelta(**parts), "duration"))
            await self._settle()

        self._driver.run(pass_time())

    def restart(self, *modules: ModuleLike, downtime: Duration = 0) -> None:
        """Lose all memory at once, as in a crash, and start again: with other modules, if any are given."""

        async def crash_and_boot() -> None:
            if not (has_failed := self._supervising.done()):
                await self._is_up.wait()
            if modules:
                self._install(modules)
            self._crash(seconds(downtime, "downtime"))
            if has_failed:
                self._supervising = asyncio.create_task(self._supervise())
            await self._is_up.wait()

        self._driver.run(crash_and_boot())

    def close(self) -> None:
        async def end() -> None:
            self._is_ending.set()
            await self._supervising
            while others := asyncio.all_tasks() - {asyncio.current_task()}:
                for task in others:
                    task.cancel()
                await asyncio.gather(*others, return_exceptions=True)

        if not self._driver.loop.is_closed():
            try:
                self._driver.run(end())
            finally:
                self._failures.close()
                self._driver.loop.close()
                self._remove_database()

    def _install(self, modules: tuple[ModuleLike, ...]) -> None:
        found = configure(load_in_process(modules), self._settings, isolated=True)
        world = World(found.catalog, found.settings, self._database, self._clock, self._random)
        # No handler can end a simulated host, so none is blamed for the deaths that the seed deals out.
        world = replace(world, idle_look_seconds=86400, crashes_max=math.inf, trusts_plain_data=False)
        world = replace(world, threads_per_type=0)
        prepare_database(world)
        self._world = replace(world, on_handler_error=self._hear_handler_error)

    def _hear_handler_error(self, error: BaseException) -> None:
        self._driver.fail_if_interrupt(error)
        self._failures.note_handler_error(error)

    def _hear_service_error(self, alias: str, error: BaseException) -> None:
        self._driver.fail_if_interrupt(error)
        self._failures.note_service_error(alias, error)

    async def _supervise(self) -> None:
        """Starts the brain again after each crash."""
        while not self._is_ending.is_set():
            clients = Clients(self._agent_connection, self._world.catalog.services)
            provided = {Vault: EncryptedVault(self._world, _KEYS), Clients: clients, **self._overrides}
            transport = LocalTransport(self._world, self._injector, provided, self._driver.fail)
            self._life = asyncio.create_task(self._live(transport))
            await asyncio.wait([self._life])
            transport.end_zombies()
            if not self._life.cancelled() and (error := self._life.exception()):
                self._gateway = None
                self._driver.fail(first_cause(error))
                return
            await asyncio.sleep(0.001 + self._downtime_seconds)

    async def _live(self, transport: LocalTransport) -> None:
        def crash() -> None:
            if life is self._life:
                self._crash(self._injector.long_pause())

        life = asyncio.current_task()
        hub = Hub(
            replace(self._world, database=FaultyDatabase(self._database, self._injector, crash)), transport
        )
        async with hub.running(), hub.hosting(), hub.leading():
            self._gateway = Gateway(hub, EncryptedVault(hub.world, _KEYS), _in_place)
            async with SimulatedSupervisor(self._gateway, self._services).running():
                self._is_up.set()
                await self._is_ending.wait()

    def _crash(self, downtime_seconds: float) -> None:
        self._gateway, self._downtime_seconds = None, downtime_seconds
        self._is_up.clear()
        while self._sessions:
            self._sessions.popitem()[0].close()
        self._life.cancel()

    async def _settle(self) -> None:
        async with AsyncBrain._over(self._connection(_OWNER, None), _SETTLE_SECONDS) as brain:
            await brain.settle()

    def _settle_briefly(self) -> None:
        """Gives what a test sent last its first try. Work that never settles is no failure."""
        if not (self._driver.loop.is_closed() or self._supervising.done()):
            with suppress(TimeoutError):
                self._driver.run(asyncio.wait_for(self._settle(), _BRIEF_SETTLE_SECONDS))

    def _connection(self, username: str, role: Role | None) -> GatewayConnection:
        if role or username not in self._tokens:
            self._add_member(username, role or "builder")
        return self._connection_of(lambda gateway: authenticate(gateway, self._tokens[username]))

    def _agent_connection(self, member: str | None, name: str) -> GatewayConnection:
        async def agent_in(gateway: Gateway) -> Caller:
            return Agent(gateway, member, name)

        return self._connection_of(agent_in)

    def _connection_of(self, caller_in: Callable[[Gateway], Awaitable[Caller]]) -> GatewayConnection:
        async def dial(client_id: str) -> LocalChannel:
            while True:
                with suppress(StoreUnavailable):
                    if gateway := self._gateway:
                        caller = await caller_in(gateway)
                        if gateway is self._gateway:  # It may have crashed meanwhile.
                            self._sessions[session := Session(caller, client_id)] = None
                            return LocalChannel(session, self._injector)
                await self._is_up.wait()
                await asyncio.sleep(0.01)

        return GatewayConnection(dial, Random(self._random.getrandbits(64)), self._clock.now_us)

    def _add_member(self, username: str, role: Role) -> None:
        member, token = Principal(token_digest(username)[:32], username, role), f"token of {username}"

        def write(sql: Any) -> None:
            members.save_member(sql, member)
            if not members.authenticate(sql, token_digest(token)):
                members.add_token(sql, member.id, token, self._clock.now_us())

        self._driver.run(self._database.write(write))
        self._tokens[username] = token


async def _in_place(work: Callable[..., Any], *arguments: Any) -> Any:
    return work(*arguments)
