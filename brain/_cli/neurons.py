"""`brain state`, `pause`, `resume` and `delete`."""

from __future__ import annotations

import re
from argparse import Namespace

from brain._cli.output import confirm
from brain._client.blocking import Brain
from brain._client.terminal import as_json, safe


def state(options: Namespace) -> None:
    at = int(options.at) if re.fullmatch("-?[0-9]+", options.at or "") else options.at
    with Brain(options.data) as brain:
        found = brain.get(options.neuron).state(at=at)
    print(as_json(found, None if options.json else 2))


def change(options: Namespace) -> None:
    if options.verb == "delete" and not options.yes:
        confirm(f"Erase {options.neuron} for good?", "Nothing was deleted.")
    with Brain(options.data) as brain:
        getattr(brain.get(options.neuron), options.verb)()
    print(f"{options.verb}d", safe(options.neuron))
