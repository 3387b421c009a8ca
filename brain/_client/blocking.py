"""The client for ordinary programs. `AsyncBrain` documents each method."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, Concatenate, Generic, Protocol, Self, overload

from brain._client.asynchronous import (
    TIMEOUT_SECONDS,
    AsyncBrain,
    AsyncHandle,
    NeuronT,
    NeuronT_co,
    P,
    StateT,
    SynapseT,
    T,
)
from brain._client.bulk import BulkSender, chunks
from brain._client.discovery import PathLike
from brain._client.encoding import Sendable
from brain._client.process_connection import inherited
from brain._client.results import Journal, Row
from brain.contracts.core.entries import Direction
from brain.contracts.core.errors import Unavailable
from brain.contracts.core.ids import Scope
from brain.contracts.core.measures import Duration
from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import ReplyT, Request, Synapse

if TYPE_CHECKING:
    from brain.contracts.graph import Connected
    from brain.kernel.api import Neuron
    from brain.kernel.catalog.loading import ModuleLike


class Runner(Protocol):
    def run(self, work: Coroutine[Any, Any, T]) -> T: ...
    def close(self) -> None: ...


class _LoopThread:
    """Starts at first use, and again in each process, since a fork copies no thread."""

    def __init__(self) -> None:
        self._loops: dict[int, asyncio.AbstractEventLoop] = {}
        self._locks: dict[int, threading.Lock] = {}  # Another thread may hold the parent's at a fork.

    def __reduce__(self) -> Any:
        return _LoopThread, ()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        with self._locks.setdefault(pid := os.getpid(), threading.Lock()):
            if (loop := self._loops.get(pid)) is None:
                inherited.extend(self._loops.values())
                self._loops = {pid: (loop := asyncio.new_event_loop())}
                threading.Thread(target=self._serve, args=[loop], name="brain-client", daemon=True).start()
            future = asyncio.run_coroutine_threadsafe(work, loop)
        try:
            return future.result()
        finally:
            future.cancel()  # For Ctrl-C.

    def close(self) -> None:
        with self._locks.setdefault(pid := os.getpid(), threading.Lock()):
            if loop := self._loops.pop(pid, None):
                loop.call_soon_threadsafe(loop.stop)

    @staticmethod
    def _serve(loop: asyncio.AbstractEventLoop) -> None:
        loop.run_forever()
        # Calls that other threads still had under way end with an error, which takes a few more steps.
        if unfinished := asyncio.all_tasks(loop):
            loop.run_until_complete(asyncio.wait(unfinished, timeout=1))
        loop.close()


class Handle(Generic[NeuronT_co]):
    """One neuron, as a script sees it. Making a handle creates nothing."""

    def __init__(self, handle: AsyncHandle[Any], runner: Runner) -> None:
        self._handle = handle
        self._target = handle._target
        self._runner = runner

    @property
    def id(self) -> str:
        return self._handle.id

    def __repr__(self) -> str:
        return repr(self._handle)

    def options(self, *, idempotency_key: str | None = None, timeout: Duration | None = None) -> Self:
        return type(self)(
            self._handle.options(idempotency_key=idempotency_key, timeout=timeout), self._runner
        )

    def send(self, synapse: Synapse | str, body: Mapping[str, Any] | None = None, /) -> str:
        return self._runner.run(self._handle.send(synapse, body))

    def send_many(self, synapses: Iterable[Sendable]) -> int:
        return _send_many(self._runner, self._handle._sender(), ((self._target, each) for each in synapses))

    @overload
    def ask(self, request: Request[ReplyT], /) -> ReplyT: ...
    @overload
    def ask(self, request: str, body: Mapping[str, Any] | None = None, /) -> Any: ...
    def ask(self, request: Any, body: Any = None, /) -> Any:
        return self._runner.run(self._handle.ask(request, body))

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
    def call(self, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._runner.run(self._handle.call(method, *args, **kwargs))

    def state(self: Handle[Neuron[StateT]]) -> StateT:
        return self._runner.run(self._handle.state())  # type: ignore[no-any-return]

    @overload
    def incoming(
        self,
        synapse: type[SynapseT],
        /,
        *,
        after: int = 0,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> Journal[SynapseT]: ...
    @overload
    def incoming(
        self,
        *synapses: type[Synapse] | str,
        after: int = 0,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> Journal[Any]: ...
    def incoming(
        self,
        *synapses: Any,
        after: int = 0,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> Any:
        return Journal(
            self._handle.incoming(*synapses, after=after, generation=generation, limit=limit, follow=follow),
            self._runner.run,
        )

    @overload
    def outgoing(
        self,
        synapse: type[SynapseT],
        /,
        *,
        after: int = 0,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> Journal[SynapseT]: ...
    @overload
    def outgoing(
        self,
        *synapses: type[Synapse] | str,
        after: int = 0,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> Journal[Any]: ...
    def outgoing(
        self,
        *synapses: Any,
        after: int = 0,
        generation: int | None = None,
        limit: int | None = None,
        follow: bool | float = False,
    ) -> Any:
        return Journal(
            self._handle.outgoing(*synapses, after=after, generation=generation, limit=limit, follow=follow),
            self._runner.run,
        )

    def tally(self, direction: Direction = "outgoing") -> dict[str, Any]:
        return self._runner.run(self._handle.tally(direction))

    def pause(self) -> None:
        self._runner.run(self._handle.pause())

    def resume(self) -> None:
        self._runner.run(self._handle.resume())

    def delete(self) -> None:
        self._runner.run(self._handle.delete())


class Brain:
    """A thread-safe client of a running brain. All that one client sends to one neuron is handled in order.

    It finds the brain by `url` and `token`, or else in the folder `data`. Without either it tries
    BRAIN_URL and BRAIN_TOKEN, then BRAIN_DATA, then `./.brain`. `timeout` bounds each call.
    """

    def __init__(
        self,
        data: PathLike | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        timeout: Duration = TIMEOUT_SECONDS,
    ) -> None:
        self._brain = AsyncBrain(data, url=url, token=token, timeout=timeout)
        self._runner: Runner = _LoopThread()

    @classmethod
    def _over(cls, brain: AsyncBrain, runner: Runner) -> Self:
        blocking = cls.__new__(cls)
        blocking._brain, blocking._runner = brain, runner
        return blocking

    @classmethod
    @contextmanager
    def start(cls, *modules: ModuleLike, **settings: Any) -> Iterator[Self]:
        """Run `brain up` for the life of a `with` block. The keywords are those of brain.toml."""
        from brain._client.launching import Launched

        launched = Launched(modules, settings)
        try:
            with cls(launched.data) as brain:
                yield brain
        finally:
            launched.stop()

    def __enter__(self) -> Self:
        try:
            self._runner.run(self._brain.__aenter__())
        except BaseException:
            self._runner.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(Unavailable):
            self._runner.run(self._brain.close())
        self._runner.close()

    def url_and_token(self) -> tuple[str, str]:
        """Where this client finds the gateway now, and its credential: for calling a module's HTTP routes."""
        return self._brain.url_and_token()

    @overload
    def get(self, neuron: str, name: str | None = None, /, *, scope: Scope = "private") -> Handle[Any]: ...
    @overload
    def get(self, neuron: type[NeuronT], name: str, /, *, scope: Scope = "private") -> Handle[NeuronT]: ...
    def get(self, neuron: Any, name: str | None = None, /, *, scope: Scope = "private") -> Any:
        return Handle(self._brain.get(neuron, name, scope=scope), self._runner)

    def emit(self, synapse: Synapse | str, body: Mapping[str, Any] | None = None, /) -> None:
        self._runner.run(self._brain.emit(synapse, body))

    def send_many(self, pairs: Iterable[tuple[str | Handle[Any], Sendable]]) -> int:
        return _send_many(self._runner, self._brain._sender(), pairs)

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
    ) -> dict[str, Any]:
        options: Any = {"scope": scope, "emit": emit, "idempotency_key": idempotency_key, "timeout": timeout}
        return self._runner.run(self._brain.fire(contract, arguments, target, **options))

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
    ) -> Connected:
        options: Any = {"transform": transform, "connection_id": connection_id, "expires_at": expires_at}
        return self._runner.run(self._brain.connect(source, synapse, target, intent=intent, **options))

    def disconnect(self, connection_id: str) -> bool:
        return self._runner.run(self._brain.disconnect(connection_id))

    def outcome(self, request_id: str, *, timeout: Duration | None = None) -> Any:
        return self._runner.run(self._brain.outcome(request_id, timeout=timeout))

    def redrive(self, delivery: str, *, force: bool = False) -> None:
        self._runner.run(self._brain.redrive(delivery, force=force))

    def discard(self, delivery: str) -> None:
        self._runner.run(self._brain.discard(delivery))

    def sql(
        self, query: str, params: Sequence[Any] | Mapping[str, Any] = (), *, timeout: Duration = 10.0
    ) -> list[Row]:
        return self._runner.run(self._brain.sql(query, params, timeout=timeout))

    def settle(self, timeout: Duration | None = None) -> None:
        self._runner.run(self._brain.settle(timeout))

    def status(self) -> dict[str, Any]:
        return self._runner.run(self._brain.status())

    def manifest(self) -> list[dict[str, Any]]:
        return self._runner.run(self._brain.manifest())

    def find_capabilities(self, intent: str = "", *, limit: int = 8) -> list[dict[str, Any]]:
        return self._runner.run(self._brain.find_capabilities(intent, limit=limit))

    def topology(self, neuron_type: str | None = None, *, page: str | None = None) -> dict[str, Any]:
        return self._runner.run(self._brain.topology(neuron_type, page=page))

    def protect(
        self, text: str, *, expires_at: datetime | None = None, member: str | None = None
    ) -> Protected:
        return self._runner.run(self._brain.protect(text, expires_at=expires_at, member=member))

    def reveal(self, reference: Protected) -> str:
        return self._runner.run(self._brain.reveal(reference))

    def forget(self, reference: Protected) -> None:
        self._runner.run(self._brain.forget(reference))

    def stream(self, name: str, *, quiet: float | None = None) -> Iterator[Any]:
        cursor = None
        while True:
            cursor, items = self._runner.run(self._brain._read_stream(name, cursor, quiet))
            yield from items

    def _read(self, verb: str, *arguments: Any) -> Any:
        return self._runner.run(self._brain._read(verb, *arguments))

    def _new_id(self) -> str:
        return self._brain._line.new_id()


def _send_many(runner: Runner, sender: BulkSender, pairs: Iterable[tuple[Any, Sendable]]) -> int:
    """The iterable runs on the caller's thread, where it may block, hold a cursor or use this client."""
    with sender.reporting():
        try:
            for chunk in chunks(pairs):
                runner.run(sender.post(chunk))
        finally:
            runner.run(sender.finish())
    return sender.sent
