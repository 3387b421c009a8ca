"""A clean-up that fails is reported, and a retry finishes it without going back to the work."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial

import pytest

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


@pytest.mark.parametrize("names", [("full", "room"), ("car", "full", "room")])
def test_tasks_that_are_awaited_in_turn_undo_what_ends_after_a_failure(doing, hotel, names):
    async def work(run: Run, _: None) -> None:
        async def book(name):
            await run.operation(name, hotel.book, name, {"full": 1, "car": 5, "room": 20}[name])
            undo.push_async_callback(run.operation, f"release {name}", hotel.release, name)

        async with AsyncExitStack() as undo:
            for task in [asyncio.create_task(book(name)) for name in names]:
                await task

    assert ending(*doing(work)) == ("failed", "operation-failed")
    assert sorted(hotel.calls) == sorted(
        f"{do} {n}" for do in ("book", "release") for n in {*names} - {"full"}
    )
