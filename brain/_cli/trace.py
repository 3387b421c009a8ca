"""`brain trace`, with each synapse of a flow under the turn that made it, and `brain why`."""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from brain._cli.journal import fields_of
from brain._client.blocking import Brain
from brain._client.journals import entry_of
from brain._client.terminal import print_json, safe
from brain.contracts.core.entries import Entry, time_text
from brain.contracts.core.errors import Refusal

_BODY_SHOWN_MAX = 100
_INDENT_MAX = 40


def run(options: Namespace) -> None:
    with Brain(options.data) as brain:
        flow = brain._read("trace", options.correlation_id)
    entries = [entry_of(row) for row in flow["entries"]]
    if not entries and not flow["waiting"]:
        fix = "Give an entry's correlation_id. Its journals may also have been trimmed."
        raise Refusal("not_found", f"There is no flow {options.correlation_id}.", fix=fix)
    if options.json:
        print_json(*map(fields_of, entries))
        return
    for line in tree(entries, flow["waiting"]):
        print(safe(line))
    if not flow["is_whole"]:
        print(f"The flow goes on past these {len(entries):,} entries. Use `brain sql` for the rest.")


def why(options: Namespace) -> None:
    with Brain(options.data) as brain:
        is_entry = options.sequence is not None or "/" in options.what
        last = _incoming_entry(brain, options.what, options.sequence) if is_entry else None
        # A delivery's id may go on after the synapse's.
        synapse_id = last.synapse_id if last else options.what.strip().partition(".")[0]
        chain = [entry_of(row) for row in reversed(brain._read("causes", synapse_id))]
    if last:  # An emit has one id for all its receivers.
        chain[-1:] = [last]
    if not chain:
        fix = "It may still be on its way, or its journals may have been trimmed."
        raise Refusal("not_found", f"No journal that you may see has the synapse {synapse_id}.", fix=fix)
    if options.json:
        print_json(*map(fields_of, chain))
        return
    if cause := chain[0].causation_id:
        print(f"(Its cause {cause} is trimmed, private, still being handled, or too far back.)")
    for entry in chain:
        ending = f", {entry.outcome}: {entry.error}" if entry.error else ""
        way = f"to {entry.target}" if entry.target else "emitted"
        print(safe(f"{entry.at:%Y-%m-%d %H:%M:%S.%f}"[:-3] + f"Z  {entry.alias} {_shortened(entry._json)}"))
        place = f"{entry.direction} entry {entry.sequence}"
        print(safe(f"    from {entry.source} {way}, {place}{ending}  {entry.synapse_id}"))


def _incoming_entry(brain: Brain, neuron: str, sequence: int | None) -> Entry[Any]:
    fix = f"`brain journal {neuron} --direction incoming` lists them."
    if sequence is None or sequence < 1:
        raise Refusal("invalid", "After a neuron, give the number of an incoming entry, from 1.", fix=fix)
    for entry in brain.get(neuron).incoming(after=sequence - 1, limit=1):
        if entry.sequence == sequence:
            return entry
    raise Refusal("not_found", f"{neuron} has no incoming entry {sequence}, or it was trimmed.", fix=fix)


def _shortened(body: str) -> str:
    return body if len(body) <= _BODY_SHOWN_MAX else f"{body[:_BODY_SHOWN_MAX]}..."


def tree(entries: list[Entry[Any]], waiting: list[Any]) -> Iterator[str]:
    synapses: dict[str, Entry[Any]] = {}
    # Per synapse: each receiver, and what it did.
    outcomes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for entry in entries:
        synapses.setdefault(entry.synapse_id, entry)
        if entry.direction == "incoming":
            outcomes[entry.synapse_id].append(
                (entry.neuron, f"{entry.outcome}" + (f": {entry.error}" if entry.error else ""))
            )
    for synapse_id, target, _, tries, error, alias, _, _, _, due_at, alarm in waiting:
        outcomes[synapse_id].append(
            (target, f"failed {tries} time(s), will be retried: {error}" if tries else "pending")
        )
        if synapse_id not in synapses:
            due = f", as the alarm {alarm!r} at {time_text(due_at)}" if alarm else ""
            yield f"{alias} -> {target} {outcomes[synapse_id][-1][1]}{due}"
    effects: dict[str | None, list[Entry[Any]]] = defaultdict(list)
    for synapse in synapses.values():
        effects[synapse.causation_id if synapse.causation_id in synapses else None].append(synapse)

    # A stack, since alarms can make a flow deeper than Python may recurse.
    stack: list[tuple[int, Entry[Any] | str]] = [(0, root) for root in reversed(effects[None])]
    while stack:
        depth, item = stack.pop()
        indent = "  " * min(depth, _INDENT_MAX)
        if isinstance(item, str):
            yield indent + item
            continue
        body = _shortened(item._json)
        origin = (
            "" if depth else f" from {item.source}" + (" (its cause is missing)" if item.causation_id else "")
        )
        yield f"{indent}{item.at:%H:%M:%S.%f}"[:-3] + f" {item.alias} {body}{origin}"
        below: list[tuple[int, Entry[Any] | str]] = []
        unplaced = effects[item.synapse_id]
        for receiver, outcome in outcomes[item.synapse_id]:
            below.append((depth + 1, f"-> {receiver} {outcome}"))
            below += [(depth + 2, effect) for effect in unplaced if effect.source == receiver]
            unplaced = [effect for effect in unplaced if effect.source != receiver]
        if not below and not unplaced:
            told = f"-> {item.target}" if item.target else f"({item.outcome or 'receivers not shown'})"
            below.append((depth + 1, told))
        stack += reversed(below + [(depth + 1, effect) for effect in unplaced])
