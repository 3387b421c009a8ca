"""What ends an Execution early cancels its function, which may take steps on its way out."""

import asyncio
from contextlib import AsyncExitStack, suppress
from datetime import timedelta

import pytest
from leaving import remove_member
from oracle import failure_of

from brain import Neuron, Refusal, capability, handles
from brain.modules.execution import ExecutionHandle, Finished, OperationFailed, Run, worker
from brain.testing import Simulation

done = []
broken = set()


@pytest.fixture(autouse=True)
def fresh():
    done.clear(), broken.clear()


async def act(name: str, seconds: float = 0) -> str:
    if name in broken:
        raise OperationFailed("No.")
    await asyncio.sleep(seconds)
    done.append(name)
    return name


async def fail() -> None:
    raise ConnectionError


@worker(alias="unwinding.rent", tries=2)
async def rent(run: Run, how: str) -> None:
    await run.operation("reserve", act, "reserve")
    try:
        await run.wait_for_approval("Go on?", expires_in="2d")
        if how == "exhausted":
            await run.operation("job", fail, safe_to_repeat=True)
        elif how == "lost":
            await run.operation("job", fail)
        elif how == "error":
            raise KeyError("bug")
    finally:
        await run.sleep("1h")
        await run.operation("release", act, "release")


@pytest.mark.parametrize(
    ("how", "ending"),
    [
        ("success", "succeeded"),
        ("cancel", "cancelled"),
        ("deny", "denied"),
        ("expire", "blocker-expired"),
        ("deadline", "deadline-exceeded"),
        ("exhausted", "error"),
        ("error", "error"),
        ("lost", "operation-failed"),
    ],
)
def test_the_steps_of_a_finally_run_once_at_the_real_end(how, ending):
    with Simulation(rent) as simulation:
        deadline = simulation.now + timedelta(days=1) if how == "deadline" else None
        execution = rent.start(simulation.client(), how, deadline=deadline)
        execution.wait(), simulation.advance(hours=1), simulation.restart()
        assert done == ["reserve"]
        if how == "cancel":
            execution.cancel()
        elif how not in ("expire", "deadline"):
            execution.unblock(how != "deny")
        if how == "lost":
            execution.wait(), execution.resolve("job", "failed")
        simulation.advance(minutes=30), simulation.restart(), simulation.advance(days=3)
        ended = execution.snapshot()
        assert (ended.failure.code if ended.failure else ended.state, done) == (
            ending,
            ["reserve", "release"],
        )


@pytest.mark.parametrize("way", ["gather", "wait", "catch"])
def test_no_worker_walks_past_a_denial(doing, way):
    async def work(run: Run, _: None) -> str:
        approval = run.wait_for_approval("Pay?")
        if way == "catch":
            with suppress(BaseException):
                await approval
            return "paid"
        if way == "gather":
            await asyncio.gather(approval, run.operation("check", act, "check", 60), return_exceptions=True)
        else:
            await asyncio.wait([asyncio.create_task(approval)])
        return await run.operation("pay", act, "pay")

    _, execution = doing(work)
    execution.wait(), execution.unblock(False)
    assert (failure_of(execution).code, "pay" in done) == ("denied", False)


@pytest.mark.parametrize("is_safe", [False, True])
def test_a_cancel_during_a_booking_lets_the_saga_undo_it(doing, is_safe):
    async def work(run: Run, _: None) -> None:
        async with AsyncExitStack() as undo:
            for name in ("flight", "hotel", "car"):
                await run.operation(name, act, name, 10, safe_to_repeat=is_safe)
                undo.push_async_callback(run.operation, f"undo {name}", act, f"undo {name}")
            undo.pop_all()

    simulation, execution = doing(work)
    simulation.advance(13)
    assert execution.cancel().state == "cancelling"
    assert (execution.wait().state, done) == ("cancelled", ["flight", "hotel", "undo hotel", "undo flight"])


@pytest.mark.parametrize(("abandons", "least", "most"), [(False, 15, 21), (True, 0, 1)])
def test_a_cancel_abandons_a_slow_safe_operation_after_a_lease_or_at_once(doing, abandons, least, most):
    async def work(run: Run, _: None) -> None:
        await run.options(abandon_on_cancel=abandons).operation("read", act, "read", 900, safe_to_repeat=True)

    simulation, execution = doing(work)
    simulation.advance(2)
    asked = execution.cancel().updated_at
    ended = execution.wait()
    assert (ended.state, done) == ("cancelled", [])
    assert least <= (ended.updated_at - asked).total_seconds() < most


def test_a_failure_in_a_gather_waits_for_a_safe_booking_beside_it(doing):
    async def work(run: Run, _: None) -> None:
        async def book(name, seconds):
            await run.operation(name, act, name, seconds, safe_to_repeat=True)
            undo.push_async_callback(run.operation, f"undo {name}", act, f"undo {name}")

        async with AsyncExitStack() as undo:
            await asyncio.gather(book("hotel", 10), book("car", 0))

    broken.add("car")
    assert (doing(work)[1].wait().state, done) == ("failed", ["hotel", "undo hotel"])


@pytest.mark.parametrize("cause", ["cancel", "timeout", "own timeout"])
def test_only_its_own_timeout_cuts_off_a_clean_up(doing, cause):
    async def work(run: Run, _: None) -> None:
        async with asyncio.timeout(5 if cause == "timeout" else None):
            try:
                await run.operation("job", act, "job")
            finally:
                async with asyncio.timeout(5 if cause == "own timeout" else None):
                    for name in ("stop", "release"):
                        await run.operation(name, act, name, 10, safe_to_repeat=True)
            await run.sleep("1d")

    simulation, execution = doing(work)
    simulation.advance(2)
    if cause == "cancel":
        execution.cancel()
    assert execution.wait(60).state == ("cancelled" if cause == "cancel" else "failed")
    assert done == (["job"] if cause == "own timeout" else ["job", "stop", "release"])


def test_a_function_that_will_not_end_is_ended_by_force(doing):
    async def work(run: Run, _: None) -> None:
        while True:
            with suppress(asyncio.CancelledError):
                await run.sleep("1d")

    _, execution = doing(work)
    assert (execution.cancel().is_finished, execution.cancel(force=True).state) == (False, "cancelled")


def test_after_its_members_removal_not_even_a_clean_up_begins():
    with Simulation(rent) as simulation:
        rent.start(simulation.client("ann"), "", name="x", scope="workspace").wait()
        remove_member(simulation, "ann", is_announced=True)
        execution = ExecutionHandle(simulation.client(), "x", scope="workspace")
        assert (failure_of(execution).code, done) == ("revoked", ["reserve"])


@worker(alias="unwinding.ship")
async def ship(run: Run, _: None) -> str:
    await asyncio.gather(run.operation("label", act, "label"), run.operation("weigh", act, "weigh", 5))
    await run.wait_for_approval("Ship?")
    return await run.operation("ship", act, "ship")


@worker(alias="unwinding.order")
async def order(run: Run, _: None) -> str:
    await run.operation("charge", act, "charge")
    return await (await ship.start(run, None, name="parcel")).result()


def test_a_retry_goes_on_from_each_failure_and_repeats_nothing():
    with Simulation(order, ship) as simulation:
        brain = simulation.client()
        broken.update(["label", "ship"])
        execution, parcel = order.start(brain, None), ExecutionHandle(brain, "parcel")
        assert failure_of(execution).code == "operation-failed"
        broken.remove("label")
        for is_granted, code in ((False, "denied"), (True, "operation-failed")):
            execution.retry(), simulation.advance(10), parcel.wait(), parcel.unblock(is_granted)
            assert failure_of(execution).code == code
        broken.clear(), simulation.restart(), execution.retry()
        assert (execution.result(), done) == ("ship", ["charge", "weigh", "label", "ship"])
        with pytest.raises(Refusal, match="Only a failed"):
            execution.retry()


class Shop(Neuron, alias="unwinding.shop"):
    @capability
    def sell(self) -> str:
        return order.start(self, None)

    @handles
    def hear(self, finished: Finished[str]) -> None:
        done.append(f"heard {finished.state}")


def test_a_retry_takes_force_once_the_work_was_undone_or_its_failure_was_told():
    with Simulation(order, ship, rent, Shop) as simulation:
        brain = simulation.client()
        broken.add("charge")
        told, undone = ExecutionHandle(brain, brain.get(Shop, "a").call(Shop.sell)), rent.start(brain, "")
        undone.wait(), undone.unblock(False)
        for execution, why in ((told, "unwinding.shop/a has heard"), (undone, "undo its work")):
            failure_of(execution)
            with pytest.raises(Refusal, match=why):
                execution.retry()
        broken.clear()
        assert told.retry(force=True).state == "running"


def test_deleting_an_unfinished_execution_counts_as_a_cancel_for_those_who_wait():
    with Simulation(order, ship, Shop) as simulation:
        brain = simulation.client()
        first = ExecutionHandle(brain, brain.get(Shop, "a").call(Shop.sell))
        simulation.advance(10)
        brain.get("~db.execution/parcel").delete()
        assert failure_of(first).code == "cancelled"
        second = brain.get(Shop, "a").call(Shop.sell)
        simulation.advance(10)
        brain.get(second).delete()
        brain.settle()
        assert [line for line in done if "heard" in line] == ["heard failed", "heard cancelled"]
