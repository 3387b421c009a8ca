"""The synapses that change the connection graph."""

from __future__ import annotations

from typing import Literal

from pydantic import AwareDatetime, Field

from brain.contracts.core.ids import Scope
from brain.contracts.core.synapse import Request, Synapse

__all__ = ["GRAPH", "Connect", "Connected", "Disconnect", "Disconnected"]

GRAPH = "db.synapse-graph/main"


class Connected(Synapse, alias="db.connected"):
    connection_id: str
    source: str
    synapse_alias: str
    target: str
    transform: str | None = None
    expires_at: AwareDatetime | None = None
    intent: str | None = None
    start: Literal["now", "earliest"] = Field(default="now", exclude_if=lambda start: start == "now")
    warnings: tuple[str, ...] = ()
    scope: Scope = "private"  # Who may know of it: its author alone, or the workspace.


class Connect(Request[Connected], alias="db.connect", open_ended=True):
    """Create a connection, or replace the one with this id. Without an id, it is named after its ends."""

    connection_id: str | None = None
    source: str
    synapse_alias: str
    target: str
    transform: str | None = None
    expires_at: AwareDatetime | None = None
    intent: str | None = None
    start: Literal["now", "earliest"] = Field(default="now", exclude_if=lambda start: start == "now")


class Disconnected(Synapse, alias="db.disconnected"):
    connection_id: str
    removed: bool
    reason: Literal["requested", "expired"] = "requested"
    scope: Scope = "private"


class Disconnect(Request[Disconnected], alias="db.disconnect", open_ended=True):
    """Remove a connection. What it has routed already still arrives."""

    connection_id: str
