"""`brain pause`, `resume` and `delete`."""

from __future__ import annotations

from argparse import Namespace

from brain._cli.output import confirm
from brain._client.blocking import Brain
from brain._client.terminal import safe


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
