"""Says how a replayed turn's data and outputs differ from the recorded ones.

What was recorded is first brought up to today's classes, so that a new field or an upgrade is no difference.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from brain.contracts.core.entries import time_text
from brain.contracts.core.forms import form_of
from brain.contracts.core.versions import SchemaMismatch
from brain.kernel.catalog.catalog import Catalog
from brain.kernel.catalog.stored import Stored, StoredType
from brain.kernel.clock import SECOND_US
from brain.kernel.delivery import Delivery, alarm_sender
from brain.kernel.store.history.context import described_alarm
from brain.kernel.store.journals.reads import EntryRow
from brain.kernel.store.turns.neurons import Item

_SHOWN_CHARACTERS_MAX = 200
_ABSENT: Any = object()


class Output(NamedTuple):
    """A send, emit, reply, call or alarm."""

    verb: str
    target: str
    alias: str
    version: int
    body: str
    delay_us: int = 0

    def __str__(self) -> str:
        later = f" after {self.delay_us / SECOND_US:g} s" if self.delay_us else ""
        return f"{self.verb} {self.alias} {shortened(self.body)}{self.target and f' to {self.target}'}{later}"


def shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS_MAX else f"{text[:_SHOWN_CHARACTERS_MAX]}..."


def is_same(catalog: Catalog, then: Output, now: Output) -> bool:
    if then._replace(version=0, body="") != now._replace(version=0, body=""):
        return False
    if then.body == now.body:
        return True
    with suppress(Exception):  # What no longer fits its class differs.
        if (known := catalog.synapses.get(then.alias)) is None:
            return bool(json.loads(then.body) == json.loads(now.body))
        form = form_of(known)
        return bool(form.take(then.body, then.version) == form.take(now.body, now.version))
    return False


def compare_outputs(catalog: Catalog, then: Sequence[Output], now: Sequence[Output]) -> list[str]:
    """Those that only one side has, or else that their order differs."""
    if len(then) == len(now) and all(is_same(catalog, *pair) for pair in zip(then, now, strict=True)):
        return []
    left, lines = list(then), []
    for output in now:
        # Near the front, so that a turn with many outputs is not compared pair by pair.
        if (match := next((each for each in left[:50] if is_same(catalog, each, output)), None)) is None:
            lines.append(f"now:  {output}")
        else:
            left.remove(match)
    return [*(f"then: {output}" for output in left), *lines] or ["Its outputs come in another order."]


def compare_values(form: StoredType | None, path: str, then: Item | None, now: Item | None) -> dict[str, str]:
    """By the path of each part that differs, how it does."""
    if then == now:
        return {}
    if form and then:
        with suppress(SchemaMismatch):
            then = form.fit(Stored(*then), path)[1]
    found = dict(_differences(path, *(json.loads(item[0]) if item else _ABSENT for item in (then, now))))
    if not found and then and now and then[2] != now[2]:
        return {path: f"{path} has other time zones"}
    return found


def _differences(path: str, then: Any, now: Any) -> Iterator[tuple[str, str]]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in {**then, **now}:
            yield from _differences(f"{path}.{key}", then.get(key, _ABSENT), now.get(key, _ABSENT))
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from _differences(f"{path}[{place}]", *pair)
    elif then != now:
        was, would_be = (
            "absent" if v is _ABSENT else shortened(json.dumps(v, ensure_ascii=False)) for v in (then, now)
        )
        yield path, f"{path} was {was}, and is now {would_be}"


def output_of(verb: str, made: Delivery) -> Output:
    return Output(verb, made.target, made.alias, made.version, made.body, made.ready_at - made.at)


def recorded_output(verb: str, entry: EntryRow) -> Output:
    return Output(verb, entry.peer or "", entry.alias, entry.version, entry.body)


def compare_alarms(catalog: Catalog, then: dict[str, Any], now: dict[str, Delivery | None]) -> list[str]:
    lines = []
    for sender in {**then, **now}:
        name = sender.removeprefix(alarm_sender(""))
        sides: dict[str, Any] = {
            "then:": then.get(sender),
            "now: ": (alarm := now.get(sender)) and described_alarm(alarm),
        }
        old, new = sides.values()
        if old and new:
            # One that was set by `after` has the same delay, and one that was set by `at` the same time.
            is_on_time = old[3] == new[3] or old[4] == new[4]
            if is_on_time and is_same(catalog, Output("", "", *old[:3]), Output("", "", *new[:3])):
                continue
        elif not (old or new) and (sender in then) == (sender in now):
            continue
        for (side, each), is_there in zip(sides.items(), (sender in then, sender in now), strict=True):
            if each:
                lines.append(f"{side} sets the alarm {name} to {each[0]} {each[2]} at {time_text(each[3])}")
            elif is_there:
                lines.append(f"{side} cancels the alarm {name}")
    return lines
