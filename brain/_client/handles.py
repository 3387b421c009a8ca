"""One neuron, as an asyncio program sees it. `Handle` is this, run on a thread."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from brain._client import encoding
from brain._client.bulk import BulkSender
from brain._client.connection import ClientConnection
from brain._client.encoding import Sendable
from brain._client.journals import AsyncJournal
from brain.contracts.core.entries import Direction, microseconds_of
from brain.contracts.core.errors import Unavailable
from brain.contracts.core.ids import WORKSPACE_MARK, checked_name
from brain.contracts.core.measures import Duration, seconds
from brain.contracts.core.outcomes import Outcome
from brain.contracts.core.synapse import ReplyT, Request, Synapse

if TYPE_CHECKING:
    from pydantic import BaseModel

    from brain.kernel.api import Neuron


NeuronT = TypeVar("NeuronT")
NeuronT_co = TypeVar("NeuronT_co", covariant=True)
StateT = TypeVar("StateT", bound="BaseModel | None")
SynapseT = TypeVar("SynapseT", bound=Synapse)
T = TypeVar("T")
P = ParamSpec("P")


class AsyncHandle(Generic[NeuronT_co]):
    """One neuron, as a script sees it. Making a handle creates nothing."""

    def __init__(
        self, connection: ClientConnection, target: str, cls: Any, timeout: float, key: str | None = None
    ) -> None:
        self._connection = connection
        self._target = target
        self._cls = cls
        self._timeout = timeout
        self._key = key
        self._keys = [key] if key else None

    @property
    def id(self) -> str:
        return self._target.removeprefix(WORKSPACE_MARK)

    def __repr__(self) -> str:
        return f"<handle of {self.id}>"

    def options(self, *, idempotency_key: str | None = None, timeout: Duration | None = None) -> Self:
        """The same key and body within 7 days returns the first result and does nothing more."""
        key = self._key if idempotency_key is None else checked_name(idempotency_key, "An idempotency key")
        return type(self)(self._connection, self._target, self._cls, seconds_or(timeout, self._timeout), key)

    async def send(self, synapse: Synapse | str, body: Mapping[str, Any] | None = None, /) -> str:
        """Returns the synapse's id once it is durable. It does not wait for the handler."""
        item = (self._target, *encoding.encode(synapse, body))
        return await self._connection.submit("send", [item], self._keys, self._timeout)  # type: ignore[no-any-return]

    async def send_many(self, synapses: Iterable[Sendable]) -> int:
        """Returns how many there were, once all are durable. A key covers each by its place."""
        return await self._sender().send_all((self._target, synapse) for synapse in synapses)

    @overload
    async def ask(self, request: Request[ReplyT], /) -> ReplyT: ...
    @overload
    async def ask(self, request: str, body: Mapping[str, Any] | None = None, /) -> Any: ...
    async def ask(self, request: Any, body: Any = None, /) -> Any:
        encoded = encoding.encode(request, body)
        return await self._request(encoded, encoding.reply_decoder(request))

    @overload
    async def call(
        self: AsyncHandle[NeuronT],
        method: Callable[Concatenate[NeuronT, P], Awaitable[T]],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T: ...
    @overload
    async def call(
        self: AsyncHandle[NeuronT],
        method: Callable[Concatenate[NeuronT, P], T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T: ...
    @overload
    async def call(self, method: str, /, *args: Any, **kwargs: Any) -> Any: ...
    async def call(self, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        return await self._request(*encoding.encode_call(method, args, kwargs))

    async def state(self: AsyncHandle[Neuron[StateT]], *, at: datetime | str | int | None = None) -> StateT:
        """As of the last commit. It neither waits for a turn nor creates the neuron.

        With `at`, as it was at that time, or after the incoming entry of that sequence.
        """
        when = (at, None) if isinstance(at, int | None) else (None, microseconds_of(at, "at"))
        asked = ("stored_state", self._target) if at is None else ("past_state", self._target, *when)
        stored = await read_within(self._connection, self._timeout, *asked)
        return encoding.decode_state(self._cls, stored, self.id)  # type: ignore[no-any-return]

    @overload
    def incoming(
        self,
        synapse: type[SynapseT],
        /,
        *,
        after: int = 0,
        before: int | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        contains: str | None = None,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> AsyncJournal[SynapseT]: ...
    @overload
    def incoming(
        self,
        *synapses: type[Synapse] | str,
        after: int = 0,
        before: int | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        contains: str | None = None,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> AsyncJournal[Any]: ...
    def incoming(
        self,
        *synapses: Any,
        after: int = 0,
        before: int | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        contains: str | None = None,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> Any:
        """What it has settled, of these synapses or of all. With `follow`, live entries come after.

        `after` and `before` are sequences. `since` is a time that is included, and `until` one that is not.
        `contains` is text in the body or the error, in either case.
        `follow` as a number ends the reading once no entry has come for that many seconds.
        """
        return self._journal(
            "incoming", _filter(synapses, since, until, before, contains), (after, generation), limit, follow
        )

    @overload
    def outgoing(
        self,
        synapse: type[SynapseT],
        /,
        *,
        after: int = 0,
        before: int | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        contains: str | None = None,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> AsyncJournal[SynapseT]: ...
    @overload
    def outgoing(
        self,
        *synapses: type[Synapse] | str,
        after: int = 0,
        before: int | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        contains: str | None = None,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> AsyncJournal[Any]: ...
    def outgoing(
        self,
        *synapses: Any,
        after: int = 0,
        before: int | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        contains: str | None = None,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> Any:
        """What it has emitted, sent and replied."""
        return self._journal(
            "outgoing", _filter(synapses, since, until, before, contains), (after, generation), limit, follow
        )

    async def tally(self, direction: Direction = "outgoing") -> dict[str, Any]:
        """How many entries a journal has ever had, in all and by alias. Trimming does not lower them."""
        return await read_within(self._connection, self._timeout, "tally", self._target, direction)  # type: ignore[no-any-return]

    async def pause(self) -> None:
        """No turn until `resume`, across restarts too. Its input waits; a turn under way runs again."""
        await self._change("pause")

    async def resume(self) -> None:
        await self._change("resume")

    async def delete(self) -> None:
        """Erase its state, collections, alarms, journals and dead letters. Waiting input starts it anew."""
        await self._change("delete")

    async def _change(self, verb: str) -> None:
        await read_within(
            self._connection, self._timeout, "change_neuron", verb, self._connection.new_id(), self._target
        )

    def _sender(self) -> BulkSender:
        return BulkSender(self._connection, self._key, self._timeout)

    def _journal(
        self,
        direction: Direction,
        wanted: list[Any],
        cursor: tuple[int, int | None],
        limit: int | None,
        follow: bool | float,
    ) -> Any:
        journal = (self._target, direction, wanted)
        return AsyncJournal(self._connection, journal, cursor, limit, follow, self._timeout)

    async def _request(self, encoded: tuple[str, str], decode: encoding.Decode) -> Any:
        outcome = await self._connection.submit("ask", [(self._target, *encoded)], self._keys, self._timeout)
        return decode(Outcome(*outcome))


def _filter(synapses: Any, since: Any, until: Any, before: int | None, contains: str | None) -> list[Any]:
    times = (
        None if time is None else microseconds_of(time, what)
        for time, what in ((since, "since"), (until, "until"))
    )
    return [[encoding.alias_of(synapse) for synapse in synapses], *times, before, contains]


def seconds_or(timeout: Duration | None, otherwise: float) -> float:
    return otherwise if timeout is None else seconds(timeout, "timeout")


async def read_within(connection: ClientConnection, timeout: float, operation: str, *arguments: Any) -> Any:
    try:
        return await connection.read(operation, *arguments, timeout=timeout)
    except TimeoutError:
        raise Unavailable(f"The brain did not answer within {timeout:g} s. Its output may say why.") from None
