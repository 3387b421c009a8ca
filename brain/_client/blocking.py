"""The client for ordinary programs. Each method that is not written here is made from `AsyncBrain`'s.

`blocking.pyi` gives their types. To write it again: python tests/support/surface.py
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import TYPE_CHECKING, Any, Generic, Self

from brain._client.asynchronous import AsyncBrain
from brain._client.bulk import BulkSender, chunks
from brain._client.connection import TIMEOUT_SECONDS
from brain._client.discovery import PathLike
from brain._client.encoding import Sendable
from brain._client.handles import AsyncHandle, NeuronT_co
from brain._client.journals import AsyncJournal, Journal
from brain._client.matches import AsyncMatches, Matches
from brain._client.runner import LoopThread, Runner
from brain.contracts.core.errors import Unavailable
from brain.contracts.core.measures import Duration

if TYPE_CHECKING:
    from brain.kernel.catalog.loading import ModuleLike


def _blocking_form_of(source: type) -> Callable[[type], type]:
    def blocking(method: Any) -> Any:
        @wraps(method, assigned=("__name__", "__doc__"))
        def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            result = method(self._async, *args, **kwargs)
            if inspect.iscoroutine(result):
                return self._runner.run(result)
            if isinstance(result, AsyncJournal):
                return Journal(result, self._runner.run)
            if isinstance(result, AsyncMatches):
                return Matches(result, self._runner.run)
            return Handle(result, self._runner) if isinstance(result, AsyncHandle) else result

        return call

    def complete(cls: type) -> type:
        for name, method in vars(source).items():
            if name not in vars(cls) and name[0] != "_":
                setattr(cls, name, made := blocking(method))
                made.__qualname__ = f"{cls.__name__}.{name}"
        return cls

    return complete


@_blocking_form_of(AsyncHandle)
class Handle(Generic[NeuronT_co]):
    """One neuron, as a script sees it. Making a handle creates nothing."""

    def __init__(self, handle: AsyncHandle[Any], runner: Runner) -> None:
        self._async = handle
        self._target = handle._target
        self._runner = runner

    @property
    def id(self) -> str:
        return self._async.id

    def __repr__(self) -> str:
        return repr(self._async)

    def send_many(self, synapses: Iterable[Sendable]) -> int:
        return _send_many(self._runner, self._async._sender(), ((self._target, each) for each in synapses))


@_blocking_form_of(AsyncBrain)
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
    ) -> None:
        self._async = AsyncBrain(data, url=url, token=token, timeout=timeout)
        self._runner = LoopThread()

    @classmethod
    def _over(cls, brain: AsyncBrain, runner: Runner) -> Self:
        blocking = cls.__new__(cls)
        blocking._async, blocking._runner = brain, runner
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
            self._runner.run(self._async.__aenter__())
        except BaseException:
            self._runner.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(Unavailable):
            self._runner.run(self._async.close())
        self._runner.close()

    def send_many(self, pairs: Iterable[tuple[str | Handle[Any], Sendable]]) -> int:
        return _send_many(self._runner, self._async._sender(), pairs)

    def stream(self, name: str, *, quiet: float | None = None) -> Iterator[Any]:
        cursor = None
        while True:
            cursor, items = self._runner.run(self._async._read_stream(name, cursor, quiet))
            yield from items

    def _read(self, operation: str, *arguments: Any) -> Any:
        return self._runner.run(self._async._read(operation, *arguments))

    def _new_id(self) -> str:
        return self._async._connection.new_id()


def _send_many(runner: Runner, sender: BulkSender, pairs: Iterable[tuple[Any, Sendable]]) -> int:
    """The iterable runs on the caller's thread, where it may block, hold a cursor or use this client."""
    with sender.reporting():
        try:
            for chunk in chunks(pairs):
                runner.run(sender.post(chunk))
        finally:
            runner.run(sender.finish())
    return sender.sent
