"""Several gateways and nodes in a simulation: failover, partitions and rolling deploys."""

import asyncio
import sys
from collections import Counter
from random import Random
from types import ModuleType

import pytest

from benchmarks.chaos import bank
from benchmarks.chaos.checker import check
from benchmarks.chaos.teller import Teller
from brain import AsyncBrain, Refusal
from brain.contracts.core.errors import Unavailable
from brain.kernel.hub import intake
from brain.kernel.store.sql import StoreUnavailable

SHOP = """
import asyncio
from pydantic import BaseModel
from brain import Module, Neuron, Request, Service, Shared, Synapse, capability, handles, upgrades
from brain.modules.execution import Run, worker

calls = []

class Sold(Synapse, alias="tix.sold"):
    total: int
    release: int

class Sell(Request[Sold], alias="tix.sell"):
    seats: int = 1
    {field}

class Refund(Synapse, alias="tix.refund"): ...

{upgrade}
class Sales(BaseModel):
    total: int = 0

class Show(Neuron[Sales], alias="tix.show", placement=Shared()):
    @handles
    def sell(self, sell: Sell) -> Sold:
        self.state.total += sell.seats
        return Sold(total=self.state.total, release={release})

    @capability
    async def linger(self) -> int:
        calls.append("linger")
        await asyncio.sleep(5)
        return {release}

    if {release} > 1:
        @handles
        def refund(self, refund: Refund) -> None:
            self.state.total -= 1

async def charge(step: str) -> int:
    calls.append(step)
    await asyncio.sleep(5)
    return {release}

@worker(alias="tix.checkout")
async def checkout(run: Run, goal: int) -> list[int]:
    return [await run.operation(step, charge, step) for step in ("deposit", "rest")]

if {release} > 1:
    @worker(alias="tix.audit")
    async def audit(run: Run, goal: int) -> int:
        return goal

class Feed(Service, alias="tix.feed"):
    async def start(self) -> None:
        assert {release} < 3, "There is no feed."

module = Module("tix", services=[Feed], views={{"release": "SELECT {release} AS number"}})
"""


@pytest.fixture
def shop(monkeypatch):
    def release(number, field="", upgrade=""):
        module = ModuleType(f"shop{number}")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(SHOP.format(release=number, field=field, upgrade=upgrade), vars(module))
        return module

    return release


def start_standby(simulation, module):
    simulation._install((module,), is_trial=True)
    simulation._gateways.append(standby := simulation._new_gateway())
    simulation._driver.run(simulation._all_up())
    simulation.advance(3)
    return standby


def client_of(simulation, gateway):
    """It stays there for as long as that gateway keeps it."""
    everyone, simulation._gateways = simulation._gateways, [gateway]
    brain = simulation.client().__enter__()
    simulation._gateways = everyone
    return brain


def stop_all_but(simulation, survivor):
    for gateway in sorted(simulation._gateways, key=lambda each: each.role == "leader"):
        if gateway is not survivor:
            simulation._driver.run(gateway.stop())
    simulation._gateways = [survivor]


def pass_time(simulation, seconds):
    simulation._driver.run(asyncio.sleep(seconds))


@pytest.mark.seeds(2)
@pytest.mark.parametrize("event", ["crash", "partition", "deploy"])
def test_the_bank_adds_up_when_the_lead_moves_among_faults(simulate, event):
    simulation = simulate(bank, faults=True, nodes=2, gateways=3, settings={"placement": "shared"})
    random = Random(simulation.seed)
    tellers = [Teller(name, random, bank.ACCOUNTS[:4]) for name in "abc"]

    async def work(teller):
        brain = teller_clients[teller.name]
        for _ in range(8):
            await teller.serve(brain)
            await asyncio.sleep(random.uniform(0, 1.5))

    teller_clients = {each.name: AsyncBrain._over(simulation._connection("owner", None)) for each in tellers}
    working = [simulation._driver.loop.create_task(work(teller)) for teller in tellers]
    for _ in range(2):
        pass_time(simulation, 1)
        if event == "deploy":
            simulation.deploy()
        else:
            simulation.fail_over(partition=8 if event == "partition" else None)
    simulation._driver.run(asyncio.wait(working))
    assert [task.exception() for task in working] == [None] * 3
    simulation.advance(60)
    assert check(simulation.client().sql, tellers) == []


def test_a_standby_offers_asks_to_the_hosts_of_the_leader(simulate, shop, monkeypatch):
    simulation = simulate(old := shop(1), nodes=3, gateways=2)
    simulation.advance(3)
    brain = client_of(simulation, next(each for each in simulation._gateways if each.role == "standby"))
    shows = [brain.get(old.Show, str(number)) for number in range(12)]
    assert {show.ask(old.Sell()).total for show in shows} == {1}
    stored, take_in = [], intake.take_in
    monkeypatch.setattr(intake, "take_in", lambda *a, **k: stored.append(k["offered"]) or take_in(*a, **k))
    assert {show.ask(old.Sell()).total for show in shows} == {2}
    assert stored == []


def test_neurons_move_at_once_and_work_under_way_when_it_has_ended(simulate, shop):
    simulation = simulate(old := shop(1), gateways=2)
    standby = start_standby(simulation, new := shop(2))
    brain = client_of(simulation, standby)
    assert brain.sql("select number from release")[0][0] == 1
    order = old.checkout.start(brain, 0, name="7")
    lingering = simulation._driver.loop.create_task(brain._async.get("tix.show/slow").call("linger"))
    pass_time(simulation, 1)
    stops = [simulation._driver.loop.create_task(each.stop()) for each in simulation._gateways[:2]]
    pass_time(simulation, 0.3)

    began = simulation.now
    assert brain.get(old.Show, "a").ask(old.Sell()).release == 2
    assert (simulation.now - began).total_seconds() < 0.1
    assert brain.sql("select number from release")[0][0] == 2
    assert brain.get(old.Show, "slow").ask(old.Sell()).release == 2
    assert lingering.result() == 1
    assert order.result() == [1, 2]
    assert (simulation.now - began).total_seconds() < 9.5
    assert (Counter(old.calls), new.calls) == ({"deposit": 1, "linger": 1}, ["rest"])
    assert order.snapshot().attempt_count == 1
    assert all(stop.done() for stop in stops)


def test_input_that_only_the_standby_understands_waits_and_uses_no_tries(simulate, shop):
    simulation = simulate(old := shop(1), gateways=2)
    standby = start_standby(simulation, new := shop(2, "row: str = 'any'"))
    at_new, at_old = client_of(simulation, standby), client_of(simulation, simulation._gateways[0])
    assert client_of(simulation, standby).get(old.Show, "a").ask(old.Sell()).release == 1

    at_new.get(new.Show, "b").send(new.Sell(row="front"))
    at_old.get(new.Show, "c").send(new.Refund())
    with pytest.raises(Refusal, match="seats"):
        at_old.get("tix.show/d").ask("tix.sell", {"seats": "many"})
    pass_time(simulation, 20)
    waiting = at_new.sql("select target, tries, last_error from outbox order by 1")
    assert [row[:2] for row in waiting] == [("tix.show/b", 0), ("tix.show/c", 0)]
    assert "waits for the release that stands by" in waiting[0][2]

    stop_all_but(simulation, standby)
    simulation.advance(1)
    assert [at_old.get(new.Show, name).state().total for name in "bc"] == [1, -1]


def test_a_start_of_a_new_worker_waits_for_the_deploy(simulate, shop):
    simulation = simulate(shop(1), gateways=2)
    standby = start_standby(simulation, shop(2))
    brain = client_of(simulation, standby)
    assert {"role": "leader", "is_same_release": False} in brain.status()["gateways"]
    brain.get("db.execution/7").send("db.execution.start", {"worker": "tix.audit", "goal": 5})
    pass_time(simulation, 2)
    stop_all_but(simulation, standby)
    simulation.advance(1)
    assert brain.sql("select state from executions") == [("succeeded",)]


@pytest.mark.brain_allow_failures("There is no feed")
def test_a_service_that_cannot_start_after_a_deploy_leaves_the_rest_running(simulate, shop):
    simulation = simulate(old := shop(1), gateways=2, services=["tix.feed"])
    simulation.deploy(shop(3))
    assert simulation.client().get(old.Show, "a").ask(old.Sell()).release == 3


def test_after_a_rollback_upgraded_state_parks_and_a_send_with_no_handler_is_kept(simulate, shop):
    old, new = shop(1), shop(2, upgrade="@upgrades(lambda fields: fields)")
    simulation = simulate(new, gateways=2)
    brain = simulation.client()
    brain.get(new.Show, "a").ask(new.Sell())
    brain.get(new.Show, "b").pause()
    brain.get(new.Show, "b").send(new.Refund())

    simulation.deploy(old)
    brain.get(old.Show, "a").send(old.Sell())
    brain.get(old.Show, "b").resume()
    simulation.advance(1)
    [parked] = brain.status()["halted"]
    assert (parked["neuron"], parked["halted"]) == ("tix.show/a", "parked")
    assert brain.sql("select alias from dead_letters")[0][0] == "tix.refund"

    simulation.deploy(new)
    simulation.advance(1)
    assert brain.get(new.Show, "a").state().total == 2


def test_health_fails_without_a_commit_or_the_lease(simulate, shop):
    simulation = simulate(shop(1), gateways=2)
    hub, run = simulation._gateway.hub, simulation._driver.run
    run(hub.check_health())
    hub.world.database.is_cut_off = True
    with pytest.raises(StoreUnavailable):
        run(hub.check_health())
    hub.world.database.is_cut_off = False
    simulation._cluster.lease.holder = None
    with pytest.raises(Unavailable, match="has taken the lead"):
        run(hub.check_health())


def test_a_leader_that_is_cut_off_steps_down_and_then_stands_by(simulate, shop):
    simulation = simulate(shop(1), gateways=2)
    simulation.advance(3)
    old = next(each for each in simulation._gateways if each.role == "leader")
    simulation.fail_over(partition=30)
    pass_time(simulation, 10)
    assert not old.serving.hub.is_leading
    pass_time(simulation, 25)
    assert old.role == "standby"


def test_a_lone_gateway_cannot_fail_over(simulate):
    with pytest.raises(ValueError, match="gateways=2"):
        simulate().fail_over()
