"""What a task's stack says about it: whose code it runs, what it waits for, and whether it is cleaning up."""

from __future__ import annotations

import ast
import asyncio
import linecache
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

_ASYNCIO = {f"asyncio.{name}" for name in ("tasks", "timeouts", "taskgroups", "locks", "queues")}


def is_asyncio(names: dict[str, Any]) -> bool:
    return names.get("__name__") in _ASYNCIO


def is_users(frame: FrameType) -> bool:
    return not is_asyncio(frame.f_globals) and frame.f_globals.get("__package__") != __package__


def is_library(names: dict[str, Any], home: str) -> bool:
    """By a module's globals. `home` is the worker's package, which may be installed like a library."""
    name = f"{names.get('__name__')}."
    if name.startswith((f"{home}.", f"{__package__}.")):
        return False
    package = name.partition(".")[0]
    return (
        package == "brain" or package in sys.stdlib_module_names or "-packages" in str(names.get("__file__"))
    )


def caller(frame: FrameType, skipped: str) -> dict[str, Any]:
    """The globals of the code that called asyncio. If there is none, the task is asyncio's own coroutine."""
    while frame.f_back and frame.f_code.co_name != "resume":
        if not is_asyncio(frame.f_globals) and frame.f_globals.get("__name__") != skipped:
            break
        frame = frame.f_back
    return frame.f_globals


def of(task: Any) -> Iterator[FrameType]:
    """The task's frames: outermost first, unless the task is running."""
    if task is asyncio.current_task():
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_name != "resume":
            yield frame
            frame = frame.f_back
        return
    work = getattr(task, "work", None) or task.get_coro()
    while frame := getattr(work, "cr_frame", None) or getattr(work, "gi_frame", None):
        yield frame
        work = getattr(work, "cr_await", None) or getattr(work, "gi_yieldfrom", None)


def awaited_by(task: Any, more: Iterable[Any] = ()) -> set[Any]:
    """The task, and the futures that it waits for through any of asyncio's means."""
    found, unvisited = set(), [task, *more]
    while unvisited:
        if isinstance(each := unvisited.pop(), set | list | dict):
            unvisited += [part for part in each if isinstance(part, asyncio.Future)]
        elif isinstance(each, asyncio.TaskGroup):
            unvisited += vars(each)["_tasks"]
        elif isinstance(each, asyncio.Future) and each not in found:
            found.add(each)
            unvisited += [getattr(each, name, None) for name in ("_fut_waiter", "_children")]
            for frame in of(each) if isinstance(each, asyncio.Task) else ():
                unvisited += frame.f_locals.values() if is_asyncio(frame.f_globals) else ()
    return found


def is_cleaning_up(task: Any) -> bool:
    """Whether it is, or was started, in a `finally`, an `__aexit__` or an `except` that always raises."""
    return getattr(task, "is_clean_up", False) or any(
        frame.f_code.co_name == "__aexit__" or frame.f_lineno in _clean_up_lines(frame.f_code)
        for frame in of(task)
        if is_users(frame)
    )


def broke_clean_up(error: BaseException) -> bool:
    """Whether it came from such a block, other than by the `raise` of an `except`, which is meant."""
    return any(
        _clean_up_lines(frame.f_code).get(line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_users(frame)
    )


@lru_cache(4096)
def _clean_up_lines(code: CodeType) -> dict[int, bool]:
    """Each with whether an error from it is a fault of the clean-up."""
    blocks, raises, source = [], set[int](), ""
    if code.co_exceptiontable:
        linecache.checkcache(code.co_filename)
        source = "".join(linecache.getlines(code.co_filename))
    with suppress(SyntaxError):  # Its file is being edited.
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Try | ast.TryStar):
                blocks += [node.finalbody, *(h.body for h in node.handlers if _always_raises(h))]
            elif isinstance(node, ast.ExceptHandler):
                raises.update(each.lineno for each in ast.walk(node) if isinstance(each, ast.Raise))
    lines = (n for block in blocks if block for n in range(block[0].lineno, (block[-1].end_lineno or 0) + 1))
    return {line: line not in raises for line in lines}


def _always_raises(handler: ast.ExceptHandler) -> bool:
    """With another way out it is a second try at the work, and no clean-up."""

    def leaves(node: ast.AST, exits: tuple[type, ...]) -> bool:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            return False
        inner = (ast.Return,) if isinstance(node, ast.For | ast.AsyncFor | ast.While) else exits
        return isinstance(node, exits) or any(leaves(child, inner) for child in ast.iter_child_nodes(node))

    return isinstance(handler.body[-1], ast.Raise) and not leaves(
        handler, (ast.Return, ast.Break, ast.Continue)
    )
