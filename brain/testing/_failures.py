"""What has failed in a simulation, and which of it the test has seen."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import bindparam, select

from brain.contracts.core.bodies import storable_text
from brain.contracts.core.errors import Refusal, first_cause
from brain.contracts.core.ids import type_of
from brain.kernel.api import Retry
from brain.kernel.host.failures import summary_of, traceback_of
from brain.kernel.log import subject
from brain.kernel.store.database import Database
from brain.kernel.store.schema import dead, deliveries
from brain.kernel.store.sql import Statement, StoreUnavailable
from brain.kernel.store.turns.neurons import list_halted

Kind = Literal["dead", "retrying", "parked", "service"]

# Well within the 30 days after which the brain removes a dead letter.
_READ_PERIOD_SECONDS = 7 * 86400.0
_CAUSES_SHOWN = 5

_COLUMNS = ("id", "target", "alias", "tries", "last_error")
_NEW_DEAD = Statement(
    select(dead.c.serial, *dead.c[_COLUMNS], dead.c.traceback)
    .where(dead.c.serial > bindparam("after"))
    .order_by(dead.c.serial)
)
_RETRYING = Statement(
    select(deliveries.c.correlation_id, *deliveries.c[_COLUMNS]).where(
        deliveries.c.retry_at.is_not(None), deliveries.c.last_error.is_not(None)
    )
)


class UnseenFailureWarning(UserWarning):
    """A test never saw a dead letter, a failing delivery, a parked neuron or a service's error."""


@dataclass(frozen=True)
class Failure:
    kind: Kind
    id: str  # Of the delivery, the neuron or the service.
    target: str
    summary: str
    error: str
    traceback: str | None = None

    @property
    def key(self) -> tuple[str, str]:
        """The same through all of a delivery's tries, unless it begins to raise another type of error."""
        return self.id, self.error.partition(":")[0]

    def __str__(self) -> str:
        return f"{self.summary}:\n{self.traceback or self.error}"


def describe(failures: list[Failure]) -> str:
    """One of each cause, since a single mistake may have failed thousands of deliveries."""
    by_cause: dict[tuple[str, ...], list[Failure]] = {}
    for each in failures:
        by_cause.setdefault((each.kind, type_of(each.target), each.traceback or each.error), []).append(each)
    parts = [
        f"{first}" + (f"\n({len(others):,} more failed in the same way.)" if others else "")
        for first, *others in list(by_cause.values())[:_CAUSES_SHOWN]
    ]
    if left_out := sum(map(len, list(by_cause.values())[_CAUSES_SHOWN:])):
        parts.append(f"({left_out:,} more failed in other ways.)")
    count = "a failure" if len(failures) == 1 else f"{len(failures):,} failures"
    return f"The simulation had {count} that the test never saw. " + "\n\n".join(parts)


class FailureLog:
    """It reads the database directly and never awaits, so it meets no fault and changes no run."""

    def __init__(self, database: Database) -> None:
        self._database: Database | None = database
        self._dead: dict[str, Failure] = {}
        self._last_dead_serial = 0
        self._ongoing: list[Failure] = []
        self._services: dict[tuple[str, str], Failure] = {}
        self._seen: set[tuple[str, str]] = set()
        # The outbox stores no traceback. These are by neuron, flow and alias, and then by error.
        self._tracebacks: dict[tuple[str, ...], dict[str, str]] = {}

    def current(self) -> list[Failure]:
        self.read()
        return [*self._dead.values(), *self._ongoing, *self._services.values()]

    def unseen(self) -> list[Failure]:
        return [failure for failure in self.current() if failure.key not in self._seen]

    def mark_seen(self, failures: Iterable[Failure]) -> None:
        self._seen.update(failure.key for failure in failures)

    def forget(self, letter: Failure) -> None:
        """For a dead letter that was redriven or discarded. If it fails again, that is a new failure."""
        if self._dead.get(letter.id) is letter:
            del self._dead[letter.id]
        self._seen.discard(letter.key)

    def note_handler_error(self, error: BaseException) -> None:
        error = first_cause(error)
        if isinstance(error, Retry):
            self._tracebacks[tuple(subject.get())] = {}
        elif type(error) is not Refusal:
            by_error = self._tracebacks.setdefault(tuple(subject.get()), {})
            by_error[storable_text(summary_of(error))] = traceback_of(error)

    def note_service_error(self, alias: str, error: BaseException) -> None:
        summary = f"The service {alias} failed"
        failure = Failure("service", alias, alias, summary, summary_of(error), traceback_of(error))
        self._services.setdefault(failure.key, failure)

    def keep_reading(self, loop: asyncio.AbstractEventLoop) -> None:
        self.read()
        loop.call_later(_READ_PERIOD_SECONDS, self.keep_reading, loop)

    def close(self) -> None:
        """What is known by now outlasts the database."""
        self.read()
        self._database = None

    def read(self) -> None:
        if self._database is None:
            return
        with suppress(StoreUnavailable):  # The test may have stopped its database server.
            sql = self._database.reader
            for row in sql.rows(_NEW_DEAD, after=self._last_dead_serial):
                self._last_dead_serial, delivery, target, alias, _, error, traceback = row
                summary = f"{alias} to {target} is a dead letter"
                error = error or "It has no stored error."
                self._dead[delivery] = Failure("dead", delivery, target, summary, error, traceback)
            self._ongoing = [
                Failure("parked", neuron, neuron, f"{neuron} is parked", reason or "")
                for neuron, halted, reason in list_halted(sql)
                if halted == "parked"
            ]
            for flow, delivery, target, alias, tries, error in sorted(sql.rows(_RETRYING)):
                by_error = self._tracebacks.get((target, flow, alias))
                if by_error == {}:  # Its latest run raised `Retry`, so it waits and no longer fails.
                    continue
                # A resource that fails to open does so before the turn has a subject.
                traceback = (by_error or self._tracebacks.get((), {})).get(error)
                summary = f"{alias} to {target} failed on try {tries}, and waits for the next"
                self._ongoing.append(Failure("retrying", delivery, target, summary, error, traceback))
