from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from itertools import islice
from random import Random

import pytest
from bookings import Booking, Cancel, Change, Class, Office, Seat, Wish
from pydantic import BaseModel

from brain import ModuleError, Neuron, Refusal, handles


def names(matches):
    return [match.name for match in matches]


def put(brain, name, cls=Booking, scope="private", **fields):
    brain.get(cls, name, scope=scope).send(Change(fields=fields))


@pytest.mark.seeds(3)
def test_it_finds_what_the_states_say_under_faults(simulate, brain_seed):
    brain, random = simulate(Booking, Office, faults=True).client(), Random(brain_seed)
    for _ in range(150):
        name = str(random.randrange(25))
        if random.random() < 0.1:
            brain.get(Booking, name).send(Cancel())
        else:
            put(brain, name, status=random.choice(["held", "paid", "refused"]), show=random.randrange(3))
    brain.settle(3600)
    states = {
        n.partition("/")[2]: brain.get(Booking, n.partition("/")[2]).state()
        for n in brain.neuron_ids(Booking)
    }
    assert len(states) > 15
    for where in ({}, {"status": "held"}, {"status": "new"}, {"show": 1}, {"status": "paid", "show": 2}):
        wanted = {n: s for n, s in states.items() if all(getattr(s, k) == v for k, v in where.items())}
        assert [(match.name, match.state) for match in brain.find(Booking, **where)] == sorted(wanted.items())


def test_pages_have_each_match_once_however_rare(simulate):
    brain = simulate(Booking, Office).client()
    brain.send_many(
        (Booking.at(f"{n:04}"), Change(fields={"status": "held", "show": n % 2, "price": n % 699}))
        for n in range(1400)
    )
    brain.settle()
    assert names(brain.find(Booking, status="held")) == [f"{n:04}" for n in range(1400)]
    assert names(brain.find("tix.booking", status="held", show=1, price=0)) == ["0699"]
    assert names(islice(brain.find(Booking, show=0).after("tix.booking/0100"), 2)) == ["0102", "0104"]


def test_equal_values_match_however_they_are_written(simulate):
    brain, due = simulate(Booking, Office).client(), datetime(2030, 1, 1, 12, tzinfo=UTC)
    put(brain, "a", price="1.50", kind="first", due=due.isoformat(), status="é" * 5000)
    put(brain, "b", price="100")
    brain.settle()
    elsewhere = due.astimezone(timezone(timedelta(hours=2)))
    for where in (
        {"price": 1.5},
        {"price": Decimal("1.500")},
        {"kind": Class.FIRST},
        {"kind": "first"},
        {"due": elsewhere},
        {"due": "2030-01-01 12:00"},
        {"status": "é" * 5000},
    ):
        assert names(brain.find(Booking, **where)) == ["a"], where
    assert names(brain.find(Booking, due="0001-01-01T00:00+05:00")) == []
    with pytest.raises(Refusal, match="surrogate"):
        brain._read("find", "tix.booking", '{"status": "\\ud800"}', None, 1)
    assert names(brain.find(Booking, due=None)) == names(brain.find(Booking, price=Decimal("1e2"))) == ["b"]


def test_a_member_finds_only_their_own_and_the_shared(simulate):
    simulation = simulate(Wish)
    ann, bob = simulation.client("ann"), simulation.client("bob", role="viewer")
    put(ann, "anns", Wish, status="held")
    put(bob, "bobs", Wish, status="held")
    put(ann, "ours", Wish, "workspace", status="held")
    ann.settle()
    assert names(ann.find(Wish, status="held")) == ["anns", "ours"]
    assert names(bob.find(Wish).after("tix.wish/")) == ["bobs", "ours"]
    assert names(simulation.client().find(Wish, status="held")) == ["ours"]


def test_what_cannot_be_found_is_refused_with_the_fix(simulate):
    brain = simulate(Booking, Office).client()
    for cls, where, told in (
        (Booking, {"note": "x"}, "no index on 'note'"),
        (Booking, {"stauts": "x"}, "Did you mean status"),
        (Booking, {"show": "many"}, "show cannot be 'many'"),
        (Booking, {"status": ["a", "b"]}, "Give one value"),
        (Office, {}, "has no indexes"),
    ):
        with pytest.raises(Refusal, match=told):
            list(brain.find(cls, **where))


def test_an_index_that_is_added_covers_the_stored_states_as_the_new_class_reads_them(simulate):
    class Earlier(BaseModel):
        status: str = "new"

    class Plain(Neuron[Earlier], alias="tix.wish"):
        @handles
        def change(self, change: Change) -> None:
            self.state = Earlier(**change.fields)

    class Indexed(Neuron[Seat], alias="tix.wish", indexes=["status", "show"]):
        @handles
        def change(self, change: Change) -> None:
            self.state = Seat(**change.fields)

    simulation = simulate(Plain)
    brain = simulation.client()
    put(brain, "a", Plain, status="held")
    brain.settle()
    simulation.restart(Indexed)
    assert names(brain.find(Indexed, status="held", show=0)) == ["a"]
    simulation.restart(Plain)
    put(brain, "a", Plain, status="paid")
    brain.settle()
    simulation.restart(Indexed)
    assert (names(brain.find(Indexed, status="held")), names(brain.find(Indexed, status="paid"))) == (
        [],
        ["a"],
    )


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"indexes": ["stat"]}, "no field 'stat' to index"),
        ({"indexes": "status"}, "must be a list"),
        ({"indexes": ["tags"]}, "must store one"),
        ({"expires": "soon"}, "expires is 'soon'"),
        ({"expires": 0}, "erase"),
        ({"history": "all"}, "history must be"),
    ],
)
def test_a_wrong_declaration_stops_the_start(simulate, options, told):
    class Tagged(Seat):
        tags: tuple[str, ...] = ()

    class Wrong(Neuron[Tagged], alias="tix.wrong", **options): ...

    with pytest.raises(ModuleError, match=told):
        simulate(Wrong)
