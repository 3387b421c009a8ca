"""Where a neuron runs. Placement changes speed and isolation, never behaviour."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Auto:
    """An actor for each neuron while the actor budget allows; past it, the whole type is packed.

    The budget is the setting `actors_per_cpu`. A new neuron answers from a shared actor until its own is up.
    It stays packed while there is no room: an actor starts only if a tenth of the memory plus 500 MiB, and
    ten PostgreSQL connections, stay free.
    """


@dataclass(frozen=True)
class Shared:
    """Always packed onto the shared actors. For fleets of small neurons.

    Types share an actor's time equally. A type moves to extra actors, named `busy-0` and so on, if it keeps
    an actor busy for a second or its input piles up for two. It gets up to one per CPU, and moves back after
    a quiet `idle_after`. Up to 5 minutes in which another turn blocked the actor do not count against a
    turn's timeout.
    """


class Own:
    """Always an actor of its own, started with Ray's actor options, such as `num_gpus=1`.

    With no room for another actor, a neuron waits. It then replaces one that has been quiet for 2 s or up for
    30 s.
    """

    def __init__(self, **ray_options: Any) -> None:
        self.ray_options = ray_options


Placement = Auto | Shared | Own
