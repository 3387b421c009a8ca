"""Takes each step from when the function asks for it to its end."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from brain import Refusal
from brain.contracts.execution import Blocker, BlockerKind, Failure, Hint
from brain.errors import SchemaMismatch
from brain.modules.execution import frames
from brain.modules.execution.errors import failure_of
from brain.modules.execution.executor import EffectOutcome
from brain.modules.execution.history import History
from brain.modules.execution.job import Job
from brain.modules.execution.messages import Watch, Withdraw
from brain.modules.execution.pending import Step
from brain.modules.execution.record import OPERATION, ChildRow, Open, Signal, WaitRow

# As long as a join waits for the start of what it joins.
_START_ALLOWED = timedelta(seconds=25)
# A shorter `asyncio.sleep` is not shown as a wait.
_SHOWN_SECONDS_MIN = 60
_OUTLINE_CHARACTERS_MAX = 500
_LOST = Failure(code="worker-abandoned", reason="Its process ended before an outcome was recorded.")


class Steps(History):
    def new_blocker(self, kind: BlockerKind, text: str, **more: Any) -> Blocker:
        return Blocker(id=self.uuid().hex[:12], kind=kind, text=text, **more)

    def after(self, seconds: float | None) -> datetime | None:
        if seconds is None:
            return None
        return self._clock + timedelta(seconds=seconds) if seconds > 0 else self.now

    def collect(self) -> None:
        """Take in what running Operations have come to, and give up those that are silent for too long."""
        effects, lease = self._loaded.effects, self._loaded.executor.settings.lease
        for key, opened in self.state.open.items():
            effect = effects.get(opened.ticket or "")
            if effect and effect.outcome:
                self.note(key, effect.outcome)
            elif opened.status != "running":
                continue
            elif opened.due_at and opened.due_at <= self.now:
                limit = "the time that a cancel allows" if self.state.stop else "its timeout"
                self.give_up(key, failure_of("timeout", f"{key.removeprefix(OPERATION)!r} ran past {limit}."))
            elif effect:
                opened.since = self._clock
            elif opened.kind == "call" and self._clock >= lapse_of(opened, lease):
                self.give_up(key, _LOST)

    def give_up(self, key: str, failure: Failure = _LOST) -> None:
        opened = self.state.open[key]
        ticket = opened.ticket
        self.note(
            key, EffectOutcome("prepared" if opened.is_safe else "uncertain", self._clock, failure=failure)
        )
        if not opened.is_safe:
            opened.ticket = ticket  # Its outcome may still come.

    def note(self, key: str, outcome: EffectOutcome) -> None:
        opened = self.state.open[key]
        opened.ticket = opened.due_at = None
        if opened.status == "uncertain":
            failure = self.row_of(key).failure
            # One that was only slow settles itself. After a crash or a cancel, a person has the last word.
            if not (failure and failure.code == "timeout" and self.state.stop is None):
                self.write(
                    key, hint=Hint(phase=outcome.phase, response=outcome.response, failure=outcome.failure)
                )
                return
        self.write(
            key, phase=outcome.phase, response=outcome.response, form=outcome.form, failure=outcome.failure
        )
        opened.since, opened.seconds = outcome.at, outcome.pause_seconds
        opened.status = {"prepared": "failed", "uncertain": "uncertain"}.get(outcome.phase, "ready")  # type: ignore[assignment]

    def make_ready(self, opened: Open, value: Any) -> None:
        opened.status = "ready"
        opened.value = value
        opened.since = self.now
        opened.blocker = None
        opened.due_at = None

    def open_steps(self, job: Job) -> list[tuple[Step, Open]]:
        """Bring the open steps in line with the function's. Returns those that may end now."""
        state, active = self.state, []
        for key, opened in list(state.open.items()):
            opened.is_claimed = key in job.claimed
            if opened.is_claimed and key not in job.pending:
                del state.open[key]
                if not key.startswith(OPERATION):
                    self.waits[key] = WaitRow(is_dropped=True)
            elif not (opened.is_claimed or job.backlog):
                opened.is_optional = True
        for key, step in job.pending.items():
            if job.is_inserting and key in job.known:
                continue
            if key not in state.open:
                state.open[key] = self._open(step, is_optional=job.is_inserting or "is_timer" in step.asks)
            active.append((step, opened := state.open[key]))
            if opened.status == "failed":
                self._plan_next_try(step, opened)
            elif step.kind == "sleep" and opened.seconds is not None and (step.seconds or 0) > opened.seconds:
                # It may have taken the place of a sleep that was removed, and must not end with that one.
                assert step.asked_at and step.seconds and opened.due_at
                opened.seconds = step.seconds
                opened.due_at = max(opened.due_at, step.asked_at + timedelta(seconds=step.seconds))
                opened.blocker = self.new_blocker("dependency-pending", "Sleeping.", due_at=opened.due_at)
            elif step.is_cut and step.kind == "join" and opened.blocker and not opened.tries:
                opened.tries = 1
                self.withdraw_from(opened.blocker.dependency or "")
        return active

    def end_next(self, job: Job, active: list[tuple[Step, Open]]) -> bool:
        """End the step whose time came first, if there is one."""
        is_stopping = self.state.stop is not None and self.state.stop.is_due
        times = [
            (at, place) for place, each in enumerate(active) if (at := self._end_time(*each, is_stopping))
        ]
        for at, place in sorted(times):
            step, opened = active[place]
            if step.kind == "timeout":
                within = [each for each in job.within(step) if each.key in self.state.open]
                if any(
                    is_in_flight(self.state.open[each.key]) or (is_protected(each) and not step.is_protected)
                    for each in within
                ):
                    continue
                for each in within if step.is_protected else ():
                    each.is_protected = False  # The clean-up has set this timeout itself.
            if step.is_delay and self._has_effect_to_hear(step, active):
                continue
            how: dict[str, Any] = {"is_optional": opened.is_optional}
            if "is_timer" in step.asks:
                how["was_idle"] = not job.is_elsewhere()
            elif step.key.startswith(OPERATION):
                if not self._prepare_end(step, opened, how):
                    return True
            elif step.is_cut and opened.value.get("finished", {}).get("state") == "cancelled":
                how["how"] = "cut"  # The child has ended because this wait was cancelled.
            elif step.kind == "signal" and opened.status != "ready" and at != opened.due_at:
                opened.value = self._take_signal(step)
            self.append(job, step.key, opened.value, **how)
            if not job.has_ended:
                self.state.errors = 0
            return True
        return False

    def dispatch(self, job: Job, active: list[tuple[Step, Open]]) -> bool:
        """Returns whether an Operation has ended there and then."""
        has_ended, stop, deferred = False, self.state.stop, job.deferred_steps()
        for step, opened in active:
            if opened.status != "waiting" or not step.key.startswith(OPERATION):
                continue
            opened.is_deferred = step in deferred and not is_protected(step)
            is_held = (stop and stop.is_due and not is_protected(step)) or self._loaded.executor.is_stopping
            if is_held or opened.is_deferred or (opened.due_at and opened.due_at > self.now):
                continue
            opened.due_at = opened.blocker = None
            if step.kind == "call" and (ticket := self._loaded.reserve(step)) is None:
                continue
            row = self.row_of(step.key)
            if row.dispatches:
                self.change(attempt_count=self.snapshot.attempt_count + 1)
            self.write(
                step.key, phase="dispatched", attempt=self.snapshot.attempt_count,
                dispatches=row.dispatches + 1, failure=None, hint=None,
            )  # fmt: skip
            opened.status, opened.since, opened.due_at = "running", self._clock, self.after(step.seconds)
            opened.is_safe = step.is_safe
            if step.kind == "call":
                opened.ticket = ticket
            else:
                self._deliver(step, opened)
                has_ended |= opened.status != "running"
        return has_ended

    def withdraw_from(self, other: str, until: datetime | None = None) -> None:
        with suppress(Refusal):
            self._control.send(
                other, Withdraw(until=max(until or self.now, self._clock)), self.snapshot.actor
            )

    def _open(self, step: Step, *, is_optional: bool) -> Open:
        opened = Open(kind=step.kind, since=self._clock, is_safe=step.is_safe, is_optional=is_optional)
        if step.key.startswith(OPERATION):
            request = {"target": step.asks["target"], "request_digest": step.asks["digest"]}
            if self.write(step.key, safe_to_repeat=step.is_safe, end=None, **request).phase != "prepared":
                opened.status = "ready"
            if not step.is_safe and step.asks["shape"].annotation is not Any:
                opened.returns = step.asks["shape"].outline[:_OUTLINE_CHARACTERS_MAX]
            return opened
        if "is_timer" not in step.asks and (row := self.waits.get(step.key)) and not row.is_dropped:
            self.make_ready(opened, row.value)
            return opened
        opened.seconds, opened.due_at = step.seconds, self.after(step.seconds)
        if blocker := step.asks.get("blocker"):
            time = {"expires_at" if step.kind == "question" else "due_at": opened.due_at}
            opened.blocker = blocker.model_copy(update={"id": self.uuid().hex[:12], **time})
        elif step.kind == "sleep" and (step.seconds or 0) >= _SHOWN_SECONDS_MIN:
            opened.blocker = self.new_blocker("dependency-pending", "Sleeping.", due_at=opened.due_at)
        if step.kind == "join":
            self._watch(step, opened)
        return opened

    def _watch(self, step: Step, opened: Open) -> None:
        other = step.asks["blocker"].dependency
        if step.asks.get("cancels"):
            self.state.cancels.setdefault(other, self._clock + _START_ALLOWED)
        if (child := self.children.get(other)) is None:
            try:
                self._control.send(other, Watch(), self.snapshot.actor)
            except Refusal:
                refused = failure_of("not_found", f"There is no {other} for its starter.")
                self.make_ready(opened, {"refused": dict(refused)})
        elif child.finished:
            self.make_ready(opened, {"finished": child.finished.model_dump(mode="json")})

    def _deliver(self, step: Step, opened: Open) -> None:
        synapse, target = step.asks["synapse"], step.asks["target"]
        try:
            if synapse.__least_role__ == "system" and not step.asks["as_module"]:
                raise Refusal(
                    "forbidden", f"A worker acts for a member, who may not send {synapse.__alias__}."
                )
            opened.ticket = self._control.send(target, synapse, self.snapshot.actor)
        except Refusal as refusal:
            self.note(
                step.key,
                EffectOutcome("failed", self._clock, failure=failure_of(refusal.code, refusal.reason)),
            )
            return
        if step.kind == "send":
            self.note(step.key, EffectOutcome("completed", self._clock))
        elif "is_child" in step.asks:
            self.children[target] = ChildRow()

    def _plan_next_try(self, step: Step, opened: Open) -> None:
        tries, failure = step.asks["tries"], self.row_of(step.key).failure
        opened.tries += 1
        opened.status = "ready" if opened.tries >= tries.most else "waiting"
        if opened.status == "waiting" and failure:
            opened.due_at = self.after(max(tries.pause_after(opened.tries), opened.seconds or 0))
            opened.blocker = self.new_blocker("retry-scheduled", failure.reason, due_at=opened.due_at)

    def _end_time(self, step: Step, opened: Open, is_stopping: bool) -> datetime | None:
        if opened.status == "ready" or step.is_delay:
            return opened.since
        if step.key.startswith(OPERATION):
            is_cut = step.is_cut and not is_protected(step) and (opened.status == "waiting" or opened.is_safe)
            return self._clock if is_cut else None
        if (is_stopping and not is_protected(step) and not step.is_protected) or step.kind == "question":
            return None
        times = [opened.due_at] if opened.due_at and opened.due_at <= self.now else []
        if step.kind == "signal" and (key := self._oldest_signal(step)):
            times.append(min(self.signals[key].at, self.now) - timedelta(microseconds=1))
        return min(times, default=None)

    def _has_effect_to_hear(self, delay: Step, active: list[tuple[Step, Open]]) -> bool:
        is_patient = not delay.task.cancelling()
        return any(
            (is_in_flight(opened) or (is_patient and (step.is_delay or is_awaited(step, opened))))
            and (step in delay.asks["under_way"] or step.is_under(delay.asks["others"]))
            for step, opened in active
        )

    def _prepare_end(self, step: Step, opened: Open, how: dict[str, Any]) -> bool:
        row = self.row_of(step.key)
        if row.phase in ("prepared", "dispatched"):
            how["how"] = "cut" if step.is_cut and not is_protected(step) else "exhausted"
            self.write(step.key, phase="prepared")
        elif row.resolution == "completed":
            try:
                step.asks["shape"].unpack(row.response, None, "The response")
            except SchemaMismatch as mismatch:
                opened.status, opened.is_safe = "uncertain", False
                self.write(step.key, phase="uncertain", failure=failure_of("invalid", mismatch))
                return False
        return True

    def _oldest_signal(self, step: Step) -> str | None:
        counts = ((alias, *self.state.signals.get(alias, (0, 0))) for alias in step.asks["blocker"].signals)
        keys = [f"{alias} {taken}" for alias, taken, come in counts if taken < come]
        return min(keys, key=lambda key: self.signals[key].serial, default=None)

    def return_signals(self, signals: list[Any]) -> None:
        """Put them back at the head of the line."""
        for serial, signal in enumerate(reversed(signals), 1):
            taken, come = self.state.signals[alias := signal["alias"]]
            self.signals[f"{alias} {taken - 1}"] = Signal(**signal, at=self.now, serial=-serial)
            self.state.signals[alias] = taken - 1, come

    def _take_signal(self, step: Step) -> Any:
        signal = self.signals.pop(self._oldest_signal(step) or "")
        taken, come = self.state.signals[signal.alias]
        self.state.signals[signal.alias] = taken + 1, come
        return signal.model_dump(include={"alias", "version", "fields"})


def is_in_flight(opened: Open) -> bool:
    """Whether it may have had an effect that the function has not heard of."""
    return not opened.is_safe and opened.status != "waiting"


def is_awaited(step: Step, opened: Open) -> bool:
    """A call that is safe to repeat may still have an effect, which the function must hear of to undo it."""
    is_under_way = step.kind == "call" and opened.status in ("running", "ready")
    return is_under_way and not (step.is_cut or step.asks["abandon_on_cancel"])


def is_protected(step: Step) -> bool:
    """A cancel that cut off a step of the clean-up would leave undone what it is there to undo.

    An answer or a signal may never come, so a wait for one is cut off all the same.
    """
    is_clean_up = frames.is_cleaning_up(step.task) if step.is_protected is None else step.is_protected
    return is_clean_up and step.kind not in ("timeout", "question", "signal")


def lapse_of(opened: Open, lease_seconds: float) -> datetime:
    return opened.since + timedelta(seconds=lease_seconds / 2 if opened.is_safe else lease_seconds)
