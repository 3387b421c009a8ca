import asyncio
import os

import pytest

from brain.kernel.cluster import local_calls
from brain.kernel.transport import ActorFailed


class Held:
    async def echo(self, value, seconds=0):
        await asyncio.sleep(seconds)
        return value

    async def fail(self):
        raise ValueError("It broke.")


def connected(test):
    async def run():
        paths, lost = [], asyncio.Event()

        async def invite(path):
            assert os.stat(os.path.dirname(path)).st_mode & 0o077 == 0
            paths.append(path)
            await local_calls.answer_calls(path, Held())

        end = await local_calls.connect(invite, lost.set)
        assert not os.path.exists(os.path.dirname(paths[0]))
        await test(end)
        assert not lost.is_set()
        end.close()
        await lost.wait()

    asyncio.run(run())


def test_calls_of_any_size_are_answered_as_they_end():
    async def test(end):
        slow = end.call("echo", ("slow", 3600))
        values = [os.urandom(size) for size in (0, 1, 2**16 - 30, 2**16, 5 * 2**20, 3)]
        assert await asyncio.gather(*(end.call("echo", (value,)) for value in values)) == values
        assert not slow.done()

    connected(test)


def test_an_error_or_a_cancelled_call_leaves_the_connection_whole():
    async def test(end):
        end.call("echo", (1,)).cancel()
        with pytest.raises(ActorFailed, match="ValueError: It broke"):
            await end.call("fail", ())
        assert await end.call("echo", (2,)) == 2

    connected(test)


def test_an_actor_that_did_not_connect_is_an_error_at_once():
    with pytest.raises(BlockingIOError):
        asyncio.run(local_calls.connect(lambda _: asyncio.sleep(0), lambda: None))
