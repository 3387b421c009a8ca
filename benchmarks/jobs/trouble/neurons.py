"""The bystanders, and the neurons that make trouble. Those that only help are shared, and need no actor."""

import asyncio
import time
from datetime import timedelta

from pydantic import BaseModel

from benchmarks.counters import Add, Count, Counter, Total
from brain import Neuron, Own, Request, Shared, Synapse, handles

_CART_LINES = 9000  # About 500 KB as JSON.
_FAR_OFF = timedelta(days=1)


class Bystander(Counter, alias="trouble.bystander"): ...


class SharedBystander(Counter, alias="trouble.shared-bystander", placement=Shared()): ...


class AutoCounter(Counter, alias="trouble.auto-counter"): ...


class OwnCounter(Counter, alias="trouble.own-counter", placement=Own()): ...


class SharedCounter(Counter, alias="trouble.shared-counter", placement=Shared()): ...


class Fill(Synapse, alias="trouble.fill"): ...


class Line(BaseModel):
    sku: str
    cents: int


class Lines(BaseModel):
    total: int = 0
    lines: list[Line] = []


class Cart(Neuron[Lines], alias="trouble.cart"):
    @handles
    def fill(self, _: Fill) -> None:
        self.state.lines = [Line(sku=f"sku-{number:026}", cents=number) for number in range(_CART_LINES)]

    @handles
    def add(self, add: Add) -> None:
        self.state.total += add.amount


class Failing(Neuron, alias="trouble.failing"):
    @handles
    def add(self, _: Add) -> None:
        raise ConnectionError("The payment service is down.")


class Slow(Neuron[Count], alias="trouble.slow"):
    @handles
    async def add(self, add: Add) -> None:
        await asyncio.sleep(0.1)
        self.state.total += add.amount


class Blocking(Neuron[Count], alias="trouble.blocking"):
    @handles
    def add(self, add: Add) -> None:
        time.sleep(0.05)
        self.state.total += add.amount


class Produce(Synapse, alias="trouble.produce"):
    target: str
    count: int
    is_delayed: bool = False


class Record(Request[Total], alias="trouble.record"):
    entries: int


class SetAlarms(Synapse, alias="trouble.set-alarms"):
    count: int


class Producer(Counter, alias="trouble.producer"):
    @handles(sends=[Add])
    def produce(self, produce: Produce) -> None:
        for _ in range(produce.count):
            self.send(produce.target, Add(), _FAR_OFF if produce.is_delayed else None)

    @handles(emits=[Total])
    def record(self, record: Record) -> Total:
        for number in range(record.entries):
            self.emit(Total(total=number))
        return Total(total=record.entries)

    @handles
    def set_alarms(self, alarms: SetAlarms) -> None:
        for number in range(alarms.count):
            self.set_alarm(str(number), Add(), after=_FAR_OFF)


class SharedProducer(Producer, alias="trouble.shared-producer", placement=Shared()): ...
