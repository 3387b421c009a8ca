"""The system's clock is set back. Lengths of time stay what they were, and times wait for the clock."""

import sys
from datetime import timedelta

import pytest
from pydantic import BaseModel

from brain import Connection, Module, Neuron, Retry, Synapse, capability, handles
from brain.contracts.time import ScheduleTick, TimerElapsed

is_ready = []


class Ring(Synapse, alias="steps.ring"):
    note: str


class Heard(BaseModel):
    notes: list[str] = []


class Waiter(Neuron[Heard], alias="steps.waiter"):
    @capability
    def wait(self, name: str = "alarm") -> None:
        self.set_alarm(name, Ring(note=name), after=600)

    @capability
    def wait_in_other_ways(self) -> None:
        self.set_alarm("at", Ring(note="at"), at=self.now + timedelta(seconds=600))
        self.send(self.id, Ring(note="send"), after=600)

    @handles
    def ring(self, ring: Ring | ScheduleTick | TimerElapsed) -> None:
        if ring.note == "retry" and not is_ready:
            raise Retry(600)
        self.state.notes.append(ring.note)


module = Module(
    "steps",
    connections=[
        Connection("time.schedule/*", ScheduleTick, "steps.waiter/a"),
        Connection("time.timer/*", TimerElapsed, "steps.waiter/a"),
    ],
)


@pytest.fixture
def simulation(simulate):
    is_ready.clear()
    return simulate(sys.modules[__name__])


def set_clock(simulation, seconds):
    simulation._clock.start_us += seconds * 10**6


def test_waits_keep_their_lengths(simulation):
    brain = simulation.client()
    waiter = brain.get(Waiter, "a")
    waiter.call(Waiter.wait), waiter.call(Waiter.wait_in_other_ways), waiter.send(Ring(note="retry"))
    brain.get("time.schedule/s").ask("time.arm-schedule", {"period_seconds": 600, "note": "period"})
    brain.get("time.timer/t").ask("time.start-timer", {"duration_seconds": 600, "note": "timer"})
    simulation.advance(100)
    is_ready.append(True)
    set_clock(simulation, -3600)
    simulation.client().get(Waiter, "a").call(Waiter.wait, "later")
    simulation.advance(495)
    assert waiter.state().notes == []
    simulation.advance(10)
    assert sorted(waiter.state().notes) == ["alarm", "period", "retry", "send", "timer"]
    simulation.advance(3500)
    assert waiter.state().notes[5:] == ["later", *["period"] * 5]
    simulation.advance(100)
    assert sorted(waiter.state().notes[11:]) == ["at", "period"]


def test_a_wait_is_not_early_when_the_clock_is_set_right_again(simulation):
    waiter = simulation.client().get(Waiter, "a")
    waiter.call(Waiter.wait)
    for step in (-3600, 3600):
        simulation.advance(50)
        simulation.restart()
        simulation.advance(50)
        set_clock(simulation, step)
    simulation.advance(395)
    waiter = simulation.client().get(Waiter, "a")
    assert waiter.state().notes == []
    simulation.advance(10)
    assert waiter.state().notes == ["alarm"]


def test_a_retry_does_not_wait_for_a_clock_that_was_set_while_the_brain_was_down(simulation):
    waiter = simulation.client().get(Waiter, "a")
    waiter.call(Waiter.wait), waiter.send(Ring(note="retry"))
    simulation.advance(1)
    is_ready.append(True)
    set_clock(simulation, -3600)
    simulation.restart()
    simulation.advance(605)
    assert waiter.state().notes == ["retry"]
