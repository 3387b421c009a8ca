"""`state(at=)` against the states that handlers really left."""

from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest
from notes import Note, Notebook
from pydantic import BaseModel

from brain import Neuron, Refusal, Retry, Shared, Synapse, handles
from brain.kernel.store.history import undo

# By neuron and synapse id. A turn that runs again replaces what its discarded run has put here.
HELD = {}


class Step(Synapse, alias="past.step"):
    seed: int


class Many(Synapse, alias="past.many"):
    seed: int


class Data(BaseModel):
    count: int = 0
    words: list[str] = []
    by_name: dict[str, float] = {}
    at: datetime | None = None


def stir(state, random):
    for _ in range(random.choice([0, 1, 1, 4])):
        match random.randrange(7):
            case 0:
                state.count += random.randrange(1000)
            case 1 | 2:
                state.words.append("".join(random.choices('aé😀"\n', k=random.choice([3, 90]))))
            case 3:
                del state.words[: random.choice([1, 1, 1, 100])]
            case 4 | 5:
                state.by_name[str(random.randrange(30))] = random.random()
            case 6:
                state.at = random.choice([None, datetime(2030, 1, 1, tzinfo=ZoneInfo("Asia/Tokyo"))])


class Stirred(Neuron[Data], alias="past.stirred", placement=Shared()):
    @handles(tries=2, sends=[Note])
    async def step(self, step: Step) -> None:
        stir(self.state, Random(step.seed))
        if step.seed % 11 == 0:
            raise Refusal("conflict", "No.")
        if step.seed % 29 == 0:
            raise RuntimeError
        if step.seed % 5 == 0:
            await self.call(Notebook.at("n"), Notebook.repeat, "x", 0)
            self.state.count += 1
        HELD[self.id, self.envelope.synapse_id] = self.state.model_copy(deep=True)

    @handles(batch=4)
    def many(self, batch: list[Many]) -> None:
        for each in batch:
            stir(self.state, Random(each.seed))
        for each in batch:
            HELD[self.id, each.seed] = self.state.model_copy(deep=True)


@pytest.mark.seeds(6)
def test_it_equals_the_state_that_was_held_at_each_entry(simulate, brain_seed, monkeypatch):
    monkeypatch.setattr(undo, "TURNS_PER_SNAPSHOT", 17)
    HELD.clear()
    simulation = simulate(
        Stirred, Notebook, faults=True, settings={"retention": {"past.stirred": {"entries": 60}}}
    )
    brain, random, checked = simulation.client(), Random(brain_seed), 0
    handles = [brain.get(Stirred, name) for name in "ab"]
    expected = {handle.id: {0: Data()} for handle in handles}
    for _ in range(12):
        for handle in handles:
            kind = random.choice([Step, Step, Many])
            handle.send_many([kind(seed=random.getrandbits(40)) for _ in range(random.randrange(1, 16))])
            if random.random() < 0.2:
                handle.pause()
                handle.resume()
        simulation.advance(60)
        for handle in handles:
            states, entries = expected[handle.id], list(handle.incoming())
            for entry in entries:
                key = handle.id, entry.body["seed"] if entry.alias == "past.many" else entry.synapse_id
                is_turn = entry.alias.startswith("past.") and entry.outcome == "handled"
                states.setdefault(entry.sequence, HELD[key] if is_turn else states.get(entry.sequence - 1))
            for entry in random.sample(entries, min(len(entries), 12)):
                found = handle.state(at=entry.sequence)
                assert (found, found.at and str(found.at.tzinfo)) == (
                    states[entry.sequence],
                    found.at and "Asia/Tokyo",
                )
                last = max(each.sequence for each in entries if each.at <= entry.at)
                assert handle.state(at=entry.at) == states[last]
                checked += 1
    assert checked > 200 and simulation.faults_fired
    for handle in handles:
        entries = list(handle.incoming())
        assert [handle.state(at=e.sequence) for e in entries] == [
            expected[handle.id][e.sequence] for e in entries
        ]
        assert entries[0].sequence > 2
        for gone in (entries[0].sequence - 2, entries[0].at - timedelta(seconds=1)):
            with pytest.raises(Refusal, match="is not known"):
                handle.state(at=gone)


def test_a_state_is_given_as_it_was_stored_across_a_change_of_code(simulate):
    class Wider(Data):
        extra: str = "default"

    class Later(Neuron[Wider], alias="past.stirred"):
        @handles
        def step(self, step: Step) -> None:
            if self.now + timedelta(seconds=1) > simulation.now:
                raise Retry(2)  # Its commit saves the row, which has been upgraded, with no entry.
            self.state.extra = "set"

    simulation = simulate(Stirred, Notebook)
    handle = simulation.client().get("past.stirred/a")
    handle.send(Step(seed=1))
    simulation.advance(1)
    first = handle.state()
    simulation.restart(Later)
    handle.send(Step(seed=2))
    simulation.advance(5)
    assert (handle.state(at=1), handle.state(at=2)) == (first, first | {"extra": "set"})


def test_what_cannot_be_known_is_said(simulate):
    class Forgetful(Notebook, alias="notes.forgetful", history=False): ...

    simulation = simulate(Notebook, Forgetful)
    brain, began = simulation.client(), simulation.now
    book, forgetful = brain.get(Notebook, "a"), brain.get(Forgetful, "a")
    for handle in (book, forgetful):
        handle.send_many([Note(text="a"), Note(text="b")])
    simulation.advance(1)
    assert forgetful.state(at=2).texts == book.state(at=simulation.now.isoformat()).texts == ["a", "b"]
    for handle, at, told in (
        (book, 3, "They run from 1 to 2"),
        (book, 0, "no incoming entry 0"),
        (book, True, "not the sequence"),
        (book, began, "first turn only at"),
        (book, simulation.now + timedelta(hours=2), "in the future"),
        (book, datetime(2026, 1, 1), "time zone"),
        (book, "yesterday", "Write it like"),
        (brain.get(Notebook, "nobody"), 1, "has had no turn"),
        (forgetful, 1, "is not known"),
    ):
        with pytest.raises(Refusal, match=told):
            handle.state(at=at)


def test_a_large_state_costs_its_changes_and_not_its_size(simulate):
    brain = simulate(Notebook).client()
    book = brain.get(Notebook, "a")
    book.send_many([Note(text=f"{number:0100}") for number in range(1200)])
    brain.settle()
    assert brain.sql("select sum(length(undo)) from _entries")[0][0] < 200_000
    assert [len(book.state(at=sequence).texts) for sequence in (1, 999, 1000, 1001)] == [1, 999, 1000, 1001]
