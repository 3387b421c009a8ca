"""A module whose neurons have indexes, a table, collections and an end."""

from datetime import datetime
from decimal import Decimal
from enum import Enum
from typing import NamedTuple

from pydantic import BaseModel

from brain import (
    DurableList,
    Neuron,
    Refusal,
    Request,
    Shared,
    Synapse,
    Table,
    erase,
    handles,
)


class Class(Enum):
    FIRST = "first"
    SECOND = "second"


class Seat(BaseModel):
    status: str = "new"
    show: int = 0
    price: Decimal = Decimal(0)
    kind: Class = Class.SECOND
    due: datetime | None = None
    note: str = ""


class Change(Synapse, alias="tix.change"):
    fields: dict


class Cancel(Request[Change], alias="tix.cancel"): ...


class Remind(Synapse, alias="tix.remind"):
    after: float | None = None


class Gone(Synapse, alias="tix.gone"):
    status: str


class Sale(NamedTuple):
    at: datetime
    status: str
    cents: int
    share: float | None = None


class Booking(
    Neuron[Seat],
    alias="tix.booking",
    placement=Shared(),
    indexes=["status", "show", "price", "kind", "due"],
    expires="9d",
    on_delete=lambda seat: [("tix.office/main", Gone(status=seat.status))],
):
    log: DurableList[str]
    sales = Table(
        "sales", Sale, time="at", labels=["status"], indexes=["cents"], latest=[], hourly=["status"]
    )

    @handles
    def change(self, change: Change) -> None:
        self.state = Seat(**self.state.model_dump() | change.fields)
        self.log.append(self.state.status)
        self.sales.append(Sale(self.now, self.state.status, int(self.state.price * 100), 0.5))
        if self.state.status == "refused":
            raise Refusal("conflict", "Not that.")

    @handles(emits=[Gone])
    def cancel(self, _: Cancel) -> Change:
        erase(self)
        self.emit(Gone(status="cancelled"))
        return Change(fields={"log": list(self.log)})

    @handles
    def remind(self, remind: Remind) -> None:
        if remind.after:
            self.set_alarm("remind", Remind(), after=remind.after)


class Wish(Neuron[Seat], alias="tix.wish", placement=Shared(), private=True, indexes=["status"]):
    @handles
    def change(self, change: Change) -> None:
        self.state = Seat(**change.fields)


class Heard(BaseModel):
    gone: list[str] = []


class Office(Neuron[Heard], alias="tix.office", placement=Shared()):
    @handles
    def hear(self, gone: Gone) -> None:
        self.state.gone.append(gone.status)
