"""A clean-up that fails is reported, and a retry finishes it without going back to the work."""

import asyncio
import re
from functools import partial

import pytest

from brain import Refusal
from brain.modules.execution import ExecutionHandle, OperationFailed, Run, worker


class Hotel:
    def __init__(self):
        self.calls, self.trouble = [], None

    async def book(self, name: str, seconds: float = 0) -> None:
        await asyncio.sleep(seconds)
        if name == "full":
            raise OperationFailed("No room.")
        self.calls.append(f"book {name}")

    async def release(self, name: str) -> None:
        if self.trouble and name == "room":
            raise self.trouble
        self.calls.append(f"release {name}")


@pytest.fixture
def hotel():
    return Hotel()


@pytest.fixture(params=[0, 300], ids=["replayed", "alive"])
def doing(doing, request):
    return partial(doing, keep_loaded=request.param)


async def stay(run, hotel, name, wait):
    await run.operation(f"book {name}", hotel.book, name)
    try:
        await wait()
        await run.operation(f"pay {name}", hotel.book, "payment")
    finally:
        if isinstance(hotel.trouble, KeyError) and name == "room":
            raise hotel.trouble
        await run.operation(f"release {name}", hotel.release, name, safe_to_repeat=True)


def ending(simulation, execution):
    simulation.advance(hours=1)
    snapshot = execution.snapshot()
    return snapshot.state, snapshot.failure and snapshot.failure.code


@pytest.mark.parametrize("trouble", [OperationFailed("Locked."), OSError("Locked."), KeyError("Locked.")])
@pytest.mark.parametrize("end", [("cancelled", None), ("failed", "denied"), ("failed", "blocker-expired")])
def test_it_fails_and_a_retry_ends_it_as_was_decided(doing, hotel, trouble, end):
    async def work(run: Run, _: None) -> None:
        await stay(run, hotel, "room", lambda: run.wait_for_approval("Pay?", expires_in="10m"))

    hotel.trouble = trouble
    simulation, execution = doing(work)
    execution.wait()
    if end[1] != "blocker-expired":
        execution.unblock(False) if end[1] else execution.cancel()
    for _ in range(2):
        assert ending(simulation, execution) == ("failed", "clean-up-failed")
        assert "Locked." in execution.snapshot().failure.reason and hotel.calls == ["book room"]
        execution.retry()
    ending(simulation, execution)
    hotel.trouble = None
    execution.retry()
    assert (ending(simulation, execution), hotel.calls) == (end, ["book room", "release room"])


async def in_a_group(*stays):
    async with asyncio.TaskGroup() as group:
        for each in stays:
            group.create_task(each)


async def left_behind(*stays):
    await asyncio.wait([asyncio.create_task(each) for each in stays])


@pytest.mark.parametrize("together", [asyncio.gather, in_a_group, left_behind])
def test_that_of_one_task_among_several_is_not_lost(doing, hotel, together):
    async def work(run: Run, _: None) -> None:
        await together(*(stay(run, hotel, name, lambda: run.sleep("1d")) for name in ("car", "room", "desk")))

    hotel.trouble = OSError("Locked.")
    simulation, execution = doing(work)
    simulation.advance(60), execution.cancel()
    assert ending(simulation, execution) == ("failed", "clean-up-failed")
    hotel.trouble = None
    execution.retry()
    assert ending(simulation, execution) == ("cancelled", None)
    assert sorted(hotel.calls[3:]) == ["release car", "release desk", "release room"]


def test_one_that_began_before_the_cancel_counts_too(doing, hotel):
    async def work(run: Run, _: None) -> None:
        await stay(run, hotel, "room", lambda: asyncio.sleep(0))
        await run.operation("more", hotel.book, "more")

    hotel.trouble = OSError("Locked.")
    simulation, execution = doing(work)
    simulation.advance(2), execution.cancel()
    assert ending(simulation, execution) == ("failed", "clean-up-failed")
    hotel.trouble = None
    execution.retry()
    assert ending(simulation, execution) == ("cancelled", None)
    assert hotel.calls == ["book room", "book payment", "release room"]


def test_neither_a_failure_that_is_caught_nor_one_of_the_work_counts(doing, hotel):
    async def work(run: Run, _: None) -> None:
        try:
            await run.operation("book", hotel.book, "full", 5)
        finally:
            await asyncio.gather(run.operation("release", hotel.release, "room"), return_exceptions=True)

    hotel.trouble = OperationFailed("Nothing to release.")
    simulation, execution = doing(work)
    simulation.advance(2), execution.cancel()
    assert ending(simulation, execution) == ("cancelled", None)


def test_that_of_a_child_fails_its_parent_whose_retry_finishes_both(doing, hotel):
    @worker(alias="tests.staying", concurrency=2)
    async def staying(run: Run, name: str) -> None:
        await stay(run, hotel, name, lambda: run.sleep("1d"))

    async def work(run: Run, _: None) -> None:
        children = [await staying.start(run, name, name=name) for name in ("car", "room")]
        await asyncio.gather(*(child.result() for child in children))

    hotel.trouble = OSError("Locked.")
    simulation, execution = doing(work, staying)
    simulation.advance(60), execution.cancel()
    assert ending(simulation, execution) == ("failed", "clean-up-failed")
    hotel.trouble = None
    execution.retry()
    assert ending(simulation, execution) == ("cancelled", None)
    assert ExecutionHandle(simulation.client(), "room").snapshot().state == "cancelled"
    assert hotel.calls[2:] == ["release car", "release room"]


async def book_a_full_one(run, hotel):
    await run.operation("full", hotel.book, "full", 5)


async def break_down(run, hotel):
    await run.sleep(5)
    raise ValueError("No room.")


async def alone(stays, failing):
    await stays(failing)


async def beside_it(stays, failing):
    await in_a_group(stays(partial(asyncio.sleep, 3600)), failing())


async def left_by_it(stays, failing):
    await asyncio.gather(stays(partial(asyncio.sleep, 3600)), failing())


@pytest.mark.parametrize("trouble", [OperationFailed, OSError, KeyError])
@pytest.mark.parametrize("where", [alone, beside_it, left_by_it])
@pytest.mark.parametrize("fail, code", [(book_a_full_one, "operation-failed"), (break_down, "error")])
def test_after_a_failure_of_the_work_a_retry_finishes_only_the_clean_up(
    doing, hotel, trouble, where, fail, code
):
    async def work(run: Run, _: None) -> None:
        async def stays(wait):
            await stay(run, hotel, "room", partial(stay, run, hotel, "car", wait))

        await where(stays, partial(fail, run, hotel))

    hotel.trouble = trouble("Locked.")
    simulation, execution = doing(work)
    for _ in range(2):
        assert ending(simulation, execution) == ("failed", "clean-up-failed")
        assert re.search("No room. Then its clean-up failed: .*Locked", execution.snapshot().failure.reason)
        execution.retry()
    ending(simulation, execution)
    hotel.trouble = None
    execution.retry()
    assert ending(simulation, execution) == ("failed", code)
    assert hotel.calls == ["book room", "book car", "release car", "release room"]
    assert all(each.dispatches == 1 for each in execution.operations() if each.key == "full")
    with pytest.raises(Refusal, match="undo its work"):
        execution.retry()


def test_a_fault_that_is_mended_meanwhile_does_not_let_half_undone_work_go_on(doing, hotel):
    async def work(run: Run, _: None) -> None:
        async def wait():
            if hotel.trouble:
                raise ValueError("A bug.")

        await stay(run, hotel, "room", partial(stay, run, hotel, "car", wait))

    hotel.trouble = OperationFailed("Locked.")
    simulation, execution = doing(work)
    assert ending(simulation, execution) == ("failed", "clean-up-failed")
    hotel.trouble = None
    execution.retry()
    assert ending(simulation, execution) == ("failed", "error")
    assert hotel.calls == ["book room", "book car", "release car", "release room"]


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_function_that_would_have_recovered_does_so_after_the_retry(doing, hotel, is_slow):
    async def work(run: Run, _: None) -> str:
        wait = partial(run.sleep, "1d") if is_slow else partial(book_a_full_one, run, hotel)
        try:
            await asyncio.wait_for(stay(run, hotel, "room", wait), 60)
        except (OperationFailed, TimeoutError):
            return "elsewhere"

    hotel.trouble = OSError("Locked.")
    simulation, execution = doing(work)
    assert ending(simulation, execution) == ("failed", "clean-up-failed")
    hotel.trouble = None
    execution.retry()
    assert (execution.result(), hotel.calls) == ("elsewhere", ["book room", "release room"])


def test_an_error_that_a_clean_up_raises_on_purpose_is_no_failure_of_it(doing, hotel):
    async def work(run: Run, _: None) -> None:
        try:
            await book_a_full_one(run, hotel)
        except OperationFailed as error:
            await run.operation("release", hotel.release, "car")
            raise Refusal("conflict", "Try next week.") from error

    assert ending(*doing(work)) == ("failed", "conflict")


def test_a_child_that_fails_in_both_is_finished_by_its_parents_retry(doing, hotel):
    @worker(alias="tests.staying")
    async def staying(run: Run, _: None) -> None:
        await stay(run, hotel, "room", partial(book_a_full_one, run, hotel))

    async def work(run: Run, _: None) -> None:
        await (await staying.start(run, None)).result()

    hotel.trouble = OSError("Locked.")
    simulation, execution = doing(work, staying)
    assert ending(simulation, execution) == ("failed", "clean-up-failed")
    hotel.trouble = None
    execution.retry()
    assert ending(simulation, execution) == ("failed", "operation-failed")
    assert hotel.calls == ["book room", "release room"]
