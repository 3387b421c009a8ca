"""How a script that has started an Execution comes by its result."""

from collections import Counter

import pytest

from brain import Refusal
from brain._gateway.operations.registry import OPERATIONS
from brain.modules import execution
from brain.modules.execution import Run, worker


@worker(alias="results.nap")
async def nap(run: Run, seconds: float) -> float:
    await run.sleep(seconds)
    return seconds


@worker(alias="results.twice")
async def twice(run: Run, number: int) -> int:
    async def double(number: int) -> int:
        return 2 * number

    return await run.operation("again", double, await run.operation("once", double, number))


def test_a_quick_one_takes_one_read(simulate, monkeypatch):
    brain, reads = simulate(execution, twice).client(), Counter()
    for name in ("journal", "stored_state"):
        read = OPERATIONS[name]
        monkeypatch.setitem(OPERATIONS, name, lambda *a, n=name, f=read: reads.update([n]) or f(*a))
    assert twice.start(brain, 1).result() == 4
    assert reads == {"journal": 1}


def test_the_result_of_a_forgotten_namesake_is_not_taken(simulate):
    simulation = simulate(execution, nap, settings={"execution": {"kept": "1h"}})
    brain = simulation.client()
    assert nap.start(brain, 1, name="a").result() == 1
    simulation.advance(hours=2)
    assert nap.start(brain, 2, name="a").result() == 2
    assert brain.sql("select count(*) from outgoing where alias = 'db.execution.terminal'") == [(2,)]


def test_a_deletion_is_told_soon(simulate):
    simulation = simulate(execution, nap)
    handle, began = nap.start(simulation.client(), 1000), simulation.now
    simulation.client().get(handle.id).delete()
    with pytest.raises(Refusal, match="has been deleted"):
        handle.result()
    assert (simulation.now - began).total_seconds() < 2
