"""The commands for when something has gone wrong: dead-letters, pause, resume and delete."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import Any

from brain._cli.output import confirm, print_json, print_table, safe
from brain._client.blocking import Brain
from brain.contracts.entries import to_datetime
from brain.contracts.errors import Refusal
from brain.contracts.ids import type_of

_COLUMNS = ("delivery", "at", "target", "alias", "tries", "last_error")


def dead_letters(options: Namespace) -> None:
    if options.action != "list" and bool(options.deliveries) == options.all:
        raise Refusal("invalid", f"Say which to {options.action}: give their ids, or else --all.")
    with Brain(options.data) as brain:
        if options.action == "list":
            _show(_read_letters(brain, options), options.json)
            return
        deliveries = options.deliveries or [letter["delivery"] for letter in _read_letters(brain, options)]
        for delivery in deliveries:
            getattr(brain, options.action)(delivery)
            done = "redriven" if options.action == "redrive" else "discarded"
            print_json({"delivery": delivery}) if options.json else print(done, delivery)
        if not deliveries:
            _show([], options.json)


def pause(options: Namespace) -> None:
    with Brain(options.data) as brain:
        brain.get(options.neuron).pause()
    print("paused", safe(options.neuron))


def resume(options: Namespace) -> None:
    with Brain(options.data) as brain:
        brain.get(options.neuron).resume()
    print("resumed", safe(options.neuron))


def delete(options: Namespace) -> None:
    if not options.yes:
        confirm(f"Erase {options.neuron} for good?", "Nothing was deleted.")
    with Brain(options.data) as brain:
        brain.get(options.neuron).delete()
    print("deleted", safe(options.neuron))


def _read_letters(brain: Brain, options: Namespace) -> list[dict[str, Any]]:
    letters, cursor = [], 0
    while cursor is not None:
        page, cursor = brain._read("dead_letters", cursor)
        letters += [
            letter | {"at": to_datetime(letter["at"]), "body": json.loads(letter["body"])}
            for letter in page
            if options.target in (None, letter["target"], type_of(letter["target"]))
            and (not options.deliveries or letter["delivery"] in options.deliveries)
        ]
    return letters


def _show(letters: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        for letter in letters:
            print_json(letter)
    elif letters:
        print_table(_COLUMNS, ([letter[column] for column in _COLUMNS] for letter in letters))
    else:
        print("No dead letters.")
