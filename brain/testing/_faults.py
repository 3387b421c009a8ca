"""What goes wrong in a simulation, and when. Every choice comes from the seed."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from random import Random
from typing import Any, Literal, NoReturn

from sqlalchemy import Connection

from brain.contracts.core.ids import choices
from brain.kernel.clock import Clock
from brain.kernel.store.database import Database, Lead, Parameters, Result, T
from brain.kernel.store.sql import Sql, Stale, StoreUnavailable
from brain.kernel.transport import ActorLost
from brain.testing._lead import Lease, SimulatedLead

Fault = Literal[
    "crash_before_commit",
    "crash_after_commit",
    "lost_commit_answer",
    "two_live_copies",
    "database_outage",
    "lost_batch",
    "late_batch",
    "doubled_batch",
    "cut_connection",
]
Faults = bool | Iterable[Fault] | Mapping[Fault, float]

# The chance at each commit, each batch between actors, or each frame of a client.
_CHANCES: dict[Fault, float] = {
    "crash_before_commit": 0.015,
    "crash_after_commit": 0.015,
    "lost_commit_answer": 0.03,
    "two_live_copies": 0.02,
    "database_outage": 0.015,
    "lost_batch": 0.04,
    "late_batch": 0.04,
    "doubled_batch": 0.04,
    "cut_connection": 0.04,
}


class FaultInjector:
    def __init__(self, faults: Faults, random: Random, clock: Clock) -> None:
        if isinstance(faults, bool):
            faults = _CHANCES if faults else {}
        wanted: dict[Any, Any] = (
            dict(faults)
            if isinstance(faults, Mapping)
            else dict.fromkeys([faults] if isinstance(faults, str) else faults)
        )
        for fault, chance in wanted.items():
            if fault not in _CHANCES:
                raise ValueError(f"There is no fault {fault!r}. {choices(str(fault), _CHANCES)}")
            if chance is not None and not 0 <= chance <= 0.5:
                raise ValueError(f"The chance of {fault} must be from 0 to 0.5, so that work can still end.")
        self._chances = {
            fault: _CHANCES[fault] if chance is None else chance for fault, chance in wanted.items()
        }
        self.random = random
        self.fired: Counter[Fault] = Counter()
        self._clock = clock
        self._outage_end = 0.0
        self._background: dict[asyncio.Task[Any], None] = {}

    def fires(self, fault: Fault) -> bool:
        if is_fired := fault in self._chances and self.random.random() < self._chances[fault]:
            self.fired[fault] += 1
        return is_fired

    async def jitter(self) -> None:
        """Lets the seed decide which of the things under way comes first."""
        await asyncio.sleep(self.random.uniform(0, 0.001))

    def long_pause(self) -> float:
        return float(10 ** self.random.uniform(-2, 0.5))

    def later(self, work: Callable[[], Any]) -> None:
        """Nobody is left to hear how it ends."""

        async def run(pause: float) -> None:
            await asyncio.sleep(pause)
            with suppress(Stale, StoreUnavailable, ActorLost):
                await work()

        self._background[task := asyncio.create_task(run(self.long_pause()))] = None
        task.add_done_callback(self._background.pop)

    def begin_outage(self) -> None:
        self._outage_end = self._clock.elapsed() + self.long_pause()

    def check_outage(self) -> None:
        if self._outage_end and self._clock.elapsed() < self._outage_end:
            raise StoreUnavailable("A simulated outage.")


class FaultyDatabase(Database):
    """The database as one simulated process sees it."""

    def __init__(
        self,
        real: Database,
        injector: FaultInjector,
        crash: Callable[[], None],
        disown: Callable[[], None] | None = None,
        lease: Lease | None = None,
    ) -> None:
        """`crash` ends the process. `disown` has it given up for dead, though it lives."""
        self._real = real
        self._injector = injector
        self._crash = crash
        self._disown = disown
        self._lease = lease or Lease()
        self.is_cut_off = False
        self.description = real.description

    def _reach(self) -> None:
        self._injector.check_outage()
        if self.is_cut_off:
            raise StoreUnavailable("A simulated partition.")

    @property
    def reader(self) -> Sql:
        self._reach()
        return self._real.reader

    async def read(self, work: Callable[[Sql], T]) -> T:
        """With no thread, so that a seed replays. Other tasks get their chance, as they would with one."""
        await asyncio.sleep(0)
        found = work(self.reader)
        await asyncio.sleep(0)
        return found

    scan = read

    async def write(self, work: Callable[[Sql], T]) -> T:
        injector = self._injector
        await injector.jitter()
        if self._disown and injector.fires("two_live_copies"):
            self._disown()
            await asyncio.sleep(injector.long_pause())
        if injector.fires("database_outage"):
            injector.begin_outage()
        self._reach()
        await self._maybe_crash("crash_before_commit")
        if injector.fires("lost_commit_answer"):
            if injector.random.random() < 0.5:
                await self._real.write(work)
            else:
                injector.later(lambda: self._real.write(work))
            raise StoreUnavailable("The answer to a simulated commit was lost.")
        result = await self._real.write(work)
        await self._maybe_crash("crash_after_commit")
        await injector.jitter()
        return result

    async def _maybe_crash(self, fault: Fault) -> None:
        if self._injector.fires(fault):
            self._crash()
            await asyncio.Future[NoReturn]()

    def query(self, text: str, parameters: Parameters, seconds_max: float) -> AbstractContextManager[Result]:
        self._reach()
        return self._real.query(text, parameters, seconds_max)

    def altering(self) -> AbstractContextManager[Connection]:
        return self._real.altering()

    def snapshot(self) -> AbstractContextManager[Connection]:
        return self._real.snapshot()

    def lead(self) -> Lead:
        return SimulatedLead(self._lease, self._reach)

    def used_bytes(self, sql: Sql) -> int:
        return self._real.used_bytes(sql)

    def old_reader(self, sql: Sql) -> str | None:
        return None  # Any that a shared server has are no business of this simulation.

    def close(self) -> None:
        self._real.close()
