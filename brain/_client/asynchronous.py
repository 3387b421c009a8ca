"""The client for asyncio programs. `Brain` is this, run on a thread."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from pydantic import ValidationError

from brain._client import encoding
from brain._client.bulk import BulkSender
from brain._client.connection import TIMEOUT_SECONDS, ClientConnection
from brain._client.discovery import Location, PathLike
from brain._client.encoding import Sendable
from brain._client.handles import AsyncHandle, NeuronT, StateT, read_within, seconds_or
from brain._client.matches import AsyncMatches
from brain._client.process_connection import ProcessConnection
from brain._client.results import Rows, rows_of
from brain._protocol.fired import Fired
from brain.contracts.core.bodies import dump_plain, explain, load_synapse
from brain.contracts.core.entries import to_microseconds
from brain.contracts.core.errors import Overdue, Pending, Refusal
from brain.contracts.core.ids import Scope, address
from brain.contracts.core.measures import Duration, seconds
from brain.contracts.core.outcomes import CAPABILITY_COMPLETED, Outcome
from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import Synapse

if TYPE_CHECKING:
    from brain.contracts.graph import Connected
    from brain.kernel.api import Neuron
    from brain.kernel.catalog.loading import ModuleLike


class AsyncBrain:
    """A client of a running brain. All that one client sends to one neuron is handled in order.

    It finds the brain by `url` and `token`, or else in the folder `data`. Without either it tries
    BRAIN_URL and BRAIN_TOKEN, then BRAIN_DATA, then `./.brain`. `timeout` bounds each call, and its wait
    for a brain that restarts. A `url` may name several gateways, with commas between them.
    """

    def __init__(
        self,
        data: PathLike | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        timeout: Duration = TIMEOUT_SECONDS,
    ) -> None:
        from brain._client.websocket import dial

        self._location: Location | None = Location(data, url, token)
        self._timeout = seconds(timeout, "timeout")
        self._connection: ClientConnection = ProcessConnection(partial(dial, self._location), self._timeout)

    @classmethod
    def _over(cls, connection: ClientConnection, timeout: float = TIMEOUT_SECONDS) -> Self:
        brain = cls.__new__(cls)
        brain._connection, brain._timeout, brain._location = connection, timeout, None
        return brain

    @classmethod
    @asynccontextmanager
    async def start(cls, *modules: ModuleLike, **settings: Any) -> AsyncIterator[Self]:
        """Run `brain up` for the life of an `async with` block. The keywords are those of brain.toml."""
        from brain._client.launching import Launched

        launched = await asyncio.to_thread(Launched, modules, settings)
        try:
            async with cls(launched.data) as brain:
                yield brain
        finally:
            await asyncio.to_thread(launched.stop)

    async def __aenter__(self) -> Self:
        await self._connection.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._connection.close()

    def url_and_token(self) -> tuple[str, str]:
        """Where this client finds the gateway now, and its credential: for calling a module's HTTP routes."""
        if self._location is None:
            raise Refusal("unconfigured", "This client is inside a brain or a simulation, so it has no URL.")
        return self._location.url_and_token()

    @overload
    def get(
        self, neuron: str, name: str | None = None, /, *, scope: Scope = "private"
    ) -> AsyncHandle[Any]: ...
    @overload
    def get(
        self, neuron: type[NeuronT], name: str, /, *, scope: Scope = "private"
    ) -> AsyncHandle[NeuronT]: ...
    def get(self, neuron: Any, name: str | None = None, /, *, scope: Scope = "private") -> Any:
        """By class and name, by alias and name, or by id. `scope` is as for `Neuron.at`."""
        cls = None if isinstance(neuron, str) else neuron
        if cls is not None and not hasattr(cls, "__placement__"):
            raise Refusal("invalid", f"{cls!r:.80} is not a Neuron class.")
        if cls is None and name is None and "/" in neuron:
            neuron, _, name = neuron.partition("/")
        if name is None:
            given, form = (cls.__name__, f'get({cls.__name__}, "name")') if cls else (neuron, "type/name")
            raise Refusal("invalid", f"{given} is not a neuron's id.", fix=f"Give a name too, as in {form}.")
        return AsyncHandle(
            self._connection, address(cls.__alias__ if cls else neuron, name, scope), cls, self._timeout
        )

    @overload
    def find(self, neuron: type[Neuron[StateT]], /, **where: Any) -> AsyncMatches[StateT]: ...
    @overload
    def find(self, neuron: str, /, **where: Any) -> AsyncMatches[Any]: ...
    def find(self, neuron: Any, /, **where: Any) -> Any:
        """The neurons of a class or an alias whose indexed fields equal these, of those that it may see."""
        cls = None if isinstance(neuron, str) else neuron
        read = partial(
            self._read, "find", encoding.alias_of(neuron), dump_plain(where, "What is to be found")
        )
        return AsyncMatches(read, cls)

    async def emit(self, synapse: Synapse | str, body: Mapping[str, Any] | None = None, /) -> None:
        """State a fact from this principal's `db.client` neuron. Returns once it is routed."""
        outcome = await self._connection.submit(
            "emit", [("", *encoding.encode(synapse, body))], None, self._timeout
        )
        Outcome(*outcome).reply()

    async def send_many(self, pairs: Iterable[tuple[str | AsyncHandle[Any], Sendable]]) -> int:
        """Send each synapse to its target. Returns how many there were, once all are durable."""
        return await self._sender().send_all(pairs)

    async def fire(
        self,
        contract: str,
        arguments: Mapping[str, Any] | None = None,
        target: str | None = None,
        *,
        scope: Scope = "private",
        emit: bool = False,
        idempotency_key: str | None = None,
        timeout: Duration | None = None,
    ) -> dict[str, Any]:
        """Send, ask, call or emit any contract by its alias, as `POST /fire` does, and with its answer.

        It is not in order with this client's other input that is still under way.
        """
        wait_seconds = seconds_or(timeout, self._timeout)
        payload = dump_plain(dict(arguments or {}), str(contract)[:80])
        # There is always a key, since a connection that is cut sends this again.
        key = self._connection.new_id() if idempotency_key is None else idempotency_key
        firing = contract, payload, target, scope, emit, key, wait_seconds
        return Fired(
            *await read_within(self._connection, wait_seconds + self._timeout, "fire", *firing)
        ).answer()

    async def connect(
        self,
        source: str,
        synapse: type[Synapse] | str,
        target: str,
        *,
        transform: str | None = None,
        connection_id: str | None = None,
        expires_at: datetime | None = None,
        intent: str | None = None,
        start: Literal["now", "earliest"] = "now",
    ) -> Connected:
        """Route what `source` emits to `target`, as a `Connection` does."""
        from brain.contracts.graph import GRAPH, Connect

        try:
            request = Connect(
                connection_id=connection_id,
                source=encoding.target_of(source),
                synapse_alias=encoding.alias_of(synapse),
                target=encoding.target_of(target),
                transform=transform,
                expires_at=expires_at,
                intent=intent,
                start=start,
            )
        except ValidationError as error:
            fix = "A transform is a name or a mapping, and a time is like 2030-01-01T12:00:00Z."
            raise Refusal("invalid", f"{explain(error)}.", fix=fix) from None
        return await self.get(GRAPH).ask(request)

    async def disconnect(self, connection_id: str) -> bool:
        """Returns whether there was such a connection. What it has routed already still arrives."""
        from brain.contracts.graph import GRAPH, Disconnect

        return (await self.get(GRAPH).ask(Disconnect(connection_id=connection_id))).removed

    async def outcome(self, request_id: str, *, timeout: Duration | None = None) -> Any:
        """Wait for the reply to an earlier request, such as one that raised `Pending`."""
        wait_seconds = seconds_or(timeout, self._timeout)
        found = await read_within(
            self._connection, wait_seconds + self._timeout, "outcome", request_id, wait_seconds
        )
        if found is None:
            raise Pending(request_id)
        outcome = Outcome(*found)
        body = outcome.reply()
        if outcome.alias == CAPABILITY_COMPLETED:
            return json.loads(body)["result"]
        return load_synapse(outcome.alias, body, outcome.version) if outcome.alias else None

    async def redrive(self, delivery: str, *, force: bool = False) -> None:
        """Give a dead letter new tries, behind what is waiting. `delivery` is as in `dead_letters`.

        It takes `force` if a neuron has been told of the failure, and so may have made up for it.
        """
        await self._read("handle_dead_letter", "redrive", self._connection.new_id(), delivery, force)

    async def discard(self, delivery: str) -> None:
        await self._read("handle_dead_letter", "discard", self._connection.new_id(), delivery)

    async def sql(
        self, query: str, params: Sequence[Any] | Mapping[str, Any] = (), *, timeout: Duration = 10.0
    ) -> Rows:
        """A read-only query over the views, with `?` or `:name` for parameters. For the Owner alone."""
        limit, given = seconds(timeout, "timeout"), encoding.sql_parameters(params)
        columns, rows = await read_within(self._connection, limit + self._timeout, "sql", query, given, limit)
        return rows_of(columns, rows, query)

    async def settle(self, timeout: Duration | None = None) -> None:
        """Wait until nothing is deliverable now. Alarms and retries that are not yet due don't count."""
        wait_seconds = seconds_or(timeout, self._timeout)
        if not await read_within(self._connection, wait_seconds + self._timeout, "settle", wait_seconds):
            raise Overdue(f"Deliveries were still under way after {wait_seconds:g} s. See the outbox view.")

    async def status(self) -> dict[str, Any]:
        """What `brain status --json` prints, with up to 1,000 neurons of a type. These keys show trouble:

        gateways: the other gateways, with each one's role and whether it runs the same code.
        longest_backlogs: the five neurons with the most waiting deliveries, and the age of each one's oldest.
        slowest_handlers: the five with the longest mean time in the last 5,000 journal entries, and the
            neuron of each one's slowest turn.
        types[].busy: the type has moved to the actors named `busy-N`.
        waiting_for_actors: `types` says how many neurons of each type wait for their own actor. `lack` is
            "memory" or "PostgreSQL's connections", or None if nothing is lacking.
        congested, held: the neurons with too long a backlog, and the senders that are held back for them.
        size.wal_bytes: the size of SQLite's write-ahead log, or 0 on PostgreSQL.
        size.old_reader: an open transaction that prevents cleanup, or None. It is reported once SQLite's log
            exceeds 128 MiB, or after 5,000 commits on PostgreSQL.
        size.is_over: the database exceeds `database_size`, and trimming cannot shrink it.
        """
        return await self._read("status")  # type: ignore[no-any-return]

    async def manifest(self) -> list[dict[str, Any]]:
        """Each module with its neuron types and synapses, as `brain manifest` prints them."""
        return await self._read("manifest")  # type: ignore[no-any-return]

    async def find_capabilities(self, intent: str = "", *, limit: int = 8) -> list[dict[str, Any]]:
        """The contracts that fit some plain words best, of those that this client may use."""
        return await self._read("find_capabilities", intent, limit)  # type: ignore[no-any-return]

    async def topology(self, neuron_type: str | None = None, *, page: str | None = None) -> dict[str, Any]:
        """Neurons and connections. For more neurons, pass the answer's `next_page`."""
        return await self._read("topology", neuron_type, page)  # type: ignore[no-any-return]

    async def neuron_ids(self, neuron_type: type[Any] | str) -> list[str]:
        """The neurons of a class or an alias that this client may see."""
        pages = [await self.topology(alias := encoding.alias_of(neuron_type))]
        while pages[-1]["next_page"]:
            pages.append(await self.topology(alias, page=pages[-1]["next_page"]))
        return [each["neuron"] for page in pages for each in page["neurons"]]

    async def protect(
        self, text: str, *, expires_at: datetime | None = None, member: str | None = None
    ) -> Protected:
        """Encrypt a text, and get a reference that may travel in synapses.

        Only this client's principal and the system can reveal it. A service may name a `member`'s id instead.
        """
        if expires_at and expires_at.utcoffset() is None:
            raise Refusal("invalid", "expires_at must have a time zone.")
        until = expires_at and to_microseconds(expires_at)
        return Protected.model_validate_json(await self._read("protect", text, until, member))

    async def reveal(self, reference: Protected) -> str:
        return await self._read("reveal", reference.model_dump_json())  # type: ignore[no-any-return]

    async def forget(self, reference: Protected) -> None:
        await self._read("forget", reference.model_dump_json())

    async def stream(self, name: str, *, quiet: float | None = None) -> AsyncIterator[Any]:
        """What is published under this name from now on. A reader that falls behind skips items.

        With `quiet`, it yields None whenever nothing has come for that many seconds.
        """
        cursor = None
        while True:
            cursor, items = await self._read_stream(name, cursor, quiet)
            for item in items:
                yield item

    async def _read_stream(self, name: str, cursor: int | None, quiet: float | None) -> Any:
        try:
            return await self._connection.read("stream", name, cursor, timeout=quiet)
        except TimeoutError:
            return cursor, [None]

    async def _read(self, operation: str, *arguments: Any) -> Any:
        return await read_within(self._connection, self._timeout, operation, *arguments)

    def _sender(self) -> BulkSender:
        return BulkSender(self._connection, None, self._timeout)
