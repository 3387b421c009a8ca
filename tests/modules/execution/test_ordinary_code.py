"""Code as people write it, without a thought for replays."""

import asyncio
import gc
import uuid
from contextlib import suppress
from itertools import count

import pytest
from pydantic import BaseModel, field_validator

from brain import Refusal, Synapse
from brain.modules.execution import OperationFailed, Run, worker

done = []


@pytest.fixture(autouse=True)
def nothing_done():
    done.clear()


async def act(name: str, seconds: float = 0) -> str:
    await asyncio.sleep(seconds)
    if name.startswith("no "):
        raise OperationFailed("No.")
    done.append(name)
    return name


@pytest.mark.parametrize("checks", [False, True])
def test_a_key_that_differs_in_each_run_charges_once(doing, checks):
    numbers = count()

    async def work(run: Run, _: None) -> None:
        key = f"charge {next(numbers)}"
        receipt = await run.operation(key, act, key)
        assert receipt == key if checks else receipt
        await run.sleep("1h")

    simulation, execution = doing(work)
    for _ in range(3):
        simulation.advance(hours=2)
        simulation.restart()
    blocker = execution.wait().blocker
    assert (done, blocker.kind) == (["charge 0"], "review-required") and "random" in blocker.text


def test_ids_come_from_the_run(doing):
    async def careless(run: Run, _: None) -> str:
        return uuid.uuid4().hex

    async def work(run: Run, _: None) -> None:
        await run.operation("other", uuid.uuid4)
        ids = run.uuid(), run.uuid()
        await run.operation("create", lambda: act(str(ids)))
        await run.sleep("1h")
        await run.operation("ship", lambda: act(str(ids)))
        assert ids[0] != ids[1]

    with pytest.raises(TypeError, match=r"Call run.uuid"):
        worker(careless)
    doing(work)[1].result("2h")
    assert done[0] == done[1]


@pytest.mark.parametrize("pause", [1, "1h"])
def test_an_operation_changes_only_its_own_copy_of_an_argument(doing, pause):
    class Cart(BaseModel):
        items: list[str] = []

    def fill(cart, extra):
        cart.items.append("a"), extra["items"].append("b")

    async def work(run: Run, _: None) -> list[str]:
        await run.operation("fill", fill, cart := Cart(), extra=(extra := {"items": []}))
        await run.sleep(pause)
        return cart.items + extra["items"]

    assert doing(work)[1].result("2h") == []


@pytest.mark.parametrize("waits", ["sleep", "question"])
def test_a_cancel_ends_a_second_try_in_an_except_block(doing, waits):
    async def work(run: Run, _: None) -> None:
        try:
            await run.operation("first", act, "no card")
        except OperationFailed:
            if waits == "sleep":
                await run.sleep("1d")
                await run.operation("second", act, "charge")
                return
            raise
        finally:
            if waits == "question":
                await run.wait_for_approval("Seen it?")

    simulation, execution = doing(work)
    simulation.advance(60)
    execution.cancel()
    simulation.advance(days=2)
    assert (execution.snapshot().state, done) == ("cancelled", [])


def test_a_saga_learns_of_all_that_its_gather_has_booked(doing):
    async def work(run: Run, _: None) -> None:
        booked = []

        async def book(name, seconds):
            booked.append(await run.operation(name, act, name, seconds))

        try:
            await asyncio.gather(book("no car", 1), book("no boat", 2), book("hotel", 5))
        except OperationFailed:
            for name in list(booked):
                await run.operation(f"undo {name}", act, f"undo {name}")

    doing(work)[1].result(60)
    assert done == ["hotel", "undo hotel"]


def test_a_generator_that_is_left_early_cleans_up_once(doing):
    async def work(run: Run, _: None) -> None:
        async def pages():
            try:
                for number in range(5):
                    yield await run.operation(f"page {number}", act, "page")
            finally:
                await run.operation("close", act, "close")

        async for _ in pages():
            break
        await run.sleep("1h")

    doing(work)[1].result("2h")
    assert done == ["page", "close"]


class Add(Synapse, alias="ordinary.add"):
    number: int


def test_a_signal_that_no_code_has_looked_at_goes_on_to_the_next_round(doing):
    async def work(run: Run, got: list[int]) -> list[int]:
        if not (number := (await run.receive(Add)).number):
            return got
        ahead = asyncio.create_task(run.receive(Add))
        await run.operation("save", act, "save", 1)
        ahead.cancel()
        return run.continue_with([*got, number])

    _, execution = doing(work, goal=[], receives=[Add])
    for number in (1, 2, 3, 0):
        execution.send(Add(number=number))
    assert execution.result(60) == [1, 2, 3]


def test_the_error_of_a_task_that_nothing_awaits_is_logged_once(doing, caplog):
    async def fail(run, key):
        await run.sleep(1)
        raise KeyError(key)

    async def work(run: Run, _: None) -> None:
        stray = asyncio.create_task(fail(run, "stray"))
        with suppress(KeyError):
            await asyncio.gather(fail(run, "caught"))
        await run.sleep("1h")
        stray.cancel()

    execution = doing(work)[1]
    execution.result("2h")
    (record,) = [each for each in caplog.records if each.exc_info]
    assert record.exc_info[1].args == ("stray",) and execution.snapshot().execution_id in record.message


def test_unloading_a_function_that_waits_on_a_gather_logs_nothing(doing, caplog):
    async def work(run: Run, _: None) -> None:
        later = asyncio.gather(run.sleep("1h"), asyncio.sleep(3600))
        await asyncio.wait_for(asyncio.gather(run.sleep("1h")), 9000)
        await later

    doing(work)[1].result("2h")
    gc.collect()
    assert [each.message for each in caplog.records if each.exc_info] == []


def test_a_goal_that_each_load_would_change_is_refused(doing):
    class Price(BaseModel):
        cents: int

        @field_validator("cents")
        @classmethod
        def from_dollars(cls, dollars):
            return 100 * dollars

    async def work(run: Run, price: Price) -> None: ...

    with pytest.raises(Refusal, match="changed by a validator"):
        doing(work, goal=Price(cents=2))


def test_a_worker_that_is_called_like_a_function_says_how_to_start_it(doing):
    @worker(alias="ordinary.child")
    async def child(run: Run, _: None) -> None: ...

    async def work(run: Run, _: None) -> None:
        await child(run, None)

    assert "child.start(run, goal)" in doing(work, child)[1].wait().failure.reason
