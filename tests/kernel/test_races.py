"""Races that other runtimes have lost. The hosts and hubs are the real ones, on a real clock."""

import asyncio
import subprocess
import sys
from contextlib import AsyncExitStack, ExitStack, closing
from random import Random

import psycopg
import pytest
from pydantic import BaseModel
from racing import start_brain, world_on

from brain import Neuron, Request, Shared, Synapse, handles
from brain.kernel.host.activation import Activation
from brain.kernel.store.engines import open_database


class Total(Synapse, alias="races.total"):
    count: int


class Increment(Request[Total], alias="races.increment"): ...


class Count(BaseModel):
    count: int = 0


class Counter(Neuron[Count], alias="races.counter", placement=Shared()):
    @handles
    def increment(self, _: Increment) -> Total:
        self.state.count += 1
        return Total(count=self.state.count)


@pytest.fixture
def new_world(database_url):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(world_on(database_url, Counter))


def test_two_brains_that_both_lead_increment_one_new_neuron(new_world):
    async def increment(brain):
        counter = brain.get(Counter, "new")
        return [
            total.count
            for _ in range(20)
            for total in await asyncio.gather(*(counter.ask(Increment()) for _ in range(50)))
        ]

    async def race():
        async with AsyncExitStack() as stack:
            brains = [await start_brain(stack, new_world()) for _ in range(2)]
            return await asyncio.gather(*map(increment, brains))

    first, second = asyncio.run(race())
    assert (first, second) == (sorted(first), sorted(second))
    assert sorted(first + second) == list(range(1, 2001))


def test_a_paused_owner_wakes_and_commits_after_its_replacement(new_world, monkeypatch):
    async def race():
        async with AsyncExitStack() as stack:
            old_world = new_world()
            old = await start_brain(stack, old_world)
            await old.get(Counter, "c").ask(Increment())

            write, is_paused, is_awake = old_world.database.write, asyncio.Event(), asyncio.Event()

            async def pause_and_write(work):
                is_paused.set()
                await is_awake.wait()
                return await write(work)

            monkeypatch.setattr(old_world.database, "write", pause_and_write)
            late = asyncio.create_task(old.get(Counter, "c").ask(Increment()))
            await is_paused.wait()  # Its turn has made 2, and is about to commit that.
            new = await start_brain(stack, new_world())
            counts = [(await new.get(Counter, "c").ask(Increment())).count for _ in range(2)]
            is_awake.set()
            return [*counts, (await late).count]

    assert asyncio.run(race()) == [2, 3, 4]


def test_a_neuron_is_messaged_just_as_it_unloads(simulate, monkeypatch):
    loads, load = [], Activation.__init__
    monkeypatch.setattr(Activation, "__init__", lambda *arguments: loads.append(load(*arguments)))
    simulation, random = simulate(Counter, settings={"idle_after": 0.01}), Random(0)
    counter = simulation.client().get(Counter, "c")
    for count in range(1, 1001):
        simulation._driver.run(asyncio.sleep(random.uniform(0.006, 0.016)))
        assert counter.ask(Increment()).count == count
    assert 200 < len(loads) < 800


RACER = """
import sys
from brain.kernel.store.engines import open_database
from brain.kernel.store.maintenance.setup import known_formats, prepare

known_formats()
database = open_database(sys.argv[1])
print("set", flush=True)
sys.stdin.read()
prepare(database)
"""


def test_eight_processes_race_the_first_migration(database_url):
    command = [sys.executable, "-c", RACER, database_url]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with ExitStack() as stack:
        racers = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(8)]
        assert [racer.stdout.readline() for racer in racers] == [b"set\n"] * 8
        for racer in racers:
            racer.stdin.close()
        assert [(racer.stderr.read(), racer.wait()) for racer in racers] == [(b"", 0)] * 8
    with closing(open_database(database_url)) as database:
        assert database.reader.run_text("select count(*) from neurons").fetchall() == [(0,)]


def test_an_entry_that_commits_late_is_not_skipped_by_the_feed(postgres):
    url = postgres.new_database()
    add = """INSERT INTO _entries
        (neuron, direction, sequence, at, alias, version, synapse_id, correlation_id, body)
        VALUES ('races.counter/late', 0, 1, 0, 'races.increment', 1, '', '', '{}')"""

    async def race(world, slow):
        async with AsyncExitStack() as stack:
            brain = await start_brain(stack, world)
            slow.execute(add)
            await brain.get(Counter, "early").ask(Increment())
            feed = asyncio.create_task(brain._connection.read("feed", 0, timeout=None))
            assert not (await asyncio.wait([feed], timeout=0.2))[0]
            slow.commit()
            return [(row[0], row[1]) for row in (await feed)[0]]

    with world_on(url, Counter) as world, psycopg.connect(url) as slow:
        assert asyncio.run(race(world, slow))[:2] == [(1, "races.counter/late"), (2, "races.counter/early")]
