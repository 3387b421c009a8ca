"""One HTTP request's credential, and the clients that were opened for it."""

from __future__ import annotations

from brain._client.asynchronous import AsyncBrain
from brain._gateway.caller import Caller
from brain._gateway.gateway import Gateway
from brain._gateway.operations.local_client import open_client
from brain.contracts.core.errors import Refusal

SCOPE_KEY = "brain.request"


class RequestContext:
    def __init__(self, gateway: Gateway, holder: Caller | Refusal, cookie_name: str, is_secure: bool) -> None:
        """`holder` is whoever holds the request's credential, or else why there is nobody."""
        self.gateway = gateway
        self.holder = holder
        self.cookie_name = cookie_name
        self.is_secure = is_secure
        self._clients: list[AsyncBrain] = []

    @property
    def caller(self) -> Caller:
        if isinstance(self.holder, Refusal):
            raise self.holder
        return self.holder

    def client_of(self, caller: Caller) -> AsyncBrain:
        """A client that is closed when the response has ended."""
        self._clients.append(client := open_client(caller))
        return client

    async def end(self) -> None:
        for client in self._clients:
            await client.close()
