"""`brain pause`, `resume` and `delete`."""

from __future__ import annotations

from argparse import Namespace

from brain._cli.output import confirm
from brain._client.blocking import Brain
from brain._client.terminal import safe


def change(options: Namespace) -> None:
    if options.verb == "delete" and not options.yes:
        confirm(f"Erase {options.neuron} for good?", "Nothing was deleted.")
    with Brain(options.data) as brain:
        getattr(brain.get(options.neuron), options.verb)()
    print(f"{options.verb}d", safe(options.neuron))
