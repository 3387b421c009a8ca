"""What `find` returns: neurons with their states, fetched page by page."""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from brain._client.encoding import decode_state

StateT = TypeVar("StateT")

# A caller that wants only a few gets them soon, and one that wants all needs few reads.
_FIRST_PAGE, _LATER_PAGES = 100, 1000


@dataclass(frozen=True)
class Match(Generic[StateT]):
    id: str
    name: str
    state: StateT


class AsyncMatches(Generic[StateT]):
    """In the order of their ids. Each had the wanted values when its page was read."""

    def __init__(self, read: Callable[..., Awaitable[Any]], cls: Any) -> None:
        self._read = read
        self._cls = cls
        self._page: deque[Any] = deque()
        self._after: str | None = ""
        self._size = _FIRST_PAGE

    def after(self, neuron_id: str | None) -> Self:
        """Begin after that id, such as the last one of a web page. None begins at the start."""
        self._page.clear()
        self._after = neuron_id or ""
        return self

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Match[StateT]:
        await self._fetch()
        if not self._page:
            raise StopAsyncIteration
        return self._take()

    async def _fetch(self) -> None:
        while not self._page and self._after is not None:
            page, self._after = await self._read(self._after, self._size)
            self._page, self._size = deque(page), _LATER_PAGES

    def _take(self) -> Match[StateT]:
        neuron, name, stored = self._page.popleft()
        return Match(neuron, name, decode_state(self._cls, stored, neuron))


class Matches(Generic[StateT]):
    """`AsyncMatches`, for `for`."""

    def __init__(self, matches: AsyncMatches[StateT], run: Callable[[Any], Any]) -> None:
        self._matches = matches
        self._run = run

    def after(self, neuron_id: str | None) -> Self:
        self._matches.after(neuron_id)
        return self

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Match[StateT]:
        if not self._matches._page:
            self._run(self._matches._fetch())
        if not self._matches._page:
            raise StopIteration
        return self._matches._take()
