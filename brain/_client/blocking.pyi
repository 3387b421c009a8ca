# Generated from asynchronous.py, handles.py and blocking.py by tests/support/stubs.py.
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Concatenate, Generic, Literal, Self, overload

from brain._client.asynchronous import AsyncBrain
from brain._client.connection import TIMEOUT_SECONDS
from brain._client.discovery import PathLike
from brain._client.encoding import Sendable
from brain._client.handles import AsyncHandle, NeuronT, NeuronT_co, P, StateT, SynapseT, T
from brain._client.journals import Journal
from brain._client.matches import Matches
from brain._client.results import Rows
from brain._client.runner import Runner
from brain.contracts.core.entries import Direction
from brain.contracts.core.ids import Scope
from brain.contracts.core.measures import Duration
from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import ReplyT, Request, Synapse
from brain.contracts.graph import Connected
from brain.kernel.api import Neuron
from brain.kernel.catalog.loading import ModuleLike

class Handle(Generic[NeuronT_co]):
    """One neuron, as a script sees it. Making a handle creates nothing."""

    def __init__(self, handle: AsyncHandle[Any], runner: Runner) -> None: ...
    @property
    def id(self) -> str: ...
    def options(self, *, idempotency_key: str | None = None, timeout: Duration | None = None) -> Self: ...
    def send(self, synapse: Synapse | str, body: Mapping[str, Any] | None = None, /) -> str: ...
    def send_many(self, synapses: Iterable[Sendable]) -> int: ...
    @overload
    def ask(self, request: Request[ReplyT], /) -> ReplyT: ...
    @overload
    def ask(self, request: str, body: Mapping[str, Any] | None = None, /) -> Any: ...
    @overload
    def call(
        self: Handle[NeuronT],
        method: Callable[Concatenate[NeuronT, P], Awaitable[T]],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T: ...
    @overload
    def call(
        self: Handle[NeuronT],
        method: Callable[Concatenate[NeuronT, P], T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T: ...
    @overload
    def call(self, method: str, /, *args: Any, **kwargs: Any) -> Any: ...
    def state(self: Handle[Neuron[StateT]], *, at: datetime | str | int | None = None) -> StateT: ...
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
    ) -> Journal[SynapseT]: ...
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
    ) -> Journal[Any]: ...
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
    ) -> Journal[SynapseT]: ...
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
    ) -> Journal[Any]: ...
    def tally(self, direction: Direction = "outgoing") -> dict[str, Any]: ...
    def pause(self) -> None: ...
    def resume(self) -> None: ...
    def delete(self) -> None: ...

class Brain:
    """A thread-safe client of a running brain. All that one client sends to one neuron is handled in order.

    It finds the brain by `url` and `token`, or else in the folder `data`. Without either it tries
    BRAIN_URL and BRAIN_TOKEN, then BRAIN_DATA, then `./.brain`. `timeout` bounds each call.
    """

    _async: AsyncBrain
    _runner: Runner

    def __init__(
        self,
        data: PathLike | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        timeout: Duration = TIMEOUT_SECONDS,
    ) -> None: ...
    @classmethod
    def _over(cls, brain: AsyncBrain, runner: Runner) -> Self: ...
    @classmethod
    @contextmanager
    def start(cls, *modules: ModuleLike, **settings: Any) -> Iterator[Self]:
        """Run `brain up` for the life of a `with` block. The keywords are those of brain.toml."""

    def close(self) -> None: ...
    def url_and_token(self) -> tuple[str, str]: ...
    @overload
    def get(self, neuron: str, name: str | None = None, /, *, scope: Scope = "private") -> Handle[Any]: ...
    @overload
    def get(self, neuron: type[NeuronT], name: str, /, *, scope: Scope = "private") -> Handle[NeuronT]: ...
    @overload
    def find(self, neuron: type[Neuron[StateT]], /, **where: Any) -> Matches[StateT]: ...
    @overload
    def find(self, neuron: str, /, **where: Any) -> Matches[Any]: ...
    def emit(self, synapse: Synapse | str, body: Mapping[str, Any] | None = None, /) -> None: ...
    def send_many(self, pairs: Iterable[tuple[str | Handle[Any], Sendable]]) -> int: ...
    def fire(
        self,
        contract: str,
        arguments: Mapping[str, Any] | None = None,
        target: str | None = None,
        *,
        scope: Scope = "private",
        emit: bool = False,
        idempotency_key: str | None = None,
        timeout: Duration | None = None,
    ) -> dict[str, Any]: ...
    def connect(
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
    ) -> Connected: ...
    def disconnect(self, connection_id: str) -> bool: ...
    def outcome(self, request_id: str, *, timeout: Duration | None = None) -> Any: ...
    def redrive(self, delivery: str, *, force: bool = False) -> None: ...
    def discard(self, delivery: str) -> None: ...
    def sql(
        self, query: str, params: Sequence[Any] | Mapping[str, Any] = (), *, timeout: Duration = 10.0
    ) -> Rows: ...
    def settle(self, timeout: Duration | None = None) -> None: ...
    def status(self) -> dict[str, Any]: ...
    def manifest(self) -> list[dict[str, Any]]: ...
    def find_capabilities(self, intent: str = "", *, limit: int = 8) -> list[dict[str, Any]]: ...
    def topology(self, neuron_type: str | None = None, *, page: str | None = None) -> dict[str, Any]: ...
    def neuron_ids(self, neuron_type: type[Any] | str) -> list[str]: ...
    def protect(
        self, text: str, *, expires_at: datetime | None = None, member: str | None = None
    ) -> Protected: ...
    def reveal(self, reference: Protected) -> str: ...
    def forget(self, reference: Protected) -> None: ...
    def stream(self, name: str, *, quiet: float | None = None) -> Iterator[Any]: ...
    def _read(self, operation: str, *arguments: Any) -> Any: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_: object) -> None: ...
    def _new_id(self) -> str: ...
