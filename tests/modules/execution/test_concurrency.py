"""asyncio's own means, over steps. Each worker is unloaded at every wait, so that it is replayed too."""

import asyncio
from datetime import timedelta
from functools import partial

import pytest
from oracle import phases

from brain import Refusal
from brain.modules.execution import ExecutionHandle, Run


@pytest.fixture(params=[0, 300], ids=["replayed", "alive"])
def doing(doing, request):
    return partial(doing, keep_loaded=request.param)


def hours_taken(simulation, execution):
    return round((simulation.now - execution.snapshot().started_at) / timedelta(hours=1))


def test_a_race_has_the_same_winner_in_every_run(doing):
    async def work(run: Run, _: None) -> list[str]:
        quotes = [
            run.operation(name, asyncio.sleep, seconds, name) for name, seconds in (("slow", 3), ("fast", 1))
        ]
        answers = [await each for each in asyncio.as_completed(quotes)]
        await run.operation(f"book {answers[0]}", repr, answers)
        await run.sleep("1h")
        return answers

    _, execution = doing(work)
    assert (execution.result(), sorted(phases(execution))) == (
        ["fast", "slow"],
        ["book fast", "fast", "slow"],
    )


def test_waits_run_side_by_side(doing):
    async def work(run: Run, _: None) -> None:
        async def nap():
            await run.sleep("1h")
            await asyncio.sleep(3600)

        await asyncio.gather(run.sleep("2h"), nap(), nap())

    simulation, execution = doing(work)
    simulation.advance(hours=1.5)
    simulation.restart()
    execution.result()
    assert hours_taken(simulation, execution) == 2


async def by_timeout(step, seconds):
    async with asyncio.timeout(seconds):
        return await step


async def by_wait(step, seconds):
    done, _ = await asyncio.wait([task := asyncio.ensure_future(step)], timeout=seconds)
    if not done:
        task.cancel()
        raise TimeoutError
    return task.result()


async def by_as_completed(step, seconds):
    return await next(iter(asyncio.as_completed([step], timeout=seconds)))


async def over_gather(step, seconds):
    return (await asyncio.wait_for(asyncio.gather(step), seconds))[0]


async def over_a_group(step, seconds):
    async with asyncio.timeout(seconds), asyncio.TaskGroup() as group:
        task = group.create_task(step)
    return task.result()


LIMITS = pytest.mark.parametrize(
    "limit", [by_timeout, asyncio.wait_for, by_wait, by_as_completed, over_gather, over_a_group]
)


@LIMITS
def test_a_timeout_around_a_wait_lasts_through_a_restart(doing, limit):
    async def work(run: Run, _: None) -> str:
        try:
            return (await limit(run.wait_for_approval("Go on?"), 86400)).by
        except TimeoutError:
            await run.sleep("1h")
            return "nobody"

    simulation, execution = doing(work)
    simulation.advance(hours=20)
    simulation.restart()
    assert (execution.result(), hours_taken(simulation, execution)) == ("nobody", 25)


@LIMITS
@pytest.mark.parametrize("is_safe", [False, True])
def test_a_timeout_waits_for_an_operation_that_is_not_safe_to_repeat(doing, limit, is_safe):
    async def work(run: Run, _: None) -> str:
        try:
            paid = await limit(run.operation("pay", asyncio.sleep, 60, "here", safe_to_repeat=is_safe), 5)
        except TimeoutError:
            paid = "elsewhere"
        await run.sleep("1h")
        return paid

    assert doing(work)[1].result() == ("elsewhere" if is_safe else "here")


def test_a_timeout_does_not_wait_for_an_operation_outside_it(doing):
    async def work(run: Run, _: None) -> bool:
        other = asyncio.create_task(run.operation("long", asyncio.sleep, 600))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(run.sleep("1h"), 5)
        return other.done()

    _, execution = doing(work)
    assert (execution.result(), phases(execution)) == (False, {"long": ("completed", 1)})


def test_a_task_that_is_left_behind_gets_its_operation_and_no_more(doing):
    async def work(run: Run, _: None) -> None:
        async def notify():
            await run.operation("notify", asyncio.sleep, 5, safe_to_repeat=True)
            await run.sleep("30d")

        assert asyncio.create_task(notify())

    _, execution = doing(work)
    assert (execution.result(60), phases(execution)) == (None, {"notify": ("completed", 1)})


def test_other_things_are_awaited_between_steps(doing):
    async def work(run: Run, _: None) -> int:
        async def branch(number):
            async with limit:
                doubled = await asyncio.to_thread(lambda: 2 * number)
                await run.sleep(doubled)
                return await run.operation(str(number), int, await asyncio.to_thread(str, doubled))

        limit = asyncio.Semaphore(1)
        return sum(await asyncio.gather(*map(branch, range(4))))

    assert doing(work)[1].result() == 12


def test_a_task_that_polls_for_another_holds_nothing_up(doing):
    async def work(run: Run, _: None) -> str:
        task = asyncio.create_task(run.operation("load", asyncio.sleep, 0, "loaded"))
        while not task.done():
            await asyncio.sleep(0)
        return task.result()

    assert doing(work)[1].result() == "loaded"


def test_each_of_several_questions_is_shown_and_answered_by_itself(doing):
    async def work(run: Run, _: None) -> list[str]:
        return [each.input for each in await asyncio.gather(*map(run.wait_for_approval, ["Ada?", "Bob?"]))]

    simulation, execution = doing(work)
    shown = execution.wait()
    with pytest.raises(Refusal, match=f"more than one thing.*--blocker {shown.blocker.id}"):
        ExecutionHandle(simulation.client(), "x").unblock()
    execution.unblock(input="second", blocker_id=shown.other_blockers[0].id)
    execution.unblock(input="first")
    assert execution.result() == ["first", "second"]


def test_an_early_or_a_repeated_answer_answers_nothing_else(doing):
    async def work(run: Run, _: None) -> None:
        await run.sleep("1h")
        await run.wait_for_approval("Ship?")
        await run.wait_for_approval("Erase?")

    simulation, execution = doing(work)
    for blocker_id in (None, execution.snapshot().blocker.id):
        with pytest.raises(Refusal, match="asking nothing now"):
            execution.unblock(blocker_id=blocker_id)
    execution.wait(), execution.unblock()
    for handle in (execution, ExecutionHandle(simulation.client(), "x")):
        with pytest.raises(Refusal, match="conflict"):
            handle.unblock()
    assert execution.wait().blocker.text == "Erase?"
