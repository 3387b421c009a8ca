"""A running gateway: it leads or stands by, until a signal stops it."""

from __future__ import annotations

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from brain._client.discovery import TOKEN_FILE, URL_FILE
from brain._gateway.caller import authenticate
from brain._gateway.gateway import Gateway
from brain._gateway.operations.accounts import password_link
from brain._gateway.server.ports import Port
from brain._gateway.server.server import serving
from brain._runtime.folder import DataFolder
from brain._runtime.supervisor import Supervisor
from brain.contracts.core.errors import Refusal
from brain.kernel.access.tokens import an_owner_has_a_password
from brain.kernel.api import Module, Own
from brain.kernel.log import log
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.transport import RemoteActor

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Ray passes on what actors print about ten times a second.
_LAST_PRINTS_SECONDS = 0.25


async def live(
    gateway: Gateway,
    folder: DataFolder,
    ports: list[Port],
    start_service: Callable[[str, Own], Awaitable[RemoteActor]],
) -> None:
    hub = gateway.hub
    stopping, is_announced = _listen_for_signals(), False
    gateway.facts["role"] = "starting"

    async def serve(role: str) -> None:
        """Until the role changes, or the brain is to stop."""
        nonlocal is_announced
        if is_announced:
            log.warning("This gateway is now the %s.", role)
        else:
            folder.write(URL_FILE, gateway.facts["url"])
            reports = {"data": folder.path, **gateway.reports} | ({"role": role} if role == "standby" else {})
            print(
                "ready",
                gateway.facts["url"],
                *(f"{name}={value}" for name, value in reports.items()),
                flush=True,
            )
            await _offer_password_link(gateway, folder)
        gateway.facts["role"], is_announced = role, True
        waits = [asyncio.create_task(event.wait()) for event in (stopping, leadership.changed)]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        if stopping.is_set():
            folder.remove(URL_FILE)
        elif role == "leader":
            raise _Deposed

    with suppress(asyncio.CancelledError):
        async with hub.competing() as leadership, hub.running(), serving(gateway, ports, _console_routers):
            while not stopping.is_set():
                leadership.changed.clear()
                if not leadership.status.is_leading:
                    await serve("standby")
                    continue
                try:
                    async with hub.leading(), Supervisor(gateway, start_service).running():
                        await serve("leader")
                except* _Deposed:
                    pass
        await asyncio.sleep(_LAST_PRINTS_SECONDS)
    folder.remove(URL_FILE)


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


class _Deposed(Exception):
    """Another gateway has taken the lead, so the hosts are ended without being drained."""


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
