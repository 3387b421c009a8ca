"""An Execution's rows: what its steps have come to, and the order in which its function was told."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from brain import DurableList, DurableMap, Neuron, Refusal
from brain.background import TurnControl
from brain.contracts.execution import RESPONSE_BYTES_MAX, Operation, Operations, Snapshot
from brain.modules.execution.executor import LoadedExecution, open_executor
from brain.modules.execution.job import Job
from brain.modules.execution.pending import Row
from brain.modules.execution.record import (
    OPERATION,
    STOP,
    ChildRow,
    End,
    OperationRow,
    Record,
    Signal,
    WaitRow,
)

_PAST_OPERATIONS_MAX = 100_000


class History(Neuron[Record]):
    operations: DurableMap[str, OperationRow]
    waits: DurableMap[str, WaitRow]
    past: DurableList[OperationRow]  # Of the rounds before a `continue_with`, the oldest first.
    signals: DurableMap[str, Signal]
    children: DurableMap[str, ChildRow]

    _has_changed = False

    @property
    def snapshot(self) -> Snapshot:
        if self.state.snapshot is None:
            raise Refusal(
                "not_found", f"There is no Execution {self.name}.", fix="See `brain executions list`."
            )
        return self.state.snapshot

    @cached_property
    def _control(self) -> TurnControl:
        return self.use(TurnControl)

    @cached_property
    def _loaded(self) -> LoadedExecution:
        executor = self.use(open_executor)
        if self.id not in executor.loaded:
            executor.loaded[self.id] = LoadedExecution(executor, self.id, self.outside())
            executor.loaded[self.id].keep(is_busy=False, seconds=60)
        return executor.loaded[self.id]

    @cached_property
    def _clock(self) -> datetime:
        """Behind a backlog `self.now` lies in the past, and a sleep that counted from it would be short."""
        return self._loaded.outside.now()

    def change(self, **fields: Any) -> None:
        """The revision rises once in a turn."""
        if not self._has_changed:
            fields = {"revision": self.snapshot.revision + 1, "updated_at": self.now} | fields
        self._has_changed = True
        if fields:
            self.state.snapshot = self.snapshot.model_copy(update=fields)

    def row_of(self, key: str) -> OperationRow:
        """A current job has those of its open Operations, which spares a query in each turn."""
        name, job = key.removeprefix(OPERATION), self._loaded.job
        held = job.rows.get(key) if job and job.mark == self.state.mark else None
        found = held or self.operations.get(name)
        return found or OperationRow(key=name, updated_at=self._clock, round=self.snapshot.round)

    def write(self, key: str, **changes: Any) -> OperationRow:
        # In place, which is safe because a job does not outlast a turn that is discarded.
        vars(row := self.row_of(key)).update({"updated_at": self._clock, **changes})
        self.operations[row.key] = row
        if job := self._loaded.job:
            job.rows[key] = row
        self.change()
        return row

    def rows(self) -> dict[str, Row]:
        return {**{OPERATION + key: row for key, row in self.operations.copy().items()}, **self.waits.copy()}

    def append(self, job: Job, key: str, value: Any = None, **how: Any) -> None:
        """End a step in the history, and tell the function."""
        state = self.state
        state.ends += 1
        place: float = state.ends
        if job.is_inserting:
            how["is_optional"] = True
            if (following := job.backlog[0][1]) and following.end:
                place = following.end.place - 0.5
        end = End(serial=state.ends, place=place, at=self._clock, **how)
        row: Row
        if key.startswith(OPERATION):
            row = self.write(key, end=end)
        else:
            row = self.waits[key] = WaitRow(end=end, value=value)
        state.history_bytes += len(str(row.response if isinstance(row, OperationRow) else value))
        state.open.pop(key, None)
        job.rows.pop(key, None)
        job.backlog.appendleft((key, row))

    def page(self, after_key: str) -> Operations:
        page: list[Operation] = []
        size = 0
        for key in self.operations:
            if key > after_key:
                size += len((row := self.operations[key].public()).model_dump_json().encode())
                if page and size > RESPONSE_BYTES_MAX:
                    return Operations(operations=tuple(page), resume_key=page[-1].key)
                page.append(row)
        return Operations(operations=tuple(page))

    def rewind(self) -> None:
        """Take back what the function was told from its failure on. What has completed stays so."""
        state = self.state
        unfinished = state.unfinished
        first = unfinished.failed_from if unfinished else state.failed_from or state.ends + 1
        causes, state.also_failed = {first, *state.also_failed}, []
        for key, row in self.rows().items():
            if row.end and row.end.serial < first:
                continue
            is_cause = row.end is not None and row.end.serial in causes
            if isinstance(row, OperationRow):
                is_due = row.phase == "failed" and (is_cause or row.resolution == "failed")
                self.write(
                    key, end=None, phase="prepared" if is_due else row.phase, updated_at=row.updated_at
                )
            elif is_cause or key.startswith(STOP) or (row.end and row.end.is_optional) or _is_bad_join(row):
                del self.waits[key]
            else:
                self.waits[key] = row.model_copy(update={"end": None})
        # Where the function was cancelled, if its history still has that.
        stopped_at = state.failed_from if state.failed_from and state.failed_from < first else None
        if unfinished and unfinished.stop:
            state.stop = unfinished.stop.model_copy(update={"is_due": stopped_at is None})
        state.open, state.failed_from, state.has_undone, state.unfinished = {}, stopped_at, False, None

    def begin_round(self, kept_seconds: float) -> None:
        state = self.state
        self.past.extend(sorted(self.operations.copy().values(), key=lambda row: row.updated_at))
        oldest = self._clock - timedelta(seconds=kept_seconds)
        while self.past and (len(self.past) > _PAST_OPERATIONS_MAX or self.past[0].updated_at < oldest):
            del self.past[0]
        self.operations.clear()
        self.waits.clear()
        for key, child in self.children.copy().items():
            if child.finished:
                del self.children[key]
        state.open, state.patches, state.ends, state.history_bytes, state.errors = {}, {}, 0, 0, 0


def _is_bad_join(row: WaitRow) -> bool:
    finished = row.value.get("finished") if isinstance(row.value, dict) else None
    return isinstance(finished, dict) and finished.get("state") != "succeeded"
