"""Neurons that have a read-only handler beside one that writes."""

from pydantic import BaseModel

from benchmarks.counters import Counter, Total
from brain import Neuron, Request, Synapse, handles


class ReadTotal(Request[Total], alias="bench.read-total"): ...


class ReadableCounter(Counter, alias="bench.readable-counter"):
    @handles(read_only=True)
    def read(self, request: ReadTotal) -> Total:
        return Total(total=self.state.total)


class Product(BaseModel):
    name: str
    stock: int


class Products(BaseModel):
    rows: list[Product] = []


class AddProducts(Synapse, alias="bench.add-products"):
    count: int


class Restock(Request[Total], alias="bench.restock"):
    row: int


class ReadStock(Request[Total], alias="bench.read-stock"):
    row: int


class Inventory(Neuron[Products], alias="bench.inventory"):
    @handles
    def add_products(self, add: AddProducts) -> None:
        self.state.rows = [Product(name=f"product-{row}", stock=row) for row in range(add.count)]

    @handles
    def restock(self, request: Restock) -> Total:
        product = self.state.rows[request.row]
        product.stock += 1
        return Total(total=product.stock)

    @handles(read_only=True)
    def read(self, request: ReadStock) -> Total:
        return Total(total=self.state.rows[request.row].stock)
