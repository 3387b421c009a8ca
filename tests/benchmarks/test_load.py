"""A contender that answers wrongly gets no figure."""

import asyncio

import pytest

from benchmarks.bench import WrongResult
from benchmarks.load import STEPS, Asker, Starter


def test_a_counter_that_does_not_count_is_refused():
    async def increment(counter):
        return 0

    with pytest.raises(WrongResult, match="Counter 0's replies"):
        asyncio.run(Asker(increment)(1, 0))


def test_a_workflow_that_skips_a_step_is_refused():
    async def execute(number):
        return number + STEPS - 1

    with pytest.raises(WrongResult, match="A workflow's result"):
        asyncio.run(Starter(execute)(1, 0))


def test_no_two_workflows_get_one_number():
    numbers = []

    async def execute(number):
        numbers.append(number)
        await asyncio.sleep(0)
        return number + STEPS

    start = Starter(execute)
    finished = sum(asyncio.run(start(8, 0)).asks for _ in range(2))
    assert len(set(numbers)) == len(numbers) == finished == start.started
