"""How long the supervisor pauses before it replaces a service."""

import asyncio

import pytest

from brain._runtime.supervisor import _Supervised
from brain.kernel.transport import ActorFailed, ActorLost


class Actor:
    def __init__(self):
        self.ending = asyncio.get_running_loop().create_future()

    async def call(self, method, *arguments):
        if method == "run":
            raise await self.ending
        return b"answer"

    def kill(self):
        pass


async def spawn():
    return Actor()


LOST, FAILED = ActorLost("Its process has ended."), ActorFailed("It raised.", "")


@pytest.mark.parametrize(
    ("lives", "expected"),
    [
        pytest.param([(True, LOST)] * 4, [0.05] * 4, id="killed while it works"),
        pytest.param([(False, LOST)] * 4, [0.1, 0.2, 0.4, 0.8], id="dies before any answer"),
        pytest.param([(True, FAILED)] * 4, [0.1, 0.2, 0.4, 0.8], id="its run raises"),
        pytest.param([(True, LOST), (False, LOST), (False, LOST)], [0.05, 0.1, 0.2], id="works, then not"),
    ],
)
def test_the_pause_grows_only_for_a_service_that_does_not_work(monkeypatch, lives, expected):
    pauses = []

    async def pause(seconds):
        pauses.append(seconds)

    async def live():
        service = _Supervised("some.service", spawn)
        actor = await service.started()
        for is_called, ending in lives:
            if is_called:
                assert await service.invoke("method", b"") == b"answer"
            actor.ending.set_result(ending)
            actor = await service.started(besides=actor)
        await service.stop()

    monkeypatch.setattr(asyncio, "sleep", pause)
    asyncio.run(live())
    assert pauses == expected
