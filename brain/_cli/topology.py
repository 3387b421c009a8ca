"""`brain topology`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from brain._client.blocking import Brain
from brain._client.terminal import print_json, print_table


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
            print_json(*({"kind": name.removesuffix("s")} | row for row in rows))
        else:
            print(f"{name.replace('_', ' ')}: {len(rows):,}")
            if rows:
                print_table(columns, ([row[column] for column in columns] for row in rows))
                print()
