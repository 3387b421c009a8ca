"""Journals, as a client fetches them page by page."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Generic, Self, TypeVar

from brain._client.connection import ClientConnection
from brain.contracts.core.entries import Direction, Entry, Reset, to_datetime
from brain.contracts.core.errors import Refusal, Unavailable

T = TypeVar("T")
_PAGE_ENTRIES = 1000


def entry_of(row: Sequence[Any]) -> Entry[Any]:
    position, neuron, is_outgoing, sequence, at, alias, version, peer, *flow, outcome, error, body = row
    direction: Direction = "outgoing" if is_outgoing else "incoming"
    source, target = (neuron, peer) if is_outgoing else (peer, neuron)
    reason = json.loads(error)["reason"] if error else None
    return Entry(
        position, neuron, direction, sequence, to_datetime(at), alias, source, target,
        flow[0], flow[1], flow[2], flow[3], outcome, reason, version, body,
    )  # fmt: skip


class AsyncJournal(Generic[T]):
    """The entries after a cursor, oldest first.

    `resume_sequence` is the cursor to go on from. `reset` is set if entries after the cursor had been
    trimmed, or if the cursor lay beyond the end. `generation` changes with each restore: keep it beside
    the cursor and pass both, and a cursor that a restore has undone is reset too.
    """

    def __init__(
        self,
        connection: ClientConnection,
        journal: tuple[str, Direction, list[Any]],
        cursor: tuple[int, int | None],
        limit: int | None,
        follow: bool | float,
        timeout: float,
    ) -> None:
        if limit is not None and limit < 0:
            raise Refusal("invalid", f"limit must not be negative, and is {limit}.")
        self.resume_sequence, self.generation = cursor
        self.reset: Reset | None = None
        self._connection = connection
        self._journal = journal
        self._left = limit
        self._follow = bool(follow)
        self._timeout = timeout if not follow else None if follow is True else follow
        self._page: deque[Sequence[Any]] = deque()
        self._page_end = self.resume_sequence
        self._is_exhausted = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Entry[T]:
        if not self._page:
            await self._fetch()
        if not self._page:
            raise StopAsyncIteration
        return self._take()

    def _take(self) -> Entry[T]:
        entry = entry_of(self._page.popleft())
        self.resume_sequence = entry.sequence if self._page else self._page_end
        return entry

    async def _fetch(self) -> None:
        began_us, timeout = self._connection.now_us(), self._timeout
        while not self._page and not self._is_exhausted and self._left != 0:
            size = min(self._left or _PAGE_ENTRIES, _PAGE_ENTRIES)
            arguments = self._page_end, self.generation, size, self._follow
            if self._follow and self._timeout is not None:
                timeout = self._timeout - (self._connection.now_us() - began_us) / 1e6
            try:
                rows, self._page_end, last, reset, self.generation = await self._connection.read(
                    "journal", *self._journal, *arguments, timeout=timeout
                )
            except TimeoutError:
                if self._follow:
                    self._is_exhausted = True
                    return
                raise Unavailable(f"The brain did not answer within {self._timeout:g} s.") from None
            self._page.extend(rows)
            self._is_exhausted = self._page_end >= last and not self._follow
            if reset:
                self.reset = Reset(**reset)
            if not rows:
                self.resume_sequence = self._page_end
            if self._left is not None:
                self._left -= len(rows)


class Journal(Generic[T]):
    """`AsyncJournal`, for `for`."""

    def __init__(self, journal: AsyncJournal[T], run: Callable[[Any], Any]) -> None:
        self._journal = journal
        self._run = run

    @property
    def resume_sequence(self) -> int:
        return self._journal.resume_sequence

    @property
    def reset(self) -> Reset | None:
        return self._journal.reset

    @property
    def generation(self) -> int | None:
        return self._journal.generation

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Entry[T]:
        if not self._journal._page:
            self._run(self._journal._fetch())
        if not self._journal._page:
            raise StopIteration
        return self._journal._take()
