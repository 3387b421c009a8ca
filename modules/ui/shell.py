"""A shell holds surfaces. It connects what they show to itself, so that its journal tells of every change."""

from __future__ import annotations

from collections.abc import Iterable

from pydantic import BaseModel, Field

from brain import Neuron, Refusal, Request, Shared, handles
from brain.contracts.graph import GRAPH, Connect, Disconnect
from brain.contracts.ui import (
    ELEMENTS_MAX,
    CloseSurface,
    ControlActivated,
    ControlElement,
    Element,
    ElementChanged,
    LiveElement,
    Note,
    NoteElement,
    OpenSurface,
    PublishSurface,
    SurfaceClosed,
    SurfaceOpened,
    TimerCard,
    TimerElement,
)
from brain.errors import choices
from brain.modules.ui.live_element import CopyElement
from brain.modules.ui.names import WORKSPACE, copy_id, digest, prefix_of, whole_id

HOME = "home"
SURFACES_MAX = 64
# Leaves room in a synapse for the longer ids of a published copy.
SURFACE_BYTES_MAX = 100 * 1024


class Surface(BaseModel):
    surface_key: str
    title: str
    revision: int = 0
    published_by: str | None = None
    elements: list[Element] = []

    @property
    def size(self) -> int:
        return len(self.model_dump_json().encode())


class ShowCopy(Request[SurfaceOpened], alias="ui.show-copy", least_role="system"):
    surface: Surface


class ShellState(BaseModel):
    revision: int = 0  # Counts across surfaces, so that a key which is closed and opened never repeats one.
    surfaces: list[Surface] = Field(default_factory=lambda: [Surface(surface_key=HOME, title="Home")])

    def shown(self) -> set[str]:
        return {element for surface in self.surfaces for element in _live(surface.elements)}


class Shell(Neuron[ShellState], alias="ui.surface", placement=Shared(), private=True, default="desk"):
    """A person's pages, each with notes, charts, diagrams and buttons. It starts with the surface `home`."""

    @handles(emits=[SurfaceOpened], sends=[Connect, Disconnect])
    async def open(self, request: OpenSurface) -> SurfaceOpened:
        """Open a surface, or replace it."""
        elements = [
            LiveElement(kind=each.kind, element=whole_id(each, self.id))
            if isinstance(each, LiveElement)
            else each
            for each in request.elements
        ]
        surface = Surface(surface_key=request.surface_key, title=request.title, elements=elements)
        if surface.size > SURFACE_BYTES_MAX:
            reason = f"The surface has {surface.size:,} bytes, and the limit is {SURFACE_BYTES_MAX:,}."
            raise Refusal("limit", reason, fix="Split it into several surfaces.")
        return await self._show(surface)

    @handles(emits=[SurfaceClosed], sends=[Disconnect])
    async def close(self, request: CloseSurface) -> SurfaceClosed:
        surface, before = self._find(request.surface_key), self.state.shown()
        if surface.surface_key == HOME:
            raise Refusal("invalid", "A shell always has its home.", fix="Open it with no elements instead.")
        self.state.surfaces.remove(surface)
        self.emit(closed := SurfaceClosed(surface=self.id, surface_key=surface.surface_key))
        await self._rewire(before, ())
        return closed

    @handles(sends=[CopyElement, ShowCopy])
    async def publish(self, request: PublishSurface) -> SurfaceOpened:
        if prefix_of(self.id) == WORKSPACE:
            raise Refusal("invalid", "This shell is the workspace's, so its surfaces are shared already.")
        surface = self._find(request.surface_key).model_copy(deep=True)
        surface.published_by = self.envelope.actor.username if self.envelope.actor else None
        for place, element in enumerate(surface.elements):
            if isinstance(element, LiveElement):
                copy = copy_id(element.element, self.id, surface.surface_key, place)
                await self.ask(element.element, CopyElement(to=copy))
                surface.elements[place] = LiveElement(kind=element.kind, element=copy)
        return await self.ask(self.at(self.name, scope="workspace"), ShowCopy(surface=surface))

    @handles(emits=[SurfaceOpened], sends=[Connect, Disconnect])
    async def show_copy(self, request: ShowCopy) -> SurfaceOpened:
        return await self._show(request.surface)

    @handles(emits=[SurfaceOpened])
    def add_note(self, note: Note) -> None:
        """Add it to the home surface."""
        self._add_to_home(NoteElement(text=note.text))

    @handles(emits=[SurfaceOpened])
    def add_timer(self, card: TimerCard) -> None:
        """Add it to the home surface."""
        self._add_to_home(TimerElement(label=card.label, due_at=card.due_at))

    @handles(emits=[ControlActivated])
    def activate(self, activated: ControlActivated) -> None:
        elements = self._find(activated.surface_key).elements
        controls = {c.control_id: c for c in elements if isinstance(c, ControlElement) and c.control_id}
        if (control := controls.get(activated.control_id)) is None:
            reason = f"The surface {activated.surface_key!r} has no control {activated.control_id!r}."
            raise Refusal("not_found", reason, fix=choices(activated.control_id, controls))
        if control.intents and activated.intent not in control.intents:
            reason = f"The control {activated.control_id!r} has no intent {activated.intent!r}."
            raise Refusal("invalid", reason, fix=choices(activated.intent, control.intents))
        self.emit(activated)

    @handles(emits=[ElementChanged], batch=True)
    def pass_on(self, changes: list[ElementChanged]) -> None:
        shown = self.state.shown()
        for change in {each.element: each for each in changes if each.element in shown}.values():
            self.emit(change)

    def _find(self, surface_key: str) -> Surface:
        surfaces = {surface.surface_key: surface for surface in self.state.surfaces}
        if surface_key not in surfaces:
            reason = f"The shell {self.name} has no surface {surface_key!r}."
            raise Refusal("not_found", reason, fix=choices(surface_key, surfaces))
        return surfaces[surface_key]

    async def _show(self, surface: Surface) -> SurfaceOpened:
        before = self.state.shown()
        surfaces = {each.surface_key: each for each in (*self.state.surfaces, surface)}
        if len(surfaces) > SURFACES_MAX:
            reason = f"The shell {self.name} has {SURFACES_MAX} surfaces, which is the limit."
            raise Refusal("limit", reason, fix="Close one with ui.close-surface, or use another shell.")
        self.state.surfaces = list(surfaces.values())
        opened = self._announce(surface)
        await self._rewire(before, _live(surface.elements))
        return opened

    def _add_to_home(self, element: NoteElement | TimerElement) -> None:
        home = self._find(HOME)
        home.elements.append(element)
        while len(home.elements) > ELEMENTS_MAX or home.size > SURFACE_BYTES_MAX:
            passing = (each for each in home.elements if isinstance(each, NoteElement | TimerElement))
            if (oldest := next(passing)) is element:
                raise Refusal("limit", "The home surface is full.", fix="Open it with fewer elements.")
            home.elements.remove(oldest)
        self._announce(home)

    def _announce(self, surface: Surface) -> SurfaceOpened:
        surface.revision = self.state.revision = self.state.revision + 1
        shown = surface.model_dump(include={"surface_key", "title", "revision"})
        self.emit(opened := SurfaceOpened(surface=self.id, **shown))
        return opened

    async def _rewire(self, before: set[str], opened: Iterable[str]) -> None:
        """What is opened is connected anew, which mends a connection that someone has removed."""
        actor, owner = self.envelope.actor, prefix_of(self.id)
        # A shared shell must stay live after the member who opened a surface has left.
        self.act_for(None if owner == WORKSPACE else owner)
        for element in dict.fromkeys(opened):
            live = Connect(
                connection_id=self._connection_id(element),
                source=element,
                synapse_alias=ElementChanged.__alias__,
                target=self.id,
                intent="Keeps a surface live.",
            )
            await self.ask(GRAPH, live)
        for element in sorted(before - self.state.shown()):
            await self.ask(GRAPH, Disconnect(connection_id=self._connection_id(element)))
        self.act_for(actor.principal_id if actor else None)

    def _connection_id(self, element: str) -> str:
        return f"ui.surface {digest(self.id, element)}"


def _live(elements: Iterable[Element]) -> list[str]:
    return [each.element for each in elements if isinstance(each, LiveElement)]
