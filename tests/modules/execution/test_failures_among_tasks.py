"""When one of several tasks fails, a saga undoes all that the others have done."""

import asyncio
import gc
from contextlib import nullcontext, suppress
from functools import partial
from itertools import count
from random import Random

import pytest

from brain import Refusal
from brain.modules.execution import OperationFailed, Run, worker
from brain.testing import Simulation


class Shop:
    def __init__(self):
        self.done, self.undone = [], []

    async def do(self, name: str, seconds: float) -> None:
        await asyncio.sleep(seconds)
        if name.startswith("bad"):
            raise OperationFailed("No.")
        self.done.append(name)

    async def undo(self, name: str) -> None:
        await asyncio.sleep(4)
        self.undone.append(name)


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture(params=[0, 300], ids=["replayed", "alive"])
def doing(doing, request):
    return partial(doing, keep_loaded=request.param)


async def in_turn(*parts):
    for task in [asyncio.ensure_future(each) for each in parts]:
        await task


async def in_a_group(*parts):
    async with asyncio.TaskGroup() as group:
        for each in parts:
            group.create_task(each)


async def gathered(*parts):
    await asyncio.gather(*parts)


async def nested(*parts):
    await asyncio.gather(asyncio.gather(*parts[:-1]), parts[-1])


async def within_a_time(*parts):
    await asyncio.wait_for(asyncio.gather(*parts), 600)


TOGETHER = [gathered, nested, within_a_time, in_turn, in_a_group]


async def saga(run, shop, plan, undo_together=False):
    """A plan is a booking with its seconds, a list of plans in sequence, or a way to run plans together."""
    booked = []

    async def follow(plan):
        match plan:
            case list():
                for each in plan:
                    await follow(each)
            case ("bug", _):
                raise Refusal("conflict", "No.")
            case ("sleep", seconds):
                await run.sleep(seconds)
            case (str(name), seconds):
                await run.operation(name, shop.do, name, seconds)
                booked.append(name)
            case (together, *parts):
                await together(*map(follow, parts))

    async def undo(names):
        for name in names:
            await run.operation(f"undo {name}", shop.undo, name, safe_to_repeat=True)

    try:
        await follow(plan)
    except BaseException:
        await (asyncio.gather(*(undo([each]) for each in booked)) if undo_together else undo(booked[::-1]))
        raise


@pytest.mark.parametrize("together", TOGETHER)
@pytest.mark.parametrize(
    "plans, done",
    [
        ([("bad", 1), ("a", 2), [("b", 5), ("late", 1)]], {"a", "b"}),
        ([("bad", 1), [("a", 2), ("late", 9)], ("b", 5)], {"a", "b"}),
        ([[("a", 1), ("bug", 0)], ("b", 2), ("c", 5)], {"a", "b", "c"}),
        ([("bad", 1), ("bad too", 3), [("a", 0), ("sleep", 7), ("late", 1)], ("b", 5)], {"a", "b"}),
    ],
)
def test_what_is_under_way_is_undone_and_nothing_more_begins(doing, shop, together, plans, done):
    async def work(run: Run, _: None) -> None:
        await saga(run, shop, (together, *plans))

    simulation, execution = doing(work)
    simulation.advance(hours=1)
    assert execution.snapshot().failure.reason.startswith("No.")
    assert set(shop.done) == set(shop.undone) == done


def test_a_task_that_failed_before_it_is_awaited_counts_too(doing, shop):
    async def work(run: Run, _: None) -> None:
        await saga(run, shop, (in_turn, ("a", 5), ("bad", 1), [("b", 2), ("c", 20)]))

    doing(work)[0].advance(hours=1)
    assert sorted(shop.done) == sorted(shop.undone) == ["a", "b", "c"]


def test_a_cancel_through_wait_for_holds_the_tasks_that_it_does_not_reach(doing, shop, caplog):
    async def work(run: Run, _: None) -> None:
        await saga(run, shop, [("a", 7), (within_a_time, (in_turn, ("b", 0), ("late", 1)), ("c", 7))])

    simulation, execution = doing(work)
    simulation.advance(1), execution.cancel(), simulation.advance(60)
    gc.collect()
    assert (shop.done, shop.undone, caplog.messages) == (["a"], ["a"], [])


def test_a_cancel_that_an_awaited_task_outlasts_stops_the_task_that_awaits_it(doing, shop):
    async def work(run: Run, _: None) -> None:
        await saga(run, shop, (in_a_group, ("bad", 1), [(in_turn, ("a", 2)), ("late", 1)]))

    doing(work)[0].advance(60)
    assert shop.done == shop.undone == ["a"]


def test_a_group_that_both_fails_and_is_cancelled_does_not_cut_the_clean_up_off(doing, shop):
    async def work(run: Run, _: None) -> None:
        plan = (in_a_group, ("bad", 1), ("a", 5))
        await in_a_group(saga(run, shop, plan, undo_together=True), saga(run, shop, ("bad too", 3)))

    doing(work)[0].advance(60)
    assert shop.done == shop.undone == ["a"]


async def by_awaiting(run, task):
    await task


async def by_polling(run, task):
    while not task.done():
        await asyncio.sleep(1)


async def by_racing(run, task):
    await asyncio.wait([task, asyncio.create_task(run.sleep("1d"))], return_when=asyncio.FIRST_COMPLETED)


async def by_leaving_a_reminder(run, task):
    reminder = asyncio.create_task(run.sleep("1d"))
    await by_polling(run, task)
    reminder.cancel()


@pytest.mark.parametrize("wait", [by_awaiting, by_polling, by_racing, by_leaving_a_reminder])
def test_the_others_go_on_for_a_handler_that_waits_for_them(doing, shop, wait):
    async def work(run: Run, _: None) -> None:
        other = asyncio.create_task(saga(run, shop, [("a", 2), ("b", 1)]))
        try:
            await asyncio.gather(run.operation("bad", shop.do, "bad", 1), other)
        except OperationFailed:
            await run.operation("note", shop.do, "note", 5)
            await wait(run, other)

    simulation, execution = doing(work)
    simulation.advance(30)
    assert (execution.snapshot().state, shop.done) == ("succeeded", ["a", "note", "b"])


def test_a_handler_that_asks_a_person_holds_up_no_other_task(doing, shop):
    async def work(run: Run, _: None) -> None:
        other = asyncio.create_task(saga(run, shop, [("a", 2), ("b", 1)]))
        try:
            await asyncio.create_task(run.operation("bad", shop.do, "bad", 1))
        except OperationFailed:
            await run.wait_for_approval("Go on without it?")
        await other

    doing(work)[0].advance(30)
    assert shop.done == ["a", "b"]


@pytest.mark.parametrize("catches", [False, True])
def test_a_failure_that_ends_no_gather_holds_nothing_up(doing, shop, catches):
    async def work(run: Run, _: None) -> None:
        async def branch():
            with suppress(*[OperationFailed] * catches):
                await run.operation("bad", shop.do, "bad", 1)
            await run.operation("instead", shop.do, "instead", 5)

        others = saga(run, shop, [("a", 2), ("b", 1)]), run.operation("slow", shop.do, "slow", 20)
        await asyncio.gather(branch(), *others, return_exceptions=not catches)

    doing(work)[1].result()
    assert shop.done == ["a", "b", *["instead"] * catches, "slow"]


@pytest.mark.parametrize("together", [gathered, in_turn])
def test_a_timeout_does_not_wait_with_the_failure_for_a_safe_operation(doing, shop, together):
    async def work(run: Run, _: None) -> str:
        try:
            async with asyncio.timeout(5):
                slow = run.operation("slow", shop.do, "slow", 20, safe_to_repeat=True)
                await together(run.operation("bad", shop.do, "bad", 1), slow)
        except TimeoutError:
            return "late"

    simulation, execution = doing(work)
    simulation.advance(10)
    assert execution.snapshot().result == "late"


async def shielded(undo):
    await asyncio.shield(undo)


async def after_a_pause(undo):
    await asyncio.sleep(10)
    await undo


async def as_it_completes(undo):
    await next(iter(asyncio.as_completed([undo])))


@pytest.mark.parametrize("way", [shielded, after_a_pause, as_it_completes, in_a_group])
def test_nothing_more_begins_however_the_clean_up_is_written(doing, shop, way):
    async def work(run: Run, _: None) -> None:
        try:
            await asyncio.gather(saga(run, shop, ("bad", 1)), saga(run, shop, [("a", 2), ("late", 1)]))
        except OperationFailed:
            await way(run.operation("release", shop.do, "release", 5))
            raise

    doing(work)[0].advance(60)
    assert shop.done == ["a", "release"]


def test_a_task_outside_the_gather_goes_on_meanwhile(doing, shop):
    async def work(run: Run, _: None) -> None:
        heartbeat = asyncio.create_task(saga(run, shop, [(f"beat {n}", 3) for n in range(4)]))
        try:
            await saga(run, shop, (gathered, ("bad", 1), ("a", 7)))
        except OperationFailed:
            await run.operation("instead", shop.do, "instead", 20)
        await heartbeat

    doing(work)[1].result()
    assert shop.done == ["beat 0", "beat 1", "a", "beat 2", "beat 3", "instead"]


def test_a_clean_up_may_poll_for_the_others(doing, shop):
    async def work(run: Run, _: None) -> None:
        other = asyncio.create_task(saga(run, shop, [("a", 2), ("b", 1)]))
        try:
            await asyncio.gather(run.operation("bad", shop.do, "bad", 1), other)
        finally:
            await by_polling(run, other)

    simulation, execution = doing(work)
    simulation.advance(30)
    assert (execution.snapshot().state, shop.done) == ("failed", ["a", "b"])


def test_a_task_group_lets_a_saga_hear_of_a_child_that_succeeds_late(doing, shop):
    @worker(alias="tests.booking")
    async def booking(run: Run, name: str) -> str:
        await run.operation(name, shop.do, name, len(name))
        return name

    async def work(run: Run, _: None) -> list[str]:
        async def book(name):
            booked.append(await (await booking.start(run, name)).result())

        booked = []
        with suppress(ExceptionGroup):
            await in_a_group(book("bad"), book("a hotel"))
        return booked

    assert doing(work, booking)[1].result() == ["a hotel"]


@pytest.mark.parametrize("together", [gathered, nested, in_a_group])
@pytest.mark.parametrize("is_clean_up", [False, True])
def test_one_retry_repeats_all_that_failed_together(doing, together, is_clean_up):
    outage, calls = [True], []

    async def call(number: int) -> None:
        await asyncio.sleep(number)
        if outage:
            raise OperationFailed("Down.")
        calls.append(number)

    async def work(run: Run, _: None) -> None:
        try:
            if is_clean_up:
                raise Refusal("conflict", "No.")
        finally:
            await together(*(run.operation(f"call {n}", call, n) for n in range(5)))

    simulation, execution = doing(work)
    simulation.advance(60), outage.clear()
    assert execution.snapshot().failure.code == ("clean-up-failed" if is_clean_up else "operation-failed")
    execution.retry(), simulation.advance(60)
    assert (execution.snapshot().state, calls) == ("failed" if is_clean_up else "succeeded", [0, 1, 2, 3, 4])


@pytest.mark.parametrize("undo", [None, lambda step: step, gathered])
def test_a_retry_needs_force_after_an_undo_outside_any_handler(doing, shop, undo):
    async def work(run: Run, _: None) -> None:
        parts = saga(run, shop, [("a", 2), ("b", 1)]), run.operation("bad", shop.do, "bad", 1)
        _, error = await asyncio.gather(*parts, return_exceptions=True)
        if undo:
            await undo(run.operation("undo", shop.undo, "a"))
        raise error

    simulation, execution = doing(work)
    simulation.advance(60)
    with pytest.raises(Refusal, match="undo its work") if undo else nullcontext():
        execution.retry()


def generate(random, names, depth):
    kind = random.random()
    if depth and (kind < 0.7 or depth == 3):
        parts = [generate(random, names, depth - 1) for _ in range(random.randint(2, 3))]
        return parts if kind < 0.3 else (random.choice(TOGETHER), *parts)
    name = random.choice(["bug", "sleep", f"bad {next(names)}", *[f"good {next(names)}"] * 7])
    return name, random.choice([0, 0.5, 2, 7])


@pytest.mark.seeds(20)
def test_generated_sagas_undo_all_or_nothing(brain_seed, shop):
    random = Random(brain_seed)
    plan, undo_together = generate(random, count(), 3), random.random() < 0.5

    @worker(alias="tests.saga", keep_loaded=random.choice([0, 300]))
    async def work(run: Run, _: None) -> None:
        await saga(run, shop, plan, undo_together)

    with Simulation(work, seed=brain_seed, faults=random.random() < 0.5) as simulation:
        execution = work.start(simulation.client(), None)
        simulation.advance(random.choice([1, 3, 8]))
        if random.random() < 0.2:
            execution.cancel()
        for _ in range(200):
            if (snapshot := execution.snapshot()).is_finished:
                break
            assert not snapshot.blocker or snapshot.blocker.kind != "review-required"
            simulation.advance(random.choice([10, 30] if snapshot.uncertain else [1, 3, 30]))
            for key in snapshot.uncertain[:1]:
                with suppress(Refusal):  # It has resolved itself meanwhile.
                    execution.resolve(key, "completed" if key in shop.done else "permit-retry")
            if random.random() < 0.1:
                simulation.restart()
    assert snapshot.is_finished and len(set(shop.done)) == len(shop.done)
    assert set(shop.undone) == (set() if snapshot.state == "succeeded" else set(shop.done))
