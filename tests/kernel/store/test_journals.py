import asyncio

import pytest
from notes import Archive, Note, Notebook, Noted, Write

from brain import Neuron, Refusal, Synapse, capability, handles


def keeping(**bounds):
    return {"retention": {"notes.notebook": bounds}}


def fill(brain, count, text="x"):
    book = brain.get(Notebook, "a")
    book.send_many(Note(text=text) for _ in range(count))
    brain.settle()
    return book


def test_cursors_page_with_no_gap_or_repeat(simulate):
    class Tick(Synapse, alias="journals.tick"): ...

    class Sink(Neuron, alias="journals.sink"):
        @handles
        def take(self, synapse: Tick | Note) -> None: ...

    brain = simulate(Sink).client()
    sink = brain.get(Sink, "s")
    sink.send_many(Note() if number % 1000 == 0 else Tick() for number in range(1, 2501))
    brain.settle()
    assert [entry.sequence for entry in sink.incoming()] == list(range(1, 2501))
    page = sink.incoming(after=10, limit=5)
    assert ([entry.sequence for entry in page], page.resume_sequence, page.reset) == (
        [11, 12, 13, 14, 15],
        15,
        None,
    )
    notes = sink.incoming(Note)
    assert ([entry.sequence for entry in notes], notes.resume_sequence) == ([1000, 2000], 2500)


def test_a_cursor_that_fell_off_gets_a_reset_with_lifetime_tallies(simulate):
    brain = simulate(Notebook, settings=keeping(entries=10)).client()
    brain.get(Notebook, "a").ask(Write(text="first"))
    book = fill(brain, 49)
    journal = book.incoming(after=3)
    assert [entry.sequence for entry in journal] == list(range(41, 51))
    assert vars(journal.reset) == {
        "total_recorded": 50,
        "last_sequence": 50,
        "earliest_retained_sequence": 41,
        "retained_count": 10,
        "tallies": {"notes.write": 1, "notes.note": 49},
        "restored": False,
    }
    in_range = book.incoming(after=40)
    assert (len(list(in_range)), in_range.reset) == (10, None)
    assert len(book.state().texts) == 50


def test_a_cursor_beyond_the_end_is_told_the_true_end(simulate):
    book = fill(simulate(Notebook).client(), 3)
    journal = book.incoming(after=99)
    assert (list(journal), journal.reset.last_sequence, journal.resume_sequence) == ([], 3, 3)
    with pytest.raises(Refusal, match="invalid"):
        list(book.incoming(after=-1))


def test_the_size_bound(simulate):
    book = fill(simulate(Notebook, settings=keeping(size="10kB")).client(), 30, text="x" * 2000)
    assert [entry.sequence for entry in book.incoming()] == [27, 28, 29, 30]


def test_the_age_bound_reaches_idle_neurons_and_numbers_are_never_reused(simulate):
    simulation = simulate(Notebook, settings=keeping(age="9d"))
    brain = simulation.client()
    book = fill(brain, 5)
    simulation.advance(days=8)
    assert len(list(book.incoming())) == 5
    simulation.advance(days=2)
    assert list(book.incoming()) == []
    assert [entry.sequence for entry in fill(brain, 1).incoming()] == [6]
    assert [
        each["trimmed_entries"] for each in brain.status()["types"] if each["type"] == "notes.notebook"
    ] == [10]


class Poster(Neuron, alias="journals.poster"):
    @capability
    def post(self, to: str, after: float, text: str = "x") -> None:
        self.send(Archive.at(to), Noted(text=text), after=after)


def test_an_entry_is_kept_while_its_delivery_is_due_and_waits(simulate):
    simulation = simulate(Poster, Archive, settings={"retention": {"*": {"entries": 2}}})
    poster, paused = simulation.client().get(Poster, "s"), simulation.client().get(Archive, "paused")
    paused.pause()
    for to in ("x", "paused", "x", "x", "x"):
        poster.call(Poster.post, to, 0)
    simulation.advance()
    assert next(poster.outgoing()).sequence == 3
    paused.resume()
    simulation.advance(hours=2)
    assert [entry.sequence for entry in poster.outgoing()] == [9, 10]


def test_a_delayed_send_keeps_no_journal_from_being_trimmed(simulate):
    simulation = simulate(Poster, Archive, settings={"retention": {"*": {"entries": 2}}})
    poster = simulation.client().get(Poster, "s")
    for after in (0, 7200, 0, 0, 0):
        poster.call(Poster.post, "x", after, str(after))
    simulation.advance()
    assert [entry.sequence for entry in poster.outgoing()] == [9, 10]
    simulation.advance(hours=4)
    assert simulation.client().get(Archive, "x").state().texts[-1] == "7200"


def test_the_budget_trims_entries_whose_deliveries_wait_and_loses_none(simulate):
    simulation = simulate(Poster, Archive, settings={"database_size": "1KiB"})
    poster, paused = simulation.client().get(Poster, "s"), simulation.client().get(Archive, "paused")
    paused.pause()
    poster.call(Poster.post, "paused", 0)
    simulation.advance(30)
    assert list(poster.outgoing()) == []
    paused.resume()
    simulation.advance()
    assert paused.state().texts == ["x"]


def test_following_gives_the_backlog_and_then_live_entries_through_a_restart(simulate):
    simulation = simulate(Notebook)

    async def scenario():
        book = simulation.async_client().get(Notebook, "a")
        await book.ask(Write(text="0"))

        async def follow():
            return [entry.synapse.text async for entry in book.outgoing(Noted, follow=True, limit=10)]

        following = asyncio.create_task(follow())
        for number in range(1, 10):
            await book.send(Note(text=str(number)))
            if number == 5:
                simulation.restart()
        return await following

    assert asyncio.run(scenario()) == [str(number) for number in range(10)]
