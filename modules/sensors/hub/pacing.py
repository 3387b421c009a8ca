"""Lets frames gather while the devices' neurons are behind.

A turn costs several times what one more frame in it does. Sending returns before the turn, so a
listener that never paused would store frames one by one, faster than they can be handled. Under
overload, frames then wait in the bounded inbox, and not in an outbox that grows without end.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from brain.contracts.core.errors import Refusal, Unavailable

# In synapses: enough to keep the neurons busy while the next batch is stored.
BACKLOG_MAX = 400
# A backlog that has not fallen for so long is stuck.
PATIENCE_SECONDS = 1.0
# Half of what a neuron may have waiting before the kernel holds its senders back, and so every device.
DEVICE_BACKLOG_MAX = 5000
_POLL_SECONDS = 0.025

# A range, since LIKE would use no index. "0" is the character after "/".
_FOR_DEVICES = "from outbox where target >= 'sensors.device/' and target < 'sensors.device0'"
BACKLOG = f"select count(*) from (select 1 {_FOR_DEVICES} limit ?) as waiting"
_STALLED = f"select target {_FOR_DEVICES} group by target having count(*) >= ?"

Sql = Callable[[str, Sequence[int]], Awaitable[Sequence[Any]]]


async def stalled_devices(sql: Sql) -> set[int]:
    names = [target.partition("/")[2] for (target,) in await sql(_STALLED, [DEVICE_BACKLOG_MAX])]
    return {int(name) for name in names if name.isascii() and name.isdigit()}


class Pacer:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        self._unchecked = 0
        # What waiting did not clear, such as a halted device's. It must not hold up the others.
        self.stuck = 0

    def count_sent(self, synapses: int) -> None:
        self._unchecked += synapses

    async def wait_for_devices(self) -> None:
        if self._unchecked < BACKLOG_MAX:
            return
        limit, self._unchecked = self.stuck + self._unchecked + BACKLOG_MAX, 0
        clock = asyncio.get_running_loop().time
        lowest, fell_at = limit, clock()
        # The pause only saves work, so frames go on if the backlog cannot be read.
        with suppress(Refusal, Unavailable):
            while True:
                ((backlog,),) = await self._sql(BACKLOG, [limit])
                now = clock()
                if backlog < lowest:
                    lowest, fell_at = backlog, now
                self.stuck = backlog if now > fell_at + PATIENCE_SECONDS else min(self.stuck, backlog)
                if backlog < self.stuck + BACKLOG_MAX:
                    return
                await asyncio.sleep(_POLL_SECONDS)
