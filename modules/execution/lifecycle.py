"""Takes an Execution through the table of moves, and does what arriving in each situation calls for.

Its alarms are the system's, so that they ring whatever becomes of the member who started it. All that it
sends is that member's, whoever or whatever caused the turn.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from brain.contracts.errors import Refusal
from brain.contracts.execution import (
    STREAM_END,
    UNCERTAIN_LISTED_MAX,
    Blocker,
    BlockerKind,
    Decision,
    Evidence,
    Failure,
    Finished,
    Operation,
    Snapshot,
    Waiting,
    full_execution_id,
)
from brain.contracts.synapse import Synapse
from brain.kernel.api import DurableMap, Neuron
from brain.modules.execution import moves
from brain.modules.execution.attempts import (
    AttemptWaiting,
    Cursor,
    Ended,
    Forget,
    Offer,
    Probe,
    Stop,
    Watch,
    Withdraw,
)
from brain.modules.execution.definitions import definitions
from brain.modules.execution.ledger import Ledger
from brain.modules.execution.moves import Event, Fact, Move
from brain.modules.execution.record import Record
from brain.modules.execution.roster import ROSTER, Enlist
from brain.modules.execution.settings import Settings
from brain.modules.execution.values import failure_of

RETRY_SECONDS_MAX = 300.0
# How many leases a worker has to answer a probe.
PROBE_LEASES = 20
# After a shorter wait it finds out by itself that its starter is gone, and so it spares the roster a turn.
_LONG_WAIT = timedelta(seconds=60)

# As long as a join waits for the start of what it joins.
_START_ALLOWED = timedelta(seconds=25)
# One alarm serves each situation in turn. The deadline has another.
_ALARM, _DEADLINE_ALARM = "next", "deadline"


class Ring(Synapse, alias="db.execution.alarm", least_role="system"):
    """An Execution's own alarm."""

    event: Literal[moves.Alarm, "forget"]


class NotLoaded(Refusal):
    """The module of the worker or of the origin is not running."""


@dataclass(frozen=True)
class Details:
    """What comes with an event."""

    failure: Failure | None = None
    is_retryable: bool = False
    delay_seconds: float = 0.0
    wait: AttemptWaiting | None = None
    decision: Decision | None = None
    backup_at: datetime | None = None
    result: Any = None
    evidence: tuple[Evidence, ...] = ()


class Lifecycle(Neuron[Record]):
    operations: DurableMap[str, Operation]

    @property
    def snapshot(self) -> Snapshot:
        if self.state.snapshot is None:
            raise Refusal(
                "not_found", f"There is no Execution {self.name}.", fix="See `brain executions list`."
            )
        return self.state.snapshot

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.operations, self.state, self.now)

    @property
    def is_shared(self) -> bool:
        return self.id.partition("/")[2].startswith("workspace.")

    @property
    def worker_id(self) -> str:
        """Each Execution has a worker neuron of its own name, and so of its own scope."""
        return f"{self.snapshot.worker}/{self.id.partition('/')[2]}"

    def change(self, **fields: Any) -> None:
        fields |= {"revision": self.snapshot.revision + 1, "updated_at": self.now}
        fields["uncertain"] = tuple(self.state.uncertain[:UNCERTAIN_LISTED_MAX])
        self.state.snapshot = self.snapshot.model_copy(update=fields)

    def move(self, event: Event, details: Details = Details()) -> bool:
        """Returns whether the table has a row for it."""
        source = self.state.situation
        move = moves.find_move(source, event, self._facts(details))
        if move is None:
            return False
        self.state.situation = target = move.target
        if target not in moves.ACTIVE:
            self.state.is_probing = False
            self.ledger.close_attempt()
        if target == "pending":
            self._begin_attempt(is_counted=event == "due" or not self.snapshot.attempt_count)
        elif target == "running":
            self._run(source, details)
        elif target == "cancelling":
            self._stop_worker()
        elif target == "blocked":
            self._block(details)
        elif target == "retrying":
            self._schedule_retry(details)
        elif target == "review":
            backup = (
                f"{details.backup_at:%F %T} UTC" if details.backup_at else "a backup from before this start"
            )
            text = f"The brain was restored to {backup}. Later effects may repeat."
            self._wait(self._blocker("review-required", text))
        elif target != "uncertain":
            self._finish(move, details)
        elif source != target:
            self._wait(
                self._blocker("outcome-uncertain", "It is not known whether an Operation took effect.")
            )
        return True

    def hold_lease(self, leases: int = 1) -> None:
        self.state.is_probing = False
        self._ring("lapse", self.now + timedelta(seconds=leases * self.use(Settings).lease))

    def probe(self) -> None:
        """A backlog or downtime silences a sound worker too. Ending its Attempt would add to the backlog,
        and make its Operations uncertain."""
        assert self.state.cursor
        try:
            self._send(self.worker_id, Probe(cursor=self.state.cursor), None)
            self.hold_lease(PROBE_LEASES)
        except NotLoaded:
            if self.state.situation != "cancelling":
                raise
            self.hold_lease(0)
        self.state.is_probing = True

    def cancel_at_end(self, executions: Iterable[str]) -> None:
        for each in executions:
            self.state.cancels.setdefault(
                full_execution_id(each, self.snapshot.actor), self.now + _START_ALLOWED
            )

    def miss_dependency(self, code: str, reason: str) -> None:
        self.move("due", Details(decision=Decision(input={"refused": dict(failure_of(code, reason))})))

    def ending(self) -> Finished:
        shown = {"execution_id", "worker", "state", "revision", "result", "failure"}
        return Finished(name=self.name, **self.snapshot.model_dump(include=shown))

    def forget_later(self) -> None:
        self._ring("forget", self.now + timedelta(seconds=self.use(Settings).kept))

    def forget(self) -> None:
        if self.state.snapshot:
            with suppress(NotLoaded):
                self._send(self.worker_id, Forget(), None)
        self.operations.clear()
        self.state = Record()

    def _facts(self, details: Details) -> set[Fact]:
        snapshot, record = self.snapshot, self.state
        policy = snapshot.policy
        facts: dict[Fact, bool] = {
            "in_doubt": self.ledger.is_in_doubt,
            "may_retry": details.is_retryable and record.attempts_counted < policy.maximum_attempts,
            "cancel_requested": snapshot.cancel_requested,
            "overdue": policy.deadline is not None and policy.deadline <= self.now,
            "resolved_failed": record.resolved_failed is not None,
            "predates_restore": self.envelope.is_replayed,
        }
        return {fact for fact, holds in facts.items() if holds}

    def _begin_attempt(self, *, is_counted: bool) -> None:
        self.state.attempts_counted += is_counted
        attempt = self.snapshot.attempt_count + 1
        self.change(state="pending", attempt_count=attempt, active_attempt=attempt, blocker=None)
        if attempt == 1 and (deadline := self.snapshot.policy.deadline):
            self._ring("deadline", deadline)
        self._offer({})

    def _run(self, source: moves.Situation, details: Details) -> None:
        if source != "running":
            self.change(state="running", blocker=None)
        if source == "blocked":
            assert self.state.wait
            (key, _), self.state.wait = self.state.wait, None
            self._offer({key: details.decision or Decision()})
        else:
            self.hold_lease()

    def _offer(self, decisions: dict[str, Decision]) -> None:
        snapshot = self.snapshot
        self.state.cursor = Cursor(attempt=snapshot.attempt_count, revision=snapshot.revision)
        offer = Offer(
            cursor=self.state.cursor,
            started_at=snapshot.started_at,
            goal=snapshot.goal,
            goal_version=self.state.goal_version,
            decisions=decisions,
        )
        self._send(self.worker_id, offer, snapshot.actor)
        self.hold_lease()

    def _stop_worker(self) -> None:
        assert self.state.cursor
        self.change(state="cancelling", blocker=None)
        with suppress(NotLoaded):
            self._send(self.worker_id, Stop(cursor=self.state.cursor), self.snapshot.actor)
        self.hold_lease()

    def _block(self, details: Details) -> None:
        def after(seconds: float | None) -> datetime | None:
            return None if seconds is None else self.now + timedelta(seconds=seconds)

        wait, earlier = details.wait, self.state.wait
        assert wait
        due_at, expires_at = after(wait.due_seconds), after(wait.expiry_seconds)
        if earlier and earlier[0] == wait.key:
            due_at, expires_at = earlier[1].due_at, earlier[1].expires_at
        dependency = wait.dependency and full_execution_id(wait.dependency, self.snapshot.actor)
        more = {"party": wait.party, "due_at": due_at, "expires_at": expires_at, "dependency": dependency}
        self.state.wait = wait.key, (blocker := self._blocker(wait.kind, wait.text, **more))
        self._wait(blocker)
        if wait.dependency:
            try:
                self._send(wait.dependency, Watch(), self.snapshot.actor)
            except Refusal:
                self.miss_dependency("not_found", f"There is no {wait.dependency} for its starter.")

    def _schedule_retry(self, details: Details) -> None:
        assert details.failure
        doubled = self.snapshot.policy.retry_delay * 2.0 ** min(self.state.attempts_counted - 1, 60)
        delay = timedelta(seconds=max(min(doubled, RETRY_SECONDS_MAX), details.delay_seconds))
        self._wait(self._blocker("retry-scheduled", details.failure.reason, due_at=self.now + delay))

    def _blocker(self, kind: BlockerKind, text: str, **more: Any) -> Blocker:
        return Blocker(id=self.uuid().hex[:12], kind=kind, text=text, **more)

    def _wait(self, blocker: Blocker) -> None:
        if self.state.situation != "blocked":
            self.state.cursor = None
        self.change(
            state="waiting", blocker=blocker, active_attempt=self.state.cursor and self.state.cursor.attempt
        )
        if blocker.due_at:
            self._ring("due", blocker.due_at)
        elif blocker.expires_at:
            self._ring("expire", blocker.expires_at)
        else:
            self.cancel_alarm(_ALARM)
        snapshot = self.snapshot
        is_long = blocker.due_at is None or blocker.due_at > self.now + _LONG_WAIT
        if snapshot.actor and is_long and not self.state.is_enlisted:
            self.state.is_enlisted = True
            self._send(ROSTER, Enlist(principal_id=snapshot.actor), None)
        waiting = Waiting(execution_id=self.id, name=self.name, revision=snapshot.revision, blocker=blocker)
        self.act_for(snapshot.actor)
        self.emit(waiting)
        if snapshot.origin and "waiting" in self.state.notices:
            self._send(snapshot.origin, waiting, snapshot.actor)

    def _finish(self, move: Move, details: Details) -> None:
        failure = self._failure(move, details) if move.target == "failed" else None
        achieved = {"result": details.result, "evidence": details.evidence}
        self.state.cursor = self.state.wait = None
        self.change(state=move.target, blocker=None, active_attempt=None, failure=failure, **achieved)
        self.cancel_alarm(_DEADLINE_ALARM)
        self.forget_later()

        snapshot, finished = self.snapshot, self.ending()
        if self.state.is_enlisted:
            self._send(ROSTER, Enlist(principal_id=None), None)
        for joined, start_by in self.state.cancels.items():
            with suppress(Refusal):
                self._send(joined, Withdraw(until=max(start_by, self.now)), snapshot.actor)
        for watcher in self.state.watchers:
            self._send(watcher, Ended(finished=finished), None)
        self.act_for(snapshot.actor)
        self.emit(finished)
        self.outside().publish(self.id, STREAM_END)
        if snapshot.origin and {"finished", "terminal"}.intersection(self.state.notices):
            if "finished" in self.state.notices and (definition := definitions.get(snapshot.worker)):
                finished = definition.finished.model_validate_json(finished.model_dump_json())
            # A shared origin must hear of the end, even if the starter has no authority left.
            is_revoked = self.is_shared and failure is not None and failure.code == "revoked"
            try:
                self._send(snapshot.origin, finished, None if is_revoked else snapshot.actor)
            except NotLoaded:
                # A cancel must end even the work of a module that is gone.
                if not snapshot.cancel_requested:
                    raise

    def _failure(self, move: Move, details: Details) -> Failure:
        if move.failure is None:
            assert details.failure
            return details.failure
        by = details.decision and details.decision.by
        text = self.snapshot.blocker and self.snapshot.blocker.text
        reasons = {
            "denied": f"{by or 'The system'} denied it: {text}",
            "blocker-expired": f"Nobody answered in time: {text}",
            "revoked": "Its starter is no longer a member.",
            "deadline-exceeded": "Its deadline passed.",
            "operation-failed": f"The Operation {self.state.resolved_failed!r} was resolved as failed.",
        }
        return Failure(code=move.failure, reason=reasons[move.failure])

    def _ring(self, event: Literal[moves.Alarm, "forget"], at: datetime) -> None:
        self.act_for(None)
        self.set_alarm(
            _DEADLINE_ALARM if event == "deadline" else _ALARM,
            Ring(event=event),
            at=at,
            monotonic=event in ("due", "lapse"),
        )

    def _send(self, target: str, synapse: Synapse, principal_id: str | None) -> None:
        self.act_for(principal_id)
        try:
            # With `after`, the count of hops starts again, so that long work is not taken for a loop.
            self.send(target, synapse, after=0)
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
            reason = f"The Execution {self.name} needs {target.partition('/')[0]}, which is not running."
            raise NotLoaded("unconfigured", reason, fix="Start the brain with its module.") from None
