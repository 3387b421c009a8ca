"""A running gateway: it leads or stands by, until a signal stops it."""

from __future__ import annotations

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from brain._client.discovery import TOKEN_FILE, URL_FILE
from brain._gateway.caller import authenticate
from brain._gateway.gateway import Gateway
from brain._gateway.operations.accounts import password_link
from brain._gateway.server.ports import Port
from brain._gateway.server.server import serving
from brain._runtime.folder import DataFolder
from brain._runtime.roles import take_roles
from brain._runtime.supervisor import Supervisor
from brain.contracts.core.errors import Refusal
from brain.kernel.access.tokens import an_owner_has_a_password
from brain.kernel.api import Module, Own
from brain.kernel.hub import prepare_database
from brain.kernel.log import log
from brain.kernel.store.gateways import Role
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.transport import RemoteActor

StartService = Callable[[str, Own], Awaitable[RemoteActor]]

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Ray passes on what actors print about ten times a second.
_LAST_PRINTS_SECONDS = 0.25
# How long a gateway that has resigned keeps its clients, while another has yet to lead.
_SUCCESSION_SECONDS = 3.0


@dataclass
class Launch:
    """How a gateway's process was started."""

    folder: DataFolder
    ports: list[Port]
    files: dict[str, str]  # What it writes into the folder when it leads.
    is_standby: bool = False
    on_role: Callable[[Role], None] | None = None  # Set if a parent replaces it at each reload.


class _Duties:
    def __init__(
        self, gateway: Gateway, launch: Launch, start_service: StartService, stopping: asyncio.Event
    ) -> None:
        self._gateway, self._peers = gateway, gateway.hub.peers
        self._launch = launch
        self._start_service = start_service
        self._stopping = stopping
        self._is_announced = False
        self.has_resigned = asyncio.Event()

    async def declare(self, *, is_trial: bool) -> None:
        if self._gateway.facts["role"] == "standby" and not is_trial:
            self._write_files()  # Local clients find it there when the last leader lets them go.
        while True:
            try:
                return await asyncio.to_thread(prepare_database, self._gateway.world, is_trial=is_trial)
            except StoreUnavailable as outage:
                log.warning("The database failed, so the start waits: %s", outage)
                await asyncio.sleep(0.25)

    def new_supervisor(self) -> Supervisor:
        return Supervisor(self._gateway, self._start_service)

    async def become(self, role: Role) -> None:
        gateway, launch = self._gateway, self._launch
        gateway.facts["role"] = role
        if role == "leaving":
            if not self._stopping.is_set():
                log.warning(
                    "This gateway has lost its lease. It ends the work under way, and then stands by."
                )
            return
        if role == "leader" or not launch.is_standby:
            self._write_files()
        if self._is_announced:
            log.warning("This gateway is now the %s.", role)
        elif role == "leader" or not launch.on_role:
            self._is_announced = True
            reports = {"data": launch.folder.path, **gateway.reports}
            reports |= {"role": role} if role == "standby" else {}
            print("ready", gateway.facts["url"], *(f"{k}={v}" for k, v in reports.items()), flush=True)
            await _offer_password_link(gateway, launch.folder)
        if launch.on_role:
            launch.on_role(role)

    def note_resigned(self) -> None:
        if self._stopping.is_set():
            self.has_resigned.set()

    async def pass_on_clients(self, stop_serving: Callable[[], None]) -> None:
        """With no successor they stay until the end."""
        await self.has_resigned.wait()
        if any(row.role != "leaving" for row in self._peers.others):
            with suppress(TimeoutError, StoreUnavailable):
                async with asyncio.timeout(_SUCCESSION_SECONDS):
                    while self._peers.leader is None:
                        await asyncio.sleep(0.02)
                        await self._peers.read()
            stop_serving()

    def _write_files(self) -> None:
        for name, text in (self._launch.files | {URL_FILE: self._gateway.facts["url"]}).items():
            if self._launch.folder.read(name) != text:
                self._launch.folder.write(name, text)


async def live(gateway: Gateway, launch: Launch, start_service: StartService) -> None:
    hub, stopping = gateway.hub, _listen_for_signals()
    duties = _Duties(gateway, launch, start_service, stopping)
    gateway.facts["role"] = "starting"
    with suppress(asyncio.CancelledError):
        async with (
            hub.competing(expects_leader=launch.is_standby) as leadership,
            hub.running(),
            serving(gateway, launch.ports, _console_routers) as stop_serving,
            asyncio.TaskGroup() as group,
        ):
            group.create_task(duties.pass_on_clients(stop_serving))
            await take_roles(hub, leadership, duties, stopping)
            duties.has_resigned.set()
        await asyncio.sleep(_LAST_PRINTS_SECONDS)


def _console_routers(modules: Sequence[Module]) -> Any:
    from brain._console.routes import build_routers  # Only at the first request, since it imports FastAPI.

    return build_routers(modules)


async def _offer_password_link(gateway: Gateway, folder: DataFolder) -> None:
    """Only on a terminal. Anywhere else the output is a log, and the link is a secret."""
    world = gateway.hub.world
    with suppress(StoreUnavailable, Refusal):
        if sys.stdout.isatty() and not await world.database.read(an_owner_has_a_password):
            holder = await authenticate(gateway, folder.read(TOKEN_FILE) or "")
            link = (await password_link(holder, None))["link"]
            print(
                f"To sign in with a browser, {holder.username} first chooses a password: {link}", flush=True
            )


def _listen_for_signals() -> asyncio.Event:
    stopping, life = asyncio.Event(), asyncio.current_task()
    assert life is not None
    loop = asyncio.get_running_loop()
    first_at = 0.0

    def stop(received: int) -> None:
        nonlocal first_at
        if not stopping.is_set():
            if received == signal.SIGINT:
                log.info("Stopping once the turns under way have ended. Ctrl-C again stops at once.")
            first_at = loop.time()
            stopping.set()
        elif loop.time() - first_at > 0.2:  # A launcher may pass on the signal that the terminal sent too.
            life.cancel()

    for stop_signal in STOP_SIGNALS:
        is_nohup = stop_signal == signal.SIGHUP and signal.getsignal(stop_signal) is signal.SIG_IGN
        if not is_nohup:
            loop.add_signal_handler(stop_signal, stop, stop_signal)
    return stopping
