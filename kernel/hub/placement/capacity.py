"""How many more hosts there is room for, in memory and among the database's connections."""

from __future__ import annotations

from brain.kernel.transport import HostTransport
from brain.kernel.world import World

_CONNECTIONS_PER_HOST = 2
# Left for the gateway's reads, users' queries and an administrator.
_CONNECTIONS_RESERVED = 10


class Capacity:
    def __init__(self, world: World, transport: HostTransport) -> None:
        self._database = world.database
        self._transport = transport
        self._spare = 0
        self._limit: str | None = None

    @property
    def lack(self) -> str | None:
        """What there is too little of for another host, as of the last measure."""
        return self._limit if self._spare <= 0 else None

    async def measure(self, running: int, starting: int) -> None:
        spare = {"memory": self._transport.spare_hosts(running)}
        if (connections := await self._database.read(self._database.spare_connections)) is not None:
            spare["PostgreSQL's connections"] = (connections - _CONNECTIONS_RESERVED) // _CONNECTIONS_PER_HOST
        self._limit = min(spare, key=spare.__getitem__)
        self._spare = spare[self._limit] - starting

    def take(self) -> bool:
        """Claim the room for one host."""
        if self._spare <= 0:
            return False
        self._spare -= 1
        return True
