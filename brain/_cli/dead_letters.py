"""`brain dead-letters`."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import Any

from brain._client.blocking import Brain
from brain._client.terminal import print_json, print_table, safe
from brain.contracts.core.entries import to_datetime
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import type_of

_COLUMNS = ("delivery", "at", "target", "alias", "tries", "told", "last_error")


def dead_letters(options: Namespace) -> None:
    if options.action != "list" and bool(options.deliveries) == options.all:
        raise Refusal("invalid", f"Say which to {options.action}: give their ids, or else --all.")
    with Brain(options.data) as brain:
        if options.action == "list":
            _show(letters := _read_letters(brain, options), options.json)
            for letter in letters if options.deliveries and not options.json else ():
                print("\n" + safe(letter["traceback"] or "It has no traceback to show.", kept="\n"))
            return
        letters = [] if options.deliveries else _read_letters(brain, options)
        is_careful = options.action == "redrive" and not options.force
        left = {letter["delivery"]: letter["told"] for letter in letters if is_careful and letter["told"]}
        deliveries = options.deliveries or [letter["delivery"] for letter in letters]
        for delivery in deliveries:
            if delivery not in left:
                _handle(brain, delivery, options)
        if not deliveries:
            _show([], options.json)
    if left:
        told = ", ".join(sorted(set(left.values()))[:5])
        reason = (
            f"Not redriven: {len(left):,}, whose failure was told to {told}, which may have made up for it."
        )
        raise Refusal("conflict", reason, fix="Discard those, or add --force if they are still wanted.")


def _handle(brain: Brain, delivery: str, options: Namespace) -> None:
    if options.action == "discard":
        brain.discard(delivery)
    else:
        brain.redrive(delivery, force=options.force)
    done = "redriven" if options.action == "redrive" else "discarded"
    print_json({"delivery": delivery}) if options.json else print(done, delivery)


def _read_letters(brain: Brain, options: Namespace) -> list[dict[str, Any]]:
    letters, cursor = [], 0
    while cursor is not None:
        page, cursor = brain._read("list_dead_letters", cursor)
        letters += [
            letter | {"at": to_datetime(letter["at"]), "body": json.loads(letter["body"])}
            for letter in page
            if options.target in (None, letter["target"], type_of(letter["target"]))
            and (not options.deliveries or letter["delivery"] in options.deliveries)
        ]
    return letters


def _show(letters: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(*letters)
    elif letters:
        print_table(_COLUMNS, ([letter[column] for column in _COLUMNS] for letter in letters))
    else:
        print("No dead letters.")
