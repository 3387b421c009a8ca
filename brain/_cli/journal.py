"""`brain journal` and `tally`."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import Any

from brain._client.blocking import Brain
from brain._client.terminal import print_json, print_table, safe
from brain.contracts.core.entries import Entry


def fields_of(entry: Entry[Any]) -> dict[str, Any]:
    public = {name: value for name, value in vars(entry).items() if not name.startswith("_")}
    return public | {"body": entry.body}


def journal(options: Namespace) -> None:
    with Brain(options.data) as brain:
        read = getattr(brain.get(options.neuron), options.direction)
        names = ("after", "before", "since", "until", "contains", "limit", "follow")
        entries = read(*options.alias, **{name: getattr(options, name) for name in names})
        reported, is_empty = None, True
        for entry in entries:
            is_empty = False
            if (reset := entries.reset) is not reported and (reported := reset):
                trimmed = f"entries before {reset.earliest_retained_sequence} have been trimmed"
                why = "the brain was restored from a backup" if reset.restored else trimmed
                print(f"({why})", file=sys.stderr)
            print_json(fields_of(entry)) if options.json else print(safe(_line(entry)), flush=True)
    if is_empty and not options.json:
        other = "incoming" if options.direction == "outgoing" else "outgoing"
        such = "such " if any(getattr(options, name) for name in ("alias", *names[:5])) else ""
        print(
            f"No {such}{options.direction} entries. The other journal: --direction {other}", file=sys.stderr
        )


def _line(entry: Entry[Any]) -> str:
    sent = f"to {entry.target}" if entry.target else "emitted"
    peer = f"from {entry.source}" if entry.direction == "incoming" else sent
    outcome = f"{entry.outcome}: {entry.error}" if entry.error else entry.outcome
    ending = "" if entry.outcome in (None, "handled") else f" [{outcome}]"
    at = f"{entry.at:%Y-%m-%d %H:%M:%S}Z"
    return (
        f"{entry.sequence:>5}  {at}  {entry.alias} {entry._json}  {peer}{ending}  flow {entry.correlation_id}"
    )


def tally(options: Namespace) -> None:
    with Brain(options.data) as brain:
        totals = brain.get(options.neuron).tally(options.direction)
    if options.json:
        print_json(totals)
    else:
        print_table(
            ("alias", "entries"), [*sorted(totals["tallies"].items()), ("all", totals["total_recorded"])]
        )
