"""A slow neuron slows those that feed it, and the database keeps to its size."""

import asyncio

import pytest
from notes import Note, Notebook
from pydantic import BaseModel

from brain import BrainError, Neuron, Refusal, Request, Retry, Shared, Synapse, handles

TIGHT = {"backlog_max": 20}


class Job(Synapse, alias="pressure.job"):
    splits: int = 0


class Done(Synapse, alias="pressure.done"): ...


class Check(Request[Done], alias="pressure.check"): ...


class Count(BaseModel):
    jobs: int = 0


class Slow(Neuron[Count], alias="pressure.slow", placement=Shared()):
    @handles
    async def work(self, job: Job) -> None:
        if self.name == "later":
            raise Retry(after="1d")
        await asyncio.sleep(0.2)
        self.state.jobs += 1
        if self.name == "asking":
            await self.ask(Feeder.at("asking"), Check())


class Feeder(Neuron[Count], alias="pressure.feeder", placement=Shared()):
    @handles
    async def feed(self, job: Job) -> None:
        await asyncio.sleep(0.02)
        self.send(Slow.at(self.name), job)

    @handles
    def check(self, _: Check) -> Done:
        return Done()


class Splitter(Neuron[Count], alias="pressure.splitter", placement=Shared()):
    @handles
    async def split(self, job: Job) -> None:
        await asyncio.sleep(0.05)
        self.state.jobs += 1
        for _ in range(2 if job.splits else 0):
            self.send(Splitter.at(str((int(self.name) + 1) % 2)), Job(splits=job.splits - 1))


def waiting(brain, target):
    return brain.sql("select count(*) from outbox where target = ?", [target])[0][0]


def test_pressure_reaches_from_a_slow_neuron_to_the_script(simulate):
    simulation = simulate(Slow, Feeder, settings=TIGHT)
    brain, longest = simulation.client(), 0
    began = simulation.now
    for _ in range(30):
        brain.get(Feeder, "a").send_many([Job()] * 10)
        simulation._driver.run(asyncio.sleep(0.2))
        longest = max(longest, waiting(brain, Slow.at("a")), waiting(brain, Feeder.at("a")))
    assert 20 < longest < 100
    assert (simulation.now - began).total_seconds() > 30
    brain.settle(timeout=600)
    assert brain.get(Slow, "a").state().jobs == 300


def test_a_script_that_has_waited_too_long_is_refused_with_nothing_sent(simulate):
    simulation = simulate(Slow, settings=TIGHT)
    slow = simulation.client().get(Slow, "a")
    slow.pause()
    slow.send_many([Job()] * 30)
    simulation.advance(3)
    with pytest.raises(Refusal, match=r"limit: pressure.slow/a has had too many"):
        slow.options(timeout=2).send(Job())
    slow.resume()
    slow.send(Job())
    simulation.advance()
    assert slow.state().jobs == 31


def test_a_full_neuron_holds_up_no_input_for_another(simulate):
    simulation = simulate(Slow, Feeder, settings=TIGHT)
    brain = simulation.client()
    brain.get(Slow, "a").pause()
    brain.get(Slow, "a").send_many([Job()] * 30)
    simulation.advance(3)
    brain.get(Slow, "b").options(timeout=0).send(Job())
    with pytest.raises(BrainError, match="still under way") as unsettled:
        brain.settle(timeout=0.01)
    assert isinstance(unsettled.value, TimeoutError)
    brain.settle()
    assert brain.get(Slow, "b").state().jobs == 1


def test_a_paused_neuron_lets_the_neurons_that_send_to_it_go_on(simulate):
    simulation = simulate(Slow, Feeder, settings=TIGHT)
    brain = simulation.client()
    brain.get(Feeder, "a").send_many([Job()] * 200)
    simulation._driver.run(asyncio.sleep(3))
    assert brain.status()["held"] == [Feeder.at("a")]
    brain.get(Slow, "a").pause()
    brain.settle()
    assert (waiting(brain, Feeder.at("a")), brain.status()["held"]) == (0, [])
    assert brain.get(Feeder, "a").ask(Check()) == Done()
    brain.get(Slow, "a").resume()
    brain.settle(timeout=600)
    assert brain.get(Slow, "a").state().jobs == 200


def test_settle_does_not_wait_for_a_neuron_that_is_held_behind_a_failing_one(simulate):
    simulation = simulate(Slow, Feeder, settings=TIGHT)
    brain = simulation.client()
    brain.get(Feeder, "later").send_many([Job()] * 200)
    brain.settle()
    assert waiting(brain, Feeder.at("later")) > 0


def test_a_cycle_of_full_neurons_drains(simulate):
    brain = simulate(Splitter, settings=TIGHT).client()
    brain.send_many((Splitter.at(name), Job(splits=7)) for name in "01")
    brain.settle(timeout=600)
    assert [brain.get(Splitter, name).state().jobs for name in "01"] == [255, 255]


def test_a_held_neuron_still_answers_the_one_that_it_waits_for(simulate):
    brain = simulate(Slow, Feeder, settings=TIGHT).client()
    brain.get(Feeder, "asking").send_many([Job()] * 100)
    brain.settle(timeout=600)
    assert brain.get(Slow, "asking").state().jobs == 100
    assert brain.sql("select count(*) from outgoing where alias = 'pressure.check'") == [(100,)]


class Sink(Neuron, alias="pressure.sink"):
    @handles
    def take(self, note: Note) -> None: ...


def test_the_size_budget_trims_the_oldest_entries_and_spares_a_type_that_keeps_all(simulate):
    keeping = {"notes.notebook": {"entries": "none", "size": "none"}}
    simulation = simulate(Sink, Notebook, settings={"database_size": "6MiB", "retention": keeping})
    brain = simulation.client()
    brain.get(Notebook, "kept").send(Note(text="first of all"))
    for _ in range(50):
        brain.send_many((Sink.at(str(name)), Note(text="x" * 1500)) for name in range(100))
        simulation.advance(11)
    size = brain.status()["size"]
    assert (size["bytes"] <= size["budget"], size["is_over"]) == (True, False)
    sequences = [entry.sequence for entry in brain.get(Sink, "0").incoming()]
    assert sequences == list(range(sequences[0], 51)) and 1 < sequences[0] < 48
    assert len(list(brain.get(Notebook, "kept").incoming())) == 1


def test_backlogs_of_more_than_a_page_are_handled_whole_and_in_order(simulate):
    simulation = simulate(Sink, settings={"placement": "shared"})
    brain = simulation.client()
    sizes = {"large": (40, 250_000), "long": (2500, 0), "short": (1, 0)}
    for name, (count, size) in sizes.items():
        brain.get(Sink, name).pause()
        brain.get(Sink, name).send_many(Note(text="x" * size, topic=str(n)) for n in range(count))
    simulation._database.reader.run_text("UPDATE _neurons SET halted = NULL")  # All at one moment.
    simulation.restart()
    brain.settle(timeout=0.5)  # Sooner than the hub would wake one that its host forgot.
    for name, (count, _) in sizes.items():
        topics = [int(entry.synapse.topic) for entry in brain.get(Sink, name).incoming(Note)]
        assert topics == list(range(count))
