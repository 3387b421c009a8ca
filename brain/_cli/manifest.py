"""`brain manifest` and `capabilities`."""

from __future__ import annotations

from argparse import Namespace

from brain._client.blocking import Brain
from brain._client.terminal import as_json, print_json, print_table


def manifest(options: Namespace) -> None:
    if options.modules:
        from brain._cli.contracts import manifest_of

        modules = manifest_of(options.modules)
    else:
        with Brain(options.data) as brain:
            modules = brain.manifest()
    print_json(*modules) if options.json else print(as_json(modules, indent=2))


def capabilities(options: Namespace) -> None:
    with Brain(options.data) as brain:
        intent = " ".join(options.intent)
        found = brain.find_capabilities(intent, limit=options.limit or (8 if intent else 10_000))
    if options.json:
        print_json(*found)
    elif found:
        print_table(
            ("kind", "neuron types", "contract"),
            [(c["kind"], ", ".join(c["target_types"] or c["emitted_by"]), c["signature"]) for c in found],
        )
    else:
        print("Nothing matches. `brain capabilities` alone lists everything.")
