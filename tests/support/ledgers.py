"""A module with a Decimal in each place that takes one: synapses, a capability, routes and a tool."""

from decimal import Decimal
from typing import Annotated, Any

from fastapi import APIRouter, Body
from fastapi import Request as HttpRequest
from pydantic import BaseModel, Field

from brain import AsyncBrain, Module, Neuron, Request, Synapse, capability, handles

LONG = "12345678901234567.89"
# No float holds these numbers as they are written.
WRITTEN = f'{{"amount": {LONG}, "lines": [{{"unitPrice": 1.10}}], "rate": 2.50, "memo": 3.50}}'
EXACT = {"amount": LONG, "lines": [{"unitPrice": "1.10"}], "rate": 2.5, "memo": 3.5}


class Line(BaseModel):
    unit_price: Decimal = Field(alias="unitPrice")


class Entry(BaseModel):
    amount: Decimal
    lines: list[Line] = []
    rate: float = 0
    memo: Any = None


class Booked(Synapse, Entry, alias="ledgers.booked"): ...


class Book(Request[Booked], Entry, alias="ledgers.book"): ...


class Entries(BaseModel):
    last: Entry | None = None


class Ledger(Neuron[Entries], alias="ledgers.ledger"):
    @handles
    def book(self, book: Book) -> Booked:
        self.state.last = Entry(**dict(book))
        return Booked(**dict(book))

    @handles
    def copy(self, booked: Booked) -> None:
        self.state.last = Entry(**dict(booked))

    @capability
    def echo(self, amount: Decimal, lines: list[Line], rate: float, memo: Any) -> Entry:
        return Entry(amount=amount, lines=lines, rate=rate, memo=memo)


router, inner = APIRouter(), APIRouter()


@inner.post("/entry")
async def echo_entry(entry: Entry, request: HttpRequest) -> dict[str, Any]:
    return {"entry": entry, "memo": f"{entry.memo}", "body": (await request.body()).decode()}


@router.post("/ledgers/amount")
async def echo_amount(amount: Annotated[Decimal, Body()]) -> str:
    return str(amount)


@router.post("/ledgers/parts")
async def echo_parts(amount: Annotated[Decimal, Body()], lines: list[Line]) -> list[str]:
    return [str(amount), *(str(line.unit_price) for line in lines)]


router.include_router(inner, prefix="/ledgers")


async def echo_by_tool(brain: AsyncBrain, amount: Decimal, lines: list[Line], rate: float, memo: Any) -> Any:
    """Give an entry back."""
    return Entry(amount=amount, lines=lines, rate=rate, memo=memo).model_dump(by_alias=True)


module = Module("ledgers", routes=router, tools={"echo_entry": echo_by_tool})
