"""Code changes while data and messages stay."""

import pytest
from pydantic import BaseModel, ConfigDict

from brain import DurableList, DurableMap, Neuron, Refusal, Replied, Request, Synapse, handles, upgrades


def rename(old, new):
    return lambda fields: {new if name == old else name: value for name, value in fields.items()}


def without(gone):
    return lambda fields: {name: value for name, value in fields.items() if name != gone}


class Quote(Synapse, alias="change.quote"):
    cents: int


class Add(Request[Quote], alias="change.add"):
    item: str
    coupon: str = ""


class Forward(Synapse, alias="change.forward"): ...


class Line(BaseModel):
    count: int = 0


class Basket(BaseModel):
    items: list[str] = []
    note: str = "keep me"


class Cart(Neuron[Basket], alias="change.cart"):
    lines: DurableMap[str, Line]

    @handles
    def add(self, add: Add) -> Quote:
        self.state.items.append(add.item)
        self.lines.setdefault(add.item, Line()).count += 1
        return Quote(cents=100)

    @handles
    def forward(self, _: Forward) -> None:
        self.send(Cart.at("other"), Add(item="forwarded"))
        self.send(self.id, Add(item="delayed"), after=3600)


@upgrades(rename("cents", "price"))
class NewQuote(Synapse, alias="change.quote"):
    price: int


@upgrades(rename("item", "product"), without("coupon"))
class NewAdd(Request[NewQuote], alias="change.add"):
    product: str
    amount: int = 1


@upgrades(rename("count", "amount"))
class NewLine(BaseModel):
    amount: int = 0


@upgrades(rename("items", "products"), without("note"))
class NewBasket(BaseModel):
    products: list[str] = []
    quoted: list[str] = []


class NewCart(Neuron[NewBasket], alias="change.cart"):
    lines: DurableMap[str, NewLine]

    @handles
    def add(self, add: NewAdd) -> NewQuote:
        self.state.products.append(add.product)
        self.lines.setdefault(add.product, NewLine()).amount += add.amount
        return NewQuote(price=self.lines[add.product].amount)

    @handles
    def quoted(self, replied: Replied[NewAdd]) -> None:
        self.state.quoted.append(f"{replied.original.product} {replied.reply.price}")


def cart_with(state, line=Line):
    class Changed(Neuron[state], alias="change.cart"):
        lines: DurableMap[str, line]

        @handles
        def add(self, add: Add) -> Quote:
            self.lines.get(add.item)
            return Quote(cents=1)

    return Changed


def test_fields_are_added_renamed_and_removed_with_messages_in_flight(simulate):
    simulation = simulate(Cart)
    brain = simulation.client()
    cart = brain.get("change.cart/a")
    cart.ask(Add(item="tea"))
    brain.get("change.cart/other").pause()
    cart.send(Forward())
    brain.settle()
    cart.pause()
    cart.send(Add(item="tea", coupon="old"))
    brain.get("change.cart/other").resume()
    brain.settle()

    simulation.restart(NewCart)
    cart.resume()
    cart.send(Add(item="from an old script"))
    simulation.advance(hours=2)
    assert cart.ask(NewAdd(product="tea", amount=10)).price == 12
    assert cart.state() == {
        "products": ["tea", "tea", "from an old script", "delayed", "tea"],
        "quoted": ["forwarded 100", "delayed 1"],
    }
    assert next(cart.incoming(NewAdd)).synapse == NewAdd(product="tea")
    assert brain.sql("select * from dead_letters") == []


class Shrunk(BaseModel):
    items: list[str] = []


class Relabelled(Shrunk):
    remark: str = ""


class Retyped(Basket):
    note: int = 0


class Renamed(BaseModel):
    amount: int = 0


@upgrades(lambda fields: fields["missing"])
class BadlyUpgraded(Basket): ...


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        (cart_with(Relabelled), "no field note"),
        (cart_with(Retyped), "note: Input should be a valid integer"),
        (cart_with(BadlyUpgraded), "raised KeyError"),
        (cart_with(Basket, Renamed), "lines['tea'] does not fit its class, which has no field count"),
    ],
)
def test_data_that_no_longer_fits_parks_its_neuron_and_is_never_overwritten(simulate, changed, reason):
    simulation = simulate(Cart)
    brain = simulation.client()
    cart = brain.get("change.cart/a")
    cart.ask(Add(item="tea"))
    stored = brain.sql("select state, value from neurons join items using (neuron)")

    simulation.restart(changed)
    cart.send(Add(item="tea"))
    simulation.advance(60)
    assert brain.get("change.cart/new").ask(Add(item="tea")).cents == 1
    (parked,) = brain.status()["halted"]
    assert (parked["neuron"], parked["halted"]) == (cart.id, "parked")
    assert reason in parked["reason"]
    assert brain.sql("select state, value from neurons join items using (neuron)") == stored

    simulation.restart(Cart)
    brain.settle()
    assert cart.state() == {"items": ["tea", "tea"], "note": "keep me"}


def test_a_model_may_say_that_it_drops_what_it_does_not_know(simulate):
    class Lenient(Shrunk):
        model_config = ConfigDict(extra="ignore")

    simulation = simulate(Cart)
    cart = simulation.client().get("change.cart/a")
    cart.ask(Add(item="tea"))
    simulation.restart(cart_with(Lenient))
    assert cart.ask(Add(item="tea")).cents == 1


def test_older_code_touches_neither_newer_state_nor_a_newer_synapse(simulate):
    simulation = simulate(NewCart)
    cart = simulation.client().get("change.cart/a")
    cart.ask(NewAdd(product="tea"))
    simulation.restart(Cart)
    with pytest.raises(Refusal, match="version 3, and this code knows only up to 1"):
        cart.send(NewAdd(product="tea"))
    with pytest.raises(Refusal, match="version 3"):
        cart.state()


def test_a_removed_module_keeps_its_data_and_its_waiting_input(simulate):
    class Other(Neuron, alias="change.other"): ...

    simulation = simulate(Cart, settings={"retention": {"*": {"age": "1d"}}})
    brain = simulation.client()
    brain.get("change.cart/a").send(Forward())
    brain.settle()
    simulation.restart(Other)
    simulation.advance(days=2)
    assert brain.sql("select count(*) from incoming where alias = 'change.forward'") == [(1,)]
    simulation.restart(Cart)
    brain.settle()
    assert brain.get("change.cart/a").state()["items"] == ["delayed"]


def test_a_collection_that_its_class_has_lost_parks_the_neuron_until_it_is_cleared(simulate):
    class Renamed(Neuron[Basket], alias="change.cart"):
        rows: DurableMap[str, Line]

        @handles
        def forward(self, _: Forward) -> None:
            self.state.note = f"{len(self.rows)} rows"

    class Listed(Renamed, alias="change.cart"):
        lines: DurableList[Line]

    class Moving(Renamed, alias="change.cart"):
        lines: DurableMap[str, Line]

        @handles
        def forward(self, _: Forward) -> None:
            self.rows.update(self.lines)
            self.lines.clear()

    simulation = simulate(Cart)
    brain = simulation.client()
    cart = brain.get("change.cart/a")
    cart.ask(Add(item="tea"))
    cart.pause()
    cart.send(Forward())
    for changed in (Renamed, Listed):
        simulation.restart(changed)
        cart.resume()
        brain.settle()
        told = "no collection lines: DurableMap[str, ...], which holds 1 values. Declare it until"
        assert told in brain.sql("select reason from neurons")[0][0]
    simulation.restart(Moving)
    brain.settle()
    simulation.restart(Renamed)
    cart.send(Forward())
    brain.settle()
    assert cart.state()["note"] == "1 rows"


def test_an_outer_class_may_say_that_it_needs_no_upgrade_of_an_inner_one(simulate):
    @upgrades()
    class Fresh(BaseModel):
        lines: list[NewLine] = []

    assert simulate(cart_with(Fresh)).client().get("change.cart/a").ask(Add(item="tea")).cents == 1


def test_input_whose_handler_sends_to_a_type_that_is_not_running_is_kept(simulate):
    class Porter(Neuron, alias="change.porter"):
        @handles
        def forward(self, _: Forward) -> None:
            self.send(Cart.at("a"), Add(item="kept"))

    simulation = simulate(Porter)
    brain = simulation.client()
    brain.get(Porter, "a").send(Forward())
    simulation.advance("2m")
    ((delivery, error),) = brain.sql("select delivery, last_error from dead_letters")
    assert "no neuron type 'change.cart'" in error
    simulation.restart(Porter, Cart)
    brain.redrive(delivery)
    brain.settle()
    assert brain.get(Cart, "a").state().items == ["kept"]
