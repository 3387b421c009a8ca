"""The base of charts, diagrams and buttons. Publishing one copies its state to a shared neuron."""

from __future__ import annotations

from typing import Any, TypeVar

from pydantic import BaseModel

from brain import Neuron, Refusal, Request, Shared, handles
from brain.contracts.ui import ElementChanged

# A character takes up to 4 bytes, and a synapse holds 256 KiB.
_PART_CHARACTERS = 60_000


class CopyElement(Request[ElementChanged], alias="ui.copy-element", least_role="system"):
    to: str


class FillElement(Request[ElementChanged], alias="ui.fill-element", least_role="system"):
    """One part of a state's JSON. The copy shows it once the last has come."""

    text: str
    is_first: bool
    is_last: bool


class ElementState(BaseModel):
    revision: int = 0
    is_copy: bool = False
    arriving: str = ""

    def view(self) -> dict[str, Any]:
        """What a client draws."""
        return self.model_dump(mode="json", exclude={"is_copy", "arriving"})


StateT = TypeVar("StateT", bound=ElementState)


class LiveNeuron(Neuron[StateT], placement=Shared(), private=True):
    @handles(sends=[FillElement])
    async def copy(self, request: CopyElement) -> ElementChanged:
        text = self._to_publish().model_dump_json(exclude={"arriving"})
        for start in range(0, len(text), _PART_CHARACTERS):
            end = start + _PART_CHARACTERS
            part = FillElement(text=text[start:end], is_first=not start, is_last=end >= len(text))
            filled = await self.ask(request.to, part)
        return filled

    @handles(emits=[ElementChanged])
    def fill(self, part: FillElement) -> ElementChanged:
        state = self.state
        state.arriving = part.text if part.is_first else state.arriving + part.text
        if not part.is_last:
            return ElementChanged(element=self.id, revision=state.revision)
        try:
            self.state = state.model_validate_json(state.arriving)
        except ValueError:
            reason = "Somebody else is publishing a surface with this key."
            raise Refusal("conflict", reason, fix="Publish it again.") from None
        self.state.revision, self.state.is_copy = state.revision, True
        return self._changed()

    def _to_publish(self) -> ElementState:
        return self.state

    def _changed(self) -> ElementChanged:
        self.state.revision += 1
        self.emit(changed := ElementChanged(element=self.id, revision=self.state.revision))
        return changed

    def _require_original(self) -> None:
        if self.state.is_copy:
            reason = f"{self.id} is a published copy, which stays as it is."
            raise Refusal("conflict", reason, fix="Change the original, and publish its surface again.")
