"""A user's module, as it was written for format 0001. Later releases must run it unchanged."""

from pydantic import BaseModel

from brain import (
    DurableList,
    DurableMap,
    Failed,
    Neuron,
    Replied,
    Request,
    Retry,
    Synapse,
    capability,
    handles,
)
from brain.contracts.sensors import Readings
from brain.contracts.time import ScheduleTick, TimerElapsed
from brain.modules.execution import Run, worker

effects: list[str] = []
is_open = True


class Stock(Synapse, alias="depot.stock"):
    count: int


class Store(Request[Stock], alias="depot.store"):
    item: str


class Note(Synapse, alias="depot.note"):
    text: str


class Fragile(Synapse, alias="depot.fragile"): ...


class Books(BaseModel):
    stored: int = 0
    is_mended: bool = False


class Shelf(Neuron[Books], alias="depot.shelf"):
    counts: DurableMap[str, int]
    notes: DurableList[str]

    @handles
    def store(self, store: Store) -> Stock:
        self.state.stored += 1
        self.counts[store.item] = self.counts.get(store.item, 0) + 1
        return Stock(count=self.counts[store.item])

    @handles
    def note(self, note: Note) -> None:
        self.notes.append(note.text)

    @handles
    def remind(self, due: TimerElapsed | ScheduleTick) -> None:
        self.notes.append(due.note)

    @handles
    def feel(self, frame: Readings) -> None:
        self.notes.append(" ".join(f"{reading.value:g}" for reading in frame.readings))

    @handles(tries=1)
    def lift(self, _: Fragile) -> None:
        if not self.state.is_mended:
            raise ValueError("It broke.")
        self.notes.append("lifted")

    @capability
    def plan(self) -> None:
        self.set_alarm("audit", Note(text="alarm"), after=3600)
        self.send(self.id, Note(text="delayed"), after=7200)

    @capability
    def mend(self) -> None:
        self.state.is_mended = True

    @capability
    def read_notes(self) -> list[str]:
        return list(self.notes)


class Reorder(Synapse, alias="depot.reorder"):
    shelf: str


class Tasks(BaseModel):
    heard: list[str] = []


class Clerk(Neuron[Tasks], alias="depot.clerk", private=True):
    @capability(sends=[Store, Reorder])
    def delegate(self, shelf: str) -> None:
        self.send(Shelf.at(shelf), Store(item="rice"), after=10)
        self.send(Shelf.at(shelf), Reorder(shelf=shelf), after=10)

    @handles
    def stored(self, replied: Replied[Store]) -> None:
        self.state.heard.append(f"{replied.reply.count} {replied.original.item}")

    @handles
    def refused(self, failed: Failed[Reorder]) -> None:
        self.state.heard.append(f"{failed.code} by {failed.original.shelf}")

    @handles(sends=[Store])
    async def reorder(self, reorder: Reorder) -> None:
        stock = await self.ask(Shelf.at(reorder.shelf), Store(item="salt"))
        if not is_open:
            raise Retry(after="3h")
        self.state.heard.append(f"{stock.count} salt")


def pack(item: str) -> str:
    effects.append(item)
    return f"parcel of {item}"


@worker(alias="depot.ship")
async def ship(run: Run, item: str) -> str:
    parcel = await run.operation("pack", pack, item)
    await run.wait_for_approval(f"Ship {parcel}?")
    return f"shipped {parcel}"
