"""What `@worker` was told about each worker."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self

from brain import Own, Synapse
from brain.contracts.execution import GOAL_BYTES_MAX, Finished, Launch, Policy
from brain.contracts.time import ArmSchedule
from brain.values import Duration, Shape, seconds

PAUSE_SECONDS_MAX = 300.0


class Tries(NamedTuple):
    most: int
    backoff: float

    @classmethod
    def checked(cls, tries: int, backoff: Duration) -> Self:
        if not isinstance(tries, int) or tries < 1:
            raise ValueError(f"tries must be 1 or more, not {tries!r}.")
        if (pause := seconds(backoff, "backoff")) > PAUSE_SECONDS_MAX:
            raise ValueError(f"backoff must be at most {PAUSE_SECONDS_MAX:g} s, not {backoff!r}.")
        return cls(tries, pause)

    def pause_after(self, failures: int) -> float:
        return float(min(self.backoff * 2.0 ** min(failures - 1, 60), PAUSE_SECONDS_MAX))


class Rate(NamedTuple):
    most: int
    period: timedelta

    @classmethod
    def parse(cls, text: str) -> Self:
        most, _, period = (part.strip() for part in str(text).partition("/"))
        if not (most.isascii() and most.isdigit() and 0 < int(most) <= 10**6 and period):
            raise ValueError(f'rate is a count and a length of time, such as "2/10s", not {text!r}.')
        if not (length := seconds(period if period[0].isdigit() else f"1{period}", "the length of rate")):
            raise ValueError("the length of rate must be more than 0.")
        return cls(int(most), timedelta(seconds=length))


@dataclass(frozen=True)
class Definition:
    alias: str
    function: Callable[[Any, Any], Awaitable[Any]]
    goal: Shape
    result: Shape
    finished: type[Finished]
    policy: Policy
    placement: Own | None
    is_internal: bool
    keep_loaded: float
    receives: tuple[type[Synapse], ...]
    concurrency: int | None
    rate: Rate | None
    cron: ArmSchedule | None

    @property
    def is_queued(self) -> bool:
        return bool(self.concurrency or self.rate)

    @property
    def home(self) -> str:
        """The package whose code counts as the worker's own, and not as a library's."""
        name = self.function.__module__
        return "brain.modules" if name.startswith("brain.modules.") else name.partition(".")[0]

    @property
    def takes_time(self) -> bool:
        return self.goal.annotation is datetime

    def start_by_cron(self, due_at: datetime) -> Launch:
        goal = due_at if self.takes_time else None
        return Launch(worker=self.alias, goal=self.goal.to_json(goal, "The goal of a cron", GOAL_BYTES_MAX))


definitions: dict[str, Definition] = {}


def definition_of(neuron_class: Any) -> Definition | None:
    found = getattr(neuron_class, "_definition", None)
    return found if isinstance(found, Definition) else None
