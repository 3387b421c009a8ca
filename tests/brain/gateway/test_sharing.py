"""Followers and others who wait share their reads."""

import asyncio
from collections import Counter
from functools import partial

import pytest
from notes import Diary, Note, Notebook, Noted, Read

from brain import AsyncBrain, Pending, Refusal
from brain.kernel.store.journals import reads
from brain.testing._simulation import _OWNER


@pytest.fixture
def simulation(simulate):
    return simulate(Notebook, Diary)


@pytest.fixture
def calls(monkeypatch):
    """How often each read of the journals has run."""
    counts = Counter()

    def count(read, *arguments, **named):
        counts[read.__name__] += 1
        return read(*arguments, **named)

    for name in ("read_page", "read_short_page", "read_outcomes", "find_waiting_requests"):
        monkeypatch.setattr(reads, name, partial(count, getattr(reads, name)))
    return counts


def client_of(simulation, username=_OWNER):
    """A client for code that runs on the simulation's own loop."""
    return AsyncBrain._over(simulation._connection(username, None))


async def take(entries, count):
    taken = []
    async for entry in entries:
        taken.append(entry)
        if len(taken) == count:
            break
    return taken


def test_followers_share_reads_and_each_gets_every_entry_once(simulation, calls):
    async def work(brain):
        async with brain:
            notebook = brain.get(Notebook, "a")
            following = asyncio.gather(*(take(notebook.incoming(follow=True), 20) for _ in range(100)))
            for _ in range(20):
                await asyncio.sleep(0.05)
                await notebook.ask(Read())
            return await following

    for entries in simulation._driver.run(work(client_of(simulation))):
        assert [entry.sequence for entry in entries] == list(range(1, 21))
    assert calls.total() < 100
    assert not simulation._gateway.followers._sources


def test_followers_of_one_page_each_see_their_own_part_while_they_are_members(simulation):
    simulation.client("ann").connect("notes.diary/d", Noted, "notes.notebook/a", transform="to:notes.note")

    async def work(owner, ann, bob):
        async with owner, ann, bob:
            hers, owners, his = (
                asyncio.create_task(take(brain.get(Notebook, "a").incoming(follow=True), 1))
                for brain in (ann, owner, bob)
            )
            await asyncio.sleep(0.1)
            await ann.get(Diary, "d").send(Note(text="private"))
            await asyncio.sleep(0.1)
            await owner._read("remove_member", "bob")
            await owner.get(Notebook, "a").send(Note(text="shared"))
            with pytest.raises(Refusal, match="revoked"):
                await his
            return [(await task)[0].sequence for task in (hers, owners)]

    clients = [client_of(simulation, name) for name in (_OWNER, "ann", "bob")]
    assert simulation._driver.run(work(*clients)) == [1, 2]


def test_a_commit_during_a_followers_read_is_not_left_to_the_next_look(simulation):
    async def work(brain):
        async def commit():
            await brain.get(Notebook, "a").ask(Read())

        async with brain, asyncio.timeout(60):
            await simulation._gateway.hub.wait_for_commit("notes.notebook/a", 3600, commit)
            return await simulation._gateway.hub.wait_for_commit(None, 3600, brain.get(Notebook, "a").state)

    assert simulation._driver.run(work(client_of(simulation))).texts == []


def test_readers_of_a_stream_share_reads_and_each_gets_every_item(simulation, monkeypatch):
    hub, cursors = simulation._gateway.hub, []
    read_stream = hub.read_stream
    monkeypatch.setattr(hub, "read_stream", lambda *given: cursors.append(given[1]) or read_stream(*given))

    async def work(brain):
        async with brain:
            reading = asyncio.gather(*(take(brain.stream("ticks"), 20) for _ in range(50)))
            await asyncio.sleep(1)
            for number in range(20):
                hub.publish("ticks", number)
                await asyncio.sleep(0.02)
            return await reading

    assert simulation._driver.run(work(client_of(simulation))) == [list(range(20))] * 50
    assert len(cursors) - cursors.count(None) < 50


def test_those_who_wait_for_outcomes_share_reads_and_search_the_outbox_once(simulation, calls):
    async def work(brain):
        async with brain:
            await (paused := brain.get(Notebook, "a").options(timeout=0.5)).pause()
            asked = await asyncio.gather(*(paused.ask(Read()) for _ in range(50)), return_exceptions=True)
            assert all(isinstance(each, Pending) for each in asked)
            calls.clear()
            waiting = asyncio.gather(*(brain.outcome(each.request_id) for each in asked))
            for _ in range(10):
                await brain.get(Notebook, "other").ask(Read())
                await asyncio.sleep(0.02)
            await paused.resume()
            replies = await waiting
            return [*replies, await brain.outcome(asked[0].request_id)]

    assert [reply.texts for reply in simulation._driver.run(work(client_of(simulation)))] == [[]] * 51
    assert calls["find_waiting_requests"] == 1 and calls["read_outcomes"] < 50
