"""Says how what a replayed turn gives out differs from what it gave out then."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from brain.contracts.core.entries import time_text
from brain.contracts.core.forms import form_of
from brain.contracts.core.ids import type_of
from brain.contracts.core.outcomes import CAPABILITY_COMPLETED, CAPABILITY_REQUESTED, Outcome
from brain.kernel.catalog.catalog import Catalog
from brain.kernel.clock import SECOND_US
from brain.kernel.delivery import CLIENT, OUTCOMES, Delivery, alarm_sender
from brain.kernel.host.dispatch import HANDLED
from brain.kernel.replay.recording import Input, Recording
from brain.kernel.replay.values import shortened
from brain.kernel.store.history.context import described_alarm
from brain.kernel.store.journals.reads import EntryRow

# So that a turn with many outputs is not compared pair by pair.
_SEARCHED_MAX = 50


class Output(NamedTuple):
    """A send, emit, reply, call or alarm."""

    verb: str
    target: str
    alias: str
    version: int
    body: str
    actor: str | None
    delay_us: int = 0

    @classmethod
    def made(cls, verb: str, made: Delivery) -> Output:
        return cls(
            verb, made.target, made.alias, made.version, made.body, made.actor, made.ready_at - made.at
        )

    @classmethod
    def recorded(cls, verb: str, entry: EntryRow, delay_us: int = 0) -> Output:
        return cls(verb, entry.peer or "", entry.alias, entry.version, entry.body, entry.actor, delay_us)

    def described(self, usual_actor: str | None) -> str:
        told = f"{self.verb} {self.alias} {shortened(self.body)}" + (self.target and f" to {self.target}")
        told += f" after {self.delay_us / SECOND_US:g} s" if self.delay_us else ""
        return told if self.actor == usual_actor else f"{told} for {self.actor or 'the system'}"


@dataclass
class Result:
    """What a replayed turn has come to."""

    outcome: Outcome = HANDLED
    failure: str | None = None
    made: list[Output] = field(default_factory=list)
    calls: list[Output] = field(default_factory=list)
    alarms: dict[str, Delivery | None] = field(default_factory=dict)


class OutputComparison:
    """For one turn. Bodies are compared as today's classes read them."""

    def __init__(self, catalog: Catalog, recording: Recording, cause: Input) -> None:
        assert cause.context is not None
        self._catalog = catalog
        self._recording = recording
        self._entry, self._context = cause.entry, cause.context

    def is_recorded_call(self, request: Delivery, synapse_id: str) -> bool:
        then = Output.recorded("calls", self._recording.requests[synapse_id])
        return self._is_same(then, Output.made("calls", request))

    def of_calls(self, result: Result, *, is_cut_short: bool) -> list[str]:
        ids = [call[0] for call in self._context.more.get("calls", {}).values()]
        then = [Output.recorded("calls", self._recording.requests[each]) for each in ids]
        return self._compare(then[: len(result.calls)] if is_cut_short else then, result.calls)

    def differences(self, result: Result) -> tuple[list[str], list[str]]:
        """Those that bar a new state, and those in what only a script was told."""
        context, entry = self._context, self._entry
        delays = context.more.get("delays", {})
        made = [self._recording.outgoing[context.last_outgoing + 1 + place] for place in range(context.made)]
        sent = [
            Output.recorded("sends" if each.peer else "emits", each, delays.get(str(place), 0))
            for place, each in enumerate(made)
        ]
        outward = [*self.of_calls(result, is_cut_short=False), *self._compare(sent, result.made)]
        outward += self._compare_alarms(result.alarms)
        then, told = Outcome(entry.outcome, "", entry.error or ""), []  # type: ignore[arg-type]
        if then.status == "handled" == result.outcome.status:
            told = self._compare_replies(result.outcome)
        elif described(then) != described(result.outcome):
            told = [f"It was {described(then)}, and is now {described(result.outcome)}."]
        is_for_script = (entry.peer or "").startswith(f"{CLIENT}/") and then.status == result.outcome.status
        return (outward, told) if is_for_script else ([*told, *outward], [])

    def _compare_replies(self, outcome: Outcome) -> list[str]:
        entry, context = self._entry, self._context
        reply = self._recording.outgoing.get(context.last_outgoing + context.made + 1)
        if not (
            outcome.alias
            and reply
            and reply.causation_id == entry.synapse_id
            and context.kind not in OUTCOMES
        ):
            return []
        then = Output.recorded("replies", reply)
        return self._compare(
            [then], [then._replace(alias=outcome.alias, version=outcome.version or 1, body=outcome.body)]
        )

    def _compare(self, then: Sequence[Output], now: Sequence[Output]) -> list[str]:
        """Those that only one side has, or else that their order differs."""
        if len(then) == len(now) and all(map(self._is_same, then, now)):
            return []
        left, new = list(then), []
        for output in now:
            if match := next((each for each in left[:_SEARCHED_MAX] if self._is_same(each, output)), None):
                left.remove(match)
            else:
                new.append(output)
        sides = [("then:", each) for each in left] + [("now: ", each) for each in new]
        lines = [f"{side} {output.described(self._entry.actor)}" for side, output in sides]
        if left and not new:
            lines.append(f"now:  does not make {'that output' if len(left) == 1 else 'those outputs'}")
        return lines or ["Its outputs come in another order."]

    def _compare_alarms(self, alarms: dict[str, Delivery | None]) -> list[str]:
        then = self._context.more.get("alarms", {})
        now = {sender: alarm and described_alarm(alarm) for sender, alarm in alarms.items()}
        lines = []
        for sender in {**then, **now}:
            name, old, new = sender.removeprefix(alarm_sender("")), then.get(sender), now.get(sender)
            if old and new:
                # One that was set by `after` has the same delay, and one that was set by `at` the same time.
                is_on_time = old[4] == new[4] or old[5] == new[5]
                if is_on_time and self._is_same(Output("", "", *old[:4]), Output("", "", *new[:4])):
                    continue
            elif not (old or new) and (sender in then) == (sender in now):
                continue
            for side, described_alarms in (("then:", then), ("now: ", now)):
                if each := described_alarms.get(sender):
                    what = Output(f"sets the alarm {name} to", "", *each[:4]).described(self._entry.actor)
                    lines.append(f"{side} {what} at {time_text(each[4])}")
                elif sender in described_alarms:
                    lines.append(f"{side} cancels the alarm {name}")
        return lines

    def _is_same(self, then: Output, now: Output) -> bool:
        if then._replace(version=0, body="") != now._replace(version=0, body=""):
            return False
        with suppress(Exception):  # What no longer fits its class differs.
            return then.body == now.body or bool(self._read(then) == self._read(now))
        return False

    def _read(self, output: Output) -> Any:
        if output.alias == CAPABILITY_REQUESTED:
            signature = self._signature(output.target, output.body)
            return signature.alias, signature.arguments.load(
                json.loads(output.body)["arguments"], output.version
            )
        if output.alias == CAPABILITY_COMPLETED:
            signature = self._signature(self._entry.neuron, self._entry.body)
            return signature.result(Outcome("handled", output.alias, output.body, output.version))
        known = self._catalog.synapses.get(output.alias)
        return form_of(known).take(output.body, output.version) if known else json.loads(output.body)

    def _signature(self, neuron: str, request: str) -> Any:
        return self._catalog.types[type_of(neuron)].capabilities[json.loads(request)["method"]].signature


def described(outcome: Outcome) -> str:
    if outcome.status == "handled":
        return "handled"
    told = json.loads(outcome.body)
    detail = f" {json.dumps(told['detail']['body'], sort_keys=True)}" if "detail" in told else ""
    return f"refused ({told['code']}: {told['reason']}{detail})"
