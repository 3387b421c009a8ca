"""A gateway's way through its roles: it stands by, leads, and hands over."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from typing import Protocol

from brain._runtime.supervisor import Supervisor
from brain.kernel.hub import Hub, Leadership
from brain.kernel.store.gateways import Role


class Duties(Protocol):
    """What the process around a hub does at each change."""

    def declare(self, *, is_trial: bool) -> Awaitable[None]: ...
    def new_supervisor(self) -> Supervisor: ...
    async def become(self, role: Role) -> None: ...
    def note_resigned(self) -> None: ...


async def take_roles(hub: Hub, leadership: Leadership, duties: Duties, stopping: asyncio.Event) -> None:
    """Returns when `stopping` is set and the work under way has ended."""

    async def stay_while(*, is_leading: bool) -> None:
        while leadership.is_leading == is_leading and not stopping.is_set():
            leadership.changed.clear()
            waits = [asyncio.create_task(event.wait()) for event in (stopping, leadership.changed)]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for wait in waits:
                    wait.cancel()

    has_served = False
    while not stopping.is_set():
        leadership.is_competing = True
        async with hub.hosting():
            if not leadership.is_leading:
                if not has_served:  # A mistake must show now, and not once the leader has gone.
                    await duties.declare(is_trial=True)
                await hub.wait_for_hosts()
                await hub.announce("standby")
                await duties.become("standby")
                has_served = True
                await stay_while(is_leading=False)
            if leadership.is_leading and not stopping.is_set():
                await duties.declare(is_trial=False)
                services = duties.new_supervisor()
                async with (
                    services.answering(),
                    hub.leading(duties.note_resigned),
                    services.running(is_taking_over=has_served),
                ):
                    await duties.become("leader")
                    await stay_while(is_leading=True)
                    await duties.become("leaving")
        has_served = True
