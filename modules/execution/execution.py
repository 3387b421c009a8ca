"""The neuron `db.execution`: who may say what to it, and which event that is."""

from __future__ import annotations

import asyncio
import json
import logging

from brain.contracts.bodies import load_synapse
from brain.contracts.errors import HandlerFailed, Refusal
from brain.contracts.execution import (
    EXECUTION,
    GOAL_BYTES_MAX,
    RESPONSE_BYTES_MAX,
    Cancel,
    Decision,
    Evidence,
    Failure,
    Finished,
    Launch,
    Operation,
    Operations,
    Read,
    ReadOperations,
    ResolveOperation,
    Snapshot,
    Start,
    Unblock,
    Waiting,
)
from brain.contracts.synapse import Failed, Replied, Restored, Synapse
from brain.contracts.versions import version_of
from brain.kernel.api import Retry, Shared, handles
from brain.modules.execution import attempts
from brain.modules.execution.attempts import (
    AttemptAccepted,
    AttemptCancelled,
    AttemptFailed,
    AttemptProgressed,
    AttemptSucceeded,
    AttemptWaiting,
    Ended,
    Forget,
    Offer,
    OperationSnapshot,
    PrepareOperation,
    Probe,
    RelayOperation,
    Standing,
    Stop,
    TransitionOperation,
    Watch,
    Withdraw,
)
from brain.modules.execution.definitions import definition_named
from brain.modules.execution.lifecycle import Details, Lifecycle, NotLoaded, Ring
from brain.modules.execution.roster import Enlist, Revoke
from brain.modules.execution.values import ANYTHING, failure_of

REPLY_SECONDS_MAX = 60.0
WATCHERS_MAX = 1000

_NOTICES: list[type[Synapse]] = [Waiting, Finished]
_TO_WORKER: list[type[Synapse]] = [Offer, Probe, Stop]
_LAPSE = Details(Failure(code="worker-abandoned", reason="The worker did not renew its lease."), True)
_UNLOADED_PAUSE_SECONDS = 60.0
_MISSES_MAX = 8  # About 25 s.

log = logging.getLogger("brain")


class Execution(Lifecycle, alias=EXECUTION, placement=Shared(), private=True):
    """Pursues one goal through restarts, and records each effect so that none is repeated by accident."""

    # What people, scripts and other neurons say.

    @handles(emits=_NOTICES, sends=[*_TO_WORKER, *_NOTICES, Enlist, Forget, Read, Watch, Withdraw])
    async def start(self, start: Start | Launch) -> Snapshot:
        definition = definition_named(start.worker)
        if definition.is_internal and not isinstance(start, Launch):
            raise Refusal("forbidden", f"Only its own module starts the worker {start.worker}.")
        goal = definition.goal.from_json(start.goal, f"The goal of {start.worker}", is_input=True)
        plain_goal = definition.goal.to_json(goal, f"The goal of {start.worker}", GOAL_BYTES_MAX)
        actor, policy = self.envelope.actor, start.policy or definition.policy
        if known := self.state.snapshot:
            if (known.worker, known.origin) != (start.worker, start.origin) or known.goal not in (
                start.goal,
                plain_goal,
            ):
                reason = f"The Execution {self.name} exists, with another worker, goal or origin."
                raise Refusal("conflict", reason, fix="Choose another name.")
            return known
        if policy.deadline and policy.deadline <= self.now:
            raise Refusal("invalid", f"The deadline must be in the future, and now is {self.now:%F %T} UTC.")
        if start.origin not in (None, self.envelope.source):
            raise Refusal("invalid", "Only the sender itself can be the origin.")
        self.state.goal_version, self.state.notices = version_of(definition.goal.annotation), start.notices
        self.state.snapshot = Snapshot(
            execution_id=self.id,
            goal=plain_goal,
            worker=start.worker,
            policy=policy,
            cancel_requested=self._was_withdrawn(),
            retry_of=start.retry_of and await self._finished_execution(start.retry_of),
            origin=start.origin,
            actor=actor.principal_id if actor else None,
            username=actor.username if actor else None,
            started_at=self.now,
            updated_at=self.now,
        )
        restored, self.state.restored = self.state.restored, None
        self.move("start", Details(backup_at=restored.backup_at if restored else None))
        return self.snapshot

    @handles
    def read(self, _: Read) -> Snapshot:
        return self.snapshot

    @handles
    def read_operations(self, read: ReadOperations) -> Operations:
        assert self.snapshot
        return self.ledger.page(read.after_key)

    @handles(emits=_NOTICES, sends=_TO_WORKER)
    def cancel(self, cancel: Cancel) -> Snapshot:
        self._accept_command(cancel.expected_revision)
        if not (self.snapshot.is_finished or self.snapshot.cancel_requested):
            self.change(cancel_requested=True)
            self.move("cancel")
        return self.snapshot

    @handles(emits=_NOTICES, sends=_TO_WORKER)
    def unblock(self, unblock: Unblock) -> Snapshot:
        username = self._accept_command(unblock.expected_revision)
        blocker, situation = self.snapshot.blocker, self.state.situation
        if blocker is None or blocker.id != unblock.blocker_id:
            now = f"waits on {blocker.id}" if blocker else f"is {self.snapshot.state}"
            raise Refusal("conflict", f"That is not its blocker: the Execution {self.name} {now}.")
        if situation in ("retrying", "uncertain"):
            fix = "Wait, or cancel it." if situation == "retrying" else "Resolve each uncertain Operation."
            raise Refusal("conflict", f"Nobody can unblock {blocker.kind}.", fix=fix)
        if blocker.dependency and unblock.granted:
            raise Refusal("conflict", f"It waits for the end of {blocker.dependency}.", fix="Steer that one.")
        if blocker.expires_at and blocker.expires_at <= self.now:
            raise Refusal("expired", f"The time to answer ended at {blocker.expires_at:%F %T} UTC.")
        if blocker.party == "admin" and not self._is_from_admin():
            raise Refusal("forbidden", "This needs an Admin or an Owner.")
        if situation == "review" and not unblock.granted:
            self.change(cancel_requested=True)
        decision = Decision(by=username, input=ANYTHING.to_json(unblock.input, "The input", GOAL_BYTES_MAX))
        self.move("grant" if unblock.granted else "deny", Details(decision=decision))
        return self.snapshot

    @handles(emits=_NOTICES, sends=_TO_WORKER)
    def resolve(self, resolve: ResolveOperation) -> Snapshot:
        username = self._accept_command(resolve.expected_revision)
        self.ledger.resolve(resolve, username, is_review=self.state.situation == "review")
        self.change()
        self.move("resolve")
        return self.snapshot

    # What the worker says.

    @handles(emits=_NOTICES)
    def hear(
        self, report: AttemptAccepted | AttemptWaiting | AttemptSucceeded | AttemptFailed | AttemptCancelled
    ) -> None:
        if not self._is_current(report):
            return
        if not isinstance(report, AttemptAccepted):
            self.cancel_at_end(report.cancels)
        match report:
            case AttemptAccepted():
                self.move("accept")
            case AttemptWaiting():
                self.move("block", Details(wait=report))
            case AttemptFailed():
                self.move("fail", Details(report.failure, report.retryable, report.delay_seconds))
            case AttemptCancelled():
                self.move("confirm")
            case AttemptSucceeded():
                own = Evidence(source=self.envelope.source, synapse_id=self.envelope.synapse_id)
                self.move("succeed", Details(result=report.result, evidence=(*report.evidence, own)))

    @handles
    def renew(self, report: AttemptProgressed) -> Standing:
        return Standing(is_running=self._is_current(report) and self.move("progress"))

    @handles
    def prepare(self, request: PrepareOperation) -> OperationSnapshot:
        return OperationSnapshot(operation=self._dispatch(request, request.safe_to_repeat))

    # It must never time out and run again behind other input, since its request would stand unrecorded.
    @handles(emits=_NOTICES, timeout=2 * REPLY_SECONDS_MAX)
    async def relay(self, request: RelayOperation) -> OperationSnapshot:
        row = self._dispatch(request, False)
        if row.phase == "dispatched":
            row = await self._deliver(request)
            if row.phase == "uncertain":
                self.move("doubt")
        return OperationSnapshot(operation=row)

    @handles(emits=_NOTICES)
    def transition(self, report: TransitionOperation) -> None:
        if self._is_current(report):
            self.ledger.end(report.operation_key, report.phase, report.response_payload, report.failure)
            self.change()
            self.move("doubt" if report.phase == "uncertain" else "progress")
        elif self.ledger.note_late(report):
            self.change()

    # What other Executions and the roster say.

    @handles(sends=[Ended])
    def watch(self, _: Watch) -> None:
        watcher, watchers = self.envelope.source, self.state.watchers
        if self.snapshot.is_finished:
            self.send(watcher, Ended(finished=self.ending()))
        elif watcher == self.id:
            raise Refusal("conflict", "An Execution cannot wait for its own end.")
        elif watcher not in watchers:
            if len(watchers) >= WATCHERS_MAX:
                raise Refusal("limit", f"At most {WATCHERS_MAX:,} Executions wait for one.")
            watchers.append(watcher)

    @handles(emits=_NOTICES, sends=_TO_WORKER)
    def withdraw(self, withdraw: Withdraw) -> None:
        if self.state.snapshot:
            self.cancel(Cancel())
            return
        actor, withdrawn = self.envelope.actor, self.state.withdrawn
        starter = actor.principal_id if actor and not self._is_from_admin() else ""
        withdrawn[starter] = max(withdraw.until, withdrawn.get(starter, withdraw.until))
        self.forget_later()

    @handles(emits=_NOTICES, sends=_TO_WORKER)
    def rejoin(self, news: Ended | Failed[Watch]) -> None:
        blocker = self.state.snapshot.blocker if self.state.snapshot else None
        other = news.finished.execution_id if isinstance(news, Ended) else news.receiver
        if blocker is None or blocker.dependency != other:
            return
        if isinstance(news, Ended):
            self.state.cancels.pop(other, None)
            self.move("due", Details(decision=Decision(input=news.model_dump(mode="json"))))
        elif news.code == "not_found" and (misses := news.original.misses) < _MISSES_MAX:
            # Its start comes from another neuron, so the watch may have overtaken it.
            self.act_for(self.snapshot.actor)
            self.send(other, Watch(misses=misses + 1), after=0.1 * 2**misses)
        else:
            self.miss_dependency(news.code, news.reason)

    @handles(emits=_NOTICES)
    def revoke(self, _: Revoke) -> None:
        if self.state.snapshot:
            self.move("revoke")

    # What the kernel says.

    @handles(emits=_NOTICES, sends=_TO_WORKER)
    def ring(self, ring: Ring) -> None:
        try:
            if ring.event == "forget":
                self.forget()
            elif ring.event != "lapse":
                self.move(ring.event)
            elif self.state.is_probing:
                self.move("lapse", _LAPSE)
            else:
                self.probe()
        except NotLoaded as missing:
            log.warning("%s %s", missing.reason, missing.fix)
            raise Retry(_UNLOADED_PAUSE_SECONDS) from None

    @handles(emits=_NOTICES)
    def judge(self, answer: Replied[Probe] | Failed[Probe]) -> None:
        if self.state.is_probing and answer.original.cursor == self.state.cursor:
            is_at_work = isinstance(answer, Replied) and answer.reply.is_running
            if not (is_at_work and self.move("progress")):
                self.move("lapse", _LAPSE)

    @handles(emits=_NOTICES)
    def lose_worker(self, failed: Failed[Offer | Stop]) -> None:
        if failed.original.cursor == self.state.cursor:
            is_revoked = failed.code == "forbidden"
            failure = failure_of("revoked" if is_revoked else "worker-abandoned", failed.reason)
            self.move("fail", Details(failure, is_retryable=not is_revoked))

    @handles(emits=_NOTICES, tries=None)
    def review(self, restored: Restored) -> None:
        if self.state.snapshot:
            self.move("restore", Details(backup_at=restored.backup_at))
        else:
            self.state.restored = restored

    def _accept_command(self, expected_revision: int | None) -> str | None:
        """Returns the username of whoever gave it."""
        snapshot, actor = self.snapshot, self.envelope.actor
        if self.is_shared and actor and actor.principal_id != snapshot.actor and not self._is_from_admin():
            raise Refusal("forbidden", f"Only its starter, an Admin or an Owner commands {self.name}.")
        if expected_revision not in (None, snapshot.revision):
            reason = f"The Execution {self.name} is at revision {snapshot.revision}, not {expected_revision}."
            raise Refusal("conflict", reason, fix="Read it again, and then decide.")
        return actor.username if actor else None

    def _was_withdrawn(self) -> bool:
        withdrawn, self.state.withdrawn = self.state.withdrawn, {}
        actor, made_at = self.envelope.actor, self.envelope.timestamp
        starters = ("", actor.principal_id) if actor else ("",)
        return any(made_at <= withdrawn[each] for each in starters if each in withdrawn)

    def _is_from_admin(self) -> bool:
        actor = self.envelope.actor
        return actor is None or actor.role in ("admin", "owner")

    async def _finished_execution(self, name: str) -> str:
        target = name if name.startswith(f"{EXECUTION}/") else f"{EXECUTION}/{name}"
        try:
            earlier = await self.ask(target, Read())
        except Refusal:
            raise Refusal("invalid", f"retry_of names {name[:300]!r}, which is no Execution.") from None
        if not earlier.is_finished:
            raise Refusal("invalid", f"retry_of must name a finished Execution, and that is {earlier.state}.")
        return earlier.execution_id

    def _is_current(self, report: attempts.AboutAttempt) -> bool:
        if self.envelope.source != self.worker_id:
            raise Refusal("forbidden", f"Only its own worker reports to the Execution {self.name}.")
        return report.cursor == self.state.cursor

    def _dispatch(self, request: attempts.OperationRequest, safe_to_repeat: bool) -> Operation:
        if not (self._is_current(request) and self.move("progress")):
            raise Refusal("expired", f"Attempt {request.cursor.attempt} is over, or is being cancelled.")
        row = self.ledger.dispatch(request, safe_to_repeat)
        if row.phase == "dispatched":
            self.change()
        return row

    async def _deliver(self, request: RelayOperation) -> Operation:
        key, ledger = request.operation_key, self.ledger
        synapse = load_synapse(request.request_alias, json.dumps(request.request_payload))
        self.act_for(self.snapshot.actor)
        try:
            if synapse.__least_role__ == "system" and not request.as_module:
                raise Refusal(
                    "forbidden", f"A worker acts for a member, who may not send {synapse.__alias__}."
                )
            if not request.awaits_reply:
                self.send(request.target, synapse)
                return ledger.end(key, "completed")
            async with asyncio.timeout(REPLY_SECONDS_MAX):
                reply = await self.ask(request.target, synapse)
        except Refusal as refusal:
            return ledger.end(key, "failed", failure=failure_of(refusal.code, refusal.reason))
        # A dead letter may be redriven, and a slow receiver may still act.
        except (HandlerFailed, TimeoutError) as error:
            reason = str(error) or f"{request.target} did not answer within {REPLY_SECONDS_MAX:g} s."
            return ledger.end(key, "uncertain", failure=failure_of("unanswered", reason))
        try:
            response = ANYTHING.to_json(
                reply.model_dump(mode="json", by_alias=True), "The reply", RESPONSE_BYTES_MAX
            )
        except Refusal as refusal:
            return ledger.end(key, "uncertain", failure=failure_of(refusal.code, refusal.reason))
        return ledger.end(key, "completed", response)
