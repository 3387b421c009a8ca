from __future__ import annotations

import asyncio
import math
import weakref
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random
from typing import Any, Self

from brain._client.asynchronous import AsyncBrain
from brain._client.blocking import Brain
from brain._client.clients import Clients
from brain._client.connection import GatewayConnection
from brain._gateway.caller import Agent, Caller, authenticate
from brain._gateway.gateway import Gateway
from brain._runtime.settings import configure
from brain.contracts.core import present
from brain.contracts.core.entries import to_datetime, to_microseconds
from brain.contracts.core.errors import ModuleError
from brain.contracts.core.measures import Duration, seconds
from brain.contracts.core.synapse import Role
from brain.kernel.catalog.loading import ModuleLike, load_in_process
from brain.kernel.hub import prepare_database
from brain.kernel.store.accounts import members
from brain.kernel.store.accounts.credentials import token_digest
from brain.kernel.store.accounts.principals import Principal
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.world import World
from brain.testing._channel import LocalChannel
from brain.testing._driver import BridgedConnection, Driver
from brain.testing._failures import FailureLog
from brain.testing._faults import Fault, FaultInjector, Faults
from brain.testing._gateways import Cluster, SimulatedGateway
from brain.testing._lead import Lease
from brain.testing._scratch import scratch_database
from brain.testing._services import ServicePlan, Services, wanted_aliases
from brain.testing._time import VirtualClock, VirtualLoop
from brain.testing._watching import WatchedConnection

_START = datetime(2026, 1, 1, tzinfo=UTC)
_OWNER = "owner"
_SIZE_MAX = 16
_FAILOVER_DOWNTIME_SECONDS = 6.0  # Longer than a lease and a claim.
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
    nodes, gateways: how many. Several gateways hold a lease, so each virtual second then takes real time.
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
        nodes: int = 1,
        gateways: int = 1,
    ) -> None:
        for name, number in (("nodes", nodes), ("gateways", gateways)):
            if type(number) is not int or not 1 <= number <= _SIZE_MAX:
                raise ValueError(f"{name} is a number from 1 to {_SIZE_MAX}, not {number!r}.")
        self.seed = seed
        self._settles_at_exit = False
        self._overrides = overrides or {}
        self._settings = settings or {}
        self._random = Random(seed)
        self._clock = VirtualClock(to_microseconds(start))
        self._injector = FaultInjector(faults, Random(f"fate {seed}"), self._clock)
        scratch = ExitStack()
        self._remove_database = weakref.finalize(self, scratch.close)
        self._database = scratch.enter_context(scratch_database(database))
        self._releases = count()
        # With no hint lost, a follower that looked each second would only make a long wait slow.
        self._follower_look_seconds = 1.0 if faults or gateways > 1 else 30.0
        self._install(modules)
        wanted = wanted_aliases(services, self._world.catalog)
        plan = ServicePlan(wanted, self._overrides, self._hear_service_error)
        self._driver = Driver(VirtualLoop(self._clock))
        self._failures = FailureLog(self._database)
        self._failures.keep_reading(self._driver.loop)
        self._tokens: dict[str, str] = {}
        self._add_member(_OWNER, "owner")
        lease = Lease() if gateways > 1 else None
        self._cluster = Cluster(self._injector, nodes, lease, plan, self._provide, self._driver.fail)
        self._gateways = [self._new_gateway() for _ in range(gateways)]
        present.clocks.append(self._read_clock)
        try:
            self._driver.run(self._all_up())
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
        elif self._settles_at_exit:
            self._settle_briefly()
        self.close()

    @property
    def faults_fired(self) -> dict[Fault, int]:
        return dict(+self._injector.fired)

    @property
    def now(self) -> datetime:
        return self._read_clock()

    def _read_clock(self) -> datetime:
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
            if not any(each.supervising.done() for each in self._gateways):
                await self._all_up()
            if modules:
                self._install(modules)
            for place, gateway in enumerate(self._gateways):
                gateway.world = self._world
                gateway.crash(seconds(downtime, "downtime"))
                if gateway.supervising.done():
                    self._gateways[place] = self._new_gateway()
            await self._all_up()

        self._driver.run(crash_and_boot())

    def fail_over(self, *, partition: Duration | None = None) -> None:
        """Crash the leader, or cut it off from the database for so long. Returns once another leads."""

        async def lose_leader() -> None:
            await self._all_up()
            lost = next(each for each in self._gateways if each.role == "leader")
            if partition is None:
                lost.crash(_FAILOVER_DOWNTIME_SECONDS)
            elif database := lost.database:
                database.is_cut_off = True
                self._driver.loop.call_later(length, setattr, database, "is_cut_off", False)
            await self._until(
                lambda: any(each.role == "leader" for each in self._gateways if each is not lost)
            )

        self._require_gateways("fail_over")
        if partition is not None and (length := seconds(partition, "partition")) < _FAILOVER_DOWNTIME_SECONDS:
            raise ValueError(f"A leader outlasts a partition of less than {_FAILOVER_DOWNTIME_SECONDS:g} s.")
        self._driver.run(lose_leader())

    def deploy(self, *modules: ModuleLike) -> None:
        """Replace the gateways one by one, the leader last: with other modules, if any are given."""

        async def roll() -> None:
            for old in sorted(self._gateways, key=lambda each: each.role == "leader"):
                self._gateways.append(self._new_gateway())
                await self._all_up()
                await old.stop()
                self._gateways.remove(old)
            await self._all_up()

        self._require_gateways("deploy")
        if modules:
            self._install(modules, is_trial=True)
        self._driver.run(roll())

    def close(self) -> None:
        async def end() -> None:
            await asyncio.gather(*(gateway.stop() for gateway in self._gateways))
            while others := asyncio.all_tasks() - {asyncio.current_task()}:
                for task in others:
                    task.cancel()
                await asyncio.gather(*others, return_exceptions=True)

        if not self._driver.loop.is_closed():
            try:
                self._driver.run(end())
            finally:
                present.clocks.remove(self._read_clock)
                self._failures.close()
                self._driver.loop.close()
                self._remove_database()

    def _install(self, modules: tuple[ModuleLike, ...], *, is_trial: bool = False) -> None:
        found = configure(load_in_process(modules), self._settings, isolated=True)
        world = World(found.catalog, found.settings, self._database, self._clock, self._random)
        # No handler can end a simulated host, so none is blamed for the deaths that the seed deals out.
        world = replace(world, idle_look_seconds=86400, crashes_max=math.inf, trusts_plain_data=False)
        world = replace(world, follower_look_seconds=self._follower_look_seconds)
        world = replace(world, threads_per_type=0, release=str(next(self._releases)))
        prepare_database(world, is_trial=is_trial)
        self._world = replace(world, on_handler_error=self._hear_handler_error)

    def _hear_handler_error(self, error: BaseException) -> None:
        self._driver.fail_if_interrupt(error)
        self._failures.note_handler_error(error)

    def _hear_service_error(self, alias: str, error: BaseException) -> None:
        self._driver.fail_if_interrupt(error)
        self._failures.note_service_error(alias, error)

    @property
    def _gateway(self) -> Gateway | None:
        return next((each.serving for each in self._gateways if each.role == "leader"), None)

    def _new_gateway(self) -> SimulatedGateway:
        return SimulatedGateway(self._world, self._cluster, self._driver.loop)

    def _provide(self, world: World) -> dict[Any, Any]:
        return {Clients: Clients(self._agent_connection, world.catalog.services), **self._overrides}

    def _require_gateways(self, verb: str) -> None:
        if self._cluster.lease is None:
            raise ValueError(f"{verb} needs another gateway. Make the simulation with gateways=2.")

    async def _all_up(self) -> None:
        def are_up() -> bool:
            roles = [gateway.role for gateway in self._gateways]
            return "leader" in roles and None not in roles

        await self._until(are_up)

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            self._cluster.changed.clear()
            await self._cluster.changed.wait()

    async def _settle(self) -> None:
        async with AsyncBrain._over(self._connection(_OWNER, None), _SETTLE_SECONDS) as brain:
            await brain.settle()

    def _settle_briefly(self) -> None:
        """Gives what a test sent last its first try. Work that never settles is no failure."""
        if not (self._driver.loop.is_closed() or any(each.supervising.done() for each in self._gateways)):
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
                    if up := [each for each in self._gateways if each.serving]:
                        chosen = self._random.choice(up) if len(up) > 1 else up[0]
                        gateway = chosen.serving
                        assert gateway
                        caller = await caller_in(gateway)
                        if gateway is chosen.serving:  # It may have crashed meanwhile.
                            return LocalChannel(chosen.open_session(caller, client_id), self._injector)
                await self._until(lambda: any(each.role for each in self._gateways))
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
