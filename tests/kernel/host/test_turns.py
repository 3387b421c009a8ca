import asyncio
import math
from datetime import timedelta

import pytest
from notes import Note, Notebook, Noted, Read, Texts, Write
from pydantic import BaseModel

from brain import HandlerFailed, Neuron, Pending, Refusal, Retry, Synapse, capability, handles


class Go(Synapse, alias="turns.go"):
    number: int = 0


def test_a_turn_commits_state_and_both_journals(simulate):
    brain = simulate(Notebook).client()
    book = brain.get(Notebook, "a")
    sent = book.send(Note(text="hello"))
    brain.settle()
    assert book.state().texts == ["hello"]
    (taken,), (made,) = book.incoming(), book.outgoing()
    assert (taken.sequence, taken.synapse_id, taken.outcome) == (1, sent, "handled")
    assert (made.sequence, made.synapse, made.outcome) == (1, Noted(text="hello", count=1), "unrouted")
    assert (made.causation_id, made.correlation_id, made.actor) == (sent, sent, taken.actor)


def test_reading_creates_nothing(simulate):
    brain = simulate(Notebook).client()
    assert brain.get(Notebook, "a").state().texts == []
    assert list(brain.get(Notebook, "a").incoming()) == []
    assert brain.sql("select * from neurons") == []


def test_a_refusal_discards_the_turn_and_settles_the_input(simulate):
    brain = simulate(Notebook).client()
    book = brain.get(Notebook, "a")
    with pytest.raises(Refusal) as caught:
        book.ask(Write(text="refuse"))
    refusal = caught.value
    assert (refusal.code, refusal.reason, refusal.fix) == ("conflict", "Not that.", "Say something else.")
    assert refusal.detail == Texts(texts=["why"])
    assert list(book.outgoing()) == []
    assert book.ask(Read()).texts == []
    assert brain.sql("select outcome, error from incoming where sequence = 1") == [("refused", "Not that.")]


def test_a_failing_send_is_tried_eight_times_and_then_lets_its_pair_go_on(simulate, caplog):
    simulation = simulate(Notebook)
    brain = simulation.client()
    book = brain.get(Notebook, "a")
    book.send_many([Note(text="fail"), Note(text="next")])
    simulation.advance(19)
    assert book.state().texts == []
    assert brain.sql("select tries, last_error from outbox order by tries") == [
        (0, None),
        (7, "RuntimeError: It broke."),
    ]
    simulation.advance(7)
    assert book.state().texts == ["next"]
    assert [entry.outcome for entry in book.incoming()] == ["abandoned", "handled"]
    assert brain.sql("select target, tries, body ->> 'text' from dead_letters") == [
        ("notes.notebook/a", 8, "fail")
    ]
    assert caplog.text.count('raise RuntimeError("It broke.")') == 8


@pytest.mark.brain_allow_failures("It broke")
def test_a_failing_delivery_holds_back_only_its_own_pair(simulate):
    simulation = simulate(Notebook)
    first, second = (simulation.client().get(Notebook, "a") for _ in range(2))
    first.send(Note(text="fail"))
    began = simulation.now
    assert second.ask(Write(text="other")).texts == ["other"]
    assert simulation.now - began < timedelta(seconds=0.1)
    assert first.ask(Write(text="same")).texts == ["other", "same"]
    assert simulation.now - began > timedelta(seconds=20)


def test_tries_are_counted_across_restarts(simulate):
    simulation = simulate(Notebook)
    brain = simulation.client()
    brain.get(Notebook, "a").send(Note(text="fail"))
    for _ in range(30):
        simulation.advance(1)
        simulation.restart()
    assert brain.sql("select tries from dead_letters") == [(8,)]


def test_a_waiting_requester_is_told_after_three_tries(simulate):
    brain = simulate(Notebook).client()
    with pytest.raises(HandlerFailed, match="try 3 of 3: RuntimeError: It broke"):
        brain.get(Notebook, "a").ask(Write(text="fail"))
    assert brain.sql("select tries from dead_letters") == [(3,)]


def test_a_rerun_gets_the_same_time_and_uuids_and_retry_uses_no_try(simulate):
    seen = []

    class Patient(Neuron, alias="turns.patient"):
        @handles(tries=1)
        def go(self, go: Go) -> None:
            seen.append((self.now, self.uuid(), self.uuid()))
            if len(seen) < 20:
                raise Retry(after=60)

    simulation = simulate(Patient)
    brain = simulation.client()
    brain.get(Patient, "a").send(Go())
    simulation.advance(minutes=10, seconds=30)
    assert len(seen) == 11
    simulation.restart()
    simulation.advance(hours=1)
    assert len(seen) == 20
    assert len(set(seen)) == 1
    assert seen[0][1] != seen[0][2]
    assert brain.sql("select outcome from incoming") == [("handled",)]
    brain.get(Patient, "a").send(Go())
    brain.settle()
    assert seen[-1][1] != seen[0][1]


def test_a_turn_past_its_time_is_discarded(simulate):
    brain = simulate(Notebook).client()
    book = brain.get(Notebook, "a").options(timeout=200)
    assert book.call(Notebook.nap, 44) == 1
    with pytest.raises(HandlerFailed, match="more than its 45 s"):
        book.call(Notebook.nap, 46)
    assert book.state().texts == ["napped"]


def test_a_script_that_stops_waiting_can_fetch_the_outcome_later(simulate):
    simulation = simulate(Notebook)
    with pytest.raises(Pending) as caught:
        simulation.client().get(Notebook, "a").options(timeout=1).call(Notebook.nap, 30)
    simulation.restart()
    other = simulation.client()
    with pytest.raises(Pending):
        other.outcome(caught.value.request_id, timeout=1)
    assert other.outcome(caught.value.request_id) == 1
    with pytest.raises(Refusal, match="not_found"):
        simulation.client("stranger").outcome(caught.value.request_id)


def test_a_send_does_not_wait_for_a_slow_handler(simulate):
    simulation = simulate(Notebook)

    async def scenario():
        book = simulation.async_client().get(Notebook, "a")
        napping = asyncio.create_task(book.call(Notebook.nap, 30))
        await asyncio.sleep(0)
        began = simulation.now
        await book.send(Note(text="after"))
        waited = simulation.now - began
        await napping
        return waited, (await book.ask(Read())).texts

    waited, texts = asyncio.run(scenario())
    assert waited < timedelta(seconds=1)
    assert texts == ["napped", "after"]


class Loose(BaseModel):
    number: int = 0
    ratio: float | None = None
    text: str = ""


@pytest.mark.parametrize(
    ("field", "value", "named"),
    [
        ("number", "seven", "number"),
        ("ratio", math.inf, "ratio is inf"),
        ("ratio", math.nan, "ratio is nan"),
        ("text", "a\0b", "text holds NUL"),
        ("text", "\ud800", "text holds a lone surrogate"),
        ("text", "x" * 9_000_000, "limit is 8,388,608"),
    ],
    ids=["type", "infinity", "nan", "nul", "surrogate", "size"],
)
def test_state_that_would_not_load_again_fails_its_turn(simulate, field, value, named):
    class Spoiler(Neuron[Loose], alias="turns.spoiler"):
        @capability
        def spoil(self) -> None:
            self.emit(Go())
            setattr(self.state, field, value)

    spoiler = simulate(Spoiler).client().get(Spoiler, "a")
    with pytest.raises(HandlerFailed, match=named):
        spoiler.call(Spoiler.spoil)
    assert spoiler.state() == Loose()
    assert list(spoiler.outgoing(Go)) == []


@pytest.mark.parametrize("error", [SystemExit(3), asyncio.CancelledError(), ValueError("a\0b\ud800")])
@pytest.mark.parametrize("method", ["plain", "awaited"])
def test_no_exception_gets_past_the_turn(simulate, error, method):
    class Thrower(Neuron, alias="turns.thrower"):
        @capability
        def plain(self) -> None:
            raise error

        @capability
        async def awaited(self) -> None:
            raise error

    brain = simulate(Thrower, Notebook).client()
    with pytest.raises(HandlerFailed, match=type(error).__name__):
        brain.get(Thrower, "a").call(method)
    assert brain.get(Notebook, "a").ask(Read()).texts == []


@pytest.mark.parametrize("interrupt", [KeyboardInterrupt, pytest.fail.Exception])
@pytest.mark.brain_allow_failures(r"turns\.go .*: (KeyboardInterrupt|Failed)")
def test_an_interrupt_that_lands_in_a_handler_reaches_the_test(simulate, interrupt):
    class Stuck(Neuron, alias="turns.stuck"):
        @handles(tries=None)
        def spin(self, _: Go) -> None:
            raise interrupt

    simulation = simulate(Stuck)
    with pytest.raises(interrupt):
        simulation.client().get(Stuck, "a").send(Go())
        simulation.advance("1m")


def test_a_batch_handler_gets_lists_and_a_failing_batch_is_split(simulate):
    class Seen(BaseModel):
        batches: list[list[int]] = []

    class Bulk(Neuron[Seen], alias="turns.bulk"):
        @handles(batch=40, tries=1)
        def go(self, batch: list[Go]) -> None:
            self.state.batches.append([go.number for go in batch])
            if Go(number=13) in batch:
                raise RuntimeError
            if Go(number=77) in batch:
                raise Refusal("invalid", "No.")

    brain = simulate(Bulk).client()
    bulk = brain.get(Bulk, "a")
    bulk.send_many(Go(number=number) for number in range(200))
    brain.settle()
    batches = bulk.state().batches
    assert [number for batch in batches for number in batch] == [n for n in range(200) if n not in (13, 77)]
    assert max(map(len, batches)) == 40
    unhandled = [
        (entry.synapse.number, entry.outcome) for entry in bulk.incoming(Go) if entry.outcome != "handled"
    ]
    assert unhandled == [(13, "abandoned"), (77, "refused")]


def test_capabilities_bind_arguments_like_python_and_are_journaled(simulate):
    book = simulate(Notebook).client().get(Notebook, "a")
    assert book.call(Notebook.repeat, "x") == ["x", "x"]
    assert book.call("repeat", "y", times=1) == ["x", "x", "y"]
    assert next(book.incoming()).body == {"method": "repeat", "arguments": {"text": "x", "times": 2}}
    assert [entry.alias for entry in book.outgoing()] == ["db.capability-completed"] * 2
    for method in (Notebook.repeat, "repeat"):
        with pytest.raises(Refusal, match="times: Input should be a valid integer"):
            book.call(method, "x", times="many")
    with pytest.raises(Refusal, match="Did you mean repeat"):
        book.call("repaet")


def test_an_idempotency_key_returns_the_first_result(simulate):
    simulation = simulate(Notebook)
    book = simulation.client().get(Notebook, "a")
    first = book.options(idempotency_key="k").ask(Write(text="once"))
    book.ask(Write(text="later"))
    simulation.restart()
    again = simulation.client().get(Notebook, "a").options(idempotency_key="k")
    assert again.ask(Write(text="once")) == first
    with pytest.raises(Refusal, match="conflict"):
        again.ask(Write(text="different"))
    assert len({book.options(idempotency_key="s").send(Note(text="sent")) for _ in range(3)}) == 1
    for size in (2, 3):
        book.options(idempotency_key="many").send_many(Note(text=str(number)) for number in range(size))
    assert book.ask(Read()).texts == ["once", "later", "sent", "0", "1", "2"]

    simulation.client("other").get(Notebook, "a").options(idempotency_key="k").ask(Write(text="once"))
    simulation.advance(days=8)
    assert again.ask(Write(text="once")).texts.count("once") == 3


def test_concurrent_requests_with_one_key_run_once(simulate):
    simulation = simulate(Notebook)

    async def scenario():
        books = [simulation.async_client().get(Notebook, "a").options(idempotency_key="k") for _ in range(5)]
        return await asyncio.gather(*(book.call(Notebook.nap, 5) for book in books))

    assert asyncio.run(scenario()) == [1] * 5


def test_one_client_keeps_its_order_across_sends_and_asks(simulate):
    simulation = simulate(Notebook)

    async def scenario():
        book = simulation.async_client().get(Notebook, "a")
        await asyncio.gather(
            *(
                book.send(Note(text=str(n))) if n % 7 in (2, 3) else book.ask(Write(text=str(n)))
                for n in range(200)
            )
        )
        return await book.ask(Read())

    assert asyncio.run(scenario()).texts == [str(n) for n in range(200)]


def test_unloading_is_invisible(simulate):
    simulation = simulate(
        Notebook, settings={"idle_after": 10, "loaded_neurons_max": 5, "placement": "shared"}
    )
    brain = simulation.client()
    loaded = simulation._gateway.hub._router.serving("").actor._host.activations
    for text in ("one", "two"):
        brain.send_many((Notebook.at(str(name)), Note(text=text)) for name in range(50))
        brain.settle()
        assert 0 < len(loaded) <= 5
        simulation.advance(20)
        assert not loaded
    assert all(brain.get(Notebook, str(name)).ask(Read()).texts == ["one", "two"] for name in range(50))
