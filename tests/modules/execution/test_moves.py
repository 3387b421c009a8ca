"""Every row of the state table, driven through the real neuron by a worker that says only what it is told."""

from datetime import timedelta

import pytest
from pydantic import BaseModel
from restoring import restore

from brain import Neuron, Refusal, Shared, capability, handles
from brain.contracts.execution import Failure, Policy, Start
from brain.modules.execution import Execution, ExecutionHandle, Run, attempts, moves, worker
from brain.modules.execution.attempts import Cursor, Offer, Probe, Standing, Stop
from brain.modules.execution.roster import Revoke
from brain.testing import Simulation

SETTINGS = {"execution": {"lease": 1000}}
BROKEN = Failure(code="broken", reason="It broke.")
WAIT = {"key": "w", "kind": "approval-required", "text": "May I?"}
OPERATION = {"ticket": "t", "target": "f", "request_digest": "d"}
REPORTS = {
    "accept": (attempts.AttemptAccepted, {}),
    "progress": (attempts.AttemptProgressed, {}),
    "block": (attempts.AttemptWaiting, WAIT),
    "block-a-while": (attempts.AttemptWaiting, {**WAIT, "expiry_seconds": 700}),
    "sleep": (attempts.AttemptWaiting, {**WAIT, "kind": "dependency-pending", "due_seconds": 700}),
    "succeed": (attempts.AttemptSucceeded, {"result": 7}),
    "stumble": (attempts.AttemptFailed, {"failure": BROKEN, "retryable": True, "delay_seconds": 700}),
    "fail": (attempts.AttemptFailed, {"failure": BROKEN, "retryable": False}),
    "confirm": (attempts.AttemptCancelled, {}),
    "dispatch": (attempts.PrepareOperation, {**OPERATION, "operation_key": "a"}),
    "dispatch-b": (attempts.PrepareOperation, {**OPERATION, "operation_key": "b"}),
    "dispatch-safe": (attempts.PrepareOperation, {**OPERATION, "operation_key": "s", "safe_to_repeat": True}),
    "complete": (
        attempts.TransitionOperation,
        {"operation_key": "a", "phase": "completed", "response_payload": 1},
    ),
    "doubt": (attempts.TransitionOperation, {"operation_key": "a", "phase": "uncertain"}),
}

DOUBTFUL = "accept dispatch doubt"
# What happens after the start, and how the Execution then stands: its blocker, its failure, or its state.
STORIES = {
    "": "pending",
    "accept": "running",
    "accept progress": "running",
    "block": "approval-required",
    "accept block": "approval-required",
    "accept block grant": "running",
    "accept sleep time": "running",
    "accept block deny": "denied",
    "accept block-a-while time": "blocker-expired",
    "accept succeed": "succeeded",
    "accept cancel succeed": "succeeded",
    "accept dispatch complete succeed": "succeeded",
    "stumble": "retry-scheduled",
    "accept stumble": "retry-scheduled",
    "time": "retry-scheduled",
    "accept dispatch-safe time": "retry-scheduled",
    "fail": "broken",
    "accept fail": "broken",
    "stumble time": "pending",
    "stumble time accept stumble": "broken",
    "stumble time time": "worker-abandoned",
    "stumble cancel": "cancelled",
    "cancel": "cancelling",
    "accept cancel cancel": "cancelling",
    "block cancel": "cancelling",
    **{f"accept cancel {end}": "cancelled" for end in ("confirm", "stumble", "block", "time")},
    "deadline": "cancelling",
    "accept block deadline": "cancelling",
    "stumble deadline": "deadline-exceeded",
    **{f"accept deadline {end}": "deadline-exceeded" for end in ("confirm", "fail", "block", "time")},
    # A dispatched Operation overrides every other ending.
    **{
        f"accept dispatch {cancel} {end}": "outcome-uncertain"
        for cancel in ("", "cancel")
        for end in ("block", "succeed", "stumble", "fail", "time", "doubt")
    },
    "accept dispatch deadline confirm": "outcome-uncertain",
    f"{DOUBTFUL} cancel deadline succeed complete": "outcome-uncertain",
    f"{DOUBTFUL} completed": "pending",
    f"{DOUBTFUL} permit-retry": "pending",
    f"{DOUBTFUL} failed": "operation-failed",
    "accept dispatch dispatch-b doubt completed": "outcome-uncertain",
    f"{DOUBTFUL} deadline failed": "deadline-exceeded",
    f"{DOUBTFUL} deadline cancel failed": "cancelled",
    # The Attempt after a resolution does not count against the two that it has.
    f"{DOUBTFUL} permit-retry accept stumble": "retry-scheduled",
    **{
        f"{before} restore": "review-required"
        for before in ("", "accept", "block", "stumble", "cancel", DOUBTFUL, "restore")
    },
    "accept restore succeed deadline": "review-required",
    "accept restore grant": "pending",
    "accept restore completed grant": "pending",
    "accept restore failed grant": "operation-failed",
    "accept restore deny": "cancelled",
    "accept restore cancel grant": "cancelled",
    "accept restore deadline grant": "deadline-exceeded",
    "accept dispatch restore grant": "outcome-uncertain",
    "accept dispatch restore deny completed": "cancelled",
    "waiting": "review-required",
    "waiting grant accept stumble time accept stumble": "broken",
    "withdrawn": "cancelled",
    "block revoke": "revoked",
    "stumble revoke": "revoked",
    f"{DOUBTFUL} revoke": "outcome-uncertain",
    # The end is final, and a report about an earlier offer changes nothing.
    "accept succeed cancel fail restore deadline": "succeeded",
    "accept stumble succeed": "retry-scheduled",
    "accept stumble time stale-succeed": "pending",
    "accept block grant stale-succeed": "running",
}


@worker(alias="puppets.puppet")
async def allowed(run: Run, goal: None) -> int:
    raise AssertionError("Puppet runs in its place.")


class Strings(BaseModel):
    cursors: list[Cursor] = []
    stops: int = 0


class Puppet(Neuron[Strings], alias="puppets.puppet", private=True, placement=Shared()):
    @handles
    def take(self, offer: Offer) -> None:
        self.state.cursors.append(offer.cursor)

    @handles
    def stop(self, _: Stop) -> None:
        self.state.stops += 1

    @handles
    def vouch(self, _: Probe) -> Standing:
        return Standing(is_running=False)

    @capability
    def revoke(self) -> None:
        self.send(Execution.at(self.name), Revoke())

    @capability
    def withdraw(self) -> None:
        self.send(Execution.at(self.name), attempts.Withdraw(until=self.now + timedelta(days=1)))

    @capability
    def say(self, word: str, to: str | None = None) -> None:
        report, fields = REPORTS[word.removeprefix("stale-")]
        cursor = self.state.cursors[-2 if word.startswith("stale-") else -1]
        self.send(Execution.at(to or self.name), report(cursor=cursor, **fields))


def standing(snapshot):
    return (
        snapshot.blocker.kind
        if snapshot.blocker
        else snapshot.failure.code
        if snapshot.failure
        else snapshot.state
    )


def play(simulation, brain, name, story):
    words = story.split()
    deadline = simulation.now + timedelta(seconds=500) if "deadline" in words else None
    policy = Policy(maximum_attempts=2, retry_delay=300, deadline=deadline)
    neuron, start = brain.get(Execution, name), Start(worker="puppets.puppet", policy=policy)
    if words[:1] == ["waiting"]:  # The start, at the time of a backup.
        neuron.pause(), neuron.send(start), restore(simulation), neuron.resume(), words.pop(0)
    elif words == ["withdrawn"]:  # By an Execution that joined it before its start.
        brain.get(Puppet, name).call(Puppet.withdraw), words.pop(0)
        next(iter(neuron.incoming(follow=3600)))
        neuron.ask(start)
    else:
        neuron.ask(start)
    execution = ExecutionHandle(brain, name)
    for word in words:
        simulation.advance()
        if word == "time":  # Until the next thing that time alone does.
            before = execution.snapshot().revision
            while execution.snapshot().revision == before:
                simulation.advance(200)
        elif word == "deadline":
            simulation.advance(deadline - simulation.now + timedelta(seconds=1))
        elif word == "restore":
            restore(simulation)
        elif word == "revoke":
            brain.get(Puppet, name).call(Puppet.revoke)
        elif word == "cancel":
            execution.cancel()
        elif word in ("grant", "deny"):
            execution.unblock(word == "grant")
        elif word in ("completed", "failed", "permit-retry"):
            execution.resolve("a", word)
        else:
            brain.get(Puppet, name).call(Puppet.say, word)
    simulation.advance()
    return execution


def check_every_row(simulation, monkeypatch):
    taken, find_move = set(), moves.find_move
    monkeypatch.setattr(moves, "find_move", lambda *given: taken.add(move := find_move(*given)) or move)
    brain, ended = simulation.client(), {}
    for number, story in enumerate(STORIES):
        execution = play(simulation, brain, str(number), story)
        ended[story] = standing(execution.snapshot())
        brain.get(execution.id).delete()  # Or every later restore would wake it.
    assert ended == STORIES
    assert [move for move in moves.MOVES if move not in taken] == []


def test_every_row(monkeypatch):
    with Simulation(Puppet, settings=SETTINGS) as simulation:
        check_every_row(simulation, monkeypatch)


@pytest.mark.seeds(2)
def test_every_row_under_faults(monkeypatch, brain_seed):
    with Simulation(Puppet, settings=SETTINGS, seed=brain_seed, faults=True) as simulation:
        check_every_row(simulation, monkeypatch)
        assert len(simulation.faults_fired) == 9


def test_the_table_has_no_row_that_an_earlier_one_hides_and_none_that_leaves_an_end():
    for move in moves.MOVES:
        for source in move.sources:
            assert source == "none" or source in moves.UNFINISHED
            assert all(moves.find_move(source, event, {move.condition}) is move for event in move.events)


@pytest.fixture
def stage():
    with Simulation(Puppet, settings=SETTINGS) as simulation:
        brain = simulation.client()
        yield simulation, brain, lambda story, name="x": play(simulation, brain, name, story)


def test_a_late_report_is_only_a_hint(stage):
    _, _, told = stage
    execution = told("accept dispatch dispatch-safe time complete")
    unsafe, safe = execution.operations()
    assert (unsafe.phase, unsafe.response, unsafe.hint.phase, unsafe.hint.response) == (
        "uncertain",
        None,
        "completed",
        1,
    )
    assert (safe.phase, execution.snapshot().uncertain) == ("prepared", ("a",))


def test_only_its_own_worker_reports_and_no_member_can(stage):
    simulation, brain, told = stage
    execution = told("accept")
    told("accept", "other")
    brain.get(Puppet, "other").call(Puppet.say, "succeed", "x")
    with pytest.raises(Refusal, match="forbidden"):
        brain.get(execution.id).send(attempts.AttemptSucceeded(cursor=Cursor(attempt=1, revision=1)))
    simulation.advance()
    assert execution.snapshot().state == "running"
    assert "Only its own worker" in list(brain.get(execution.id).incoming())[-1].error


def test_a_cancel_reaches_the_worker_once_and_no_lease_runs_while_waiting(stage):
    simulation, brain, told = stage
    execution = told("accept block")
    simulation.advance(5000)
    assert standing(execution.snapshot()) == "approval-required"
    assert execution.cancel().revision == execution.cancel().revision
    simulation.advance()
    assert brain.get(Puppet, "x").state().stops == 1
