"""Waits that have a time limit, and calls that repeat while the bystanders are asked."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from benchmarks.bench import WrongResult
from brain import BrainError

Condition = Callable[[], Awaitable[bool]]
Call = Callable[[], Awaitable[object]]

CALL_SECONDS_MAX = 5.0


async def holds_within(seconds: float, condition: Condition, pause: float = 0.25) -> bool:
    deadline = time.monotonic() + seconds
    while not await condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(pause)
    return True


async def wait_until(what: str, seconds: float, condition: Condition, pause: float = 0.25) -> None:
    if not await holds_within(seconds, condition, pause):
        raise WrongResult(f"Waited {seconds:g} s in vain until {what}.")


@asynccontextmanager
async def repeating(call: Call, pause: float) -> AsyncIterator[list[float]]:
    """Yields a list that gains each call's milliseconds. Leaving waits for the call that is under way."""
    waits: list[float] = []
    is_over = False

    async def repeat() -> None:
        while not is_over:
            began = time.monotonic()
            await call()
            waits.append(1000 * (time.monotonic() - began))
            await asyncio.sleep(pause)

    task = asyncio.create_task(repeat())
    try:
        yield waits
        is_over = True
        await task
    finally:
        task.cancel()


def limited(call: Call) -> Call:
    """For a call that may hang or fail in the trouble. Either way it takes the whole time limit."""

    async def call_within_limit() -> None:
        deadline = time.monotonic() + CALL_SECONDS_MAX
        try:
            async with asyncio.timeout(CALL_SECONDS_MAX):
                await call()
        except (OSError, BrainError):
            await asyncio.sleep(deadline - time.monotonic())

    return call_within_limit
