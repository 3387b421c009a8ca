"""What a trouble is handed: a new brain with its bystanders, and the means to measure and check it."""

from __future__ import annotations

import asyncio
import time
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.bench import Bench, WrongResult, check, handled_or_waiting
from benchmarks.jobs.trouble.bystander import ASK_SECONDS_MAX, Ask, AskAll
from benchmarks.jobs.trouble.database import Session
from benchmarks.jobs.trouble.waiting import CALL_SECONDS_MAX, Condition, holds_within, wait_until
from benchmarks.results import Target
from benchmarks.table import number
from brain import AsyncBrain

_ASKS_BEFORE_END_MIN = 5


@dataclass(frozen=True)
class Asked:
    """A neuron whose asks are timed. Each adds `amount` to its total, so 0 makes it a read."""

    label: str
    target: Target | None
    amount: int = 1
    has_own_actor: bool = True


@dataclass
class Trial:
    name: str
    bench: Bench
    brain: AsyncBrain
    data: Path
    database: str | Path
    sql: Session
    asked: Mapping[str, Asked]
    ask_all: AskAll
    _quiet_ms: dict[str, float] = field(default_factory=dict)

    async def measure_quiet(self, may_be_packed: bool) -> None:
        wanted = {neuron for neuron, asked in self.asked.items() if asked.has_own_actor}

        async def are_placed() -> bool:
            await self.ask_all(0.1)
            neurons = (await self.brain.status())["neurons"]
            return wanted <= {each["neuron"] for each in neurons if each["actor"] == each["neuron"]}

        if not may_be_packed:
            await wait_until(f"{' and '.join(sorted(wanted))} had its own actor", 60, are_placed)
        elif not await holds_within(10, are_placed):
            self.note("the bystander got no actor of its own, even before the trouble.")
        await self.ask_all(self.bench.size(1.0, 0.2))  # Ray is still busy just after an actor's start.
        for neuron, asks in (await self.ask_all(self.bench.size(2.0, 0.5))).items():
            check(f"Unanswered asks of {neuron} before the trouble", _unanswered(asks), 0)
            self._quiet_ms[neuron] = median(ask.ms for ask in asks)

    async def measure(self, what: str, lasts: Condition, *, may_end: bool = False) -> None:
        """Time the asks while `lasts` holds, which `what` puts in words.

        If the trouble `may_end`, only the asks count that began before it was last seen.
        """
        if not await lasts():
            raise WrongResult(f"The trouble did not begin, which is that {what}.")
        seen_at = time.monotonic()
        asking = asyncio.ensure_future(self.ask_all(self.bench.size(5.0, 1.0)))
        try:
            while True:
                is_done = bool((await asyncio.wait([asking], timeout=0.1 if may_end else None))[0])
                now = time.monotonic()
                if has_lasted := await lasts():
                    seen_at = now
                if is_done or not has_lasted:
                    break
            all_asks = await asking
        finally:
            asking.cancel()
        during = {neuron: [ask for ask in asks if ask.began <= seen_at] for neuron, asks in all_asks.items()}
        counts = [len(asks) for asks in during.values()]
        if not has_lasted and not (may_end and min(counts) and max(counts) >= _ASKS_BEFORE_END_MIN):
            raise WrongResult(f"The trouble did not last, which is that {what}.")
        for neuron, asks in during.items():
            self._report(neuron, asks)

    def add(self, name: str, unit: str, value: float, target: Target | None = None) -> None:
        self.bench.add(f"{self.name}: {name}", unit, [value], target)

    def note(self, text: str) -> None:
        self.bench.note(f"{self.name}: {text}")

    async def waiting(self, neuron_type: Any, condition: str = "true") -> int:
        """How many deliveries to neurons of this type are in the outbox."""
        query = f"select count(*) from outbox where target like '{neuron_type.__alias__}/%' and {condition}"
        return await self.sql.number(query)

    async def check_none_lost(self, neuron_type: Any, sent: int) -> None:
        alias = neuron_type.__alias__
        found = await self.sql.number(handled_or_waiting(alias))
        check(f"Deliveries to {alias} that are handled or waiting", found, sent)
        check("Dead letters", await self.sql.number("select count(*) from dead_letters"), 0)

    async def get(self, path: str) -> None:
        """An HTTP request, which raises OSError unless it succeeds in time."""
        url, token = self.brain.url_and_token()
        request = urllib.request.Request(url + path, headers={"Authorization": f"Bearer {token}"})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def fetch() -> None:
            with opener.open(request, timeout=CALL_SECONDS_MAX) as response:
                response.read()

        await asyncio.to_thread(fetch)

    def _report(self, neuron: str, asks: list[Ask]) -> None:
        asked, waits = self.asked[neuron], [ask.ms for ask in asks]
        name = f"{self.name}: {asked.label}"
        self.bench.compare(name, "ms", [median(waits)], "quiet", [self._quiet_ms[neuron]], asked.target)
        if unanswered := _unanswered(asks):
            self.note(f"{asked.label} left {unanswered} of {len(asks)} unanswered for {ASK_SECONDS_MAX:g} s.")
        elif asked.target:
            # A median of asks that go one at a time does not show a single long stop.
            self.note(f"the slowest of {len(asks)} asks of {asked.label} took {number(max(waits))} ms.")


def _unanswered(asks: list[Ask]) -> int:
    return sum(not ask.is_answered for ask in asks)
