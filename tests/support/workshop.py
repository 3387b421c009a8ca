"""A module with something for each page of the console."""

import asyncio
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from brain import Connection, Module, Neuron, Request, Synapse, capability, handles
from brain.modules.execution import Run, worker


class Size(BaseModel):
    width: int
    height: float = 1.0


class Made(Synapse, alias="workshop.made"):
    item: str


class Pack(Synapse, alias="workshop.pack"):
    item: str


class Order(Request[Made], alias="workshop.order"):
    """Have something made, and sent on to be packed."""

    item: str
    serial: int = 1
    finish: Literal["matt", "gloss"] = "matt"
    urgent: bool = False
    due_at: datetime | None = None
    sizes: tuple[Size, ...] = ()
    extras: dict[str, int] | None = None


class Orders(BaseModel):
    last: Order | None = None


class Bench(Neuron[Orders], alias="workshop.bench"):
    """Makes what is ordered."""

    @handles(emits=[Made])
    def order(self, order: Order) -> Made:
        self.state.last = order
        self.emit(Made(item=order.item))
        return Made(item=order.item)


class Items(BaseModel):
    items: list[str] = []
    is_jammed: bool = False


class Packer(Neuron[Items], alias="workshop.packer"):
    @handles(tries=1)
    def pack(self, made: Made) -> None:
        if self.state.is_jammed:
            raise RuntimeError(f"Jammed on {made.item}")
        # Not listed under `sends`, so that it is drift.
        self.send("workshop.van/main", Pack(item=made.item))

    @capability
    def jam(self, is_jammed: bool) -> None:
        self.state.is_jammed = is_jammed


class Van(Neuron[Items], alias="workshop.van"):
    @handles
    def load(self, pack: Pack) -> None:
        self.state.items.append(pack.item)


def charge(item: str) -> str:
    if item.startswith("lost"):
        raise TimeoutError("The bank did not answer.")
    return f"receipt for {item}"


@worker(alias="workshop.sell")
async def sell(run: Run, item: str) -> str:
    receipt = await run.operation("charge", charge, item)
    await run.wait_for_approval(f"Ship {item}?")
    return receipt


module = Module("workshop", connections=[Connection("workshop.bench/*", Made, "workshop.packer/{name}")])


@worker(alias="workshop.sign")
async def sign(run: Run, _: None) -> None:
    run.set_status("out for signing")
    await asyncio.gather(run.wait_for_approval("Legal?"), run.wait_for_approval("Finance?"))
