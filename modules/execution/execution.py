"""The neuron `db.execution`: who may say what to it."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import timedelta
from typing import Any

from brain import Failed, Refusal, Replied, Request, Restored, Retry, Shared, Synapse, handles
from brain.contracts.execution import (
    EXECUTION,
    GOAL_BYTES_MAX,
    RESPONSE_BYTES_MAX,
    ROUND_MARK,
    Cancel,
    Finished,
    Launch,
    Operations,
    Read,
    ReadOperations,
    ResolveOperation,
    RetryExecution,
    Snapshot,
    Start,
    Unblock,
    Waiting,
)
from brain.errors import SchemaMismatch, choices
from brain.modules.execution.checking import check_history
from brain.modules.execution.definitions import Definition, definition_of, definitions
from brain.modules.execution.errors import failure_of
from brain.modules.execution.executor import EffectOutcome
from brain.modules.execution.lifecycle import Lifecycle, ending_of, log, tell_of_deletion
from brain.modules.execution.messages import Admit, Alarm, Ended, Enqueue, Progress, Watch, Withdraw
from brain.modules.execution.record import OPERATION, ChildRow, Open, Record, Signal
from brain.modules.execution.roster import Enlist, Revoke
from brain.modules.execution.values import ANYTHING
from brain.values import dump_synapse

WATCHERS_MAX = 1000
SIGNALS_MAX = 10_000

_NOTICES: list[type[Synapse]] = [Waiting, Finished]
_DEPLOY_SECONDS = 0.25
_MISSES_MAX = 8  # About 25 s.


class Execution(
    Lifecycle,
    alias=EXECUTION,
    placement=Shared(),
    private=True,
    on_delete=tell_of_deletion,
    history="state",
    on_replay=check_history,
):
    """Pursues one goal through restarts, and records each effect so that none is repeated by accident."""

    # What people, scripts and other neurons say.

    @handles(emits=_NOTICES, sends=[*_NOTICES, Ended, Enlist, Enqueue, Watch, Withdraw])
    def start(self, start: Start | Launch) -> Snapshot:
        try:
            definition, goal = self._understood(start)
        except Refusal as refusal:
            if refusal.code != "forbidden" and self._control.is_being_deployed(start.worker):
                raise Retry(after=_DEPLOY_SECONDS) from None
            raise
        state, actor, policy = self.state, self.envelope.actor, start.policy or definition.policy
        if known := state.snapshot:
            is_same_goal = known.round > 1 or known.goal in (start.goal, goal)
            if (known.worker, known.origin) != (start.worker, start.origin) or not is_same_goal:
                reason = f"The Execution {self.name} exists, with another worker, goal or origin."
                raise Refusal("conflict", reason, fix="Choose another name.")
            return known
        if policy.deadline and policy.deadline <= self.now:
            raise Refusal("invalid", f"The deadline must be in the future, and now is {self.now:%F %T} UTC.")
        if start.origin not in (None, self.envelope.source):
            raise Refusal("invalid", "Only the sender itself can be the origin.")
        state.goal_version = definition.goal.version
        state.notices = start.notices
        state.priority = start.priority
        state.snapshot = Snapshot(
            execution_id=self.id,
            goal=goal,
            worker=start.worker,
            policy=policy,
            retry_of=start.retry_of and self._finished_execution(start.retry_of),
            origin=start.origin,
            actor=actor.principal_id if actor else None,
            username=actor.username if actor else None,
            started_at=self.now,
            updated_at=self.now,
        )
        for alias in state.signals.keys() - {each.__alias__ for each in definition.receives}:
            log.warning(
                "%s got %s before its start, but %s does not receive it.", self.id, alias, start.worker
            )
        if self._was_withdrawn():
            self._cancel()
        else:
            self.enqueue()
        if self.envelope.is_replayed:
            self._ask_for_review()
        return self._advanced()

    @handles
    def read(self, _: Read) -> Snapshot:
        return self.snapshot

    @handles
    def read_operations(self, read: ReadOperations) -> Operations:
        assert self.snapshot
        return self.page(read.after_key)

    @handles(emits=_NOTICES)
    def cancel(self, cancel: Cancel) -> Snapshot:
        self._accept_command(cancel.expected_revision)
        if self.snapshot.is_finished or (self.snapshot.cancel_requested and not cancel.force):
            return self.snapshot
        self._cancel(is_forced=cancel.force)
        return self._advanced()

    @handles(emits=_NOTICES)
    def unblock(self, unblock: Unblock) -> Snapshot:
        username, state = self._accept_command(unblock.expected_revision), self.state
        found: dict[str, Any] = {key: each for key, each in state.open.items() if each.is_claimed}
        found = {"": state.halt} if state.halt else found
        key = next(
            (k for k, each in found.items() if each.blocker and each.blocker.id == unblock.blocker_id), None
        )
        if key is None:
            asked = self.snapshot.blocker
            now = f"now waits for something else: {asked.text}" if asked else f"is {self.snapshot.state}."
            raise Refusal("conflict", f"That question is no longer open. The Execution {self.name} {now}")
        blocker = found[key].blocker
        if blocker.kind == "outcome-uncertain":
            raise Refusal(
                "conflict", f"Nobody can unblock {blocker.kind}.", fix="Resolve each uncertain Operation."
            )
        if blocker.due_at or blocker.signals:
            reason = f"The Execution {self.name} is asking nothing now: {blocker.text}"
            raise Refusal("conflict", reason, fix="Wait until it does, or cancel it.")
        if blocker.dependency and unblock.granted:
            raise Refusal("conflict", f"It waits for the end of {blocker.dependency}.", fix="Steer that one.")
        if blocker.expires_at and blocker.expires_at <= self.now:
            raise Refusal("expired", f"The time to answer ended at {blocker.expires_at:%F %T} UTC.")
        if blocker.party == "admin" and not self._is_from_admin():
            raise Refusal("forbidden", "This needs an Admin or an Owner.")
        self.change(decisions=self.snapshot.decisions + 1)
        if state.halt:
            state.halt, state.restored_to = None, None
            if not unblock.granted:
                self._cancel(is_forced=True)
        elif unblock.granted:
            given = ANYTHING.to_json(unblock.input, "The input", GOAL_BYTES_MAX)
            self.make_ready(state.open[key], {"by": username, "input": given})
        else:
            self.stop(
                failure_of("denied", f"{username or 'The system'} denied it: {blocker.text}"), denied=key
            )
        return self._advanced()

    @handles(emits=_NOTICES)
    def resolve(self, command: ResolveOperation) -> Snapshot:
        """In a review, a person may also record what the backup does not know to have happened."""
        username = self._accept_command(command.expected_revision)
        state = self.state
        name = command.operation_key
        row, is_review = self.operations.get(name), state.halt is not None and state.halt.reason == "restore"
        phase = row.phase if row else "prepared"
        if not (phase == "uncertain" or (is_review and phase == "prepared" and not (row and row.end))):
            reason = f"The Operation {name!r} is {phase}." if row else f"There is no Operation {name!r}."
            fix = f"Only an uncertain one is resolved. {choices(name, self.snapshot.uncertain)}"
            raise Refusal("conflict" if row else "not_found", reason, fix=fix)
        is_failed, is_done = command.resolution == "failed", command.resolution == "completed"
        summary = command.redacted_summary
        self.write(
            OPERATION + name, phase="completed" if is_done else "failed" if is_failed else "prepared",
            response=ANYTHING.to_json(command.response_payload, "The response", RESPONSE_BYTES_MAX),
            failure=failure_of("operation-failed", summary or "Resolved as failed.") if is_failed else None,
            form=None, hint=None, resolution=command.resolution, resolved_by=username, summary=summary,
        )  # fmt: skip
        if row is None and is_done:
            state.reviewed.append(name)
        if opened := state.open.get(OPERATION + name):
            opened.status = "ready" if is_done or is_failed else "waiting"
            opened.ticket = opened.due_at = opened.blocker = None
        if is_failed:
            self.stop(failure_of("operation-failed", f"The Operation {name!r} was resolved as failed."))
        job = self._loaded.job
        if is_done and job and (step := job.pending.get(OPERATION + name)):
            try:
                step.asks["shape"].unpack(self.operations[name].response, None, "The response")
            except SchemaMismatch as mismatch:
                raise _misfit(str(mismatch), opened) from None
        snapshot = self._advanced()
        # With no function in memory, only running it again has shown what the Operation returns.
        if is_done and name in snapshot.uncertain and (failure := self.operations[name].failure):
            raise _misfit(failure.reason, opened)
        return snapshot

    @handles(emits=_NOTICES, sends=[RetryExecution])
    def retry(self, command: RetryExecution) -> Snapshot:
        self._accept_command(command.expected_revision)
        state, snapshot = self.state, self.snapshot
        is_from_parent = self.envelope.source == snapshot.origin
        if snapshot.state != "failed" and not (is_from_parent and snapshot.state == "cancelled"):
            raise Refusal(
                "conflict", f"Only a failed Execution is retried, and {self.name} is {snapshot.state}."
            )
        told = [] if is_from_parent else [*filter(None, [snapshot.origin]), *state.watchers]
        is_cleaning_up = state.unfinished is not None
        has_undone = state.has_undone and not is_cleaning_up
        if (has_undone or told) and not command.force:
            undone = "After the failure, it or a child has taken steps that may undo its work"
            why = undone if has_undone else f"{told[0]} has heard of the failure"
            fix = "Start a new Execution. If going on is right all the same, add --force or force=True."
            raise Refusal("conflict", f"{why}, so going on may build on what is no longer there.", fix=fix)
        self.rewind()
        for child_id, child in self.children.copy().items():
            if is_cleaning_up:
                is_due = getattr(self._control.state_of(child_id), "unfinished", None) is not None
            else:
                is_due = not child.finished or child.finished.state != "succeeded"
            if is_due:
                self.children[child_id] = ChildRow(earlier=child.finished)
                self._control.send(child_id, RetryExecution(force=command.force), None)
        deadline = snapshot.policy.deadline
        policy = snapshot.policy.model_copy(
            update={"deadline": deadline if deadline and deadline > self.now else None}
        )
        is_cancelled = is_cleaning_up and snapshot.cancel_requested
        self.change(state="running", failure=None, cancel_requested=is_cancelled, policy=policy)
        state.errors, state.watchers = 0, []
        self._begin_attempt()
        if not is_cleaning_up:  # One that waits in a queue would be stopped with no clean-up.
            self.enqueue()
        return self._advanced()

    @handles(emits=_NOTICES, accepts=lambda cls: getattr(definition_of(cls), "receives", ()))
    def signal(self, signal: Synapse) -> None:
        """A signal, for `run.receive`. One that comes early waits."""
        state, snapshot, alias = self.state, self.state.snapshot, signal.__alias__
        first, mark, number = self.id.rpartition(ROUND_MARK)
        if snapshot is None and mark and number.isdigit():  # It was sent to the `run.id` of a later round.
            self.send(first, signal)
            return
        if snapshot is None and not self.is_shared and self._has_shared_namesake():
            reason = f"You have no Execution {self.name}, but there is a shared one."
            raise Refusal("not_found", reason, fix=f"Send the signal to ~{EXECUTION}/{self.name}.")
        if snapshot and snapshot.is_finished:
            log.warning(
                "%s has ended, so the signal %s from %s is refused.", self.id, alias, self.envelope.source
            )
            raise Refusal("conflict", f"The Execution {self.name} has ended, and takes no more signals.")
        if snapshot and self._definition and type(signal) not in self._definition.receives:
            fix = choices(alias, [each.__alias__ for each in self._definition.receives])
            raise Refusal("unhandled", f"The worker {snapshot.worker} does not receive {alias}.", fix=fix)
        if len(self.signals) >= SIGNALS_MAX:
            raise Refusal(
                "limit", f"{SIGNALS_MAX:,} signals wait for the Execution {self.name} to receive them."
            )
        taken, come = state.signals.get(alias, (0, 0))
        serial, fields = sum(count for _, count in state.signals.values()), json.loads(dump_synapse(signal))
        self.signals[f"{alias} {come}"] = Signal(
            alias=alias, version=signal.__version__, fields=fields, at=self.now, serial=serial
        )
        state.signals[alias] = taken, come + 1
        if snapshot is None or any(o.blocker and alias in o.blocker.signals for o in state.open.values()):
            self.advance()

    # What its own work, its receivers and its queue say.

    @handles(emits=_NOTICES)
    def progress(self, _: Progress) -> None:
        self.advance()

    @handles(emits=_NOTICES)
    def hear(self, answer: Replied[Request] | Failed[Request]) -> None:  # type: ignore[type-arg]
        asked = self.envelope.causation_id
        key = next((key for key, opened in self.state.open.items() if opened.ticket == asked), None)
        if isinstance(answer, Failed) and (child := self.children.get(answer.receiver)):
            if key and isinstance(answer.original, Start):
                del self.children[answer.receiver]
            elif child.earlier and isinstance(answer.original, RetryExecution):
                self.rejoin([Ended(finished=child.earlier)])
        if key is None:
            return
        if isinstance(answer, Failed):
            # A dead letter may be redriven, so only a refusal is a definite no.
            code = "unanswered" if answer.kind == "abandoned" else answer.code
            outcome = EffectOutcome("failed" if answer.kind == "refused" else "uncertain", self.now)
            outcome = outcome._replace(failure=failure_of(code, answer.reason))
        elif isinstance(answer.original, Start) and answer.original.origin == self.id:
            outcome = EffectOutcome("completed", self.now, answer.receiver)
        elif len((body := dump_synapse(answer.reply)).encode()) > RESPONSE_BYTES_MAX:
            too_large = failure_of("limit", "The reply is too large to record.")
            outcome = EffectOutcome("uncertain", self.now, failure=too_large)
        else:
            form = {"version": answer.reply.__version__}
            outcome = EffectOutcome("completed", self.now, json.loads(body), form)
        self.note(key, outcome)
        if outcome.phase == "uncertain":
            self.state.open[key].ticket = asked
        self.advance()

    @handles(emits=_NOTICES)
    def admit(self, admit: Admit) -> None:
        if self.state.queue == "waiting" and admit.started_at == self.snapshot.started_at:
            self.state.queue, self.state.began_at = "admitted", self.state.began_at or self._clock
            self.advance()

    # What other Executions and the roster say.

    @handles
    def watch(self, _: Watch) -> None:
        watcher, watchers = self.envelope.source, self.state.watchers
        if self.snapshot.is_finished:
            self.send(watcher, Ended(finished=ending_of(self.state)))
        elif watcher == self.id:
            raise Refusal("conflict", "An Execution cannot wait for its own end.")
        elif watcher not in watchers:
            if len(watchers) >= WATCHERS_MAX:
                raise Refusal("limit", f"At most {WATCHERS_MAX:,} Executions wait for one.")
            watchers.append(watcher)

    @handles(emits=_NOTICES)
    def withdraw(self, withdraw: Withdraw) -> None:
        if self.state.snapshot:
            self.cancel(Cancel())
            return
        actor, withdrawn = self.envelope.actor, self.state.withdrawn
        starter = actor.principal_id if actor and not self._is_from_admin() else ""
        withdrawn[starter] = max(withdraw.until, withdrawn.get(starter, withdraw.until))
        self.advance()

    @handles(emits=_NOTICES, batch=True)
    def rejoin(self, news: list[Ended]) -> None:
        for finished in (each.finished for each in news):
            self.state.cancels.pop(other := finished.execution_id, None)
            if other in self.children:
                self.children[other] = ChildRow(finished=finished)
            for opened in self._joins_of(other):
                self.make_ready(opened, {"finished": finished.model_dump(mode="json")})
        if any(opened.status == "ready" for opened in self.state.open.values()):
            self.advance()

    @handles(emits=_NOTICES)
    def miss(self, failed: Failed[Watch]) -> None:
        if not (joins := self._joins_of(failed.receiver)):
            return
        if failed.code == "not_found" and (misses := failed.original.misses) < _MISSES_MAX:
            # Its start comes from another neuron, so the watch may have overtaken it.
            self.act_for(self.snapshot.actor)
            self.send(failed.receiver, Watch(misses=misses + 1), after=0.1 * 2**misses)
            return
        for opened in joins:
            self.make_ready(opened, {"refused": dict(failure_of(failed.code, failed.reason))})
        self.advance()

    @handles(emits=_NOTICES)
    def revoke(self, _: Revoke) -> None:
        self.advance()

    # What the kernel says.

    @handles(emits=_NOTICES, tries=None)
    def ring(self, ring: Alarm) -> None:
        state, snapshot = self.state, self.state.snapshot
        if ring.due_at is None:
            state.halt = None if state.halt and state.halt.reason == "code" else state.halt
        else:
            state.alarm_at, kept = None, timedelta(seconds=self._loaded.executor.settings.kept)
            if snapshot is None or (snapshot.is_finished and snapshot.updated_at + kept <= self.now):
                if snapshot is None and self.signals:
                    log.error(
                        "%s was never started, so its %d signals are dropped.", self.id, len(self.signals)
                    )
                for collection in (self.operations, self.waits, self.past, self.signals, self.children):
                    collection.clear()
                self.state = Record()
                return
            if ring.due_at > self.now:
                self._follow_clock(self.now - ring.due_at)
        self.advance()

    @handles(emits=_NOTICES)
    def crash(self, failed: Failed[Alarm]) -> None:
        """The kernel gives up an alarm whose turn keeps ending its actor."""
        if self.state.snapshot and not self.state.snapshot.is_finished:
            self.state.alarm_at = None
            self.stop(failure_of("worker-abandoned", failed.reason), is_forced=True)
            self.advance()

    @handles(emits=_NOTICES, tries=None)
    def review(self, restored: Restored) -> None:
        self.state.restored_to = restored.backup_at
        if self.state.snapshot and not self.state.snapshot.is_finished:
            self._ask_for_review()
            self.advance()

    def _understood(self, start: Start | Launch) -> tuple[Definition, Any]:
        """Its worker and its goal."""
        definition = definition_of(self._control.neuron_class(start.worker))
        if definition is None and start.worker in definitions:
            reason = f"The Execution {self.name} needs {start.worker}, which is not running."
            raise Refusal("unconfigured", reason, fix="Start the brain with its module.")
        if definition is None:
            raise Refusal(
                "invalid", f"There is no worker {start.worker!r}.", fix=choices(start.worker, definitions)
            )
        if definition.is_internal and not isinstance(start, Launch):
            raise Refusal("forbidden", f"Only its own module starts the worker {start.worker}.")
        what = f"The goal of {start.worker}"
        return definition, definition.goal.take(start.goal, start.goal_version, what, GOAL_BYTES_MAX)

    def _advanced(self) -> Snapshot:
        self.advance()
        return self.snapshot

    def _cancel(self, *, is_forced: bool = False) -> None:
        self.change(cancel_requested=True)
        self.stop(None, is_forced=is_forced)

    def _ask_for_review(self) -> None:
        at = self.state.restored_to
        backup = f"{at:%F %T} UTC" if at else "a backup from before this start"
        for key, opened in self.state.open.items():
            if opened.status == "running" and opened.kind == "call":
                self.give_up(key)
        self._loaded.discard_job()
        self.halt(
            "restore", "review-required", f"The brain was restored to {backup}. Later effects may repeat."
        )

    def _follow_clock(self, step: timedelta) -> None:
        """The system's clock was set back, and the alarm has kept its length. So do the other waits."""
        for opened in self.state.open.values():
            opened.since, opened.due_at = opened.since + step, opened.due_at and opened.due_at + step
        if self.state.halt and self.state.halt.reason == "error":
            self._begin_attempt()

    def _has_shared_namesake(self) -> bool:
        record = self._control.state_of(f"~{EXECUTION}/{self.name}")
        return bool(record and record.snapshot and not record.snapshot.is_finished)

    def _joins_of(self, other: str) -> list[Open]:
        return [
            each for each in self.state.open.values() if each.blocker and each.blocker.dependency == other
        ]

    def _accept_command(self, expected_revision: int | None) -> str | None:
        """Returns the username of whoever gave it."""
        snapshot, actor = self.snapshot, self.envelope.actor
        if self.is_shared and actor and actor.principal_id != snapshot.actor and not self._is_from_admin():
            raise Refusal("forbidden", f"Only its starter, an Admin or an Owner commands {self.name}.")
        if expected_revision not in (None, snapshot.revision):
            reason = f"The Execution {self.name} has changed since you looked, so nothing was done."
            raise Refusal("conflict", reason, fix="Look at it again, and then decide.")
        return actor.username if actor else None

    def _was_withdrawn(self) -> bool:
        withdrawn, self.state.withdrawn = self.state.withdrawn, {}
        if not withdrawn:
            return False
        actor, made_at = self.envelope.actor, self.envelope.timestamp
        starters = ("", actor.principal_id) if actor else ("",)
        return any(made_at <= withdrawn[each] for each in starters if each in withdrawn)

    def _is_from_admin(self) -> bool:
        actor = self.envelope.actor
        return actor is None or actor.role in ("admin", "owner")

    def _finished_execution(self, name: str) -> str:
        earlier: Snapshot | None = None
        with suppress(Refusal):
            record = self._control.state_of(
                name if name.startswith(f"{EXECUTION}/") else f"{EXECUTION}/{name}"
            )
            earlier = record and record.snapshot
        if earlier is None:
            raise Refusal("invalid", f"retry_of names {name[:300]!r}, which is no Execution.")
        if not earlier.is_finished:
            raise Refusal("invalid", f"retry_of must name a finished Execution, and that is {earlier.state}.")
        return earlier.execution_id


def _misfit(reason: str, opened: Open | None) -> Refusal:
    return Refusal(
        "invalid", reason, fix=f"Give {opened.returns} as JSON." if opened and opened.returns else None
    )
