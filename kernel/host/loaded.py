"""The part of an activation that its turns work on."""

from __future__ import annotations

import asyncio

from brain.contracts.core.errors import Refusal
from brain.contracts.graph import GRAPH
from brain.kernel.access.roles import require_right_to_send
from brain.kernel.delivery import EMIT, Delivery
from brain.kernel.host.environment import Environment
from brain.kernel.host.write_buffer import WriteBuffer
from brain.kernel.store.turns.calls import Answer

WEIGHT_MIN = 12_000  # With a task and its turn.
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
        self.weigh()

    def weigh(self) -> None:
        """Roughly the bytes that it holds once its state is parsed, beside its queue."""
        state = self.buffer.row.state or ""
        self.weight = WEIGHT_MIN + 3 * len(state) + 500 * state.count("{") + 40 * state.count(",")

    def require_right_to_change(self, cause: Delivery) -> None:
        """A Viewer may ask a shared neuron anything that leaves it as it is."""
        member = self.environment.members.by_id.get(cause.actor or "")
        if member and member.role == "viewer" and self.owner is None and self.id != GRAPH:
            reason = f"{VIEWER_REFUSED} {self.id}, but not change it."
            raise Refusal("forbidden", reason, fix="Ask an Admin for the Builder role.")

    def require_access(self, delivery: Delivery) -> None:
        if (member := self.environment.members.by_id.get(delivery.actor or "")) is None:
            raise Refusal("forbidden", "It travels on the authority of someone who is no longer a member.")
        if self.owner not in (None, delivery.actor):
            raise Refusal("not_found", f"There is no {self.id} for you.")
        if (guarded := self.world.catalog.guarded.get(delivery.alias)) and delivery.kind != EMIT:
            # A neuron's own sends carry the member's stamp too, so "system" is checked by the gateway alone.
            role = "system" if guarded.__least_role__ == "system" else member.role
            require_right_to_send(guarded, delivery.version, delivery.body, role, delivery.from_script)
