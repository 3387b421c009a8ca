"""A connection that starts at the earliest gets what is retained and then what is live, in order."""

import asyncio

import pytest
from pydantic import BaseModel

from brain import Connection, Module, ModuleError, Neuron, Shared, Synapse, handles
from brain.kernel.store.journals import catch_ups


class Tick(Synapse, alias="early.tick"):
    number: int
    last: int


class Clock(Neuron, alias="early.clock", placement=Shared()):
    @handles(emits=[Tick])
    def tick(self, tick: Tick) -> None:
        self.emit(tick)
        if tick.number < tick.last:
            self.set_alarm("next", Tick(number=tick.number + 1, last=tick.last), after=0.003)


class Seen(BaseModel):
    numbers: list[int] = []


class Watcher(Neuron[Seen], alias="early.watcher", placement=Shared()):
    @handles
    def see(self, tick: Tick) -> None:
        self.state.numbers.append(tick.number)


def seen(brain, name):
    return brain.get(Watcher, name).state().numbers


def tick(brain, first, last, name="a"):
    brain.get(Clock, name).send(Tick(number=first, last=last))


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    monkeypatch.setattr(catch_ups, "_PAGE_END", catch_ups.Statement(catch_ups._PAGE_END._clause.offset(15)))


@pytest.mark.seeds(3)
def test_no_gap_and_no_repeat_while_the_sources_go_on(simulate):
    simulation = simulate(Clock, Watcher, faults=True)
    brain = simulation.client()
    for name in "ab":
        tick(brain, 0, 150, name)
    while brain.sql("select count(*) from outgoing where alias = 'early.tick'")[0][0] < 40:
        brain.get(Clock, "a").tally()
        simulation._driver.run(asyncio.sleep(0.02))
    brain.connect("early.clock/*", Tick, "early.watcher/{name}", start="earliest")
    simulation.advance(hours=1)
    assert seen(brain, "a") == seen(brain, "b") == list(range(151))


def test_trimming_waits_for_it(simulate):
    simulation = simulate(Clock, Watcher, settings={"retention": {"early.clock": {"entries": 100}}})
    brain = simulation.client()
    tick(brain, 0, 199)
    simulation.advance(10)
    brain.get(
        Watcher, "w"
    ).pause()  # So each page takes a second, in which the source emits far more than 100.
    brain.connect(Clock.at("a"), Tick, Watcher.at("w"), start="earliest")
    tick(brain, 200, 700)
    simulation.advance(300)
    brain.get(Watcher, "w").resume()
    brain.settle()
    tick(brain, 701, 701)
    simulation.advance(30)
    assert seen(brain, "w") == list(range(100, 702))
    assert brain.get(Clock, "a").tally()["retained_count"] == 100


def test_connecting_again_repeats_nothing_and_after_a_disconnect_starts_over(simulate):
    simulation = simulate(Clock, Watcher)
    brain = simulation.client()
    for number in range(3):
        tick(brain, number, number)
        connected = brain.connect(Clock.at("a"), Tick, Watcher.at("w"), start="earliest")
        brain.settle()
    assert (seen(brain, "w"), connected.start) == ([0, 1, 2], "earliest")
    brain.disconnect(connected.connection_id)
    brain.connect(Clock.at("a"), Tick, Watcher.at("w"), start="earliest")
    brain.settle()
    assert seen(brain, "w") == [0, 1, 2] * 2


def test_a_declared_one_starts_at_the_earliest_only_if_it_is_new(simulate):
    def wiring(**starts):
        return Module(
            "wiring",
            connections=[Connection(Clock.at("a"), Tick, Watcher.at(n), start=s) for n, s in starts.items()],
        )

    simulation = simulate(Clock, Watcher, wiring(old="now"))
    brain = simulation.client()
    for number in range(3):
        tick(brain, number, number)
        brain.settle()
        simulation.restart(Clock, Watcher, wiring(old="earliest", new="earliest"))
    brain.settle()
    assert seen(brain, "old") == seen(brain, "new") == [0, 1, 2]
    with pytest.raises(ModuleError, match="start is"):
        simulation.restart(Clock, Watcher, wiring(new="first"))


def test_it_gives_a_member_nothing_of_anothers_private_neuron(simulate):
    class Private(Clock, alias="early.private", private=True): ...

    simulation = simulate(Private, Watcher)
    for number, member in enumerate(("ann", "bob")):
        simulation.client(member).get(Private, "a").send(Tick(number=number, last=0))
    simulation.advance(1)
    simulation.client("bob").connect("early.private/*", Tick, Watcher.at("w"), start="earliest")
    simulation.advance(1)
    assert seen(simulation.client(), "w") == [1]


def test_one_that_is_live_already_says_that_it_goes_on_from_now(simulate):
    brain = simulate(Clock, Watcher).client()
    ends = Clock.at("a"), Tick, Watcher.at("w")
    assert brain.connect(*ends).warnings == ()
    assert "disconnect it first" in brain.connect(*ends, start="earliest").warnings[0]
