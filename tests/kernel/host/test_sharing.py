"""Types share a host's time and memory, and one that takes most of them moves away."""

import asyncio
import logging
from collections import Counter

import pytest
from pydantic import BaseModel

from brain import Neuron, Request, Shared, Synapse, capability, handles
from brain.contracts.execution import Start
from brain.kernel.host import activation_cache, host, inbox, lanes
from brain.kernel.store import sql
from brain.modules import execution
from brain.modules.execution import Run, worker

world = {}


class Job(Synapse, alias="sharing.job"):
    number: int = 0
    seconds: float = 0


class Done(Synapse, alias="sharing.done"): ...


class Ping(Request[Done], alias="sharing.ping"): ...


class Numbers(BaseModel):
    seen: list[int] = []
    text: str = ""


def block(seconds):
    """Time passes, and the event loop does nothing."""
    world["clock"].elapsed_us += int(seconds * 1e6)


class Plain(Neuron[Numbers], alias="sharing.plain"):
    @handles
    def work(self, job: Job) -> None:
        block(job.seconds)
        self.state.seen.append(job.number)
        world["runs"][self.id, job.number] += 1

    @capability
    def fill(self, size: int) -> None:
        self.state.text = "x" * size


class Awaiting(Plain, alias="sharing.awaiting"):
    @handles
    async def work(self, job: Job) -> None:
        Plain.work(self, job)
        await asyncio.sleep(0.3)


class Healthy(Neuron[Numbers], alias="sharing.healthy", placement=Shared()):
    @handles
    def ping(self, _: Ping) -> Done:
        return Done()

    @handles(timeout=2, tries=1)
    async def nap(self, job: Job) -> None:
        await asyncio.sleep(job.seconds)
        self.state.seen.append(job.number)


@pytest.fixture
def start(simulate):
    def started(*modules, **options):
        simulation = simulate(Plain, Awaiting, Healthy, *modules, **options)
        world.update(clock=simulation._clock, runs=Counter())
        return simulation, simulation.client()

    return started


def actors(brain):
    return [actor["actor"] for actor in brain.status()["actors"]]


def pass_time(simulation, seconds):
    """`advance` would first wait for all work to end."""
    simulation._driver.run(asyncio.sleep(seconds))


@pytest.mark.parametrize("kind", [Plain, Awaiting])
def test_an_ask_does_not_wait_behind_another_types_backlog(start, kind):
    simulation, brain = start()
    brain.send_many((kind.at(str(n)), Job(seconds=0.05)) for n in range(1500))
    began = simulation.now
    brain.get(Healthy, "a").send(Job())
    brain.get(Healthy, "a").ask(Ping())
    assert (simulation.now - began).total_seconds() < 3
    assert 0 < world["runs"].total() < 60


@pytest.mark.parametrize("kind", [Plain, Awaiting])
def test_a_busy_type_spreads_over_other_actors_and_comes_back(start, kind, caplog):
    simulation, brain = start()
    brain.send_many((kind.at(str(n)), Job(number=k, seconds=0.02)) for k in range(10) for n in range(40))
    brain.settle(600)
    assert actors(brain) == ["shared-0", "busy-0", "busy-1"]
    placed = {
        each["actor"] for each in brain.status()["neurons"] if each["neuron"].startswith(kind.__alias__)
    }
    assert placed == {"busy-0", "busy-1"}
    (warning,) = (record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING)
    assert warning.startswith(f"{kind.__alias__} takes")
    assert set(world["runs"].values()) == {1}
    assert all(brain.get(kind, str(n)).state().seen == list(range(10)) for n in range(40))

    simulation.advance(600)
    assert actors(brain) == ["shared-0"]
    brain.get(kind, "0").send(Job(number=10))
    brain.settle(1)
    assert brain.get(kind, "0").state().seen == list(range(11))


class Cheap(Neuron, alias="sharing.cheap"):
    @handles
    def work(self, job: Job) -> None:
        block(job.seconds)

    @capability
    def scatter(self, sends: int) -> None:
        for number in range(sends):
            self.send(self.at(str(number % 40)), Job(seconds=0.0002))


@pytest.mark.parametrize(("sends", "spreads"), [(4000, False), (20_000, True)])
def test_cheap_turns_spread_only_once_their_input_has_piled_up_for_a_while(start, sends, spreads):
    _, brain = start(Cheap)
    brain.get(Cheap, "0").call(Cheap.scatter, sends)
    brain.settle(600)
    assert ("busy-1" in actors(brain)) == spreads
    assert brain.sql("select count(*) from incoming") == [(sends + 1,)]


def test_one_long_turn_moves_no_type_and_costs_no_neighbour_a_try(start):
    simulation, brain = start(settings={"placement": "shared"})
    brain.get(Healthy, "a").send(Job(seconds=1))
    pass_time(simulation, 0.1)
    brain.get(Plain, "a").send(Job(seconds=30))
    simulation.advance(5)
    assert brain.get(Healthy, "a").state().seen == [0]
    assert actors(brain) == ["shared-0"]


def test_a_turn_that_is_itself_too_slow_still_times_out(start):
    simulation, brain = start(settings={"placement": "shared"})
    brain.get(Healthy, "a").send(Job(seconds=100))
    pass_time(simulation, 0.1)
    brain.get(Plain, "a").send(Job(seconds=30))
    simulation.advance(5)
    assert brain.sql("select last_error from dead_letters") == [
        ("TimeoutError: The handler took more than its 2 s.",)
    ]


@pytest.mark.parametrize("brain_seed", range(4))
def test_faults_during_moves_lose_and_double_nothing(start, brain_seed):
    simulation, brain = start(faults=True, settings={"idle_after": 20})
    for first in (0, 6):
        brain.send_many(
            (kind.at(str(n)), Job(number=k, seconds=0.05))
            for k in range(first, first + 6)
            for n in range(12)
            for kind in (Plain, Awaiting)
        )
        simulation.advance(100)
    seen = [brain.get(kind, str(n)).state().seen for n in range(12) for kind in (Plain, Awaiting)]
    assert seen == [list(range(12))] * 24
    assert actors(brain) == ["shared-0"]


@worker(alias="sharing.heavy")
async def heavy(run: Run, number: int) -> None:
    for step in range(3):
        block(0.02)
        await run.operation(str(step), count_and_wait, run.id, step)


async def count_and_wait(name: str, step: int) -> None:
    world["runs"][name, step] += 1
    await asyncio.sleep(1)


def test_executions_that_are_under_way_stay_where_they_are(start):
    simulation, brain = start(heavy)
    brain.send_many(
        (execution.Execution.at(str(n)), Start(worker="sharing.heavy", goal=n)) for n in range(200)
    )
    simulation.advance(60)
    assert actors(brain) == ["shared-0", "busy-0", "busy-1"]
    assert brain.sql("select state, attempts, count(*) from executions group by 1, 2") == [
        ("succeeded", 1, 200)
    ]
    assert (len(world["runs"]), set(world["runs"].values())) == (600, {1})


def test_large_states_that_wake_together_are_loaded_by_size_and_once_each(start, monkeypatch):
    simulation, brain = start(settings={"placement": "shared"})
    for n in range(60):
        brain.get(Plain, str(n)).call(Plain.fill, 20_000)
    for module, name in ((sql, "PAGE_BYTES_MAX"), (lanes, "_WEIGHT_MAX"), (activation_cache, "WEIGHT_MAX")):
        monkeypatch.setattr(module, name, 100_000 if module is sql else 500_000)
    simulation.restart()
    loads, loaded, run = Counter(), [], host.Host._run

    def counting(self, asked):
        loads.update(a.id for a in self.activations.values() if not vars(a).setdefault("is_counted", False))
        for activation in self.activations.values():
            activation.is_counted = True
        loaded.append(len(self.activations))
        run(self, asked)

    monkeypatch.setattr(host.Host, "_run", counting)
    brain.send_many((Plain.at(str(n)), Job(seconds=0.01)) for n in range(60))
    brain.settle()
    assert (world["runs"].total(), set(loads.values())) == (60, {1})
    assert max(loaded) < 25


def test_a_host_loads_no_more_neurons_than_its_turns_keep_up_with(start, monkeypatch):
    monkeypatch.setattr(lanes, "NEURONS_READ_AT_ONCE", 10)
    monkeypatch.setattr(inbox, "NEURONS_READ_AT_ONCE", 10)
    _, brain = start(settings={"placement": "shared"})
    ready, run = [], host.Host._run
    monkeypatch.setattr(
        host.Host,
        "_run",
        lambda self, asked: (ready.append(len(self.lanes["sharing.plain"].ready)), run(self, asked)),
    )
    brain.send_many((Plain.at(str(name)), Job(seconds=0.05)) for name in range(100))
    brain.settle()
    assert world["runs"].total() == 100
    assert 10 <= max(ready) < 20


def test_a_type_with_too_many_turns_under_way_holds_up_no_other(start, monkeypatch):
    monkeypatch.setattr(lanes, "_WEIGHT_MAX", 50_000)
    simulation, brain = start(settings={"placement": "shared"})
    brain.send_many((Awaiting.at(str(n)), Job()) for n in range(10))
    pass_time(simulation, 0.05)
    brain.get(Awaiting, "late").send(Job())
    brain.get(Healthy, "a").options(timeout=0.1).ask(Ping())
    assert world["runs"].total() == 10
    brain.settle(0.9)
    assert world["runs"].total() == 11
