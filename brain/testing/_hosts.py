"""Real hosts, reached by plain calls instead of Ray, over a connection that may lose, delay and double."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from brain.kernel.host.host import Host
from brain.kernel.host.messages import Notices
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.transport import ActorLost
from brain.kernel.world import World
from brain.testing._faults import FaultInjector, FaultyDatabase

_CPUS = 2
_HOSTS_MAX = 10**6
_ZOMBIE_SECONDS = 5.0


@dataclass
class LocalTransport:
    world: World
    injector: FaultInjector
    overrides: Mapping[Any, Any]
    on_error: Callable[[BaseException], None]
    zombies: dict[LocalActor, None] = field(default_factory=dict)  # Given up for dead, and still at work.
    place: Any = 0
    node_count: int = 1
    # The hosts of all gateways, by place and name.
    hosts: dict[tuple[Any, str], LocalActor] = field(default_factory=dict)

    async def nodes(self) -> AsyncIterator[dict[str, int]]:
        yield {f"simulated-{number}": _CPUS for number in range(self.node_count)}

    def spare_hosts(self, running: int) -> int:
        return _HOSTS_MAX - running

    async def start_host(self, name: str, ray_options: Mapping[str, Any], node: str | None) -> LocalActor:
        await self.injector.jitter()
        try:
            self.hosts[self.place, name] = actor = LocalActor(self)
        except StoreUnavailable as outage:
            raise ActorLost(str(outage)) from outage
        return actor

    def reaches(self, place: Any) -> bool:
        return True

    async def find_host(self, place: Any, name: str) -> LocalActor:
        if (place, name) not in self.hosts:
            raise ActorLost(f"There is no {name}.")
        return self.hosts[place, name]

    def end_zombies(self) -> None:
        for zombie in list(self.zombies):
            zombie.crash()


class LocalActor:
    def __init__(self, transport: LocalTransport) -> None:
        self._transport = transport
        self._injector = transport.injector
        database = FaultyDatabase(transport.world.database, self._injector, self.crash, self._disown)
        self._host = Host(replace(transport.world, database=database), transport.overrides)
        self.description: dict[str, Any] = {}
        self._is_lost = asyncio.Future[None]()
        self._running = asyncio.create_task(self._host.run())
        self._running.add_done_callback(self._ended)

    async def call(self, method: str, *arguments: Any) -> Any:
        injector = self._injector
        if method not in ("exchange", "offer", "read", "listen"):
            return await self._reach(method)
        if method != "listen":
            for zombie in self._transport.zombies:
                injector.later(partial(zombie._host_call, method, *arguments))
            if injector.fires("doubled_batch"):
                injector.later(partial(self._reach, method, *arguments))
            if not await self._travels():
                return Notices().pack()
        notices = await self._reach(method, *arguments)
        return notices if await self._travels() else Notices().pack()

    def kill(self) -> None:
        if self not in self._transport.zombies:
            self.crash()

    def crash(self) -> None:
        self._transport.zombies.pop(self, None)
        self._running.cancel()

    def _disown(self) -> None:
        if not self._is_lost.done():
            self._is_lost.set_result(None)
            self._transport.zombies[self] = None
            asyncio.get_running_loop().call_later(_ZOMBIE_SECONDS, self.crash)

    async def _travels(self) -> bool:
        await self._injector.jitter()
        if self._injector.fires("late_batch"):
            await asyncio.sleep(self._injector.long_pause())
        return not self._injector.fires("lost_batch")

    async def _reach(self, method: str, *arguments: Any) -> Any:
        return await self._host_call(method, *arguments, until=self._is_lost)

    async def _host_call(
        self, method: str, *arguments: Any, until: asyncio.Future[None] | None = None
    ) -> Any:
        end = until or self._running
        answer = asyncio.ensure_future(getattr(self._host, method)(*arguments))
        try:
            await asyncio.wait([answer, end], return_when=asyncio.FIRST_COMPLETED)
            if end.done():
                raise ActorLost("The simulated actor was lost.")
            return answer.result()
        finally:
            answer.cancel()

    def _ended(self, running: asyncio.Task[None]) -> None:
        if not self._is_lost.done():
            self._is_lost.set_result(None)
        if not running.cancelled() and (error := running.exception()):
            self._transport.on_error(error)
