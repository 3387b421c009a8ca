"""The clients in an actor reach the gateway through Ray, since on another node they have no other way.

They call the same operations as every edge, so there is one set of checks.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from brain._client.connection import GatewayConnection
from brain.kernel.transport import ActorLost, HostTransport, RemoteActor

if TYPE_CHECKING:  # Actors import this file, and start sooner without the gateway.
    from brain._gateway.socket.session import Session

# A client's id, its member and its name.
ClientKey = tuple[str, str | None, str]


class ActorEnd:
    """Holds the frames of an actor's clients until the gateway fetches them."""

    def __init__(self) -> None:
        self.inward: dict[str, asyncio.Queue[bytes]] = {}
        self._outward: list[tuple[ClientKey, bytes | None]] = []
        self._has_outward = asyncio.Event()

    def open_connection(self, member: str | None, name: str) -> GatewayConnection:
        return GatewayConnection(partial(self._dial, member, name))

    def post(self, key: ClientKey, frame: bytes | None) -> None:
        """With no frame, the client's session is closed."""
        self._outward.append((key, frame))
        self._has_outward.set()

    async def fetch(self) -> list[tuple[ClientKey, bytes | None]]:
        await self._has_outward.wait()
        self._has_outward.clear()
        posted, self._outward = self._outward, []
        return posted

    async def bring(self, client_id: str, frame: bytes) -> None:
        if client_id in self.inward:
            self.inward[client_id].put_nowait(frame)

    async def _dial(self, member: str | None, name: str, client_id: str) -> _Channel:
        self.inward[client_id] = asyncio.Queue()
        return _Channel(self, (client_id, member, name))


class _Channel:
    def __init__(self, tunnel: ActorEnd, key: ClientKey) -> None:
        self._tunnel = tunnel
        self._key = key

    async def send(self, frame: bytes) -> None:
        self._tunnel.post(self._key, frame)

    async def receive(self) -> bytes:
        return await self._tunnel.inward[self._key[0]].get()

    async def close(self) -> None:
        del self._tunnel.inward[self._key[0]]
        self._tunnel.post(self._key, None)


class GatewayEnd:
    """Gives each client in an actor a session. `open_session` takes the parts of a `ClientKey`."""

    def __init__(self, open_session: Callable[[str, str | None, str], Session]) -> None:
        self._open_session = open_session
        self._tasks: set[asyncio.Task[None]] = set()

    def serve(self, actor: RemoteActor) -> RemoteActor:
        """Carry its clients' frames until it is gone."""
        self._tasks.add(task := asyncio.create_task(self._carry(actor)))
        task.add_done_callback(self._tasks.discard)
        return actor

    async def _carry(self, actor: RemoteActor) -> None:
        async def answer(client_id: str, session: Session) -> None:
            with suppress(ActorLost, ConnectionError):
                while True:
                    await actor.call("bring", client_id, await session.next_frame())

        sessions: dict[str, tuple[Session, asyncio.Task[None]]] = {}
        try:
            with suppress(ActorLost):
                while True:
                    for (client_id, member, name), frame in await actor.call("fetch"):
                        if client_id not in sessions:
                            session = self._open_session(client_id, member, name)
                            sessions[client_id] = session, asyncio.create_task(answer(client_id, session))
                        if frame is None:
                            _end(*sessions.pop(client_id))
                        else:
                            await sessions[client_id][0].receive(frame)
        finally:
            for served in sessions.values():
                _end(*served)


class TunnelingTransport:
    """Serves the clients of each host that it starts."""

    def __init__(self, transport: HostTransport, gateway_end: GatewayEnd) -> None:
        self.nodes, self.spare_hosts = transport.nodes, transport.spare_hosts
        self.place, self.reaches, self.find_host = transport.place, transport.reaches, transport.find_host
        self._transport = transport
        self._gateway_end = gateway_end

    async def start_host(self, name: str, ray_options: Mapping[str, Any], node: str | None) -> RemoteActor:
        return self._gateway_end.serve(await self._transport.start_host(name, ray_options, node))


def _end(session: Session, answering: asyncio.Task[None]) -> None:
    session.close()
    answering.cancel()
