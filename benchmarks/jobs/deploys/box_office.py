"""The module that is deployed. Each release is a copy with another `RELEASE`."""

import asyncio
from pathlib import Path

from pydantic import BaseModel

from brain import Neuron, Request, Synapse, handles
from brain.modules.execution import Run, worker

RELEASE = 0


class Sold(Synapse, alias="tix.sold"):
    number: int
    release: int


class Sell(Request[Sold], alias="tix.sell"):
    seats: int = 1


class Sales(BaseModel):
    total: int = 0


class Show(Neuron[Sales], alias="tix.show"):
    @handles
    def sell(self, sell: Sell) -> Sold:
        self.state.total += sell.seats
        return Sold(number=self.state.total, release=RELEASE)


class Order(BaseModel):
    ledger: Path
    seconds: float


async def charge(order: Order, line: str) -> None:
    with order.ledger.open("a") as ledger:
        print(line, file=ledger)
    await asyncio.sleep(order.seconds)


@worker(alias="tix.checkout")
async def checkout(run: Run, order: Order) -> None:
    for step in ("deposit", "rest"):
        await run.operation(step, charge, order, f"{run.name} {step}")
