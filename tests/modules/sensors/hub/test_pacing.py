import asyncio

from brain import Unavailable
from brain.modules.sensors.hub.pacing import BACKLOG_MAX, Pacer


class Backlogs:
    def __init__(self, *backlogs):
        self.backlogs, self.waited_below = list(backlogs), []

    async def wait_for_backlog(self, _, below, patience):
        self.waited_below.append(below)
        if isinstance(backlog := self.backlogs.pop(0), Exception):
            raise backlog
        return backlog

    def pace(self, *sent):
        pacer = Pacer(self)
        for count in sent:
            pacer.count_sent(count)
            asyncio.run(pacer.wait_for_devices())
        return self.waited_below


def test_it_pauses_only_after_much_was_sent_and_goes_on_without_a_database():
    assert Backlogs(Unavailable("It is gone.")).pace(BACKLOG_MAX - 1, 1, 1) == [BACKLOG_MAX]


def test_a_backlog_that_does_not_fall_holds_frames_up_for_one_pause():
    waited_below = Backlogs(900, 1000, 0, 0).pace(*[1000] * 4)
    assert waited_below == [BACKLOG_MAX, 900 + BACKLOG_MAX, 900 + BACKLOG_MAX, BACKLOG_MAX]
