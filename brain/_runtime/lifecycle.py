"""A running gateway: it leads or stands by, until a signal stops it."""

from __future__ import annotations

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

from brain._client.discovery import TOKEN_FILE, URL_FILE
from brain._gateway.caller import Caller
from brain._gateway.gateway import Gateway
from brain._gateway.operations.accounts import an_owner_has_a_password
from brain._gateway.operations.read import Verbs
from brain._gateway.server.ports import Listener
from brain._gateway.server.server import Server
from brain._runtime.folder import DataFolder
from brain._runtime.supervisor import Supervisor
from brain.contracts.core.errors import Refusal
from brain.kernel.api import Own
from brain.kernel.hub.leadership import Company
from brain.kernel.identity import token_digest
from brain.kernel.store.sql import StoreUnavailable
from brain.kernel.transport import RemoteActor
from brain.kernel.world import log

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Ray passes on what actors print about ten times a second.
_LAST_PRINTS_SECONDS = 0.25


async def live(
    gateway: Gateway,
    folder: DataFolder,
    listeners: list[Listener],
    start_service: Callable[[str, Own], Awaitable[RemoteActor]],
) -> None:
    hub, company = gateway.hub, Company(gateway.hub)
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
        waits = [asyncio.create_task(event.wait()) for event in (stopping, company.changed)]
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
        async with company.joined(), hub.running(), Server(gateway).serving(listeners):
            while not stopping.is_set():
                company.changed.clear()
                if not company.standing.is_leading:
                    await serve("standby")
                    continue
                try:
                    async with hub.leading(), Supervisor(gateway, start_service).running():
                        await serve("leader")
                except* _Deposed:
                    pass
        await asyncio.sleep(_LAST_PRINTS_SECONDS)
    folder.remove(URL_FILE)


async def _offer_password_link(gateway: Gateway, folder: DataFolder) -> None:
    """Only on a terminal. Anywhere else the output is a log, and the link is a secret."""
    world = gateway.hub.world
    with suppress(StoreUnavailable, Refusal):
        if sys.stdout.isatty() and not an_owner_has_a_password(world.database.reader):
            holder = Caller(world, token_digest(folder.read(TOKEN_FILE) or ""))
            link = (await Verbs(gateway, holder).password_link(None))["link"]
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
