"""A reader or a brain whose code is of another version gets the value or an error, and never a default."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel, create_model

from brain import (
    BrainError,
    ModuleError,
    Neuron,
    Pending,
    Refusal,
    Request,
    Synapse,
    capability,
    handles,
    upgrades,
)
from brain.contracts.core.outcomes import Outcome
from brain.kernel.api.signatures import signature_of

BERLIN = ZoneInfo("Europe/Berlin")


def release(*steps, name="dollars", amount=5, private=False, **more):
    """Its classes have the same aliases as every other release's."""

    def versioned(title, **options):
        return upgrades(*steps)(create_model(title, **options, **{name: (int, 0)}, **more))

    state, summary = versioned("State"), versioned("Summary")
    price = versioned("Price", __base__=Synapse, __cls_kwargs__={"alias": "versions.price"})

    class Quote(Request[price], alias="versions.quote"):
        refuse: bool = False

    class Desk(Neuron[state], alias="versions.desk", private=private):
        request = Quote

        @handles
        def quote(self, quote: Quote) -> price:
            setattr(self.state, name, getattr(self.state, name) + amount)
            if "due" in more:
                self.state.due = self.now.astimezone(BERLIN)
            if quote.refuse:
                raise Refusal("conflict", "No.", detail=price(**{name: amount}))
            return price(**{name: amount})

        @capability
        def summarise(self) -> summary:
            return summary(**{name: amount})

        @capability
        def echo(self, given: list[summary]) -> dict[str, summary | None]:
            setattr(self.state, name, getattr(given[0], name))
            return {"first": given[0], "none": None}

    Desk.summary = summary
    return Desk


def in_cents(fields):
    return {"cents": 100 * fields["dollars"]}


def scaled(fields):
    return {"dollars": 100 * fields["dollars"]}


def reads(simulate, running, make_reader):
    """Each read, by a client with the other release's classes."""
    brain = simulate(running).client()
    request_id = brain.fire("versions.quote", {}, "a")["request_id"]
    reader = make_reader()
    desk = brain.get(reader, "a")

    def detail():
        try:
            desk.ask(reader.request(refuse=True))
        except Refusal as refusal:
            return refusal.detail

    return [
        desk.state,
        detail,
        lambda: desk.ask(reader.request()),
        lambda: desk.call(reader.summarise),
        lambda: brain.outcome(request_id),
        lambda: next(desk.outgoing("versions.price")).synapse,
    ]


@pytest.mark.parametrize(("step", "name"), [(in_cents, "cents"), (scaled, "dollars")])
def test_a_newer_reader_upgrades_what_it_reads(simulate, step, name):
    found = reads(simulate, release(), lambda: release(step, name=name))
    assert [getattr(read(), name) for read in found] == [500] * 6


@pytest.mark.parametrize(
    ("steps", "name", "told"),
    [
        ([in_cents], "cents", "version 2"),
        ([scaled], "dollars", "version 2"),
        ([], "cents", "has cents, and no dollars"),
    ],
)
def test_an_older_reader_is_told_that_it_cannot_read(simulate, steps, name, told):
    for read in reads(simulate, release(*steps, name=name), release):
        with pytest.raises(BrainError, match=told):
            read()


def test_an_older_reader_passes_over_an_added_field(simulate):
    assert [read().dollars for read in reads(simulate, release(note=(str, "new")), release)] == [5] * 6


def test_a_stored_reply_is_upgraded_for_a_reader_with_no_class(simulate):
    simulation = simulate(release())
    desk = simulation.client().get("versions.desk/a").options(idempotency_key="once")
    assert desk.ask("versions.quote") == {"dollars": 5}
    simulation.restart(release(in_cents, name="cents"))
    assert desk.ask("versions.quote") == {"cents": 500}


def test_a_rollback_carries_added_fields_along(simulate):
    newer = release(due=(datetime | None, None))
    simulation = simulate(newer)
    brain = simulation.client()
    desk = brain.get(newer, "a")
    desk.ask("versions.quote")
    due = desk.state().due

    simulation.restart(release())
    for _ in range(2):
        desk.ask("versions.quote")
        with pytest.raises(Refusal):
            desk.ask("versions.quote", {"refuse": True})
    assert (desk.state().dollars, desk.state().due) == (15, due)
    simulation.restart(newer)
    assert (desk.state().dollars, desk.state().due, desk.state().due.tzinfo) == (15, due, BERLIN)


def test_waiting_input_does_not_lose_a_field_of_an_inner_model(simulate):
    def with_field(name):
        line = create_model("Line", **{name: (int, 0)})

        class Order(Synapse, alias="versions.order"):
            lines: list[line]

        class Count(BaseModel):
            total: int = 0

        class Shop(Neuron[Count], alias="versions.shop"):
            @handles(tries=1)
            def order(self, order: Order) -> None:
                self.state.total += getattr(order.lines[0], name)

        return Shop

    simulation = simulate(with_field("count"))
    shop = (brain := simulation.client()).get("versions.shop/a")
    shop.pause()
    shop.send("versions.order", {"lines": [{"count": 3}]})
    simulation.restart(with_field("amount"))
    shop.resume()
    brain.settle()
    assert "lines.0.count" in brain.sql("select last_error from dead_letters")[0][0]


@pytest.mark.parametrize("private", [False, True])
def test_a_type_with_neurons_cannot_change_its_privacy(simulate, private):
    class Other(Neuron, alias="versions.other"): ...

    simulation = simulate(release(private=private))
    desk = simulation.client().get("versions.desk/a")
    desk.ask("versions.quote")
    simulation.restart(Other)
    with pytest.raises(ModuleError, match=f"versions.desk has neurons with private={private}"):
        simulation.restart(release(private=not private))
    simulation.restart(release(private=private))
    assert desk.state() == {"dollars": 5}
    desk.delete()
    simulation.restart(release(private=not private))
    assert desk.ask("versions.quote") == {"dollars": 5}


def test_arguments_and_results_are_upgraded_inside_other_types(simulate):
    old, new = release(), release(scaled)
    simulation = simulate(old)
    desk = simulation.client().get(old, "a")
    desk.pause()
    with pytest.raises(Pending):
        desk.options(timeout=1).call(old.echo, [old.summary(dollars=5)])
    with pytest.raises(Refusal, match="version 2"):
        desk.call(new.echo, [new.summary(dollars=500)])

    simulation.restart(new)
    desk = simulation.client().get(new, "a")
    desk.resume()
    simulation.advance(1)
    assert desk.state().dollars == 500
    with pytest.raises(BrainError, match=r"took effect.*version 2"):
        desk.call(old.echo, [old.summary(dollars=7)])
    assert desk.state().dollars == 700
    answer = Outcome("handled", "", '{"result": {"first": {"dollars": 5}, "none": null}}', 1)
    assert signature_of(new.echo).result(answer) == {"first": new.summary(dollars=500), "none": None}
