from datetime import datetime, timedelta

import pytest
from pydantic import BaseModel

from brain import HandlerFailed, Neuron, Synapse, capability, handles


class Ring(Synapse, alias="alarms.ring"):
    label: str
    cancels: str | None = None
    again: int = 0


class Rung(BaseModel):
    labels: list[str] = []
    times: list[datetime] = []


class Clock(Neuron[Rung], alias="alarms.clock"):
    @capability
    def arm(
        self, name: str, ring: Ring, after: float | str | None = None, at: datetime | None = None
    ) -> None:
        self.set_alarm(name, ring, after=after, at=at)

    @capability
    def disarm(self, name: str) -> None:
        self.cancel_alarm(name)

    @handles
    def ring(self, ring: Ring) -> None:
        if ring.label == "fail":
            raise RuntimeError
        self.state.labels.append(ring.label)
        self.state.times.append(self.now)
        if ring.cancels:
            self.cancel_alarm(ring.cancels)
        if ring.again:
            self.set_alarm("again", Ring(label=ring.label, again=ring.again - 1), after=0)


@pytest.fixture
def simulation(simulate):
    return simulate(Clock)


@pytest.fixture
def clock(simulation):
    return simulation.client().get(Clock, "c")


def test_an_alarm_is_never_early_and_fires_once(simulation, clock):
    due = simulation.now + timedelta(days=9)
    clock.call(Clock.arm, "a", Ring(label="a"), at=due)
    assert simulation.client().sql("select neuron, name from alarms") == [("alarms.clock/c", "a")]
    simulation.advance(days=8, hours=23, minutes=59, seconds=59)
    assert clock.state().labels == []
    simulation.advance(days=2)
    assert clock.state().labels == ["a"]
    assert timedelta(0) <= clock.state().times[0] - due < timedelta(seconds=1)


def test_setting_replaces_and_cancelling_lasts_through_a_crash(simulation, clock):
    clock.call(Clock.arm, "a", Ring(label="replaced"), 10)
    clock.call(Clock.arm, "a", Ring(label="kept"), 20)
    clock.call(Clock.arm, "b", Ring(label="cancelled"), 5)
    clock.call(Clock.disarm, "b")
    simulation.restart(downtime=3600)
    simulation.advance()
    assert clock.state().labels == ["kept"]


def test_an_alarm_that_is_already_due_can_still_be_cancelled(simulation, clock):
    clock.call(Clock.arm, "first", Ring(label="first", cancels="second"), 10)
    clock.call(Clock.arm, "second", Ring(label="second"), 11)
    simulation.restart(downtime=60)
    simulation.advance(60)
    assert clock.state().labels == ["first"]


def test_rearming_starts_a_new_chain_of_hops(simulation, clock):
    clock.call(Clock.arm, "again", Ring(label="tick", again=99), 0)
    simulation.advance()
    assert clock.state().labels == ["tick"] * 100


def test_a_failing_alarm_holds_back_no_other_and_can_be_replaced(simulation, clock):
    clock.call(Clock.arm, "a", Ring(label="fail"), 1)
    clock.call(Clock.arm, "b", Ring(label="b"), 2)
    simulation.advance(10)
    clock.call(Clock.arm, "a", Ring(label="mended"), 0)
    simulation.advance()
    assert clock.state().labels == ["b", "mended"]
    assert simulation.client().sql("select * from outbox") == []


@pytest.mark.parametrize("when", [{}, {"at": datetime(2030, 1, 1)}, {"after": -1}])
def test_an_alarm_needs_one_unambiguous_time(clock, when):
    with pytest.raises(HandlerFailed, match="after"):
        clock.call(Clock.arm, "a", Ring(label="a"), **when)


def test_a_duration_may_be_text(simulate):
    simulation = simulate(Clock)
    clock = simulation.client().get(Clock, "a")
    clock.call(Clock.arm, "tea", Ring(label="tea"), after="1.5h")
    simulation.advance("89m")
    assert clock.state().labels == []
    simulation.advance("2 m")
    assert clock.state().labels == ["tea"]


@pytest.mark.parametrize(
    ("after", "told"),
    [("10 minutes", 'like "90d"'), ("-1s", 'like "90d"'), ("9" * 400, 'like "90d"'), (-1, "from 0 to")],
    ids=["unit", "sign", "digits", "negative"],
)
def test_a_wrong_duration_is_named(simulate, after, told):
    with pytest.raises(HandlerFailed, match=f"after .*{told}"):
        simulate(Clock).client().get(Clock, "a").call(Clock.arm, "tea", Ring(label="tea"), after=after)
