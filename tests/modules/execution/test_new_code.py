"""A deploy changes a worker while its Executions are under way."""

import pytest
from pydantic import BaseModel

from brain import upgrades
from brain.modules.execution import Run, worker
from brain.testing import Simulation

done = []


def act(name: str) -> str:
    done.append(name)
    return name


def other(name: str) -> str:
    return act(f"other {name}")


def release(*lines):
    """A worker of one line for each step."""
    scope = globals() | {"op": lambda run, key, call=act, name=None: run.operation(key, call, name or key)}
    exec("async def work(run: Run, _: None) -> None:\n" + "".join(f"    {line}\n" for line in lines), scope)
    return worker(alias="code.work")(scope["work"])


A, B, C = (f"await op(run, '{key}')" for key in "abc")
ASK, NAP = "await run.wait_for_approval('Go on?')", "await run.sleep('1h')"


@pytest.fixture
def started():
    def start(*lines):
        simulations.append(simulation := Simulation(first := release(*lines)))
        execution = first.start(simulation.client(), None)
        simulation.advance(600)
        return simulation, execution

    simulations = []
    done.clear()
    yield start
    simulations[0].close()


@pytest.mark.parametrize(
    ("changed", "told"),
    [
        ([A, NAP, C], "does not come to the Operation 'b'"),
        ([B, A, NAP, C], "does not come to the Operation 'a'"),
        ([A, B, C], "does not come to the wait 'sleep 1'"),
        ([A], "does not come to the Operation 'b'"),
        ([A, "await op(run, 'b', other)", NAP, C], "was act, and is now other"),
        ([A, "await op(run, 'b', name='x')", NAP, C], "with other arguments"),
        ([A, "(await op(run, 'renamed', name='b')).upper()", NAP, C], "does not come to the Operation 'b'"),
        ([A, "await op(run, 'replaced', other)", NAP, C], "does not come to the Operation 'b'"),
        ([A, "try: 1 / 0", "finally: await op(run, 'undo')"], "ZeroDivisionError"),
    ],
)
def test_a_run_that_no_longer_matches_waits_and_goes_on_after_a_rollback(started, changed, told):
    simulation, execution = started(A, B, NAP, C)
    simulation.restart(release(*changed))
    simulation.advance(days=1)
    blocker = execution.snapshot().blocker
    assert (blocker.kind, done) == ("review-required", ["a", "b"]) and told in blocker.text
    simulation.restart(release(A, B, NAP, C))
    assert (execution.result(10), done) == (None, ["a", "b", "c"])


@pytest.mark.parametrize("force", [False, True])
def test_a_cancel_under_the_wrong_code_cleans_up_after_the_rollback(started, force):
    lines = A, f"try: {ASK}", f"finally: {B}"
    simulation, execution = started(*lines)
    simulation.restart(release(NAP))
    assert execution.cancel(force=force).is_finished == force
    simulation.restart(release(*lines))
    simulation.advance(1)
    assert (execution.snapshot().state, done) == ("cancelled", ["a"] if force else ["a", "b"])


@pytest.mark.parametrize("new", ["await op(run, 'new')", "assert (await op(run, 'new')) == 'new'"])
def test_a_new_key_is_no_mismatch_nor_is_its_rollback(started, new):
    simulation, execution = started(A, B, NAP, ASK, C)
    simulation.restart(release(A, new, B, NAP, ASK, C))
    assert execution.wait().blocker.text == "Go on?"
    simulation.restart(release(A, B, NAP, ASK, C))
    execution.unblock()
    assert (execution.result(), done) == (None, ["a", "b", "new", "c"])


def test_a_patch_applies_to_runs_that_have_not_passed_it(started):
    simulation, execution = started(A, NAP, B, NAP)
    patched = release(
        "await op(run, 'a2' if await run.patched('early') else 'a')",
        NAP,
        "await op(run, 'b2' if await run.patched('late') else 'b')",
        NAP,
    )
    simulation.restart(patched)
    execution.result(), patched.start(simulation.client(), None).result()
    assert done == ["a", "b2", "a2", "b2"]


def test_a_sleep_never_ends_with_a_shorter_one_that_was_removed(started):
    simulation, execution = started(NAP, A, "await run.sleep('30d')", B)
    simulation.restart(release(A, "await run.sleep('30d')", B))
    simulation.advance(days=29.9)
    assert done == ["a"]
    assert (execution.result(), done) == (None, ["a", "b"])


def test_a_grant_counts_for_its_own_question_and_a_changed_one_is_asked_again(started):
    def asking(*texts):
        return [f"await run.wait_for_approval('{text}')" for text in texts]

    simulation, execution = started(*asking("Ship?", "Bill?"), A)
    execution.unblock()
    simulation.restart(release(*asking("Delete?", "Ship?", "Bill now?"), A))
    asked = []
    while blocker := execution.wait().blocker:
        asked.append(blocker.text)
        execution.unblock(), simulation.advance(), simulation.restart()
    assert (asked, done) == (["Bill?", "Delete?", "Bill now?"], ["a"])


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_renamed_field_of_a_response_is_upgraded_or_waits(doing, is_upgraded):
    class Before(BaseModel):
        cents: int = 0

    class After(BaseModel):
        amount: int = 0

    def work_with(model, field):
        def fetch() -> model:
            return model(**{field: 5})

        async def work(run: Run, _: None) -> int:
            await run.operation("pass on", repr, price := await run.operation("fetch", fetch))
            await run.sleep("1h")
            return getattr(price, field)

        return work

    simulation, execution = doing(work_with(Before, "cents"))
    simulation.advance(10)
    model = upgrades(lambda fields: {"amount": fields["cents"]})(After) if is_upgraded else After
    simulation.restart(worker(alias="tests.doing")(work_with(model, "amount")))
    ended = execution.wait()
    assert ended.result == 5 if is_upgraded else "it has cents, and no amount" in ended.blocker.text
