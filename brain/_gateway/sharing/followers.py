"""Followers of a journal or a stream. Those at one cursor share a read, and get it a few at a time.

While a source's followers are being answered, no new read of it begins. So those that come back meanwhile
gather at one cursor again, and the more followers there are, the more entries each page has.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

# After this many answers from one source, the event loop is left to others for a moment.
_ANSWERS_AT_ONCE = 8
_PAUSE_SECONDS = 0.01
# An answer counts once more for each so many entries in it.
_ENTRIES_PER_ANSWER = 100


class _Group:
    """The followers at one cursor."""

    task: asyncio.Task[None]

    def __init__(self) -> None:
        self.answers: dict[asyncio.Future[Any], None] = {}


class _Source:
    def __init__(self) -> None:
        self.followers = 0
        self.groups: dict[Hashable, _Group] = {}  # Those that may still be joined.
        self.answering = asyncio.Lock()
        self.answered = 0  # Since the last pause.


class Followers:
    def __init__(self) -> None:
        self._sources: dict[Hashable, _Source] = {}

    @contextmanager
    def join(
        self, name: Hashable, cursor: Hashable, read: Callable[[], Awaitable[T]], count: Callable[[T], int]
    ) -> Iterator[asyncio.Future[T]]:
        """Gives the future result of `read`, or of another follower's. `count` tells its entries."""
        source = self._sources.get(name) or _Source()
        if (group := source.groups.get(cursor)) is None:
            group = source.groups[cursor] = _Group()
            group.task = asyncio.create_task(_serve(source, cursor, group, read, count))
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        group.answers[answer] = None
        source.followers += 1
        self._sources[name] = source
        try:
            yield answer
        finally:
            if not answer.cancel() and not answer.cancelled():
                answer.exception()  # Or asyncio would log that nobody took it.
            del group.answers[answer]
            if not group.answers and source.groups.get(cursor) is group:
                source.groups.pop(cursor).task.cancel()
            source.followers -= 1
            if not source.followers:
                del self._sources[name]


async def _serve(
    source: _Source,
    cursor: Hashable,
    group: _Group,
    read: Callable[[], Awaitable[T]],
    count: Callable[[T], int],
) -> None:
    async with source.answering:
        pass
    try:
        result = await read()
    except Exception as error:
        for answer in source.groups.pop(cursor).answers:
            if not answer.done():
                answer.set_exception(error)
        return
    async with source.answering:
        del source.groups[cursor]
        for answer in list(group.answers):
            if source.answered >= _ANSWERS_AT_ONCE:
                source.answered = 0
                await asyncio.sleep(_PAUSE_SECONDS)
            if not answer.done():
                answer.set_result(result)
                source.answered += 1 + count(result) // _ENTRIES_PER_ANSWER
