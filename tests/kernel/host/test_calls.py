"""Neurons that send to, wait for and hear back from each other."""

import asyncio
from datetime import timedelta

import pytest
from notes import Note, Notebook, Read, Texts, Write
from pydantic import BaseModel

from brain import Failed, HandlerFailed, Neuron, Refusal, Replied, Synapse, capability, handles


class Heard(BaseModel):
    lines: list[str] = []


class Author(Neuron[Heard], alias="talk.author"):
    @capability
    def post(self, texts: list[str], after: float | None = None) -> None:
        for text in texts:
            self.send(Notebook.at("a"), Write(text=text), after=after)

    @capability
    def misaddress(self) -> None:
        self.send(Notebook.at("a"), Texts(texts=[]))

    @handles
    def replied(self, replied: Replied[Write]) -> None:
        self.state.lines.append(f"{replied.original.text} -> {replied.reply.texts} from {replied.receiver}")

    @handles
    def failed(self, failed: Failed[Write]) -> None:
        self.state.lines.append(f"{failed.original.text} {failed.kind} {failed.code} {failed.detail!r}")


@pytest.mark.brain_allow_failures("It broke")
def test_replies_and_failures_come_back_with_the_original(simulate):
    simulation = simulate(Author, Notebook)
    author = simulation.client().get(Author, "me")
    author.call(Author.post, ["fine", "refuse", "fail", "last"])
    simulation.advance(30)
    assert author.state().lines == [
        "fine -> ['fine'] from notes.notebook/a",
        "refuse refused conflict Texts(texts=['why'])",
        "fail abandoned failed None",
        "last -> ['fine', 'last'] from notes.notebook/a",
    ]


def test_an_unhandled_send_leaves_a_route_outcome_and_no_more(simulate):
    brain = simulate(Author, Notebook).client()
    author = brain.get(Author, "me")
    author.call(Author.misaddress)
    brain.settle()
    (told,) = author.incoming("db.route-outcome")
    assert (
        told.body.items()
        >= {"alias": "notes.texts", "receiver": "notes.notebook/a", "kind": "refused"}.items()
    )
    assert told.body["code"] == "unhandled"
    assert [entry.outcome for entry in brain.get(Notebook, "a").incoming()] == ["refused"]


def test_a_delayed_send_joins_the_order_when_due_and_survives_a_crash(simulate):
    simulation = simulate(Author, Notebook)
    brain = simulation.client()
    brain.get(Author, "me").call(Author.post, ["late"], after=600)
    brain.get(Author, "me").call(Author.post, ["now"])
    simulation.restart(downtime=300)
    simulation.advance(299)
    assert brain.get(Notebook, "a").state().texts == ["now"]
    assert brain.sql("select body ->> 'text' from outbox") == [("late",)]
    simulation.advance(1)
    assert brain.get(Notebook, "a").state().texts == ["now", "late"]


def test_an_awaited_call_stands_and_is_not_repeated_by_a_rerun(simulate):
    runs = []

    class Caller(Neuron, alias="talk.caller"):
        @capability
        async def run(self) -> list[str]:
            self.send(Notebook.at("a"), Note(text="sent"))
            first, second = await asyncio.gather(
                self.ask(Notebook.at("a"), Write(text="asked")),
                self.call(Notebook.at("b"), Notebook.repeat, "x"),
            )
            runs.append(first.texts + second)
            if len(runs) < 3:
                raise RuntimeError
            return runs[-1]

    brain = simulate(Caller, Notebook).client()
    caller = brain.get(Caller, "c")
    assert caller.call(Caller.run) == ["asked", "x", "x"]
    assert runs == [["asked", "x", "x"]] * 3
    assert brain.get(Notebook, "a").ask(Read()).texts == ["asked", "sent"]
    assert [entry.alias for entry in caller.outgoing()] == [
        *("notes.write", "db.capability-requested", "notes.note", "db.capability-completed")
    ]
    assert sorted(entry.alias for entry in caller.incoming()) == [
        *("db.capability-completed", "db.capability-requested", "notes.texts")
    ]
    assert brain.sql("select count(*) from _calls") == [(0,)]


def test_a_rerun_that_calls_differently_is_refused(simulate):
    runs = []

    class Fickle(Neuron, alias="talk.fickle"):
        @capability
        async def run(self) -> None:
            runs.append(None)
            await self.ask(Notebook.at("a"), Write(text=f"run {len(runs)}"))
            raise RuntimeError

    brain = simulate(Fickle, Notebook).client()
    with pytest.raises(Refusal, match="conflict: Awaited call 1 of this turn differs"):
        brain.get(Fickle, "f").call(Fickle.run)
    assert brain.get(Notebook, "a").state().texts == ["run 1"]


@pytest.mark.brain_allow_failures("It broke")
def test_an_awaited_refusal_or_failure_raises_in_the_caller(simulate):
    class Careful(Neuron, alias="talk.careful"):
        @capability
        async def attempt(self, text: str) -> str:
            try:
                await self.ask(Notebook.at("a"), Write(text=text))
            except (Refusal, HandlerFailed) as error:
                return type(error).__name__
            return "done"

    careful = simulate(Careful, Notebook).client().get(Careful, "c")
    endings = [careful.call(Careful.attempt, text) for text in ("refuse", "fail", "fine")]
    assert endings == ["Refusal", "HandlerFailed", "done"]


class Link(Neuron, alias="talk.link"):
    @capability
    async def relay(self, path: list[str], pause: float = 0) -> str:
        await asyncio.sleep(pause)
        return await self.call(Link.at(path[0]), Link.relay, path[1:]) if path else self.name


@pytest.mark.parametrize("circle", ["a", "ba", "bca"])
def test_a_circle_of_waiting_neurons_is_named_within_seconds(simulate, circle):
    simulation = simulate(Link)
    first, began = simulation.client().get(Link, "a"), simulation.now
    with pytest.raises(Refusal, match="would wait for each other") as caught:
        first.call(Link.relay, list(circle))
    assert all(f"talk.link/{name}" in caught.value.reason for name in circle)
    assert simulation.now - began < timedelta(seconds=3)
    assert first.call(Link.relay, ["b", "c"]) == "c"


def test_of_two_neurons_that_begin_to_ask_each_other_one_gives_way(simulate):
    simulation = simulate(Link)

    async def scenario():
        brain = simulation.async_client()
        calls = (brain.get(Link, one).call(Link.relay, [other], pause=0.1) for one, other in ("ab", "ba"))
        return await asyncio.gather(*calls, return_exceptions=True)

    assert sorted(type(ending).__name__ for ending in asyncio.run(scenario())) == ["Refusal", "str"]


class Ball(Synapse, alias="talk.ball"): ...


def test_a_loop_ends_after_64_hops_and_its_sender_is_told(simulate):
    class Player(Neuron[Heard], alias="talk.player"):
        @handles
        def hit(self, ball: Ball) -> None:
            self.send(self.id, ball)

        @handles
        def dropped(self, failed: Failed[Ball]) -> None:
            self.state.lines.append(failed.code)
            self.send(self.id, failed.original)

    brain = simulate(Player).client()
    brain.get(Player, "p").send(Ball())
    brain.settle()
    assert brain.sql("select count(*) from incoming where alias = 'talk.ball' and outcome = 'handled'") == [
        (64,)
    ]
    assert brain.get(Player, "p").state().lines == ["limit"]
    assert {row["tries"] for row in brain.sql("select tries from dead_letters")} == {0}
