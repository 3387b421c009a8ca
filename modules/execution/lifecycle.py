"""Takes an Execution as far as it can go in one turn."""

from __future__ import annotations

import asyncio
import logging
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cached_property, partial
from typing import Any

from brain import Refusal, Retry, Synapse
from brain.background import NEXT_START, Outside
from brain.contracts.execution import (
    EXECUTION,
    STREAM_END,
    Evidence,
    Failure,
    Finished,
    Snapshot,
)
from brain.errors import first_cause
from brain.modules.execution.definitions import Definition, Tries, definition_of, definitions
from brain.modules.execution.errors import (
    FINAL_ERRORS,
    causes,
    ends_in,
    failure_in,
    failure_of,
    is_deliberate,
)
from brain.modules.execution.job import Job, Unknowable
from brain.modules.execution.messages import Alarm, Ended, Enqueue
from brain.modules.execution.pending import Step
from brain.modules.execution.record import OPERATION, STOP, Halt, Open, Record, Stop, Unfinished
from brain.modules.execution.roster import ROSTER, Enlist
from brain.modules.execution.run import Continue, Run
from brain.modules.execution.standing import Standing
from brain.modules.execution.steps import is_awaited, is_in_flight, is_protected
from brain.modules.execution.unwinding import FailedCleanUp, first_ends

STEPS_MAX = 100_000
HISTORY_BYTES_MAX = 256 * 2**20

_ENDS_PER_TURN = 200
_MEND = (
    "If the code has changed, deploy the earlier code, or add run.patched or @upgrades. "
    "If not, it reads the clock, a random number or the like outside an operation."
)

log = logging.getLogger("brain")


class Lifecycle(Standing):
    @cached_property
    def _definition(self) -> Definition | None:
        return definition_of(self._control.neuron_class(self.snapshot.worker))

    @property
    def is_shared(self) -> bool:
        return self.id.partition("/")[2].startswith("workspace.")

    def advance(self) -> None:
        """Ends each turn that may have changed anything."""
        state, work = self.state, self._loaded
        if work.job and work.job.mark != state.mark:
            work.discard_job()
        elif work.job is None and state.is_elsewhere and not state.halt:
            self._fail_attempt(failure_of("worker-abandoned", "The worker's process ended."), 0)
        state.mark, state.is_elsewhere = next(work.executor.tokens), False
        if work.job:
            work.job.mark = state.mark
        if state.snapshot and not state.snapshot.is_finished:
            self.collect()
            self._check_limits()
            self._drive()
        is_going = state.snapshot is not None and not state.snapshot.is_finished
        is_busy = is_going and self._show()
        self._set_alarm(is_busy)
        work.keep(
            is_busy=is_busy, seconds=self._definition.keep_loaded if is_going and self._definition else 0
        )
        if work.effects:
            tickets = {opened.ticket for opened in state.open.values()}
            self._control.after_commit(partial(work.follow_commit, list(work.effects), tickets))
        if self._has_more:
            self._control.after_commit(work.post)

    def stop(self, failure: Failure | None, *, denied: str | None = None, is_forced: bool = False) -> None:
        """Decide the end, unless that has been done, and have the function cancelled."""
        state = self.state
        if state.stop is None:
            limit = self._clock + timedelta(seconds=self._loaded.executor.settings.lease)
            state.stop = Stop(failure=failure, waits_until=limit)
            if failure is None or failure.code == "deadline-exceeded":
                for opened in state.open.values():
                    if opened.status == "running" and not opened.is_safe:
                        opened.due_at = min(opened.due_at or limit, limit)
        if denied:
            state.stop.denied.append(denied)
            state.stop.is_due, state.open[denied].blocker, state.open[denied].due_at = True, None, None
        state.stop.is_forced |= is_forced
        if state.halt and state.halt.reason == "error":
            self._begin_attempt()
        self.change()

    def halt(self, reason: Any, kind: Any, text: str, **more: Any) -> None:
        known = self.snapshot.blocker
        is_same = known and (known.kind, known.text) == (kind, text[:2000]) and not more
        blocker = known if known and is_same else self.new_blocker(kind, text[:2000], **more)
        self.state.halt = Halt(reason=reason, blocker=blocker)

    def enqueue(self) -> None:
        if self._definition and self._definition.is_queued:
            self.state.queue = "waiting"
            self._control.send(*_to_queue(self.snapshot, self.state.priority), None)

    def _check_limits(self) -> None:
        state, snapshot = self.state, self.snapshot
        if snapshot.actor:
            member = self._control.member(snapshot.actor)
            if member is None or (self.is_shared and member.role == "viewer"):
                self.stop(failure_of("revoked", "Its starter may no longer do this."), is_forced=True)
        if (deadline := snapshot.policy.deadline) and deadline <= self.now and not state.stop:
            self.stop(failure_of("deadline-exceeded", "Its deadline passed."))
        if (halt := state.halt) and halt.reason == "error" and (halt.blocker.due_at or self.now) <= self.now:
            self._begin_attempt()

    def _drive(self) -> None:
        state = self.state
        for _ in range(_ENDS_PER_TURN):
            if not self._may_run() or not self._go_on(self._loaded.job or self._load()):
                break
        else:
            self._has_more = True
        if state.halt and state.stop:
            self._may_run()
        if (job := self._loaded.job) and not state.halt:
            job.attempt = self.snapshot.attempt_count
            state.is_elsewhere = not job.is_caught_up or job.is_elsewhere()
            if state.is_elsewhere and self._has_changed:
                self._loaded.executor.expect_news(self._loaded)

    def _may_run(self) -> bool:
        """Also ends an Execution whose function is not needed for that."""
        state, stop = self.state, self.state.stop
        if state.halt and state.halt.reason == "restore":
            return False
        if state.halt and state.halt.reason == "doubt":
            state.halt = None
        statuses = {opened.status for opened in state.open.values()}
        if "uncertain" in statuses:
            if "running" not in statuses:
                row = next(self.row_of(k) for k, each in state.open.items() if each.status == "uncertain")
                text = f"It is not known whether the Operation {row.key!r} took effect."
                self.halt(
                    "doubt", "outcome-uncertain", f"{text} {row.failure.reason}" if row.failure else text
                )
            return False
        if not state.halt and (missing := self._missing_module()):
            if "running" in statuses:
                return False
            self._wait_for_code(f"It needs {missing}, which is not running. Start the brain with its module.")
        lacks_code = state.halt and state.halt.reason == "code"
        is_stuck = lacks_code and self.snapshot.cancel_requested and not self._may_undo()
        if stop and (
            stop.is_forced or is_stuck or state.queue == "waiting" or not self.snapshot.attempt_count
        ):
            if not any(each.status == "running" and not each.is_safe for each in state.open.values()):
                self._finish("failed" if stop.failure else "cancelled", stop.failure)
            return False
        return not (state.halt or state.queue == "waiting")

    def _may_undo(self) -> bool:
        """Whether a cancel has to wait for code that matches, so that the function can clean up."""
        definition = None if self._missing_module() else self._definition
        return bool(definition and not definition.is_internal and self.operations)

    def _missing_module(self) -> str | None:
        origin = (self.snapshot.origin or EXECUTION).partition("/")[0]
        if self._definition is None:
            return self.snapshot.worker
        return None if self._control.neuron_class(origin) else origin

    def _load(self, *, new_key: str | None = None) -> Job:
        state, work, definition = self.state, self._loaded, self._definition
        assert definition
        if definition.placement:
            self._control.require(definition.placement)
        work.discard_job()
        if not self.snapshot.attempt_count:
            self._begin_attempt()
        job = self._new_job(work.outside, work.post, new_key)
        work.job, state.has_streamed = job, True
        work.executor.expect_news(work)
        return job

    def _new_job(self, outside: Outside, on_news: Callable[[], None], new_key: str | None) -> Job:
        state, snapshot, definition = self.state, self.snapshot, self._definition
        assert definition
        job = Job(self.id, definition.home, state.began_at or snapshot.started_at, on_news, new_key=new_key)
        job.context = outside.new_context()
        job.mark, job.attempt, job.patches = state.mark, snapshot.attempt_count, dict(state.patches)
        job.status, job.is_quiet = snapshot.status if snapshot.round > 1 else None, state.has_streamed
        actor = self._control.member(snapshot.actor) if snapshot.actor else None
        run = Run(job, definition, snapshot, actor, outside)
        job.scheduler.on_stray_error = partial(_log_stray_error, self.id, weakref.ref(job))
        job.load(partial(run._work, state.goal_version), self.rows(), state.open)
        return job

    def _go_on(self, job: Job) -> bool:
        """Make one decision. Returns whether another may follow."""
        state = self.state
        job.attempt = self.snapshot.attempt_count
        if job.backlog or job.root is None or not job.scheduler.is_settled or job.unstarted:
            job.scheduler.run()
        if not job.scheduler.is_settled:
            return False
        if job.mismatch:
            self._wait_for_code(f"Its code no longer matches its history. {job.mismatch} {_MEND}")
            return False
        if job.has_new_steps:
            if job.backlog and not job.error and job.is_elsewhere():
                return False
            self._load(new_key=job.guesses[0].key)
            return True
        if job.error and not job.has_cancelled_rest and self._meets_error(job, job.error):
            return False
        if job.is_frozen:
            self.stop(failure_in(job.error) if job.error else None, is_forced=True)
            return True
        if not job.is_caught_up:
            return False
        state.patches = dict(job.patches)
        if job.status != self.snapshot.status and not job.backlog:
            self.change(status=job.status)
        is_fresh = {key for key in job.pending if key not in state.open} if job.has_ended else ()
        active = self.open_steps(job)
        for step, opened in active:
            # A task that the function left behind gets its Operation, which it may have counted on.
            is_wanted = not (job.error or step.is_cut or job.has_cancelled_rest)
            if is_wanted and step.key in is_fresh and step.key.startswith(OPERATION):
                step.is_protected = True
            if step.kind == "question" and opened.blocker and opened.due_at and opened.due_at <= self.now:
                expired = failure_of("blocker-expired", f"Nobody answered in time: {opened.blocker.text}")
                self.stop(expired, denied=step.key)
        if (state.ends >= STEPS_MAX or state.history_bytes > HISTORY_BYTES_MAX) and not state.stop:
            limit = f"{STEPS_MAX:,} steps or {HISTORY_BYTES_MAX // 2**20} MiB"
            self.stop(failure_of("limit", f"A history has at most {limit}. Use run.continue_with."))
        if self.end_next(job, active) or self._unwind(job, active):
            return True
        return not self._doubts_review(job, active) and self.dispatch(job, active)

    def _doubts_review(self, job: Job, active: list[tuple[Step, Open]]) -> bool:
        """A key that was mistyped in a review would let its effect repeat, so it asks once more."""
        state = self.state
        if not state.reviewed:
            return False
        state.reviewed = [key for key in state.reviewed if OPERATION + key not in job.claimed]
        due = [step.key for step, each in active if each.status == "waiting" and not step.is_safe]
        if not (state.reviewed and due):
            return False
        recorded, state.reviewed = state.reviewed[0], []
        text = (
            f"{recorded!r} was resolved, but the function first comes to {due[0].removeprefix(OPERATION)!r}."
        )
        self.halt("restore", "review-required", f"{text} Resolve that too if it has happened, and unblock.")
        return True

    def _unwind(self, job: Job, active: list[tuple[Step, Open]]) -> bool:
        """Cancel the function or what it has left running, and end the Execution once no task is left."""
        stop = self.state.stop
        if job.has_ended and not job.scheduler.tasks and not any(map(is_in_flight, self.state.open.values())):
            self._conclude(job)
            self._has_more = not self.snapshot.is_finished
            return False
        if not ((stop and stop.is_due) or (job.has_ended and not job.has_cancelled_rest)):
            return False
        denied = stop.denied if stop else []
        is_patient = stop and stop.waits_until and self._clock < stop.waits_until
        holds = (
            is_in_flight(each)
            or (is_patient and is_awaited(step, each))
            or (is_protected(step) and step.key not in denied)
            for step, each in active
        )
        if not job.has_ended and any(holds):
            return False
        self.append(job, f"{STOP}{self.state.ends + 1}", list(denied), was_idle=not job.is_elsewhere())
        self.state.failed_from = self.state.failed_from or self.state.ends
        if stop:
            stop.is_due, stop.denied = False, []
            self._cancel_children()
        return True

    def _meets_error(self, job: Job, error: BaseException) -> bool:
        """Returns whether the function is given up for now."""
        is_stop = job.was_stopped and isinstance(error, asyncio.CancelledError)
        if is_stop or isinstance(error, Continue):
            is_final = True
        elif job.backlog:
            is_final = isinstance(error, FINAL_ERRORS)
        else:
            # After steps that have cleaned up, another Attempt would go on without what they have released.
            is_final = bool(self.state.stop) or isinstance(error, FINAL_ERRORS) or job.has_undone
            is_final |= job.has_timed_out and isinstance(error, TimeoutError)
        if not (is_stop or job.is_logged or is_deliberate(error, Retry, Continue, Unknowable)):
            job.is_logged = True
            log.error("%s failed in attempt %d.", self.id, self.snapshot.attempt_count, exc_info=error)
        pause = error.after_seconds if isinstance(error, Retry) else 0
        if not is_final and self.state.errors + 1 < self.snapshot.policy.maximum_attempts:
            self._fail_attempt(failure_in(error), pause)
            return True
        if job.fails_in_history:
            reason = f"The function fails before the end of its history. {failure_in(error).reason}"
            self._wait_for_code(f"{reason} {_MEND}")
            return True
        return False

    def _fail_attempt(self, failure: Failure, pause_seconds: float) -> None:
        policy = self.snapshot.policy
        self._loaded.discard_job()
        self.state.errors += 1
        if self.state.errors >= policy.maximum_attempts:
            self.stop(failure, is_forced=True)
            return
        pause = max(
            Tries(policy.maximum_attempts, policy.retry_delay).pause_after(self.state.errors), pause_seconds
        )
        self.halt("error", "retry-scheduled", failure.reason, due_at=self.after(max(pause, 1e-6)))

    def _begin_attempt(self) -> None:
        self.state.halt, self.state.has_streamed = None, False
        self.change(attempt_count=self.snapshot.attempt_count + 1)

    def _wait_for_code(self, text: str) -> None:
        log.warning("%s waits. %s", self.id, text)
        self._loaded.discard_job()
        self.halt("code", "review-required", text)
        self.act_for(None)
        self.set_alarm("start", Alarm(), at=NEXT_START)

    def _conclude(self, job: Job) -> None:
        state, stop, error = self.state, self.state.stop, job.error
        # If the Operation that a cancel waited for was the last, the goal has been reached after all.
        is_in_time = (
            stop and not job.was_stopped and (not stop.failure or stop.failure.code == "deadline-exceeded")
        )
        state.has_undone = job.has_undone or bool(error and self._has_child_undone())
        failed = job.unwinding.failed_clean_ups(error)
        if failed and stop:
            self._fail_clean_up(failed, stop, stop.failure)
        elif failed and (cause := _failure_of_work(job, failed[0])):
            is_cancel = isinstance(cause, asyncio.CancelledError | TimeoutError)
            failure = failure_of("cancelled", "A step was cut off.") if is_cancel else failure_in(cause)
            # A fault in the code may not come again, and a retry must not go on with half-undone work.
            is_recorded = is_cancel or ends_in(cause)
            self._fail_clean_up(failed, None if is_recorded else Stop(failure=failure), failure)
        elif error is None and (stop is None or is_in_time):
            own = Evidence(source=self.id, synapse_id=self.envelope.synapse_id)
            state.result_version = self._definition.result.version if self._definition else 0
            self._finish("succeeded", None, result=job.result, evidence=(*job.evidence, own))
        elif stop:
            if not job.was_stopped:
                self._note_failures(job)
            self._finish("failed" if stop.failure else "cancelled", stop.failure)
        elif isinstance(error, Continue):
            assert self._definition
            self.return_signals(job.unread_signals())
            self._loaded.discard_job()
            self.begin_round(self._loaded.executor.settings.kept)
            state.goal_version, state.began_at = self._definition.goal.version, self._clock
            state.failed_from, state.has_streamed = None, False
            self.change(goal=error.goal, round=self.snapshot.round + 1)
        else:
            assert error
            self._note_failures(job)
            self._finish("failed", failure_in(error))

    def _note_failures(self, job: Job) -> None:
        self.state.also_failed = first_ends(job.error)
        self.state.failed_from = min(self.state.also_failed, default=self.state.failed_from)

    def _fail_clean_up(self, failed: list[FailedCleanUp], stop: Stop | None, cause: Failure | None) -> None:
        ends = self.state.also_failed = first_ends(*(each.error for each in failed), of_clean_up=True)
        self.state.unfinished = Unfinished(stop=stop, failed_from=min([failed[0].serial, *ends]))
        why = cause.reason[:500].removesuffix(".") if cause else "It was cancelled"
        reason = f"{why}. Then its clean-up failed: {failure_in(failed[0].error).reason}"
        log.warning("%s: %s", self.id, reason)
        self._finish("failed", failure_of("clean-up-failed", reason))

    def _has_child_undone(self) -> bool:
        ended = (key for key, child in self.children.copy().items() if child.finished)
        records = (self._control.state_of(key) for key in ended)
        return any(
            each and each.has_undone and not each.unfinished and each.snapshot.state != "succeeded"
            for each in records
        )

    def _cancel_children(self) -> None:
        for child_id, child in self.children.copy().items():
            if not child.finished:
                self.withdraw_from(child_id)

    def _finish(self, ending: str, failure: Failure | None, **achieved: Any) -> None:
        state = self.state
        self._loaded.discard_job()
        for key, opened in state.open.items():
            if opened.status == "running":
                self.write(key, phase="prepared")
        if ending != "succeeded" and not (state.stop and not state.stop.is_due):
            self._cancel_children()
        idle = {"blocker": None, "other_blockers": (), "uncertain": (), "active_attempt": None}
        self.change(state=ending, failure=failure, **idle, **achieved)
        snapshot = self.snapshot
        has_right = snapshot.actor is None or not (failure and failure.code == "revoked")
        for target, synapse in tell_of_end(state):
            # A shared origin must hear of the end, even if the starter has no authority left.
            is_for_origin = target == snapshot.origin and isinstance(synapse, Finished)
            actor = snapshot.actor if is_for_origin and (has_right or not self.is_shared) else None
            with suppress(Refusal):  # Only a cancel ends the work of a module that is gone.
                self._control.send(target, synapse, actor)
        for joined, start_by in state.cancels.items():
            self.withdraw_from(joined, start_by)
        state.open, state.cancels, state.queue, state.is_enlisted = {}, {}, "none", False
        state.halt = state.stop = None
        self.act_for(snapshot.actor)
        self.emit(ending_of(state))
        self._control.after_commit(partial(self._loaded.outside.publish, self.id, STREAM_END))


def ending_of(state: Record) -> Finished:
    snapshot = state.snapshot
    assert snapshot
    return Finished(
        execution_id=snapshot.execution_id,
        name=snapshot.execution_id.partition("/")[2].partition(".")[2],
        worker=snapshot.worker,
        state=snapshot.state,  # type: ignore[arg-type]
        revision=snapshot.revision,
        result=snapshot.result,
        failure=snapshot.failure,
        result_version=state.result_version or 1,
    )


def tell_of_end(state: Record) -> Iterator[tuple[str, Synapse]]:
    snapshot = state.snapshot
    assert snapshot
    finished, origin = ending_of(state), snapshot.origin or ""
    if state.is_enlisted:
        yield ROSTER, Enlist(principal_id=None)
    if state.queue != "none":
        yield _to_queue(snapshot, None)
    parent = [origin] if origin.startswith(f"{EXECUTION}/") else []
    for watcher in dict.fromkeys([*state.watchers, *parent]):
        yield watcher, Ended(finished=finished)
    if origin and {"finished", "terminal"}.intersection(state.notices):
        if "finished" in state.notices and (definition := definitions.get(snapshot.worker)):
            finished = definition.finished.model_validate_json(finished.model_dump_json())
        yield origin, finished


def tell_of_deletion(state: Record) -> Iterator[tuple[str, Synapse]]:
    """To all who wait for it or count it, an unfinished Execution that is deleted has been cancelled."""
    if state.snapshot and not state.snapshot.is_finished:
        state.snapshot = state.snapshot.model_copy(
            update={"state": "cancelled", "revision": state.snapshot.revision + 1}
        )
        yield from tell_of_end(state)


def _to_queue(snapshot: Snapshot, priority: int | None) -> tuple[str, Enqueue]:
    told = Enqueue(execution_id=snapshot.execution_id, started_at=snapshot.started_at, priority=priority)
    return f"{snapshot.worker}/workspace.queue", told


def _failure_of_work(job: Job, failed: FailedCleanUp) -> BaseException | None:
    """The error that the function was cleaning up after. There is none if the work itself went well."""
    if failed.error is not job.error:
        return job.error if isinstance(job.error, Exception) else None
    errors = list(causes(job.error))
    last = max((place for place, each in enumerate(errors) if vars(each).get("is_of_clean_up")), default=0)
    earlier = [each for each in errors[last + 1 :] if not isinstance(each, Continue)]
    earlier.sort(key=lambda each: isinstance(each, asyncio.CancelledError))
    return first_cause(earlier[0]) if earlier and job.has_undone else None


def _log_stray_error(execution: str, job: weakref.ref[Job], error: BaseException) -> None:
    is_expected = is_deliberate(error, TimeoutError, Unknowable)
    if (found := job()) and not (is_expected or found.is_quiet or found.guesses):
        log.error("%s: a task that nothing awaits has failed.", execution, exc_info=error)
