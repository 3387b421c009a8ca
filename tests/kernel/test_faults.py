"""Three workloads under every simulated fault, and proof that they would notice a broken kernel."""

import asyncio
from collections import Counter
from random import Random
from typing import get_args

import pytest
from pydantic import BaseModel

from benchmarks.chaos import bank
from benchmarks.chaos.checker import check
from benchmarks.chaos.teller import Teller
from brain import Neuron, Request, Synapse, handles
from brain.kernel.store import schema
from brain.kernel.store.sql import upserting
from brain.kernel.store.turns import commit, deduplication
from brain.testing import Simulation
from brain.testing._faults import Fault

HOPS, TOKENS, STATIONS = 12, 3, 4
SETTINGS = {
    "defaults": {},
    "three-hosts": {"placement": "shared", "shared_actors_per_node": 3},
    "short-backlogs": {"backlog_max": 2},
}


@pytest.fixture(params=SETTINGS.values(), ids=SETTINGS)
def settings(request):
    return request.param


class Token(Synapse, alias="ring.token"):
    colour: int
    hop: int


class Passed(BaseModel):
    tokens: list[tuple[int, int]] = []


class Station(Neuron[Passed], alias="ring.station"):
    @handles
    def pass_on(self, token: Token) -> None:
        self.state.tokens.append((token.colour, token.hop))
        onward = Token(colour=token.colour, hop=token.hop + 1)
        if onward.hop == HOPS:
            return
        if token.colour == 0:
            self.send(Station.at(str(onward.hop % STATIONS)), onward, after=0.1)
        elif token.colour == 1 and self.envelope.source != self.id:
            self.state.tokens.pop()
            self.set_alarm("rest", token, after=0.05)
        else:
            self.send(Station.at(str(onward.hop % STATIONS)), onward)


class Counts(Synapse, alias="chain.counts"):
    counts: list[int]


class Pull(Request[Counts], alias="chain.pull"): ...


class Pulls(BaseModel):
    count: int = 0


class Link(Neuron[Pulls], alias="chain.link"):
    @handles
    async def pull(self, request: Pull) -> Counts:
        self.state.count += 1
        below = (await self.ask(Link.at(str(int(self.name) - 1)), request)).counts if int(self.name) else []
        return Counts(counts=[*below, self.state.count])


def run_bank(simulation):
    random = Random(simulation.seed)
    tellers = [Teller(name, random, bank.ACCOUNTS[:4]) for name in "abc"]

    async def work(teller):
        brain = simulation.async_client()
        for _ in range(6):
            await teller.serve(brain)

    async def together():
        await asyncio.gather(*map(work, tellers))

    asyncio.run(together())
    simulation.advance()
    return check(simulation.client().sql, tellers)


@pytest.mark.seeds(4)
def test_a_bank_keeps_its_money(simulate, settings):
    assert run_bank(simulate(bank, faults=True, settings=settings)) == []


@pytest.mark.seeds(4)
def test_a_ring_keeps_its_tokens(simulate, settings):
    simulation = simulate(Station, faults=True, settings=settings)
    brain = simulation.client()
    for colour in range(TOKENS):
        brain.get(Station, "0").send(Token(colour=colour, hop=0))
    while brain.sql("select 1 from outbox union all select 1 from alarms"):
        simulation.advance(2)
    for station in range(STATIONS):
        seen = brain.get(Station, str(station)).state().tokens
        for colour in range(TOKENS):
            assert [hop for each, hop in seen if each == colour] == list(range(station, HOPS, STATIONS))


@pytest.mark.seeds(4)
def test_a_chain_of_asks_moves_in_step(simulate, settings):
    top = simulate(Link, faults=True, settings=settings).client().get(Link, "3")
    for pull in range(1, 6):
        assert top.ask(Pull()).counts == [pull] * 4


def test_a_seed_replays_and_every_fault_fires():
    def story(seed):
        with Simulation(bank, seed=seed, faults=True) as simulation:
            run_bank(simulation)
            return simulation.faults_fired, simulation.client().sql("select * from incoming")

    stories = [story(seed) for seed in range(8)]
    assert [story(seed) for seed in range(3)] == stories[:3]
    assert len({str(each) for each in stories}) == 8
    assert set(sum((Counter(fired) for fired, _ in stories), Counter())) == set(get_args(Fault))


def dedupe_off(monkeypatch, simulation):
    monkeypatch.setattr(deduplication.Marks, "take", lambda *_: True)


def fencing_off(monkeypatch, simulation):
    """The revision is the fence, and a journal's unique places are its second guard."""
    blind = upserting(schema.neurons, lambda new: {name: new[name] for name in schema.neurons.c.keys()[2:]})
    monkeypatch.setattr(commit, "SAVE_NEURON", blind)
    simulation._database.reader.run_text("DROP INDEX one_entry_per_place")


@pytest.mark.parametrize(("plant", "breach"), [(dedupe_off, "was doubled"), (fencing_off, "add up to")])
def test_a_planted_bug_is_caught_and_its_seed_is_told(monkeypatch, plant, breach):
    with pytest.raises(AssertionError, match=r"Replay it with seed=\d+"):
        for seed in range(100):
            with Simulation(bank, seed=seed, faults=True) as simulation:
                plant(monkeypatch, simulation)
                assert not any(breach in each for each in run_bank(simulation))


class Tick(Request[Counts], alias="many.tick"):
    number: int


class Ticker(Neuron[Passed], alias="many.ticker"):
    @handles
    def tick(self, tick: Tick) -> Counts:
        self.state.tokens.append((0, tick.number))
        return Counts(counts=[len(self.state.tokens)])


def test_batches_that_are_under_way_side_by_side_keep_each_pairs_order(simulate, brain_seed):
    brain = simulate(Ticker, faults=True, settings={"placement": "shared"}).async_client()
    tickers = [brain.get(Ticker, str(name)) for name in range(60)]

    async def ask_all():
        for first in range(0, 12, 2):
            asks = [each.ask(Tick(number=first + step)) for step in range(2) for each in tickers]
            counts = [reply.counts[0] for reply in await asyncio.gather(*asks)]
            assert counts == [first + 1] * 60 + [first + 2] * 60
        return [(await each.state()).tokens for each in tickers]

    assert asyncio.run(ask_all()) == [[(0, number) for number in range(12)]] * 60
