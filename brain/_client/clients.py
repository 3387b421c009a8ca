"""Clients for code that runs in an actor: a worker that acts for a member, or a turn that needs a service."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, TypeVar, overload

from brain._client.asynchronous import AsyncBrain
from brain._client.connection import GatewayConnection
from brain._client.handles import P, T
from brain._protocol.service_calls import pack_call, unpack_answer
from brain.contracts.core.ids import checked_name
from brain.contracts.core.synapse import Actor

if TYPE_CHECKING:
    from brain.kernel.api import Service

ServiceT = TypeVar("ServiceT", bound="Service")


class Clients:
    """What `self.use(Clients)` gives a turn, and `run.use(Clients)` a worker.

    All that they do is outside the turn's commit, so it can repeat. Give each effect an idempotency key.
    """

    def __init__(
        self, open_connection: Callable[[str | None, str], GatewayConnection], services: Mapping[str, type]
    ) -> None:
        """`open_connection` takes a principal's id, or None for the system, and the client's name."""
        self._open_connection = open_connection
        self._services = services
        self._system: GatewayConnection | None = None

    def acting_for(self, actor: Actor, name: str = "script") -> AsyncBrain:
        """A client with that member's rights, which never decides. Use it in `async with`.

        What it sends has `db.client/<name>` as its source.
        """
        if not isinstance(actor, Actor):
            raise TypeError(
                "acting_for takes a member. Work of the system, such as a cron's, has none: use as_system()."
            )
        return AsyncBrain._over(
            self._open_connection(actor.principal_id, checked_name(name, "A client's name"))
        )

    def as_system(self, name: str = "script") -> AsyncBrain:
        """A client with the system's rights, which may run SQL over all members' data."""
        return AsyncBrain._over(self._open_connection(None, checked_name(name, "A client's name")))

    @overload
    async def call(
        self, method: Callable[Concatenate[ServiceT, P], Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    @overload
    async def call(
        self, method: Callable[Concatenate[ServiceT, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    async def call(self, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Run a method of a service, as `Service.call` does."""
        self._system = self._system or self._open_connection(None, "host")
        call = pack_call(self._services, method, args, kwargs)
        return unpack_answer(await self._system.read("call_service", *call, timeout=None))
