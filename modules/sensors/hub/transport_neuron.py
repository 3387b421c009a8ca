"""The neuron that stores a transport's notes across restarts, such as its session at a broker."""

from __future__ import annotations

from pydantic import BaseModel, JsonValue

from brain import Neuron, Shared, handles
from brain.contracts.sensors import RecallNotes, TransportNotes


class TransportState(BaseModel):
    notes: dict[str, JsonValue] = {}


class TransportNeuron(Neuron[TransportState], alias="sensors.transport", placement=Shared()):
    """Keeps the notes of the transport whose table in brain.toml has its name."""

    @handles
    def remember(self, given: TransportNotes) -> None:
        self.state.notes = given.notes

    @handles
    def recall(self, _: RecallNotes) -> TransportNotes:
        return TransportNotes(notes=self.state.notes)
