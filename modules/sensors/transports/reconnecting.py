"""Reconnects a transport that loses its peer, as when a broker restarts or an adapter is unplugged."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from brain import Unavailable
from brain.modules.sensors.transports.base import Inlet
from brain.modules.sensors.transports.network import reason_of

log = logging.getLogger("brain")

_PAUSE_SECONDS_MIN = 0.1
_PAUSE_SECONDS_MAX = 10.0


@asynccontextmanager
async def kept_connected(
    inlet: Inlet, address: str, session: Callable[[Callable[[], None]], Awaitable[None]]
) -> AsyncIterator[None]:
    """Runs `session` again whenever it ends. It is given a function to call once it is connected.

    Entering waits for the first try only, since a peer that is away must not keep the brain from starting.
    """
    tried = asyncio.Event()

    def tell(fault: str | None) -> None:
        inlet.report(address, fault)
        tried.set()

    async def reconnect_forever() -> None:
        clock, pause = asyncio.get_running_loop().time, _PAUSE_SECONDS_MIN
        while True:
            began = clock()
            try:
                await session(lambda: tell(None))
                tell("the connection ended")
            except Exception as error:
                if not isinstance(error, OSError | Unavailable):
                    log.exception("The transport %s failed.", inlet.name)
                tell(reason_of(error))
            if clock() - began > _PAUSE_SECONDS_MAX:
                pause = _PAUSE_SECONDS_MIN
            await asyncio.sleep(pause)
            pause = min(2 * pause, _PAUSE_SECONDS_MAX)
            inlet.count("reconnects")

    task = asyncio.create_task(reconnect_forever())
    try:
        await tried.wait()
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
