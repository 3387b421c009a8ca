"""Restores, upgrades and modules that are gone."""

from oracle import Answer, Seeker, Shelf, consult
from pydantic import BaseModel
from restoring import restore

from brain import Neuron, Synapse, handles, upgrades
from brain.contracts.execution import Read, Start
from brain.contracts.time import ScheduleTick
from brain.modules.execution import (
    Execution,
    ExecutionHandle,
    Run,
    worker,
)
from brain.testing import Simulation


def test_the_work_of_a_module_that_is_gone_can_be_cancelled():
    with Simulation(consult, Seeker) as simulation:
        brain = simulation.client()
        execution = ExecutionHandle(brain, brain.get(Seeker, "a").call(Seeker.wonder, "So"))
        simulation.advance(10)
        simulation.restart(Shelf)
        execution.cancel()
        execution.wait(60), execution.resolve("model", "failed")
        assert execution.snapshot().state == "cancelled"


def test_after_a_restore_a_person_records_what_the_backup_does_not_know(doing):
    calls = []

    async def work(run: Run, _: None) -> int:
        await run.sleep(100)
        return await run.operation("charge", calls.append, 1) or await run.operation("ship", len, "abc")

    simulation, execution = doing(work)
    simulation.advance(50)
    restore(simulation)
    simulation.advance(1000)
    assert (execution.snapshot().blocker.kind, calls) == ("review-required", [])
    execution.resolve("chrage", "completed", 0)
    execution.unblock()
    assert "first comes to 'charge'" in execution.wait().blocker.text
    execution.resolve("charge", "completed", 0, summary="Seen on the statement.")
    execution.unblock()
    assert (execution.result(5), calls) == (3, [])


def test_a_goal_is_upgraded_and_work_waits_while_its_module_is_missing(doing):
    class Before(BaseModel):
        name: str

    @upgrades(lambda fields: {"title": fields["name"]})
    class After(BaseModel):
        title: str

    async def old(run: Run, goal: Before) -> str:
        await run.sleep(10)
        return goal.name

    async def new(run: Run, goal: After) -> str:
        await run.sleep(10)
        return goal.title.upper()

    simulation, execution = doing(old, goal=Before(name="dune"))
    simulation.advance(1)
    simulation.restart(Shelf)
    simulation.advance(1000)
    simulation.restart(worker(alias="tests.doing")(new))
    assert (execution.result(100), execution.snapshot().attempt_count) == ("DUNE", 1)


def test_a_start_that_waited_in_the_backup_is_reviewed_and_a_later_one_is_not():
    with Simulation(consult) as simulation:
        brain = simulation.client()
        for name, synapse in (("waited", Start(worker="oracle.consult", goal="So")), ("later", Read())):
            brain.get(Execution, name).pause()
            brain.get(Execution, name).send(synapse)
        restore(simulation)
        for name in ("waited", "later"):
            brain.get(Execution, name).resume()
        assert consult.start(brain, "So", name="later").wait().state == "succeeded"
        execution = ExecutionHandle(brain, "waited")
        assert (execution.wait().blocker.kind, execution.operations()) == ("review-required", [])
        execution.resolve("model", "completed", "It had answered.")
        execution.unblock()
        assert execution.result(5) == Answer(text="It had answered.")


class Go(Synapse, alias="change.go"):
    name: str
    waits: tuple[float, ...] = ()


class Starter(Neuron, alias="change.starter"):
    @handles
    def go(self, go: Go | ScheduleTick) -> None:
        if isinstance(go, ScheduleTick):
            consult.start(self, "So", name=f"tick {go.due_at:%M}")
        elif go.waits:
            self.send(self.id, Go(name=go.name, waits=go.waits[1:]), after=go.waits[0])
        else:
            consult.start(self, "So", name=go.name)


def test_what_replayed_input_starts_is_reviewed_if_it_may_have_run_before():
    with Simulation(consult, Starter) as simulation:
        brain = simulation.client()
        brain.connect("time.schedule/*", ScheduleTick, Starter.at("b"))
        brain.get("time.schedule/s").ask("time.arm-schedule", {"period_seconds": 1500})
        brain.get(Starter, "b").send_many([Go(name="due", waits=[60]), Go(name="not due", waits=[4000])])
        (starter := brain.get(Starter, "a")).pause()
        starter.send_many(
            [Go(name="waiting"), Go(name="soon", waits=[0, 1800]), Go(name="late", waits=[1800, 1900])]
        )
        brain.settle()
        restore(simulation, lost_seconds=3600)
        starter.resume()
        starter.send(Go(name="new"))
        simulation.advance(hours=1.2)
        in_review = brain.sql("select name from executions where blocker = 'review-required'")
        assert sorted(name for (name,) in in_review) == ["due", "soon", "tick 25", "waiting"]
        assert brain.sql("select count(*) from executions where state = 'succeeded'") == [(6,)]


def test_a_cron_time_that_a_restore_brings_back_is_reviewed():
    calls = []

    @worker(alias="change.payroll", cron="0 * * * *")
    async def payroll(run: Run, _: None) -> None:
        await run.operation("pay", calls.append, 1)

    with Simulation(payroll) as simulation:
        simulation.advance(minutes=50)
        restore(simulation, lost_seconds=1200)
        simulation.advance(hours=1)
        found = simulation.client().sql("select blocker from executions order by name")
        assert (found, calls) == ([("review-required",), (None,)], [1])
