"""Notices async work that a handler began and did not await, which would do nothing or come too late."""

from __future__ import annotations

import asyncio
import gc
import inspect
import warnings
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from pathlib import PurePath
from types import NoneType
from typing import Any
from uuid import UUID

from brain.contracts.core.storable import field_names

_CALLS = {"Turn.ask": "self.ask", "Turn.call": "self.call"}
IMMUTABLE = (Number, str, bytes, tuple, frozenset, Enum, date, time, timedelta, UUID, PurePath, NoneType)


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

    async def finish_gathered(self, *changeable: object) -> None:
        """When one task of a `gather` raises, the others go on, and what they change belongs to the turn."""
        while going := [task for task in self._running() if _is_gathered(task) and _holds(task, changeable)]:
            await asyncio.wait(going)

    def require_none(self, turn: object, *changeable: object) -> None:
        """A task may outlast the turn, unless it has been handed the neuron or a part of its state."""
        if self._dropped:
            name = _CALLS.get(self._dropped, self._dropped)
            raise TypeError(f"{name} was never awaited, so it did nothing. Await it, in an async def.")
        for task in self._running() if self._tasks else ():
            work: Any = task.get_coro()
            is_unstarted = inspect.getcoroutinestate(work) == inspect.CORO_CREATED
            if _holds(task, (*changeable, turn) if is_unstarted else changeable):
                task.cancel()
                name = _CALLS.get(work.__qualname__, work.__qualname__)
                raise TypeError(
                    f"The task of {name} was never awaited to its end, and what it does after the turn would "
                    "be lost. Await or cancel it, or send this neuron a synapse to go on in another turn."
                )

    def _running(self) -> list[asyncio.Task[Any]]:
        going = (task for task in self._tasks if not (task.done() or task.cancelling()))
        return [task for task in going if inspect.iscoroutine(task.get_coro())]


def _is_gathered(task: Any) -> bool:
    return any(getattr(each, "__qualname__", "").startswith("gather.") for each, _ in task._callbacks or ())


def _holds(task: asyncio.Task[Any], roots: Iterable[object]) -> bool:
    ours = {id(part) for part in _reached(roots, _parts_of_data) if not isinstance(part, IMMUTABLE)}
    return any(id(held) in ours for held in _reached([task.get_coro()], _parts_of_work))


def _reached(roots: Iterable[object], parts_of: Callable[[Any], Iterable[object]]) -> Iterable[object]:
    seen, unvisited = {}, list(roots)
    while unvisited:
        if id(part := unvisited.pop()) not in seen:
            seen[id(part)] = part
            unvisited += parts_of(part)
    return seen.values()


def _parts_of_data(value: Any) -> Iterable[object]:
    if isinstance(value, dict | list | tuple):
        return value.values() if isinstance(value, dict) else value
    return [getattr(value, name, None) for name in field_names(type(value)) or ()]


def _parts_of_work(value: Any) -> Iterable[object]:
    if inspect.iscoroutine(value):
        return inspect.getcoroutinelocals(value).values()
    if inspect.isfunction(value):
        return [held for cell in value.__closure__ or () for held in gc.get_referents(cell)]
    return [value.__self__] if inspect.ismethod(value) or inspect.isbuiltin(value) else ()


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
