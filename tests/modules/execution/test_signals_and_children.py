"""Signals, children, and rounds that go on for ever."""

import asyncio
from contextlib import nullcontext

import pytest
from oracle import Answer, Take

from brain import Neuron, Refusal, Synapse, capability
from brain.contracts.execution import Unblock
from brain.modules.execution import (
    Execution,
    ExecutionFailed,
    ExecutionHandle,
    OperationFailed,
    Run,
    commands,
    worker,
)
from brain.testing import Simulation

noted = []


class Paid(Synapse, alias="family.paid"):
    cents: int


class Closed(Synapse, alias="family.closed"): ...


async def note(text: str) -> None:
    noted.append(text)


@worker(alias="family.tab", receives=[Paid, Closed])
async def tab(run: Run, pause: float) -> list[int | None]:
    await run.sleep(pause)
    seen = []
    while not isinstance(signal := await run.receive(Paid | Closed, timeout="1d"), Closed):
        seen.append(signal and signal.cents)
    return seen


@worker(alias="family.loan", receives=[Answer])
async def loan(run: Run, _: None) -> None:
    await run.wait_for_approval("Pay out?")


class Till(Neuron, alias="family.till"):
    @capability(emits=[Paid])
    def ring_up(self, cents: int, target: str = "") -> None:
        self.send(target, Paid(cents=cents)) if target else self.emit(Paid(cents=cents))


@pytest.mark.parametrize("faults", [False, True])
def test_signals_from_anywhere_wait_in_order_and_come_once(simulate, faults):
    simulation = simulate(tab, Till, faults=faults)
    brain, target = simulation.client(), Execution.at("7")
    brain.connect("family.till/*", Paid, "db.execution/{name}")
    brain.get(target).send(Paid(cents=1))
    execution = tab.start(brain, 3600, name="7")
    for _ in range(2):
        execution.send(Paid(cents=2), idempotency_key="second")
    for cents, to in ((3, target), (4, "")):
        brain.get(Till, "7").call(Till.ring_up, cents, to)
        simulation.advance(minutes=40), simulation.restart()
    assert execution.wait().blocker.signals == ("family.closed", "family.paid")
    simulation.advance(hours=25)
    execution.send(Paid(cents=5)), execution.send(Closed())
    assert execution.result() == [1, 2, 3, 4, None, 5]


def test_a_signal_that_cannot_be_received_is_refused_and_none_is_a_decision():
    with Simulation(tab, loan) as simulation:
        brain = simulation.client()
        waiting, asking = tab.start(brain, 0), loan.start(brain, None)
        with pytest.raises(Refusal, match="asking nothing now"):
            waiting.unblock()
        with pytest.raises(Refusal, match="does not receive"):
            waiting.send(Answer(text="x"))
        with pytest.raises(Refusal, match="not a valid"):
            brain.get(waiting.id).send("family.paid", {"cents": "many"})
        brain.get(waiting.id).send(Answer(text="x")), waiting.send(Closed()), asking.send(Answer(text="yes"))
        assert (waiting.result(), asking.wait().blocker.text) == ([], "Pay out?")
        assert brain.sql(
            "select count(*) from incoming where outcome = 'refused' and alias = 'oracle.answer'"
        ) == [(1,)]
        with pytest.raises(Refusal, match="takes no more signals"):
            waiting.send(Closed())


@pytest.mark.parametrize("signal", [Unblock, Take, int])
def test_what_cannot_be_a_signal(signal):
    async def work(run: Run, _: None) -> None: ...

    with pytest.raises(TypeError, match=r"cannot be a signal|list of Synapse"):
        worker(receives=[signal])(work)


@worker(alias="family.child")
async def child(run: Run, seconds: float) -> Answer:
    try:
        await run.sleep(seconds)
    except asyncio.CancelledError:
        await run.sleep(60)
        await run.operation("undo", note, "child undone")
        raise
    if seconds == 13:
        raise Refusal("invalid", "Unlucky.")
    return Answer(text=f"{seconds:g}")


def test_children_are_typed_and_their_results_outlast_them(doing):
    async def work(run: Run, _: None) -> list[str]:
        children = await asyncio.gather(*(child.start(run, seconds) for seconds in (5, 13, 1)))
        listener = await tab.start(run, 0)
        await listener.send(Paid(cents=9)), await listener.send(Closed())
        await run.sleep("40d")
        results = await asyncio.gather(
            *(each.result() for each in (*children, listener)), return_exceptions=True
        )
        assert isinstance(results[1], ExecutionFailed)
        return [results[0].text, results[1].snapshot.failure.reason, results[2].text, str(results[3])]

    simulation, execution = doing(work, child, tab)
    simulation.advance(days=40)
    assert execution.result() == ["5", "Unlucky.", "1", "[9]"]


@pytest.mark.parametrize("cause", ["cancel", "timeout"])
def test_a_cancel_goes_down_to_the_child_and_its_parent_waits_for_it(doing, cause):
    async def work(run: Run, _: None) -> None:
        try:
            await asyncio.wait_for((await child.start(run, 86400)).result(), 3600)
        finally:
            await run.operation("undo", note, "parent undone")

    noted.clear()
    simulation, execution = doing(work, child)
    if cause == "cancel":
        simulation.advance(10), execution.cancel()
    simulation.advance(hours=2)
    failure = execution.snapshot().failure
    assert (failure and failure.reason) == ("TimeoutError" if cause == "timeout" else None)
    assert (execution.snapshot().is_finished, noted) == (True, ["child undone", "parent undone"])


@pytest.mark.parametrize(("fails", "state"), [(False, "succeeded"), (True, "cancelled")])
def test_a_child_outlasts_a_parent_that_succeeds(doing, fails, state):
    async def work(run: Run, _: None) -> None:
        await child.start(run, 600, name="left")
        if fails:
            raise Refusal("invalid", "No.")

    simulation, _ = doing(work, child)
    simulation.advance(hours=1)
    assert ExecutionHandle(simulation.client(), "left").snapshot().state == state


@worker(alias="family.subscription", receives=[Paid])
async def subscription(run: Run, months: int) -> int:
    await run.operation("bill", note, run.id)
    if not (await run.receive(Paid)).cents:
        return months
    return run.continue_with(months + 1)


def test_a_handle_and_its_signals_follow_the_rounds(simulate):
    noted.clear()
    simulation = simulate(subscription)
    brain = simulation.client()
    execution = subscription.start(brain, 1, name="ada")
    execution.send(Paid(cents=5)), execution.send(Paid(cents=5))
    simulation.advance(days=1), simulation.restart()
    assert (execution.snapshot().goal, execution.snapshot().round, len(execution.operations())) == (3, 3, 1)
    assert noted == [execution.id, f"{execution.id}~2", f"{execution.id}~3"]
    assert subscription.start(brain, 1, name="ada").id == execution.id
    brain.get(noted[-1]).send(Paid(cents=0))
    assert execution.result() == 3
    assert brain.sql("select round, key from operations order by 1") == [
        (1, "bill"),
        (2, "bill"),
        (3, "bill"),
    ]


def test_a_signal_that_misses_the_scope_of_a_shared_execution_is_refused():
    class Wake(Synapse, alias="signals.wake"): ...

    @worker(alias="signals.sleeper", receives=[Wake])
    async def sleeper(run: Run, _: None) -> None:
        await run.receive(Wake)

    with Simulation(sleeper) as simulation:
        brain = simulation.client()
        sleeper.start(brain, None, name="shared", scope="workspace")
        for name in ("shared", "early"):
            brain.get("db.execution", name).send(Wake())
        brain.settle()
        (entry,) = brain.get("db.execution/shared").incoming()
        assert entry.outcome == "refused" and "there is a shared one" in entry.error
        with pytest.raises(Refusal, match="Signals wait for its start"):
            ExecutionHandle(brain, "early").snapshot()


def test_the_list_names_where_signals_wait_for_a_start(simulate, monkeypatch, capsys):
    class Go(Synapse, alias="signals.go"): ...

    @worker(alias="signals.going", receives=[Go])
    async def going(run: Run, _: None) -> None:
        await run.sleep("1d")

    brain = simulate(going, Go).client()
    going.start(brain, None, name="trip").send(Go())
    ExecutionHandle(brain, "tirp").send(Go())
    brain.settle()
    monkeypatch.setattr(commands, "Brain", lambda _: nullcontext(brain))
    assert commands.main(["list"]) == 0
    (note,) = capsys.readouterr().err.splitlines()
    assert note.endswith(".tirp, which has not been started.")


def test_a_retry_takes_force_if_a_child_has_undone_its_work(doing):
    @worker(alias="signals.undoing")
    async def undoing(run: Run, _: None) -> None:
        try:
            raise OperationFailed("No.")
        finally:
            await run.operation("undo", int)

    async def work(run: Run, _: None) -> None:
        await (await undoing.start(run, None)).result()

    _, execution = doing(work, undoing)
    with pytest.raises(ExecutionFailed):
        execution.result()
    with pytest.raises(Refusal, match="undo its work"):
        execution.retry()


def test_an_early_signal_that_the_worker_does_not_receive_is_logged_at_the_start(caplog):
    @worker(alias="family.closing", receives=[Closed])
    async def closing(run: Run, _: None) -> None: ...

    @worker(alias="family.paying", receives=[Paid])
    async def paying(run: Run, _: None) -> None: ...

    with Simulation(closing, paying) as simulation:
        for signal in (Paid(cents=1), Closed()):
            ExecutionHandle(simulation.client(), "x").send(signal)
        closing.start(simulation.client(), None, name="x").result()
    assert [each.partition(" ")[2] for each in caplog.messages] == [
        "got family.paid before its start, but family.closing does not receive it."
    ]
