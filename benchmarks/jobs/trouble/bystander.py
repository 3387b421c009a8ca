"""The bystanders' client. It runs in a process of its own, so that the trouble's load does not delay it."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import WrongResult
from benchmarks.counters import Increment
from brain import AsyncBrain, Pending, Unavailable

ASK_SECONDS_MAX = 5.0
_PAUSE_SECONDS = 0.02


class Ask(NamedTuple):
    began: float  # By the monotonic clock, which all processes share on Linux.
    ms: float
    is_answered: bool


# Takes for how many seconds to ask, and returns each neuron's asks.
AskAll = Callable[[float], Awaitable[dict[str, list[Ask]]]]


@asynccontextmanager
async def asking(data: Path, amounts: Mapping[str, int]) -> AsyncIterator[AskAll]:
    """Each neuron is asked to add its amount, one ask at a time. None waits for another neuron's answer."""
    asked, answered = Counter[str](), Counter[str]()

    async def ask(neuron: str) -> Ask:
        began, amount = time.monotonic(), amounts[neuron]
        asked[neuron] += amount
        try:
            async with asyncio.timeout(ASK_SECONDS_MAX):
                total = (await brain.get(neuron).ask(Increment(amount=amount))).total
        except (TimeoutError, Pending, Unavailable):
            return Ask(began, 1000 * ASK_SECONDS_MAX, is_answered=False)
        ms = 1000 * (time.monotonic() - began)
        answered[neuron] += amount
        if not answered[neuron] <= total <= asked[neuron]:
            raise WrongResult(f"{neuron} counted {total}, not from {answered[neuron]} to {asked[neuron]}.")
        return Ask(began, ms, is_answered=True)

    async def keep_asking(neuron: str, delay: float, until: float) -> list[Ask]:
        await asyncio.sleep(delay)
        asks: list[Ask] = []
        while not asks or time.monotonic() < until:
            asks.append(await ask(neuron))
            await asyncio.sleep(_PAUSE_SECONDS)
        return asks

    async def ask_all(seconds: float) -> dict[str, list[Ask]]:
        until, step = time.monotonic() + seconds, _PAUSE_SECONDS / len(amounts)
        loops = (keep_asking(neuron, place * step, until) for place, neuron in enumerate(amounts))
        return dict(zip(amounts, await asyncio.gather(*loops), strict=True))

    async with AsyncBrain(data) as brain:
        yield ask_all
