"""Long-running parts of a module that live outside turns: listeners, codecs, exporters."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, ClassVar, Concatenate, ParamSpec, Protocol, TypeVar, overload

from brain.contracts.core.entries import Entry
from brain.kernel.api.placement import Own

ServiceT = TypeVar("ServiceT", bound="Service")
T = TypeVar("T")
P = ParamSpec("P")


class ServiceContext(Protocol):
    """The runtime's side of a service."""

    brain: Any

    def use(self, settings: type[T]) -> T: ...
    def count(self, counter: str, amount: int) -> None: ...
    def report(self, name: str, value: str) -> None: ...
    def publish(self, stream: str, item: Any) -> None: ...
    def feed(self, after: int) -> AsyncIterator[Entry[Any]]: ...
    async def call(self, method: Any, positional: Any, named: Any) -> Any: ...


class Service:
    """List it in `Module(services=...)` and override any of `start`, `run` and `stop`.

    It runs on the gateway's event loop, so it must not block. With `placement=Own()` it runs in a
    Ray actor named by its alias; one that overrides neither `start` nor `run` starts at its first call.
    If `run` raises or the actor dies, a new instance takes over after a pause.
    """

    __alias__: ClassVar[str] = ""
    __placement__: ClassVar[Own | None] = None

    _context: ServiceContext

    def __init_subclass__(cls, *, alias: str = "", placement: Own | None = None) -> None:
        super().__init_subclass__()
        cls.__alias__ = alias
        cls.__placement__ = placement

    async def start(self) -> None:
        """Open what the service needs. The brain is ready after it returns; an error stops the start."""

    async def run(self) -> None:
        """Do the work. It is cancelled at shutdown."""

    async def stop(self) -> None:
        """Hand over what is left and close, after `run` has ended. `self.brain` still works."""

    def use(self, settings: type[T]) -> T:
        return self._context.use(settings)

    def count(self, counter: str, amount: int = 1) -> None:
        """Add to a counter that `brain status` shows. Counters start at 0 with the brain."""
        self._context.count(counter, amount)

    def report(self, name: str, value: str) -> None:
        """Show a fact, such as an address, in `brain status` and as `name=value` on the ready line."""
        self._context.report(name, value)

    def publish(self, stream: str, item: Any) -> None:
        """Pass plain data to whoever follows `Brain.stream(stream)` now. It is not stored."""
        self._context.publish(stream, item)

    def feed(self, after: int = 0) -> AsyncIterator[Entry[Any]]:
        """Every retained journal entry in commit order, then live ones. Resume from `entry.position`."""
        return self._context.feed(after)

    @overload
    async def call(
        self, method: Callable[Concatenate[ServiceT, P], Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    @overload
    async def call(
        self, method: Callable[Concatenate[ServiceT, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    async def call(self, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Run a method of a service that has an actor. If the actor dies, its successor gets the call.

        Arguments and result travel as msgpack, and sequences arrive as lists.
        """
        return await self._context.call(method, args, kwargs)
