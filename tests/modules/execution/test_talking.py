"""A worker that talks to neurons, or waits for another Execution."""

import asyncio

import pytest
from oracle import Answer, Shelf, Stock, Take, delay_the_next_start, failure_of

from brain import Refusal
from brain.contracts.execution import Start
from brain.modules.execution import (
    ExecutionHandle,
    Finished,
    OperationFailed,
    Run,
    attend,
    worker,
)
from brain.testing import Simulation


def test_a_worker_talks_to_neurons_exactly_once_and_with_no_more_right_than_its_starter(doing):
    async def work(run: Run, _: None) -> list[str]:
        codes = []
        answer = await run.ask("take", Shelf.at("a"), Take(count=3))
        await run.send("note", Shelf.at("a"), answer)
        await run.sleep(1)
        forged = Finished[Answer](execution_id="", name="", worker="", state="succeeded", revision=1)
        for step in (
            run.ask("again", Shelf.at("a"), Take(count=3)),
            run.send("nowhere", "no.such/type", answer),
            run.send("forge", Shelf.at("a"), forged),
        ):
            try:
                await step
            except OperationFailed as failed:
                codes.append(failed.code)
        return codes

    simulation, execution = doing(work, Shelf)
    assert execution.result() == ["limit", "not_found", "forbidden"]
    assert simulation.client().get(Shelf, "a").state() == Stock(left=2, notes=["owner"])


def test_a_receiver_that_does_not_answer_leaves_the_request_uncertain(doing):
    async def work(run: Run, _: None) -> None:
        await run.sleep(1)
        await run.ask("take", Shelf.at("a"), Take(count=1))

    simulation, execution = doing(work, Shelf)
    simulation.client().get(Shelf, "a").pause()
    assert execution.wait().uncertain == ("take",)
    simulation.client().get(Shelf, "a").resume()
    execution.resolve("take", "completed", Answer(text="late"))
    execution.result()
    simulation.advance()
    assert simulation.client().get(Shelf, "a").state().left == 4


@worker(alias="oracle.ponder")
async def ponder(run: Run, _: None) -> str:
    return (await run.wait_for("input-required", "What now?")).input


@worker(alias="oracle.follow")
async def follow(run: Run, goal: tuple[str, bool]) -> str:
    finished = await run.join(goal[0], cancels=goal[1])
    return finished.result or finished.state


@pytest.mark.parametrize("faults", [False, True])
def test_a_join_parks_until_the_other_has_ended_however_its_id_is_written(faults):
    with Simulation(ponder, follow, faults=faults) as simulation:
        brain = simulation.client()
        other = ponder.start(brain, None, name="other")
        early = [follow.start(brain, (written, False)) for written in (other.id, "db.execution/other")]
        assert [each.wait().blocker.dependency for each in early] == [other.id] * 2
        with pytest.raises(Refusal, match=r"conflict.*waits for the end"):
            early[0].unblock(input="forged")
        simulation.restart()
        other.wait(), other.unblock(input="rest"), other.result()
        late = follow.start(brain, (other.id, False))
        assert [each.result() for each in (*early, late)] == ["rest"] * 3


@pytest.mark.parametrize(("cancels", "state"), [(True, "cancelled"), (False, "waiting")])
def test_a_cancel_reaches_the_joined_execution_only_if_asked_to(cancels, state):
    with Simulation(ponder, follow) as simulation:
        other = ponder.start(simulation.client(), None)
        follower = follow.start(simulation.client(), (other.id, cancels))
        follower.wait(), follower.cancel()
        simulation.advance(5)
        assert (follower.snapshot().state, other.snapshot().state) == ("cancelled", state)


def test_a_join_and_a_command_allow_for_a_start_that_they_have_overtaken(monkeypatch, capsys):
    with Simulation(ponder, follow) as simulation:
        brain = simulation.client()
        delay_the_next_start(monkeypatch, 5)
        brain.get("db.execution/late").send(Start(worker="oracle.ponder"))
        simulation.advance()
        follower = follow.start(brain, ("db.execution/late", False))
        assert attend(brain, follower.id) is None and "What now?" in capsys.readouterr().err
        brain.get("db.execution/late").ask("db.execution.cancel")
        assert follower.result() == "cancelled"


@pytest.mark.parametrize(("held_up", "cancelled_after"), [(5, 1), (600, 1), (600, 60)])
def test_a_cancel_reaches_a_joined_execution_whose_start_is_on_its_way(monkeypatch, held_up, cancelled_after):
    with Simulation(ponder, follow) as simulation:
        brain = simulation.client()
        delay_the_next_start(monkeypatch, held_up)
        brain.get("db.execution/late").send(Start(worker="oracle.ponder"))
        simulation.advance()
        follower = follow.start(brain, ("db.execution/late", True))
        simulation.advance(cancelled_after)  # After 25 s it has given up by itself.
        follower.cancel()
        simulation.advance(held_up + 5)
        late = ExecutionHandle(brain, "late").snapshot()
        assert (late.state, late.attempt_count) == ("cancelled", 0)


@pytest.mark.parametrize(
    ("starter", "seconds", "state"), [("ann", 5, "cancelled"), ("ann", 60, "waiting"), ("bob", 5, "waiting")]
)
def test_a_cancel_spares_a_start_that_the_join_would_have_missed_or_is_anothers(starter, seconds, state):
    with Simulation(ponder, follow) as simulation:
        follower = follow.start(simulation.client("ann"), ("~db.execution/late", True))
        follower.wait(), follower.cancel()
        simulation.advance(seconds)
        late = ponder.start(simulation.client(starter), None, name="late", scope="workspace")
        assert late.wait().state == state


def test_a_cancel_of_what_never_starts_is_forgotten():
    with Simulation(ponder, follow) as simulation:
        brain = simulation.client()
        failure_of(follow.start(brain, ("db.execution/never", True)))
        simulation.advance(days=31)
        assert not brain.get("db.execution/never").state()["withdrawn"]


@pytest.mark.parametrize("cancelled_after", [2, 10])
def test_a_cancel_reaches_every_join_that_the_function_comes_to(doing, cancelled_after):
    async def work(run: Run, _: None) -> None:
        await run.operation("start them", asyncio.sleep, 5)  # A cancel lets it end.
        await asyncio.gather(*(run.join(f"db.execution/{name}", cancels=True) for name in "ab"))

    simulation, execution = doing(work, ponder)
    others = [ponder.start(simulation.client(), None, name=name) for name in "ab"]
    simulation.advance(cancelled_after)
    execution.cancel()
    simulation.advance(20)
    assert [each.snapshot().state for each in (execution, *others)] == ["cancelled"] * 3


def test_what_cannot_be_joined():
    with Simulation(ponder, follow) as simulation:
        brain, theirs = simulation.client(), ponder.start(simulation.client("ann"), None)
        ids = (theirs.id, "db.execution/nothing", "oracle.shelf/a", "db.execution/3")
        followers = [follow.start(brain, (each, False), name=str(place)) for place, each in enumerate(ids)]
        assert [failure_of(each).code for each in followers] == [
            "not_found",
            "not_found",
            "invalid",
            "conflict",
        ]
