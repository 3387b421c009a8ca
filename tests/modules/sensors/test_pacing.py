import asyncio

from brain import Retry
from brain.contracts.core.errors import Unavailable
from brain.contracts.sensors import Frames
from brain.modules.sensors.device.neuron import DeviceNeuron
from brain.modules.sensors.hub import pacing
from brain.modules.sensors.hub.pacing import BACKLOG, BACKLOG_MAX, Pacer
from brain.testing import Simulation


class Paced:
    def __init__(self, monkeypatch):
        self.pacer, self.monkeypatch = Pacer(self.sql), monkeypatch

    async def sql(self, _, parameters):
        backlog = self.backlogs.pop(0)
        if isinstance(backlog, Exception):
            raise backlog
        return [(min(backlog, *parameters),)]

    def reads(self, sent, backlogs, patience_seconds=600):
        """How many of the backlogs it looks at before it goes on."""
        self.monkeypatch.setattr(pacing, "PATIENCE_SECONDS", patience_seconds)
        self.backlogs = list(backlogs)
        self.pacer.count_sent(sent)
        asyncio.run(self.pacer.wait_for_devices())
        return len(backlogs) - len(self.backlogs)


def test_it_pauses_only_after_much_was_sent_and_until_most_is_handled(monkeypatch):
    paced, falling = Paced(monkeypatch), [3 * BACKLOG_MAX, BACKLOG_MAX, BACKLOG_MAX - 1, 0]
    assert [paced.reads(sent, falling) for sent in (BACKLOG_MAX - 1, 1, 1)] == [0, 3, 0]
    assert paced.reads(BACKLOG_MAX, [Unavailable("The database is gone."), 0]) == 1


def test_a_backlog_that_does_not_fall_holds_frames_up_for_one_pause(monkeypatch):
    paced = Paced(monkeypatch)
    assert paced.reads(1000, [900, 900], patience_seconds=-1) == 1
    assert paced.reads(1000, [1900, 900, 0]) == 2
    assert paced.reads(1000, [0]) == 1
    assert paced.reads(1000, [900, 0]) == 2


def test_a_backlog_that_falls_is_waited_for_however_long_it_takes(monkeypatch):
    slow = [2000, 1500, 1000, 500, 100, 0]
    assert Paced(monkeypatch).reads(2000, slow, patience_seconds=0.02) == 5


def test_the_backlog_is_what_waits_for_devices(monkeypatch):
    def not_now(_):
        raise Retry(after=60)

    monkeypatch.setattr(DeviceNeuron, "_aid", not_now)
    with Simulation("sensors") as sim:
        brain = sim.client()
        brain.send_many((DeviceNeuron.at(name), Frames(frames=[])) for name in ("0", "9", "9"))
        assert [brain.sql(BACKLOG, [limit])[0][0] for limit in (10, 2)] == [3, 2]
