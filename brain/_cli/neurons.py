"""`brain state`, `pause`, `resume` and `delete`."""

from __future__ import annotations

import re
import sys
from argparse import Namespace

from brain._cli.output import confirm
from brain._client.blocking import Brain
from brain._client.terminal import as_json, safe
from brain.contracts.core.errors import Refusal


def state(options: Namespace) -> None:
    at = int(options.at) if re.fullmatch("-?[0-9]+", options.at or "") else options.at
    with Brain(options.data) as brain:
        found = brain.get(options.neuron).state(at=at)
    print(as_json(found, None if options.json else 2))


def change(options: Namespace) -> None:
    if options.verb == "delete" and not options.yes:
        confirm(f"Erase {options.neuron} for good?", "Nothing was deleted.")
    with Brain(options.data) as brain:
        handle = brain.get(options.neuron)
        is_new = not handle.tally("incoming")["total_recorded"]
        if is_new and options.neuron.endswith("/*"):
            fix = "Name one neuron. `brain status` lists them."
            raise Refusal("not_found", f"There is no {options.neuron}.", fix=fix)
        getattr(handle, options.verb)()
    print(f"{options.verb}d", safe(options.neuron))
    if is_new and options.verb == "pause":
        print("note: It did not exist. If the name is a mistake, `brain delete` removes it.", file=sys.stderr)
