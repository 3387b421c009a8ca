"""Input that a handler cannot take, and what a person can do about it."""

import asyncio

import pytest
from notes import Note, Notebook, Pages, Read, Write

from brain import HandlerFailed, Neuron, Pending, Refusal, Shared, handles

is_mended = False


class Fragile(Neuron[Pages], alias="poison.fragile", placement=Shared()):
    @handles(tries=2, timeout=1)
    async def note(self, note: Note) -> None:
        self.state.texts.append(note.text)
        if note.text == "hang" and not is_mended:
            await asyncio.Event().wait()
        if note.text == "garble":
            raise ValueError("NUL \0 and a lone \udc80")


@pytest.fixture
def simulation(simulate):
    return simulate(Notebook, Fragile)


@pytest.fixture
def brain(simulation):
    return simulation.client()


def test_an_exception_whose_text_cannot_be_stored_harms_no_other_turn_of_its_commit(simulation, brain):
    brain.send_many((Fragile.at(str(name)), Note(text="garble" if name == 5 else "")) for name in range(10))
    simulation.advance(5)
    assert brain.sql("select target, tries, last_error from dead_letters") == [
        ("poison.fragile/5", 2, "ValueError: NUL \\x00 and a lone \\udc80")
    ]
    assert brain.sql("select outcome, count(*) from incoming group by 1 order by 1") == [
        ("abandoned", 1),
        ("handled", 9),
    ]
    assert "NUL" in brain.sql("select error from incoming where outcome = 'abandoned'")[0][0]


def test_a_dead_letter_is_redriven_under_its_identity_or_discarded(simulation, brain, monkeypatch):
    fragile = brain.get(Fragile, "f")
    first, _, _ = (fragile.send(Note(text=text)) for text in ("hang", "hang", "fine"))
    simulation.advance(10)
    assert fragile.state().texts == ["fine"]
    (redriven,), (discarded,) = brain.sql("select delivery from dead_letters order by at")

    monkeypatch.setitem(globals(), "is_mended", True)
    brain.redrive(redriven)
    brain.discard(discarded)
    brain.settle()
    assert fragile.state().texts == ["fine", "hang"]
    assert [entry.outcome for entry in fragile.incoming() if entry.synapse_id == first] == [
        "abandoned",
        "handled",
    ]
    assert brain.sql("select * from dead_letters") == []
    with pytest.raises(Refusal, match="not_found"):
        brain.redrive(redriven)


def test_a_builder_may_not_touch_what_is_shared(simulation, brain):
    with pytest.raises(HandlerFailed):
        brain.get(Notebook, "a").ask(Write(text="fail"))
    builder = simulation.client("builder")
    with pytest.raises(Refusal, match="forbidden"):
        builder.redrive(brain.sql("select delivery from dead_letters")[0][0])
    with pytest.raises(Refusal, match="forbidden"):
        builder.get(Notebook, "a").delete()


def test_a_paused_neuron_keeps_its_input_across_a_restart(simulation, brain):
    book = brain.get(Notebook, "a")
    book.ask(Write(text="one"))
    book.pause()
    book.send(Note(text="two"))
    with pytest.raises(Pending) as caught:
        book.options(timeout=5).ask(Write(text="three"))
    simulation.restart()
    simulation.advance(60)
    assert book.state().texts == ["one"]
    assert brain.status()["halted"] == [{"neuron": book.id, "halted": "paused", "reason": None}]
    book.resume()
    assert brain.outcome(caught.value.request_id).texts == ["one", "two", "three"]


def test_a_deleted_neuron_starts_anew_and_its_numbers_go_on(brain):
    book = brain.get(Notebook, "a")
    book.ask(Write(text="secret"))
    book.delete()
    assert brain.sql("select * from neurons") == brain.sql("select * from outgoing") == []
    assert book.ask(Read()).texts == []
    assert [(entry.sequence, entry.alias) for entry in book.incoming()] == [
        (2, "db.delete"),
        (3, "notes.read"),
    ]
    with pytest.raises(Refusal, match="not_found"):
        brain.get(Notebook, "never").delete()


@pytest.mark.seeds(3)
def test_pausing_under_faults_loses_and_doubles_nothing(simulate):
    simulation = simulate(Notebook, faults=True)
    book = simulation.client().get(Notebook, "a")
    for number in range(12):
        book.send(Note(text=str(number)))
        book.resume() if number % 2 else book.pause()
    assert book.ask(Read()).texts == [str(number) for number in range(12)]
