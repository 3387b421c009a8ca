"""The neurons of the jobs on history: with and without it, and with an index."""

from __future__ import annotations

from pydantic import BaseModel

from benchmarks.workloads import Add, Count
from brain import Neuron, Shared, Synapse, handles

_WINDOW_VALUES = 100


class Window(BaseModel):
    """About 2 kB, of which a turn changes both ends and the middle."""

    total: int = 0
    values: list[float] = [place / 7 for place in range(_WINDOW_VALUES)]
    last: int = 0


class Small(Neuron[Count], alias="bench.small", placement=Shared()):
    @handles
    def add(self, add: Add) -> None:
        self.state.total += add.amount


class Large(Neuron[Window], alias="bench.large", placement=Shared()):
    @handles
    def add(self, add: Add) -> None:
        state = self.state
        state.total = state.last = state.total + add.amount
        state.values = [*state.values[1:], state.total / 7]


class SmallWithout(Small, alias="bench.small-without", history=False): ...


class LargeWithout(Large, alias="bench.large-without", history=False): ...


class Seat(BaseModel):
    status: str = "free"
    show: int = 0


class Book(Synapse, alias="bench.book"):
    status: str
    show: int


class Booking(Neuron[Seat], alias="bench.booking", placement=Shared(), indexes=["status", "show"]):
    @handles
    def book(self, book: Book) -> None:
        self.state = Seat(status=book.status, show=book.show)
