"""The commands that say what a brain offers and holds: manifest, capabilities, topology and tally."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from brain._cli.output import as_json, print_json, print_table
from brain._client.blocking import Brain


def manifest(options: Namespace) -> None:
    if options.modules:
        from brain._cli.contracts import manifest_of

        modules = manifest_of(options.modules)
    else:
        with Brain(options.data) as brain:
            modules = brain.manifest()
    if options.json:
        for module in modules:
            print_json(module)
    else:
        print(as_json(modules, indent=2))


def capabilities(options: Namespace) -> None:
    with Brain(options.data) as brain:
        intent = " ".join(options.intent)
        found = brain.find_capabilities(intent, limit=options.limit or (8 if intent else 10_000))
    if options.json:
        for each in found:
            print_json(each)
    elif found:
        print_table(
            ("kind", "neuron types", "contract"),
            [(c["kind"], ", ".join(c["target_types"] or c["emitted_by"]), c["signature"]) for c in found],
        )
    else:
        print("Nothing matches. `brain capabilities` alone lists everything.")


def topology(options: Namespace) -> None:
    with Brain(options.data) as brain:
        whole = page = brain.topology(options.type)
        while page["next_page"]:
            page = brain.topology(options.type, page=page["next_page"])
            whole["neurons"] += page["neurons"]
    sections: dict[str, tuple[str, ...]] = {
        "neurons": ("neuron", "turns", "pending", "halted", "actor"),
        "connections": ("source", "alias", "target", "transform", "module", "intent"),
        "broadcast_routes": ("alias", "target"),
    }
    for name, columns in sections.items():
        rows: list[dict[str, Any]] = whole[name]
        if options.json:
            for row in rows:
                print_json({"kind": name.removesuffix("s")} | row)
        else:
            print(f"{name.replace('_', ' ')}: {len(rows):,}")
            if rows:
                print_table(columns, ([row[column] for column in columns] for row in rows))
                print()


def tally(options: Namespace) -> None:
    with Brain(options.data) as brain:
        totals = brain.get(options.neuron).tally(options.direction)
    if options.json:
        print_json(totals)
    else:
        print_table(
            ("alias", "entries"), [*sorted(totals["tallies"].items()), ("all", totals["total_recorded"])]
        )
