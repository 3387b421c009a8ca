import asyncio
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from pydantic import BaseModel

from brain import (
    Failed,
    HandlerFailed,
    Module,
    Neuron,
    Pending,
    Refusal,
    Request,
    Retry,
    Service,
    Synapse,
    handles,
    resource,
)
from brain.testing import Simulation


class Done(Synapse, alias="jobs.done"): ...


class Job(Request[Done], alias="jobs.job"):
    steps: tuple[str, ...] = ("raise",)  # What each run does. The last step repeats.


class Pass(Request[Done], alias="jobs.pass"):
    awaits: bool


class Runs:
    count = 0


@resource
def runs() -> Runs:
    yield Runs()


class Worker(Neuron, alias="jobs.worker"):
    @handles
    def work(self, job: Job) -> Done:
        counted = self.use(runs)
        step = job.steps[min(counted.count, len(job.steps) - 1)]
        counted.count += 1
        if step == "raise":
            raise ValueError('The "tool" broke.\nIt is in two parts.')
        if step == "poll":
            raise Retry(after=60)
        if step == "refuse":
            raise Refusal("conflict", "No.")
        return Done()


class Manager(Neuron, alias="jobs.manager"):
    @handles(sends=[Job])
    async def hand_on(self, request: Pass) -> Done:
        if request.awaits:
            return await self.ask(Worker.at("a"), Job())
        self.send(Worker.at("a"), Job())
        return Done()

    @handles
    def shrug(self, failed: Failed[Job]) -> None: ...


def shelf(field_type, *, private=False):
    class Stock(BaseModel):
        amount: field_type = field_type()

    class Shelf(Neuron[Stock], alias="jobs.shelf", private=private):
        @handles
        def fill(self, job: Job) -> Done:
            self.state.amount = 5 if field_type is int else [5]
            return Done()

    return Shelf


@pytest.fixture
def simulation(brain_database):
    """Not from `simulate`, whose report is what these tests are about."""
    with Simulation(Worker, Manager, database=brain_database) as simulation:
        yield simulation


def unseen(simulation):
    return sorted((failure.kind, failure.target) for failure in simulation._failures.unseen())


def abandon(simulation, *names):
    brain = simulation.client()
    ids = [brain.get(Worker, name).send(Job()) for name in names]
    simulation.advance(minutes=5)
    return brain, ids


def park(simulation, *, private=False):
    simulation.restart(shelf(int, private=private))
    handle = simulation.client().get("jobs.shelf/a")
    handle.ask(Job())
    simulation.restart(shelf(list, private=private))
    handle.send(Job())
    simulation.advance()
    assert [kind for kind, _ in unseen(simulation)] == ["parked"]
    return handle


A, B = ("dead", "jobs.worker/a"), ("dead", "jobs.worker/b")


@pytest.mark.parametrize(
    ("look", "left"),
    [
        (lambda brain, _: brain.sql("select * from dead_letters"), []),
        (lambda brain, _: brain.sql("SELECT count(*) FROM DEAD_LETTERS"), []),
        (lambda brain, _: brain.sql("select outcome from incoming where outcome = 'abandoned'"), []),
        (lambda brain, _: brain.sql("select * from dead_letters where target like '%/a'"), [B]),
        (lambda brain, _: brain.sql("select * from dead_letters where target like '%/c'"), [A, B]),
        (lambda brain, _: brain.sql("select count(*) from dead_letters where target like '%/c'"), [A, B]),
        (lambda brain, _: brain.sql("select neuron, alias from incoming"), [A, B]),
        (lambda brain, _: list(brain.get(Worker, "a").incoming()), [B]),
        (lambda brain, _: brain.status(), [A, B]),
        (lambda brain, _: brain.get(Worker, "a").delete(), [A, B]),
        (lambda brain, ids: brain.discard(ids[0]), [B]),
    ],
)
def test_what_counts_as_seeing_a_dead_letter(simulation, look, left):
    brain, ids = abandon(simulation, "a", "b")
    look(brain, ids)
    with suppress(Refusal):
        look(brain, ids)  # A second look at one does not excuse the other.
    assert unseen(simulation) == left


def test_a_look_does_not_cover_later_failures(simulation):
    brain, _ = abandon(simulation, "a")
    brain.sql("select count(*) from dead_letters")
    abandon(simulation, "b")
    assert unseen(simulation) == [B]


def test_a_redriven_letter_is_reported_only_if_it_fails_again(simulation):
    brain = simulation.client()
    mended = brain.get(Worker, "a").send(Job(steps=["raise"] * 8 + ["succeed"]))
    simulation.advance(minutes=5)
    brain.redrive(mended)
    simulation.advance(minutes=5)
    assert unseen(simulation) == []

    brain.redrive(abandon(simulation, "b")[1][0])
    simulation.advance(minutes=5)
    assert unseen(simulation) == [B]


def test_an_ask_that_raises_has_seen_its_own_failure_and_its_causes(simulation):
    brain, _ = abandon(simulation, "b")
    with pytest.raises(HandlerFailed):
        brain.get(Worker, "c").ask(Job())
    with pytest.raises(HandlerFailed):
        asyncio.run(simulation.async_client().get(Manager, "m").ask(Pass(awaits=True)))
    assert unseen(simulation) == [B]


def test_a_neuron_that_handles_the_failure_does_not_hide_it(simulation):
    simulation.client().get(Manager, "m").ask(Pass(awaits=False))
    simulation.advance(minutes=5)
    assert unseen(simulation) == [A]


def test_a_dead_letter_is_remembered_past_its_retention_and_the_close(simulation):
    brain = simulation.client()
    brain.get(Worker, "a").send(Job())
    simulation.advance(days=45)
    assert not brain.sql("select * from dead_letters")
    simulation.close()
    assert unseen(simulation) == [A]


def test_a_delivery_that_still_fails_has_its_traceback_until_it_is_seen(simulation):
    brain = simulation.client()
    brain.get(Worker, "a").send(Job())
    brain.settle()
    simulation.restart()
    (failure,) = simulation._failures.unseen()
    assert failure.kind == "retrying" and ", in work\n" in failure.traceback
    brain.sql("select count(*) from outbox")
    assert unseen(simulation)
    brain.sql("select tries from outbox")
    simulation.advance(minutes=5)
    assert unseen(simulation) == []


def test_an_ask_that_times_out_between_tries_has_seen_them(simulation):
    with pytest.raises(Pending):
        simulation.client().get(Worker, "a").options(timeout=0.1).ask(Job())
    assert simulation._failures.current() and unseen(simulation) == []


@pytest.mark.parametrize("steps", [["raise", "succeed"], ["poll"], ["raise", "poll"], ["refuse"]])
def test_recovering_polling_and_refusing_are_no_failures(simulation, steps):
    simulation.client().get(Worker, "a").send(Job(steps=steps))
    simulation.advance(5)
    assert unseen(simulation) == []


def ask_in_vain(brain, handle):
    with pytest.raises(Pending):
        handle.ask(Job())


def read_in_vain(brain, handle):
    with pytest.raises(Refusal):
        handle.state()


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize(
    "look",
    [
        lambda brain, handle: brain.status(),
        lambda brain, handle: brain.sql("select halted from neurons"),
        ask_in_vain,
        read_in_vain,
    ],
)
def test_what_counts_as_seeing_a_parked_neuron(simulation, look, private):
    look(simulation.client(), park(simulation, private=private))
    assert unseen(simulation) == []


def test_a_paused_neuron_and_one_that_new_code_has_unparked_are_no_failures(simulation):
    handle = park(simulation)
    simulation.restart(shelf(int))
    simulation.advance()
    handle.pause()
    assert unseen(simulation) == []


def test_a_services_error_is_unseen_until_the_status_shows_it():
    class Poller(Service, alias="jobs.poller"):
        async def run(self):
            raise KeyError("url")

    with Simulation(Module("jobs", services=[Poller]), services=[Poller]) as simulation:
        simulation.advance(10)
        (failure,) = simulation._failures.unseen()
        assert 'raise KeyError("url")' in str(failure)
        simulation.client().status()
        assert unseen(simulation) == []


_TESTS = """
import pytest
from brain import Neuron, Synapse, handles

class Divide(Synapse, alias="sums.divide"): ...

class Divider(Neuron, alias="sums.divider"):
    @handles
    def divide(self, divide: Divide) -> None:
        1 / 0

@pytest.fixture
def simulation(simulate):
    simulation = simulate(Divider)
    simulation.client().get(Divider, "a").send(Divide())
    yield simulation
    simulation.client().status()

def test_dead(simulation):
    simulation.client().send_many((Divider.at(str(name)), Divide()) for name in range(30))
    simulation.advance(minutes=5)

def test_retrying(simulation):
    simulation.client().settle()

def test_only_sent(simulation): ...

def test_seen(simulation):
    simulation.advance(minutes=5)
    assert len(simulation.client().sql("select * from dead_letters")) == 1

@pytest.mark.brain_allow_failures("ZeroDivisionError")
def test_allowed(simulation):
    simulation.advance()

@pytest.mark.brain_allow_failures("ConnectionError")
def test_another_allowed(simulation):
    simulation.advance()
"""


def run_pytest(tests, *options):
    Path("test_sums.py").write_text(tests)
    command = [sys.executable, "-m", "pytest", "-q", "--show-capture=no", *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    return done.stdout + done.stderr


def test_by_default_pytest_warns_with_the_traceback():
    output = run_pytest(_TESTS)
    assert "6 passed, 3 warnings" in output
    assert output.count("UnseenFailureWarning") == output.count("1 / 0") == 3
    assert "sums.divide to sums.divider/a failed on try 1" in output
    assert "31 failures" in output and "(30 more failed in the same way.)" in output


def test_the_option_makes_it_a_failure_of_the_test_or_nothing():
    output = run_pytest(_TESTS, "-o", "brain_unseen_failures=error")
    assert "4 failed, 2 passed in" in output and "1 / 0" in output and "--brain-seed 0" in output
    for name in ("dead", "retrying", "only_sent", "another_allowed"):
        assert f"FAILED test_sums.py::test_{name}" in output
    assert "6 passed in" in run_pytest(_TESTS, "-o", "brain_unseen_failures=ignore")


def test_the_last_send_gets_its_try_when_a_with_block_closes_the_simulation():
    closing = """
def test_closed(simulate):
    with simulate(Divider) as simulation:
        simulation.client().get(Divider, "a").send(Divide())
"""
    output = run_pytest(_TESTS + closing, "-k", "closed", "-o", "brain_unseen_failures=error")
    assert "1 failed" in output and "1 / 0" in output


def test_a_failed_assertion_shows_what_the_handler_raised():
    failing = "def test_wrong(simulation):\n    simulation.advance()\n    assert False"
    output = run_pytest(_TESTS + failing, "-k", "wrong")
    assert "1 failed" in output and "assert False" in output and "1 / 0" in output


def test_a_wrong_option_or_mark_is_refused():
    assert "is warn, error or ignore, not 'true'" in run_pytest("", "-o", "brain_unseen_failures=true")
    marks = "".join(
        f"@pytest.mark.brain_allow_failures{given}\ndef test_mark{place}(simulation): ...\n"
        for place, given in enumerate(["", "('(')", "(5)"])
    )
    output = run_pytest(_TESTS + marks, "-k", "test_mark")
    assert "3 failed" in output and "takes regular expressions" in output and "'(' is none" in output
