"""Operations that fail, are cut off or lose their answer."""

import asyncio
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from oracle import Price, failure_of, phases

from brain import Refusal, Retry
from brain.modules.execution import OperationFailed, Run, TriesExhausted, worker
from brain.testing import Simulation


def test_parking_and_doubt_wait_for_the_other_operations(doing):
    async def lose() -> None:
        raise ConnectionResetError

    async def work(run: Run, _: None) -> None:
        await asyncio.gather(run.sleep(1), run.operation("a", asyncio.sleep, 30))
        await asyncio.gather(run.operation("b", asyncio.sleep, 30), run.operation("c", lose))

    _, execution = doing(work)
    assert execution.wait().uncertain == ("c",)
    assert phases(execution) == {"a": ("completed", 1), "b": ("completed", 1), "c": ("uncertain", 1)}


@pytest.mark.parametrize(("error", "is_safe"), [(OSError("down"), True), (Retry(0), False)])
def test_what_is_safe_or_known_not_to_have_happened_is_retried_with_a_doubling_delay(doing, error, is_safe):
    times = []

    async def fetch() -> int:
        times.append(asyncio.get_running_loop().time())
        if len(times) < 4:
            raise error
        return 7

    async def work(run: Run, _: None) -> int:
        return await run.operation("fetch", fetch, safe_to_repeat=is_safe)

    _, execution = doing(work, backoff=100)
    assert (execution.result(), phases(execution)) == (7, {"fetch": ("completed", 4)})
    assert [round(later - times[0]) for later in times] == [0, 100, 300, 600]


@pytest.mark.parametrize(("is_safe", "expected"), [(True, ("completed", 2)), (False, ("uncertain", 1))])
def test_a_crash_during_an_operation(doing, is_safe, expected):
    async def work(run: Run, _: None) -> None:
        await run.operation("slow", asyncio.sleep, 30, safe_to_repeat=is_safe)

    simulation, execution = doing(work)
    simulation.advance(10)
    simulation.restart()
    assert (execution.wait().is_finished, phases(execution)) == (is_safe, {"slow": expected})


def test_an_outcome_waits_for_an_execution_that_is_held_up(doing):
    async def work(run: Run, _: None) -> None:
        await run.operation("slow", asyncio.sleep, 250)

    simulation, execution = doing(work)
    simulation.advance(10)
    neuron = simulation.client().get(execution.id)
    neuron.pause()  # As a backlog would hold it up.
    simulation.advance(400)
    neuron.resume()
    assert (execution.wait().attempt_count, phases(execution)) == (1, {"slow": ("completed", 1)})


def test_each_operation_has_its_own_tries_and_running_out_of_them_can_be_caught(doing):
    calls = Counter()

    async def flaky(key: str, failures: int) -> None:
        calls[key] += 1
        if calls[key] <= failures:
            raise ConnectionError

    async def work(run: Run, _: None) -> str:
        for number in range(20):
            await run.operation(str(number), flaky, str(number), 1, safe_to_repeat=True)
        try:
            await run.options(tries=3, backoff="1m", safe_to_repeat=True).operation("down", flaky, "down", 9)
        except OperationFailed:
            return "a definite no"
        except TriesExhausted as exhausted:
            return exhausted.key

    simulation, execution = doing(work, tries=2, backoff=0)
    assert (execution.result(), calls["down"]) == ("down", 3)
    assert round((simulation.now - execution.snapshot().started_at).total_seconds() / 60) == 3


@pytest.mark.parametrize("is_safe", [True, False])
def test_a_try_that_takes_too_long_is_cut_off_only_if_it_is_safe_to_repeat(doing, is_safe):
    async def work(run: Run, _: None) -> str:
        limited = run.options(tries=2, timeout=30)
        return await limited.operation("slow", asyncio.sleep, 100, "done", safe_to_repeat=is_safe)

    _, execution = doing(work)
    if is_safe:
        assert (failure_of(execution).code, phases(execution)) == ("timeout", {"slow": ("prepared", 2)})
    else:
        assert execution.wait().uncertain == ("slow",)
        assert (execution.result(), phases(execution)) == ("done", {"slow": ("completed", 1)})


def test_only_an_operation_that_has_a_thread_is_dispatched():
    async def work(run: Run, _: None) -> None:
        await asyncio.gather(*(run.operation(str(n), count_dispatched) for n in range(9)))

    def count_dispatched() -> None:
        begun.append(None)
        with closing(sqlite3.connect(simulation._database.path)) as reading:
            (count,) = reading.execute("select count(*) from operations where dispatches").fetchone()
        seen.append(count - len(begun))

    begun, seen, declared = [], [], worker(alias="tests.threads")(work)
    with Simulation(declared, settings={"execution": {"threads": 2}}) as simulation:
        declared.start(simulation.client(), None).result()
    assert len(seen) == 9 and max(seen) < 2


def test_a_response_that_does_not_fit_is_refused_with_its_type(doing):
    async def buy() -> Price:
        return {"amount": "many"}

    async def work(run: Run, _: None) -> Price:
        return await run.operation("buy", buy)

    simulation, execution = doing(work)
    for is_restarted in (False, True):
        assert execution.wait().uncertain == ("buy",)
        assert "does not fit Price: amount" in execution.operations()[0].failure.reason
        if is_restarted:
            simulation.restart()
        with pytest.raises(
            Refusal, match=r"does not fit Price: amount.*Give Price \{amount: Decimal\} as JSON"
        ):
            execution.resolve("buy", "completed", {"amuont": 1})
        assert execution.operations()[0].resolution is None
    execution.resolve("buy", "completed", Price(amount=2))
    assert (execution.result(), phases(execution)) == (Price(amount=2), {"buy": ("completed", 1)})


@pytest.mark.parametrize(
    ("seconds", "is_safe", "has_more", "state", "phase"),
    [
        (1000, True, True, "cancelled", "prepared"),
        (10, True, True, "cancelled", "completed"),
        (10, False, True, "cancelled", "completed"),
        (10, False, False, "succeeded", "completed"),
        (100, False, True, "waiting", "uncertain"),
    ],
)
def test_a_cancel_waits_a_lease_and_then_cuts_off_only_what_is_safe_to_repeat(
    doing, seconds, is_safe, has_more, state, phase
):
    cleaned = []

    async def work(run: Run, _: None) -> None:
        try:
            await run.operation("first", asyncio.sleep, seconds, "done", safe_to_repeat=is_safe)
            if has_more:
                await run.operation("second", asyncio.sleep, 0)
        finally:
            cleaned.append(True)

    simulation, execution = doing(work)
    simulation.advance(3)
    execution.cancel()
    simulation.advance(200)
    row, *others = execution.operations()
    assert (execution.snapshot().state, row.phase, bool(cleaned)) == (state, phase, state != "waiting")
    assert not any(other.dispatches for other in others)
    assert (row.hint and row.hint.response) == ("done" if phase == "uncertain" else None)


def test_an_effect_that_never_ends_is_given_up_after_a_cancel(doing):
    async def work(run: Run, _: None) -> None:
        await run.operation("stuck", asyncio.Event().wait)

    simulation, execution = doing(work)
    simulation.advance(3)
    execution.cancel()
    simulation.advance(400)
    assert execution.snapshot().uncertain == ("stuck",)
    assert simulation.client().sql("select * from alarms") == []
