"""Lookups that are made together, one batch at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Mapping
from typing import Generic, TypeVar

from brain.kernel.clock import Clock

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class BatchedRead(Generic[K, V]):
    """Each caller is answered in order, by a read that began after its call and so sees all before it."""

    def __init__(
        self, clock: Clock, read: Callable[[list[K]], Awaitable[Mapping[K, V]]], *, is_paced: bool = False
    ) -> None:
        """`read` gives a value for each key. If it is paced, it pauses after each batch."""
        self._clock = clock
        self._read = read
        self._is_paced = is_paced
        self._waiting: list[tuple[K, asyncio.Future[V]]] = []
        self._task: asyncio.Task[None] | None = None
        self._paused_until = 0.0

    async def get(self, key: K) -> V:
        answer: asyncio.Future[V] = asyncio.get_running_loop().create_future()
        self._waiting.append((key, answer))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        return await answer

    async def _run(self) -> None:
        while self._waiting:
            if (pause := self._paused_until - self._clock.elapsed()) > 0:
                await asyncio.sleep(pause)
            batch, self._waiting, began = self._waiting, [], self._clock.elapsed()
            try:
                found = await self._read(list({key: None for key, _ in batch}))
                for key, answer in batch:
                    if not answer.done():
                        answer.set_result(found[key])
            except Exception as error:
                for _, answer in batch:
                    if not answer.done():
                        answer.set_exception(error)
            if self._is_paced:
                self._paused_until = self._clock.elapsed() + pause_after(self._clock.elapsed() - began)


def pause_after(seconds: float) -> float:
    """For a read that took so long, and is repeated, to take about a fifth of a thread."""
    return min(4 * seconds, 2.0)
