"""Starts the modules' services, replaces those that fail, and stops them in order."""

from __future__ import annotations

import asyncio
import os
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from functools import partial
from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.gateway import Gateway
from brain._gateway.operations.local_client import LocalConnection
from brain._gateway.socket.session import Session
from brain._runtime.service_runner import ServiceRunner
from brain._runtime.tunnel import GatewayEnd
from brain.contracts.core.errors import BrainError, ModuleError, Refusal
from brain.kernel.api import Own, Service
from brain.kernel.log import log
from brain.kernel.transport import DRAIN_SECONDS, ActorFailed, ActorLost, RemoteActor

_PAUSE_SECONDS_MAX = 30.0
_STABLE_SECONDS = 5.0
_CALL_TRIES = 5

Spawn = Callable[[], Awaitable[RemoteActor]]


def has_own_work(cls: type[Service]) -> bool:
    """Any other service only answers calls."""
    return cls.start is not Service.start or cls.run is not Service.run


class InProcess:
    """Gives a service in this process the face of an actor."""

    def __init__(self, runner: ServiceRunner) -> None:
        self._runner = runner
        self.description: dict[str, Any] = {"pid": os.getpid()}

    async def call(self, method: str, *arguments: Any) -> Any:
        try:
            return await self._run(method, arguments)
        except Exception as error:
            summary = str(error) if isinstance(error, BrainError) else f"{type(error).__name__}: {error}"
            raise ActorFailed(summary, traceback.format_exc()) from None

    def kill(self) -> None:
        pass

    async def _run(self, method: str, arguments: tuple[Any, ...]) -> Any:
        return await getattr(self._runner, method)(*arguments)


class _Supervised:
    def __init__(self, alias: str, spawn: Spawn) -> None:
        self.alias = alias
        self._spawn = spawn
        self.actor: RemoteActor | None = None
        self.restarts = 0
        self.error: str | None = None
        self._last_to_answer: RemoteActor | None = None
        self._changed = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def started(self, *, besides: RemoteActor | None = None) -> RemoteActor:
        """Raises `ModuleError` if the next attempt to start it fails."""
        # It outlives its first caller, and so takes over none of that one's context.
        self._task = self._task or asyncio.create_task(self._keep_running(), context=Context())
        while self.actor is None or self.actor is besides:
            if self._task.done():
                raise ModuleError(f"The service {self.alias} has stopped.")
            was_starting = self.actor is None
            await self._changed.wait()
            if was_starting and self.actor is None:
                raise ModuleError(f"The service {self.alias} could not start: {self.error}")
        return self.actor

    async def invoke(self, method: str, packed_arguments: bytes) -> bytes:
        actor = None
        for _ in range(_CALL_TRIES):
            try:
                actor = await self.started(besides=actor)
                answer: bytes = await actor.call("invoke", method, packed_arguments)
            except (ActorLost, ModuleError) as error:
                cause = error
            else:
                self._last_to_answer = actor
                return answer
        raise Refusal(
            "unconfigured", f"The service {self.alias} was lost {_CALL_TRIES} times in this call: {cause}"
        )

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _keep_running(self) -> None:
        loop, failures = asyncio.get_running_loop(), 0
        while True:
            actor, began, was_working = None, loop.time(), False
            try:
                actor = await self._spawn()
                await actor.call("start")
                self._become(actor)
                await actor.call("run")
            except (ActorLost, ActorFailed) as error:
                self.error = str(error)
                # A process that has answered calls is not failing at its start, and its callers are waiting.
                was_working = (
                    isinstance(error, ActorLost) and actor is not None and actor is self._last_to_answer
                )
                if self.actor or self.restarts:
                    log.error(
                        "The service %s is being restarted: %s", self.alias, getattr(error, "trace", error)
                    )
            finally:
                if actor:
                    await self._end(actor)
                self._become(None)
            self.restarts += 1
            failures = 0 if was_working or loop.time() - began > _STABLE_SECONDS else failures + 1
            await asyncio.sleep(min(0.05 * 2 ** min(failures, 10), _PAUSE_SECONDS_MAX))

    async def _end(self, actor: RemoteActor) -> None:
        try:
            with suppress(ActorLost):
                async with asyncio.timeout(DRAIN_SECONDS):
                    if actor is self.actor:
                        await actor.call("stop")
        except (ActorFailed, TimeoutError) as error:
            log.error(
                "The service %s did not stop cleanly: %s",
                self.alias,
                getattr(error, "trace", "it took too long"),
            )
        finally:
            actor.kill()

    def _become(self, actor: RemoteActor | None) -> None:
        self.actor = actor
        self._changed.set()
        self._changed = asyncio.Event()


class Supervisor:
    def __init__(
        self, gateway: Gateway, start_actor: Callable[[str, Own], Awaitable[RemoteActor]] | None
    ) -> None:
        """With no `start_actor`, as in a simulation, a service starts at its first call, in this process."""
        self._gateway = gateway
        self._start_actor = start_actor
        self._gateway_end = GatewayEnd(lambda client_id, _, alias: Session(Caller(gateway, alias), client_id))
        self._services: dict[str, _Supervised] = {}
        self._eager: list[_Supervised] = []
        for alias, cls in gateway.hub.world.catalog.services.items():
            own = cls.__placement__ if start_actor else None
            spawn = (
                partial(self._start_in_actor, alias, own) if own else partial(self._start_in_process, alias)
            )
            self._services[alias] = _Supervised(alias, spawn)
            if self._is_eager(cls):
                self._eager.append(self._services[alias])

    @asynccontextmanager
    async def answering(self) -> AsyncIterator[None]:
        """Services that only answer calls outlast `running`, since the work under way may need them."""
        self._gateway.services = self
        try:
            yield
        finally:
            for service in self._services.values():
                await service.stop()
            self._gateway.services = None

    @asynccontextmanager
    async def running(self, *, is_taking_over: bool = False) -> AsyncIterator[None]:
        """Inside `answering`: the services that have work of their own.

        One that cannot start fails a first start. After a takeover that would leave no brain at all.
        """
        try:
            await (self._start_those_that_can() if is_taking_over else self._start_all())
            yield
        finally:
            await self._stop_all()

    async def call(self, service: str, method: str, packed_arguments: bytes) -> bytes:
        return await self._services[service].invoke(method, packed_arguments)

    def describe(self) -> list[dict[str, Any]]:
        return [
            {
                "service": each.alias,
                "up": each.actor is not None,
                "restarts": each.restarts,
                "error": each.error,
            }
            | (each.actor.description if each.actor else {})
            for each in self._services.values()
        ]

    def _is_eager(self, cls: type[Service]) -> bool:
        """Whether it starts with the brain, and not at its first call."""
        return self._start_actor is not None and has_own_work(cls)

    async def _start_all(self) -> None:
        for service in self._eager:
            await service.started()

    async def _start_those_that_can(self) -> None:
        for service in self._eager:
            try:
                await service.started()
            except ModuleError as error:
                log.error("%s It will be tried again.", error)

    async def _stop_all(self) -> None:
        for service in reversed(self._eager):
            await service.stop()

    async def _start_in_actor(self, alias: str, own: Own) -> RemoteActor:
        assert self._start_actor
        return self._gateway_end.serve(await self._start_actor(alias, own))

    async def _start_in_process(self, alias: str) -> RemoteActor:
        try:
            return self._open(alias, LocalConnection(Caller(self._gateway, alias)))
        except Exception as error:
            raise ActorFailed(f"{type(error).__name__}: {error}", traceback.format_exc()) from None

    def _open(self, alias: str, connection: LocalConnection) -> RemoteActor:
        return InProcess(ServiceRunner(self._gateway.world.catalog, alias, connection))
