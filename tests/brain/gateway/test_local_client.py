"""What a module's services and routes get from the client in the gateway's own process."""

import asyncio

import pytest
from notes import Note, Notebook, Read

from brain import Pending, Refusal, Service, Unavailable
from brain._gateway.caller import Caller
from brain._gateway.operations.local_client import open_client


@pytest.fixture
def inside(simulate):
    """Runs `work(brain)` on the gateway's loop."""

    def run(work, **options):
        async def with_client():
            async with open_client(Caller(simulation._gateway, "test")) as brain:
                return await work(brain)

        simulation = simulate(Notebook, **options)
        return simulation._driver.run(with_client())

    return run


def test_input_keeps_its_order_through_outages(inside):
    async def work(brain):
        notebook = brain.get(Notebook, "a")
        await asyncio.gather(*(notebook.send(Note(text=str(n))) for n in range(60)))
        return (await notebook.ask(Read())).texts

    assert inside(work, faults={"database_outage": 0.3}) == [str(n) for n in range(60)]


def test_it_fails_as_a_scripts_client_does(inside):
    async def work(brain):
        await (notebook := brain.get(Notebook, "a").options(timeout=5)).pause()
        with pytest.raises(Pending):
            await notebook.ask(Read())
        await notebook.send_many([Note()] * 5)
        await asyncio.sleep(2)
        with pytest.raises(Refusal, match="too many deliveries waiting for 5 s"):
            await notebook.send(Note())
        (await brain.manifest()).clear()
        assert await brain.manifest()
        await brain.close()
        with pytest.raises(Unavailable, match="closed"):
            await notebook.state()

    inside(work, settings={"backlog_max": 3})


def test_a_service_waits_for_a_backlog_until_it_falls_or_stands_still(inside):
    async def work(brain):
        service, clock = Service(), asyncio.get_running_loop().time
        service._context = type("Context", (), {"brain": brain})
        await (notebook := brain.get(Notebook, "a")).pause()
        await notebook.send_many([Note()] * 7)
        stuck = await service.wait_for_backlog(Notebook.__alias__, 3, patience=10)
        began = clock()
        fallen, _ = await asyncio.gather(
            service.wait_for_backlog(Notebook.__alias__, 3, patience=10), notebook.resume()
        )
        return stuck, fallen, clock() - began < 2

    assert inside(work) == (7, 0, True)
