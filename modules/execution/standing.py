"""Says how an Execution stands after a turn, and sets the alarm for its next."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime, timedelta

from brain import Refusal
from brain.background import NEXT_START
from brain.contracts.execution import (
    BLOCKERS_LISTED_MAX,
    UNCERTAIN_LISTED_MAX,
    Blocker,
    Waiting,
)
from brain.modules.execution.messages import Alarm
from brain.modules.execution.record import OPERATION
from brain.modules.execution.roster import ROSTER, Enlist
from brain.modules.execution.steps import Steps, lapse_of

# After a shorter wait it finds out by itself that its starter is gone, and so it spares the roster a turn.
_LONG_WAIT = timedelta(seconds=60)
_RANKS = {"question": 0, "join": 1, "signal": 2}


class Standing(Steps):
    _has_more = False

    def _show(self) -> bool:
        """Bring the snapshot up to date. Returns whether this actor has work under way for it."""
        state, before = self.state, self.snapshot
        opens = [each for each in state.open.values() if each.is_claimed or each.status == "running"]
        opens = [each for each in opens if not each.is_deferred]
        is_held = (
            bool(state.halt) or state.queue == "waiting" or any(each.status == "uncertain" for each in opens)
        )
        is_due = not is_held and any(
            o.kind in ("call", "send", "ask") and o.status == "waiting" and not o.due_at for o in opens
        )
        is_active = is_due or any(each.status == "running" for each in opens)
        ranked = sorted(opens, key=lambda each: (_RANKS.get(each.kind, 3), each.due_at or NEXT_START))
        waits = [
            o.blocker for o in ranked if o.blocker and not is_held and (o.kind == "question" or not is_active)
        ]
        blockers = [state.halt.blocker] if state.halt else waits[: 1 + BLOCKERS_LISTED_MAX]
        shown_state = "waiting" if blockers else "cancelling" if state.stop else "running"
        uncertain = [
            key.removeprefix(OPERATION) for key, each in state.open.items() if each.status == "uncertain"
        ]
        fields = {
            "state": "pending" if state.queue == "waiting" and not blockers else shown_state,
            "blocker": blockers[0] if blockers else None,
            "other_blockers": tuple(each for each in blockers[1:] if not each.due_at),
            "uncertain": tuple(uncertain[:UNCERTAIN_LISTED_MAX]),
            "active_attempt": None if is_held else before.attempt_count,
        }
        if any(getattr(before, name) != value for name, value in fields.items()):
            self.change(**fields)
            shown = [before.blocker, *before.other_blockers]
            for place, blocker in enumerate([*blockers[:1], *self.snapshot.other_blockers]):
                if blocker not in shown:
                    self.change(revision=self.snapshot.revision + bool(place))
                    self._announce(blocker)
        is_calling = any(o.status == "running" and o.ticket in self._loaded.effects for o in opens)
        return is_due or is_calling or state.is_elsewhere or self._has_more

    def _announce(self, blocker: Blocker) -> None:
        snapshot = self.snapshot
        is_long = blocker.due_at is None or blocker.due_at > self._clock + _LONG_WAIT
        if snapshot.actor and is_long and not self.state.is_enlisted:
            self.state.is_enlisted = True
            self._control.send(ROSTER, Enlist(principal_id=snapshot.actor), None)
        waiting = Waiting(execution_id=self.id, name=self.name, revision=snapshot.revision, blocker=blocker)
        self.act_for(snapshot.actor)
        self.emit(waiting)
        if snapshot.origin and "waiting" in self.state.notices:
            with suppress(Refusal):
                self._control.send(snapshot.origin, waiting, snapshot.actor)

    def _set_alarm(self, is_busy: bool) -> None:
        """One alarm serves for the next of all its times."""
        state, snapshot, executor = self.state, self.state.snapshot, self._loaded.executor
        lease, kept = executor.settings.lease, timedelta(seconds=executor.settings.kept)
        times: list[datetime | None] = []
        if snapshot is None:
            times = [state.alarm_at or self._clock + kept] if state.withdrawn or state.signals else []
        elif snapshot.is_finished:
            times = [snapshot.updated_at + kept]
        else:
            times = [state.halt.blocker.due_at if state.halt else None]
            times += [None if state.stop else snapshot.policy.deadline]
            times += [each.due_at for each in state.open.values() if each.is_claimed]
            # What is past and still there has been held back, and gets its turn with what holds it.
            times = [at for at in times if at and at > self.now]
            calls = (each for each in state.open.values() if each.status == "running" and each.kind == "call")
            times += [lapse_of(each, lease) for each in calls if each.ticket not in self._loaded.effects]
            if is_busy and executor.is_stopping:
                state.is_elsewhere = False
                times.append(self._clock)
            elif is_busy:
                tenth = timedelta(seconds=lease / 10)
                is_near = state.alarm_at is None or state.alarm_at < self._clock + 4 * tenth
                times += [self._clock + 5 * tenth, None if is_near else state.alarm_at]
        if (at := min(filter(None, times), default=None)) != state.alarm_at:
            state.alarm_at = at
            self.act_for(None)
            if at is None:
                self.cancel_alarm("next")
            else:
                is_length = (
                    snapshot is not None and not snapshot.is_finished and at != snapshot.policy.deadline
                )
                self.set_alarm("next", Alarm(due_at=at), at=at, monotonic=is_length)
