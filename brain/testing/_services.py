"""Runs services in a simulation: from the start if the test asks for them, and otherwise once called."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from brain._gateway.gateway import Gateway
from brain._gateway.operations.local_client import LocalConnection
from brain._runtime.service_runner import ServiceRunner
from brain._runtime.supervisor import InProcess, Supervisor, has_own_work
from brain.contracts.core.errors import ModuleError
from brain.contracts.core.ids import choices
from brain.kernel.api import Service
from brain.kernel.catalog.catalog import Catalog
from brain.kernel.transport import ActorFailed, ActorLost, RemoteActor
from brain.testing._process import Process, current_process

Services = bool | Iterable[type[Service] | str]

_START_SECONDS_MAX = 3600.0


@dataclass(frozen=True)
class ServicePlan:
    wanted: frozenset[str] | None  # None for all, those of modules that a restart adds included.
    overrides: Mapping[Any, Any]
    on_error: Callable[[str, BaseException], None]
    # Freeing a crashed service would run the cleanup of its generators, at a moment that no seed decides.
    crashed: list[RemoteActor] = field(default_factory=list)


def wanted_aliases(services: Services, catalog: Catalog) -> frozenset[str] | None:
    if isinstance(services, bool):
        return None if services else frozenset()
    aliases = []
    for each in services if isinstance(services, Iterable) and not isinstance(services, str) else [services]:
        if not (isinstance(each, str) or (isinstance(each, type) and issubclass(each, Service))):
            raise TypeError(f"services takes True, or Service classes or their aliases, not {each!r}.")
        aliases.append(alias := each if isinstance(each, str) else each.__alias__)
        if alias not in catalog.services:
            raise ValueError(
                f"No module of this simulation lists {alias or each!r} in Module(services=...). "
                + choices(alias, catalog.services)
            )
    return frozenset(aliases)


class SimulatedSupervisor(Supervisor):
    def __init__(self, gateway: Gateway, plan: ServicePlan) -> None:
        self._plan = plan
        self._last_error: BaseException | None = None
        self._crashing: list[_SimulatedService] = []
        super().__init__(gateway, None)

    def _is_eager(self, cls: type[Service]) -> bool:
        return has_own_work(cls) and (self._plan.wanted is None or cls.__alias__ in self._plan.wanted)

    async def _start_all(self) -> None:
        try:
            # Virtual time would otherwise run on for ever.
            async with asyncio.timeout(_START_SECONDS_MAX):
                await super()._start_all()
        except ModuleError as error:
            raise error from self._last_error  # The message alone has no traceback.
        except TimeoutError:
            alias = next(each.alias for each in self._eager if each.actor is None)
            raise ModuleError(
                f"The service {alias} has not started after an hour. Its `start` must return, so move "
                "the work to `run`."
            ) from None

    async def _stop_all(self) -> None:
        life = asyncio.current_task()
        if life and life.cancelling():  # That is how a simulated gateway crashes.
            for service in self._crashing:
                await service.crash()
            self._plan.crashed.extend(self._crashing)
        await super()._stop_all()

    def _open(self, alias: str, connection: LocalConnection) -> RemoteActor:
        def note(error: BaseException) -> None:
            self._last_error = error
            self._plan.on_error(alias, error)

        catalog = self._gateway.world.catalog
        try:
            runner = ServiceRunner(catalog, alias, connection, self._plan.overrides)
        except BaseException as error:
            note(error)
            raise
        service = _SimulatedService(runner, note)
        if self._is_eager(catalog.services[alias]):
            self._crashing.append(service)
        return service


class _SimulatedService(InProcess):
    def __init__(self, runner: ServiceRunner, on_error: Callable[[BaseException], None]) -> None:
        super().__init__(runner)
        self._on_error = on_error
        self._process = Process()

    async def crash(self) -> None:
        """`stop` is not called, and a `finally` block finds the client closed, so nothing is handed over."""
        self._process.kill()
        await self._runner.brain.close()

    async def call(self, method: str, *arguments: Any) -> Any:
        if self._process.is_killed:
            raise ActorLost("The simulated service has crashed.")
        token = current_process.set(self._process)
        try:
            return await super().call(method, *arguments)
        except ActorFailed:
            if self._process.is_killed:  # Its cleanup has raised in place of the cancellation.
                raise asyncio.CancelledError from None
            raise
        finally:
            current_process.reset(token)

    async def _run(self, method: str, arguments: tuple[Any, ...]) -> Any:
        try:
            return await super()._run(method, arguments)
        except (asyncio.CancelledError, GeneratorExit):
            raise
        except BaseException as error:
            if not self._process.is_killed:
                self._on_error(error)
            raise
