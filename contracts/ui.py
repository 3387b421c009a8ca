"""What surfaces, buttons, charts and diagrams take and emit. All text is data: a client shows it as it is."""

from __future__ import annotations

from collections.abc import Iterable
from operator import not_
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, Discriminator, Field, JsonValue, Tag, model_validator

from brain.contracts.core.storable import is_none
from brain.contracts.core.synapse import Request, Synapse

POINTS_MAX = 1000
NODES_MAX = 256
EDGES_MAX = 512
ELEMENTS_MAX = 64
BUTTONS_MAX = 16

# Rows of a query often hold a number where a name is wanted.
Key = Annotated[str, Field(min_length=1, max_length=200, coerce_numbers_to_str=True)]
Label = Annotated[str, Field(max_length=200, coerce_numbers_to_str=True)]
Text = Annotated[str, Field(min_length=1, max_length=16_000)]
ChartKind = Literal["bar", "line"]


class _Part(BaseModel):
    model_config = Synapse.model_config


def _require_distinct(ids: Iterable[str], what: str) -> None:
    seen = set()
    for each in ids:
        if each in seen:
            raise ValueError(f"the {what} {each!r} is used twice")
        seen.add(each)


class Note(Synapse, alias="ui.note"):
    """Show a text to a person: a message in a conversation, or a note on a shell's home surface."""

    text: Text


class TimerCard(Synapse, alias="ui.timer-card"):
    """Show a countdown."""

    label: Label
    due_at: AwareDatetime


class ElementChanged(Synapse, alias="ui.element-changed"):
    """A chart, a diagram or an offer of buttons has changed. `element` is its neuron's id."""

    element: str
    revision: int


class ChartPoint(Synapse, alias="ui.chart-point"):
    """Plot a value on a chart. It replaces the point with the same series and label, or else is appended.

    value_unit: the unit of the series, such as K. Each unit gets an axis of its own.
    sent_unit: the unit that a device sent, in which the console then shows it.
    """

    series: Label = ""
    label: Label
    value: float
    value_unit: Label | None = Field(default=None, exclude_if=is_none)
    sent_unit: Label | None = Field(default=None, exclude_if=is_none)


class ConfigureChart(Request[ElementChanged], alias="ui.configure-chart"):
    """Give a chart its title, make it a bar or a line chart, or clear it. What is left out stays.

    shown_series: the only series to draw, or an empty list for all.
    """

    title: Label | None = None
    kind: ChartKind | None = None
    clear: bool = False
    shown_series: tuple[Label, ...] | None = Field(default=None, max_length=POINTS_MAX, exclude_if=is_none)


class Node(Synapse, alias="ui.node"):
    """Draw a node in a diagram, replacing the one with this id."""

    node_id: Key
    label: Label
    kind: Label | None = None


class Edge(Synapse, alias="ui.edge"):
    """Draw an arrow in a diagram, replacing the one with this id. It shows once both its nodes exist."""

    edge_id: Key
    source_node_id: Key
    target_node_id: Key
    label: Label | None = None
    kind: Label | None = None


class ConfigureDiagram(Request[ElementChanged], alias="ui.configure-diagram"):
    """Give a diagram its title, or clear it."""

    title: Label | None = None
    clear: bool = False


class Button(_Part):
    """`action` is what a click on it emits."""

    button_id: Key
    label: Key
    action: Annotated[str, Field(max_length=2000)]
    expires_at: AwareDatetime | None = None


class ButtonsOffered(Synapse, alias="ui.buttons-offered"):
    """The buttons can be shown. `button` is their neuron's id."""

    button: str
    offer_id: str


class OfferButtons(
    Request[ButtonsOffered], alias="ui.offer-buttons", open_ended=lambda offer: offer.target is not None
):
    """Offer a choice of buttons, in place of the last offer. One may be clicked, once, unless repeatable.

    `text` is shown above them. With `target`, activations go to that neuron, through `transform`
    if one is given, as in db.connect.
    """

    buttons: tuple[Button, ...] = Field(min_length=1, max_length=BUTTONS_MAX)
    """Up to 16."""
    text: Annotated[str, Field(max_length=2000)] = ""
    repeatable: bool = False
    target: str | None = None
    transform: str | None = None
    offer_id: Key | None = None
    """One is made if you give none. Repeating the current offer changes nothing."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _require_distinct((button.button_id for button in self.buttons), "button_id")
        if self.transform is not None and self.target is None:
            raise ValueError("a transform needs a target")
        return self


class ButtonActivated(Synapse, alias="ui.button-activated", open_ended=True):
    """A button was clicked. `button` is its neuron's id, and `action` is as it was offered.

    by: the username of whoever clicked. The envelope names the author of the connection instead.
    """

    offer_id: str
    button: str
    button_id: str
    action: str
    by: str | None = None


class ButtonClicked(Request[ButtonActivated], alias="ui.button-clicked", open_ended=True):
    """Click one button of an offer."""

    offer_id: Key
    button_id: Key


class _Element(_Part):
    # The shell sets it, on what comes with ui.edit-surface.
    added_by: Label | None = Field(default=None, exclude_if=is_none)


class NoteElement(_Element):
    kind: Literal["note"] = "note"
    text: Text


class TimerElement(_Element):
    kind: Literal["timer"] = "timer"
    label: Label
    due_at: AwareDatetime


class LiveElement(_Element):
    """Shows a neuron of the type ui.chart, ui.diagram or ui.button, given by its id or by its name alone."""

    kind: Literal["chart", "diagram", "button"]
    element: str = Field(min_length=1, max_length=400)


class ControlElement(_Element):
    """Any other kind. With a `control_id` it can be activated, with one of `intents` if any are listed."""

    kind: Key = "control"
    control_id: Key | None = None
    label: Label = ""
    intents: tuple[Key, ...] = Field(default=(), max_length=BUTTONS_MAX)
    data: dict[str, JsonValue] = {}

    @model_validator(mode="after")
    def _is_another_kind(self) -> Self:
        if self.kind in _FORMS:
            raise ValueError(f"the kind {self.kind} has a class of its own")
        return self


_FORMS = {"note": "note", "timer": "timer", "chart": "live", "diagram": "live", "button": "live"}


def _form_of(element: Any) -> str:
    kind = element.get("kind") if isinstance(element, dict) else getattr(element, "kind", None)
    return _FORMS.get(str(kind), "control")


Element = Annotated[
    Annotated[NoteElement, Tag("note")]
    | Annotated[TimerElement, Tag("timer")]
    | Annotated[LiveElement, Tag("live")]
    | Annotated[ControlElement, Tag("control")],
    Discriminator(_form_of),
]


class SurfaceOpened(Synapse, alias="ui.surface-opened"):
    """A surface is new or has changed. `surface` is the id of its shell."""

    surface: str
    surface_key: str
    title: str
    revision: int


class OpenSurface(Request[SurfaceOpened], alias="ui.open-surface"):
    """Show a page or dashboard of notes, charts, diagrams and buttons, replacing the one with this key.

    What was added to that one with ui.edit-surface stays. With `only_new`, a key that is taken is refused.
    """

    surface_key: Key
    title: Label
    elements: tuple[Element, ...] = Field(default=(), max_length=ELEMENTS_MAX)
    """Up to 64."""
    only_new: bool = Field(default=False, exclude_if=not_)

    @model_validator(mode="after")
    def _has_distinct_controls(self) -> Self:
        controls = (each.control_id for each in self.elements if isinstance(each, ControlElement))
        _require_distinct(filter(None, controls), "control_id")
        return self


class EditSurface(Request[SurfaceOpened], alias="ui.edit-surface"):
    """Rename a surface, or add or remove one element, and leave the rest of it as it is.

    remove: the element as it was read. With `add` too, the new one takes its place.
    """

    surface_key: Key
    title: Label | None = None
    add: Element | None = None
    """It gets your name as `added_by`. Edits may add 64 elements to a surface, of up to 100 KiB in all."""
    remove: Element | None = None
    """The edit is refused with `conflict` if the element is no longer there."""


class PublishSurface(
    Request[SurfaceOpened], alias="ui.publish-surface", least_role="builder", open_ended=True
):
    """Share a copy of a private surface, with the data that it shows now, with the whole workspace.

    shared_key: the copy's key, by default the surface's own. An earlier copy with that key is replaced,
    and any other surface moves to a new key.
    """

    surface_key: Key
    shared_key: Key | None = Field(default=None, exclude_if=is_none)


class SurfaceClosed(Synapse, alias="ui.surface-closed"):
    """A surface is gone."""

    surface: str
    surface_key: str


class CloseSurface(Request[SurfaceClosed], alias="ui.close-surface"):
    """Remove a surface. The charts, diagrams and buttons that it shows stay.

    seen_revision: refuse if the surface has changed since this revision.
    """

    surface_key: Key
    seen_revision: int | None = Field(default=None, exclude_if=is_none)


class ControlActivated(Synapse, alias="ui.control-activated", open_ended=True):
    """A control of a surface was used. Its shell checks that there is one, and emits this."""

    surface_key: Key
    control_id: Key
    intent: Key


__all__ = [
    "Button",
    "ButtonActivated",
    "ButtonClicked",
    "ButtonsOffered",
    "ChartPoint",
    "CloseSurface",
    "ConfigureChart",
    "ConfigureDiagram",
    "ControlActivated",
    "ControlElement",
    "Edge",
    "EditSurface",
    "Element",
    "ElementChanged",
    "LiveElement",
    "Node",
    "Note",
    "NoteElement",
    "OfferButtons",
    "OpenSurface",
    "PublishSurface",
    "SurfaceClosed",
    "SurfaceOpened",
    "TimerCard",
    "TimerElement",
]
