"""What a worker's function can do, and its mistakes."""

import asyncio
import threading
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from itertools import count

import pytest
from oracle import Answer, Price, failure_of, phases
from pydantic import SecretStr

from brain import Refusal, resource
from brain.contracts.errors import Overdue
from brain.modules.execution import (
    OperationFailed,
    Run,
)


def test_steps_are_not_repeated_across_sleeps_approvals_and_restarts(doing):
    calls, seen = Counter(), []

    def quote(item: str) -> tuple[Price, bytes]:
        calls[threading.current_thread().name.partition("_")[0]] += 1
        return (Price(amount=Decimal("1.10")), b"\xff\0")

    async def work(run: Run, item: str) -> str:
        seen.append(await run.operation("quote", quote, item=item))
        await run.sleep(timedelta(days=2))
        decision = await run.wait_for_approval(f"Buy {item}?")
        colour = await run.wait_for("input-required", "Which colour?")
        return f"{decision.by} bought a {colour.input} {item}"

    simulation, execution = doing(work, goal="hat")
    simulation.advance(days=1)
    simulation.restart(downtime=timedelta(hours=23))
    assert execution.snapshot().blocker.kind == "dependency-pending"
    assert execution.wait().blocker.text == "Buy hat?"
    assert simulation.now - execution.snapshot().started_at < timedelta(days=2, seconds=2)
    simulation.restart()
    execution.unblock()
    assert execution.wait().blocker.kind == "input-required"
    execution.unblock(input="red")
    assert execution.result() == "owner bought a red hat"
    assert (calls, seen) == ({"brain-operation": 1}, [(Price(amount=Decimal("1.10")), b"\xff\0")] * 4)


def test_many_steps_are_no_loop_and_a_rerun_asks_about_each_only_once(doing):
    async def double(number: int) -> int:
        return 2 * number

    async def work(run: Run, _: None) -> int:
        total = 0
        for number in range(70):
            total += await run.operation(f"double {number}", double, number)
            await run.sleep(1)
        return total

    simulation, execution = doing(work)
    assert execution.result() == 69 * 70
    assert len(list(simulation.client().get(execution.id).incoming("db.execution.prepare-operation"))) == 140


def test_operations_run_side_by_side_up_to_the_limit(doing):
    async def work(run: Run, _: None) -> None:
        await asyncio.gather(*(run.operation(str(number), asyncio.sleep, 10) for number in range(1024)))
        await run.operation("one more", asyncio.sleep, 0)

    simulation, execution = doing(work)
    assert failure_of(execution).code == "limit"
    assert Counter(phases(execution).values()) == {("completed", 1): 1024}
    assert simulation.now - execution.snapshot().started_at < timedelta(seconds=20)


def test_a_definite_failure_is_recorded_and_can_be_caught(doing):
    calls = []

    async def charge(card: str) -> None:
        calls.append(card)
        raise OperationFailed(f"{card} was declined.", code="declined")

    async def work(run: Run, _: None) -> None:
        try:
            await run.operation("first card", charge, "visa")
        except OperationFailed:
            await run.sleep(1)
            await run.operation("second card", charge, "amex")

    _, execution = doing(work)
    assert (tuple(dict(failure_of(execution)).values()), calls) == (
        ("declined", "amex was declined."),
        ["visa", "amex"],
    )


@pytest.mark.parametrize("error", [KeyError("a\0b"), SystemExit(3), asyncio.CancelledError()])
def test_an_error_in_the_function_uses_up_the_attempts_and_is_logged(doing, caplog, error):
    async def work(run: Run, _: None) -> None:
        raise error

    _, execution = doing(work, tries=3)
    assert failure_of(execution).reason.removeprefix("asyncio.exceptions.").startswith(type(error).__name__)
    assert (
        execution.snapshot().attempt_count
        == len([record for record in caplog.records if record.exc_info])
        == 3
    )


async def unstorable() -> threading.Thread:
    raise AssertionError("It must not be called.")


async def another_in_each_run(run, numbers=count()):  # noqa: B008
    await run.operation("a", repr, next(numbers))
    await run.sleep(1)


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda run: run.operation("a", asyncio.sleep(0)), "Pass the function and its arguments"),
        (lambda run: run.operation("", print), "key must have 1 to"),
        (lambda run: run.operation("a" * 129, print), "at most 128 characters"),
        (lambda run: run.operation("a", unstorable), "cannot be stored as JSON"),
        (lambda run: run.operation("a", SecretStr, "x"), "as asterisks"),
        (another_in_each_run, "'a' was recorded with other arguments"),
        (lambda run: run.sleep(1e12), "from 0 to 1,000 years"),
        (lambda run: run.sleep(float("nan")), "from 0 to 1,000 years"),
        (lambda run: run.wait_for_approval("x" * 2001), "at most 2000 characters"),
        (lambda run: run.wait_for_approval("a\0"), "holds NUL"),
        (lambda run: run.wait_for("retry-scheduled", "x"), "kind: Input should be"),
        (lambda run: run.stream("x" * 70_000), "limit is 65,536"),
        (lambda run: run.use(Price), "neither a @resource"),
        (lambda run: run.ask("a", "oracle.seeker/a", Answer(text="x")), "not a Request"),
        (lambda run: asyncio.sleep(0, 5), "The result does not fit str"),
        (lambda run: asyncio.sleep(0, "x" * 200_000), "limit is 102,400"),
    ],
)
def test_a_mistake_fails_at_once_and_says_what_it_is(doing, mistake, complaint):
    async def work(run: Run, _: None) -> str:
        return await mistake(run)

    _, execution = doing(work)
    assert complaint in failure_of(execution).reason
    assert execution.snapshot().attempt_count == 1


@resource
async def client():
    await asyncio.sleep(3)
    yield "real"


@pytest.mark.parametrize(("overrides", "expected"), [(None, "real"), ({client: "fake"}, "fake")])
def test_resources_are_opened_or_replaced(doing, overrides, expected):
    async def work(run: Run, _: None) -> str:
        await asyncio.sleep(2)
        return await run.use(client)

    _, execution = doing(work, overrides=overrides)
    assert (execution.result(), execution.snapshot().attempt_count) == (expected, 1)


def test_lengths_of_time_may_be_text(doing):
    async def work(run: Run, _: None) -> None:
        await run.sleep("10m")
        await run.wait_for_approval("May I?", expires_in="2h")

    simulation, execution = doing(work, backoff="90s")
    began = simulation.now
    with pytest.raises(Overdue, match="still waiting on dependency-pending after 60 s"):
        execution.result("1m")
    snapshot = execution.wait()
    assert round((snapshot.blocker.expires_at - began).total_seconds() / 60) == 130
    assert snapshot.policy.retry_delay == 90


def payroll(paid, keyed):
    async def look_up(name: str) -> None:
        await asyncio.sleep(0.5 if name == "ada" else 0)  # Only in the first run.

    async def pay(name: str) -> None:
        paid.append(name)

    async def work(run: Run, _: None) -> None:
        async def settle(name):
            await run.operation(f"look up {name}", look_up, name)
            await run.wait_for_approval(f"Pay {name}?", key=name if keyed else None)
            await run.operation(f"pay {name}", pay, name)

        await asyncio.gather(settle("ada"), settle("bob"))

    return work


def test_waits_in_tasks_need_keys_and_then_each_grant_is_for_its_own_question(doing):
    _, unkeyed = doing(payroll(paid := [], keyed=False))
    assert "needs a key=" in unkeyed.wait().failure.reason and paid == []
    _, execution = doing(payroll(paid, keyed=True))
    assert execution.wait().blocker.text == "Pay bob?"
    execution.unblock()
    assert execution.wait().blocker.text == "Pay ada?" and "ada" not in paid
    execution.unblock()
    assert execution.result() is None and sorted(paid) == ["ada", "bob"]


def test_a_grant_does_not_count_for_a_question_that_newer_code_asks_first(doing):
    questions = ["Ship it?", "Bill it?"]

    async def work(run: Run, _: None) -> None:
        for question in questions:
            await run.wait_for_approval(question)

    _, execution = doing(work)
    asked = []
    while blocker := execution.wait().blocker:
        asked.append(blocker.text)
        if len(asked) == 2:
            questions.insert(0, "Delete it?")
        execution.unblock()
    assert asked == ["Ship it?", "Bill it?", "Delete it?"]


def test_waits_that_are_gathered_directly_need_no_keys(doing):
    async def work(run: Run, _: None) -> int:
        async def one() -> int:
            return 1

        return (await asyncio.gather(run.operation("one", one), run.sleep(5), run.sleep(5)))[0]

    assert doing(work)[1].result() == 1


@pytest.mark.parametrize(
    ("slip", "told", "charges"),
    [("key", "round's number", 1), ("wait", "holds nothing up", 0), ("step", "did not happen", 0)],
)
def test_a_slip_that_would_skip_a_step_fails_the_execution(doing, slip, told, charges):
    charged = []

    async def charge() -> None:
        charged.append(1)

    async def work(run: Run, _: None) -> None:
        if slip == "step":
            run.operation("charge", charge)
            return
        if slip == "wait":
            run.wait_for_approval("Charge?")
        for _ in range(2):
            await run.operation("charge", charge)

    assert told in doing(work)[1].wait().failure.reason and len(charged) == charges


def test_a_goal_with_an_unknown_field_is_refused(doing):
    async def work(run: Run, price: Price) -> None: ...

    with pytest.raises(Refusal, match="amuont: Extra inputs"):
        doing(work, goal={"amount": 1, "amuont": 2})


@pytest.mark.parametrize("goes_on", [True, False])
def test_a_worker_that_cuts_off_an_operation_fails_before_it_takes_another_way(doing, goes_on):
    booked = []

    async def book(carrier: str) -> None:
        booked.append(carrier)

    async def work(run: Run, _: None) -> str:
        timeout = asyncio.timeout(None)

        async def quote() -> str:
            timeout.reschedule(0)
            await asyncio.sleep(0.01)
            return "courier"

        try:
            async with timeout:
                carrier = await run.operation("quote", quote)
        except TimeoutError:
            carrier = "post"
        if goes_on:
            await run.operation(f"book {carrier}", book, carrier)
            await run.sleep("1h")
        return carrier

    assert "'quote' was cut off" in failure_of(doing(work)[1]).reason and booked == []


def test_a_failure_inside_a_task_group_is_the_executions_failure(doing):
    async def charge() -> None:
        raise OperationFailed("Declined.")

    async def work(run: Run, _: None) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(run.operation("charge", charge))
            group.create_task(run.operation("pack", asyncio.sleep, 0.05))

    _, execution = doing(work)
    assert (failure_of(execution).reason, execution.snapshot().attempt_count) == ("Declined.", 1)


def test_a_sleep_until_a_time_that_has_passed_is_over_at_once(doing):
    async def work(run: Run, _: None) -> str:
        await run.sleep(timedelta(days=-1))
        return "awake"

    assert doing(work)[1].result(timeout=5) == "awake"
