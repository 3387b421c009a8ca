"""Notices async work that a handler began and did not await, which would do nothing or come too late."""

from __future__ import annotations

import asyncio
import gc
import inspect
import warnings
from contextvars import ContextVar
from typing import Any

_CALLS = {"Turn.ask": "self.ask", "Turn.call": "self.call"}


class Unawaited:
    """Of one turn. Tasks inherit it, and may outlive the turn, so it holds nothing once that has ended."""

    __slots__ = ("_dropped", "_is_open", "_tasks")

    def __init__(self) -> None:
        self._dropped: str | None = None
        self._tasks: list[asyncio.Task[Any]] = []
        self._is_open = True
        _current.set(self)

    def close(self) -> None:
        self._is_open, self._tasks = False, []

    def require_none(self, turn: object, *changeable: object) -> None:
        """A task may outlast the turn, unless it has been handed the neuron or its state."""
        if self._dropped:
            name = _CALLS.get(self._dropped, self._dropped)
            raise TypeError(f"{name} was never awaited, so it did nothing. Await it, in an async def.")
        for task in self._tasks:
            work: Any = task.get_coro()
            if task.done() or task.cancelling() or not inspect.iscoroutine(work):
                continue
            is_unstarted = inspect.getcoroutinestate(work) == inspect.CORO_CREATED
            ours = (*changeable, turn) if is_unstarted else changeable
            if any(
                held is own is not None for held in inspect.getcoroutinelocals(work).values() for own in ours
            ):
                task.cancel()
                name = _CALLS.get(work.__qualname__, work.__qualname__)
                raise TypeError(
                    f"The task of {name} was never awaited, and what it does after the turn would be lost. "
                    "Await it, or send this neuron a synapse to go on in another turn."
                )


_current: ContextVar[Unawaited | None] = ContextVar("unawaited", default=None)
_is_collecting = False
# Python calls this, by its name, when it frees a coroutine that never ran. No warning filter can hide it.
_warn = vars(warnings)["_warn_unawaited_coroutine"]


def watch(loop: asyncio.AbstractEventLoop) -> None:
    loop.set_task_factory(_create_task)
    if _note_collection not in gc.callbacks:
        gc.callbacks.append(_note_collection)
        vars(warnings)["_warn_unawaited_coroutine"] = _note_dropped


def _create_task(loop: asyncio.AbstractEventLoop, work: Any, **options: Any) -> asyncio.Task[Any]:
    task = asyncio.Task(work, loop=loop, **options)
    if (found := _current.get()) and found._is_open:
        found._tasks.append(task)
    return task


def _note_dropped(work: Any) -> None:
    # What the collector frees may be anybody's.
    if (found := _current.get()) and found._is_open and not _is_collecting:
        found._dropped = found._dropped or work.__qualname__
    else:
        _warn(work)


def _note_collection(phase: str, _: object) -> None:
    global _is_collecting
    _is_collecting = phase == "start"
