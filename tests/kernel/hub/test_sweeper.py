import asyncio

from brain import Neuron, Shared, Synapse, handles
from brain.kernel.hub import sweeper


class Work(Synapse, alias="sweep.work"): ...


class Slow(Neuron, alias="sweep.slow", placement=Shared()):
    @handles
    async def work(self, _: Work) -> None:
        await asyncio.sleep(2)


def test_a_wide_backlog_whose_wakes_were_lost_is_woken_without_pauses(simulate, monkeypatch):
    monkeypatch.setattr(sweeper, "_WOKEN_AT_ONCE", 5)
    simulation = simulate(Slow)
    brain = simulation.client()
    brain.send_many((Slow.at(str(name)), Work()) for name in range(100))
    simulation.restart()
    began = simulation.now
    assert brain.sql("select count(*) from outbox") == [(100,)]
    brain.settle()
    assert brain.sql("select count(*) from incoming where alias = 'sweep.work'") == [(100,)]
    assert (simulation.now - began).total_seconds() < 5
