"""The part of an activation that its turns work on."""

from __future__ import annotations

import asyncio

from brain.contracts.core.errors import Refusal
from brain.contracts.graph import GRAPH
from brain.kernel.delivery import Delivery
from brain.kernel.host.environment import Environment
from brain.kernel.host.write_buffer import WriteBuffer
from brain.kernel.store.turns.calls import Answer

VIEWER_REFUSED = "A Viewer may read the shared neuron"


class LoadedNeuron:
    is_dropped = False

    def __init__(self, environment: Environment, buffer: WriteBuffer) -> None:
        self.environment = environment
        self.world = environment.world
        self.buffer = buffer
        self.id = buffer.row.id
        self.type = self.world.catalog.types[buffer.row.type]
        self.owner, self.name = self.world.catalog.split(self.id)
        self.waiters: dict[str, asyncio.Future[Answer]] = {}  # For the answers to its turn's calls.

    def require_right_to_change(self, cause: Delivery) -> None:
        """A Viewer may ask a shared neuron anything that leaves it as it is."""
        member = self.environment.members.by_id.get(cause.actor or "")
        if member and member.role == "viewer" and self.owner is None and self.id != GRAPH:
            reason = f"{VIEWER_REFUSED} {self.id}, but not change it."
            raise Refusal("forbidden", reason, fix="Ask an Admin for the Builder role.")
