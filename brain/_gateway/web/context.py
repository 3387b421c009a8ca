"""One request's caller, and what routes are handed in order to act for them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends
from pydantic import BaseModel, ConfigDict
from starlette.requests import HTTPConnection

from brain._client.asynchronous import AsyncBrain
from brain._gateway.caller import Caller
from brain._gateway.operations.read import Verbs
from brain._gateway.socket.session import local_line
from brain.contracts.core.errors import Refusal
from brain.contracts.workspace import Member

if TYPE_CHECKING:
    from brain._gateway.web.edge import Edge

SCOPE_KEY = "brain.visit"


class Strict(BaseModel):
    """What a request brings. A misspelt field is refused."""

    model_config = ConfigDict(extra="forbid")


class Visit:
    def __init__(self, edge: Edge, holder: Caller | Refusal, cookie_name: str, is_secure: bool) -> None:
        """`holder` is whoever holds the request's credential, or else why there is nobody."""
        self.edge = edge
        self.holder = holder
        self.cookie_name = cookie_name
        self.is_secure = is_secure
        self._clients: list[AsyncBrain] = []

    @property
    def caller(self) -> Caller:
        if isinstance(self.holder, Refusal):
            raise self.holder
        return self.holder

    @property
    def verbs(self) -> Verbs:
        return Verbs(self.edge.gateway, self.caller)

    def new_id(self) -> str:
        return self.edge.gateway.hub.world.new_id()

    def client_of(self, caller: Caller) -> AsyncBrain:
        """It lasts until the response has ended."""
        self._clients.append(client := AsyncBrain._over(local_line(self.edge.gateway, caller)))
        return client

    async def end(self) -> None:
        for client in self._clients:
            await client.close()


async def _visit(connection: HTTPConnection) -> Visit:
    return connection.scope[SCOPE_KEY]  # type: ignore[no-any-return]


async def _client(connection: HTTPConnection) -> AsyncBrain:
    visit = await _visit(connection)
    return visit.client_of(visit.caller)


async def _system(connection: HTTPConnection) -> AsyncBrain:
    visit = await _visit(connection)
    return visit.client_of(Caller(visit.edge.gateway.hub.world, None, "http"))


async def _me(connection: HTTPConnection) -> Member:
    caller = (await _visit(connection)).caller
    return Member.model_validate(
        {"principal_id": caller.id, "username": caller.username, "role": caller.role}
    )


def settings_of(model: type[Any]) -> Any:
    """A dependency that gives a module's settings: `Annotated[Settings, settings_of(Settings)]`."""

    async def provide(connection: HTTPConnection) -> Any:
        return (await _visit(connection)).edge.gateway.hub.world.catalog.settings[model]

    return Depends(provide)


Here = Annotated[Visit, Depends(_visit)]
Client = Annotated[AsyncBrain, Depends(_client)]
System = Annotated[AsyncBrain, Depends(_system)]
Me = Annotated[Member, Depends(_me)]
