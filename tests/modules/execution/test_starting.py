"""Declaring a worker, starting it and hearing back."""

import asyncio
import threading

import pytest
from oracle import Answer, Heard, Seeker, consult, phases
from pydantic import SecretStr

from brain import Neuron, Refusal, capability, handles
from brain.modules.execution import (
    ExecutionHandle,
    Finished,
    Run,
    Waiting,
    worker,
)
from brain.testing import Simulation


def test_a_neuron_hears_back_from_a_two_minute_call_to_a_model(simulate):
    simulation = simulate(consult, Seeker)
    ann = simulation.client("ann")
    execution = ExecutionHandle(ann, ann.get(Seeker, "a").call(Seeker.wonder, "It is", "q"))
    ann.get(Seeker, "a").call(Seeker.wonder, "Another goal", "q")
    simulation.advance(60)
    simulation.client("bob")  # A change of the membership makes every host drop its neurons.
    simulation.advance(50)
    assert (execution.snapshot().state, ann.get(Seeker, "a").state().lines) == ("running", ["conflict"])
    simulation.advance(10.5)
    assert ann.get(Seeker, "a").state().lines == ["conflict", "ann: It is forty-two"]
    assert (execution.snapshot().attempt_count, phases(execution)) == (1, {"model": ("completed", 1)})
    assert (
        simulation.client().sql(
            "select * from incoming where outcome <> 'handled' and alias <> 'db.execution.start'"
        )
        == []
    )


def test_a_script_follows_the_stream_and_gets_a_typed_result():
    with Simulation(consult) as simulation:
        execution = consult.start(simulation.client(), "So")
        with pytest.raises(TimeoutError, match="still running after 30 s"):
            execution.result(30)
        assert list(execution.stream()) == [(1, "forty"), (1, "two")]
        assert execution.result() == Answer(text="So forty-two")
        with pytest.raises(Refusal, match="not_found"):
            next(simulation.client("ann").stream(execution.id))


def test_waiting_allows_for_a_start_that_is_on_its_way_but_not_for_ever():
    with Simulation(consult, Seeker) as simulation:
        brain = simulation.client()
        execution = ExecutionHandle(brain, brain.get(Seeker, "a").call(Seeker.wonder, "So"))
        assert execution.wait().state == "succeeded"
        with pytest.raises(Refusal, match="not_found"):
            ExecutionHandle(brain, "misspelt").wait()


@worker(alias="oracle.whisper", internal=True)
async def whisper(run: Run, _: None) -> None:
    run.stream("psst")


class Whisperer(Neuron, alias="oracle.whisperer"):
    @handles
    def begin(self, name: Answer) -> None:
        whisper.start(self, None, name=name.text)

    @capability
    def begin_soon(self, name: str) -> None:
        self.set_alarm(name, Answer(text=name), after=1)


def test_the_start_of_an_internal_worker_ends_that_wait_at_once_for_a_stream_too():
    with Simulation(whisper, Whisperer) as simulation:
        brain, began = simulation.client(), simulation.now
        brain.get(Whisperer, "a").call(Whisperer.begin_soon, "waited")
        ExecutionHandle(brain, "waited", scope="workspace").result()
        assert (simulation.now - began).total_seconds() < 3
        brain.get(Whisperer, "a").call(Whisperer.begin_soon, "followed")
        assert list(ExecutionHandle(brain, "followed", scope="workspace").stream()) == [(1, "psst")]


def test_the_same_from_an_async_script():
    async def script(brain):
        execution = await consult.start(brain, "So")
        return [chunk.value async for chunk in execution.stream()], await execution.result()

    with Simulation(consult) as simulation:
        assert asyncio.run(script(simulation.async_client())) == (
            ["forty", "two"],
            Answer(text="So forty-two"),
        )


@worker(alias="oracle.count")
async def count(run: Run, text: str) -> int:
    await run.sleep(1)
    return len(text)


class Listener(Neuron[Heard], alias="oracle.listener", private=True):
    @capability
    def begin(self) -> list[str]:
        return [count.start(self, "abc"), consult.start(self, "Hm,")]

    @handles
    def hear(self, notice: Waiting | Finished[int] | Finished) -> None:
        what = notice.blocker.kind if isinstance(notice, Waiting) else notice.result
        self.state.lines.append(f"{notice.__alias__} {what}")


def test_an_origin_gets_the_notices_that_it_handles_and_shares_its_scope():
    with Simulation(count, consult, Listener) as simulation:
        listener = simulation.client("ann").get(Listener, "a")
        counting, _ = listener.call(Listener.begin)
        simulation.advance(130)
        assert listener.state().lines == [
            "db.execution.waiting dependency-pending",
            "db.execution.finished.int 3",
            "db.execution.terminal {'text': 'Hm, forty-two'}",
        ]
        assert ExecutionHandle(simulation.client("ann"), counting).result() == 3
        assert simulation.client().sql("select distinct scope from executions") == [("private",)]


def test_mistakes_in_a_declaration():
    async def three(run: Run, a: int, b: int) -> None: ...
    async def swapped(goal: int, run: Run) -> None: ...
    async def live(run: Run, goal: threading.Thread) -> None: ...
    async def secret(run: Run, goal: list[SecretStr]) -> None: ...
    async def fine(run: Run, goal: int) -> None: ...

    for declare, complaint in [
        (lambda: worker(len), "on an async def"),
        (lambda: worker("shop.pay"), "bare or with keywords"),
        (lambda: worker(three), "three: it takes a Run and one goal"),
        (lambda: worker(swapped), "it takes a Run and one goal"),
        (lambda: worker(live), "cannot be stored as JSON"),
        (lambda: worker(secret), "as asterisks"),
        (lambda: worker(tries=0)(fine), "tries must be 1 or more"),
        (lambda: worker(backoff="6m")(fine), "backoff must be at most 300 s"),
        (lambda: worker(backoff="soon")(fine), "backoff is 'soon'"),
        (lambda: worker(fine).start(3, 3), r"start\(self, goal\)"),
        (lambda: Finished[list[int]], "handle plain Finished"),
    ]:
        with pytest.raises(TypeError, match=complaint):
            declare()
    assert worker(fine).__alias__ == "test_starting.fine"
