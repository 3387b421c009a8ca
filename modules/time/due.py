"""The alarm that timers and schedules set for themselves."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

from brain import Neuron, Refusal, Synapse
from brain.contracts.time import Resolution

ALARM = "due"

_ON_TIME = timedelta(seconds=60)


class Due(Synapse, alias="time.due", least_role="system"):
    """A timer's or a schedule's own alarm. Nobody else may send it."""

    generation: int


def require_own_alarm(neuron: Neuron[Any]) -> None:
    # A connection from a neuron to itself has that neuron as its source too, but does not start at depth 1.
    if neuron.envelope.source != neuron.id or neuron.envelope.depth != 1:
        raise Refusal("invalid", f"Only the clock sends {Due.__alias__}.")


def resolution_of(due_at: datetime, observed_at: datetime) -> Resolution:
    return "recovered" if observed_at - due_at > _ON_TIME else "on-time"
