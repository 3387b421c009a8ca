"""What a worker's function can do, and its mistakes."""

import asyncio
import re
import subprocess
import sys
import threading
from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from oracle import Answer, Price, failure_of, phases
from pydantic import SecretStr
from running import ROOT

from brain import Own, Refusal, resource
from brain.contracts.core.errors import Overdue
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
    assert (calls, seen) == ({"brain-operation": 1}, [(Price(amount=Decimal("1.10")), b"\xff\0")] * 3)


def test_the_function_stays_alive_and_a_step_is_one_commit(doing):
    runs = []

    async def double(number: int) -> int:
        return 2 * number

    async def work(run: Run, _: None) -> int:
        runs.append(total := 0)
        for number in range(70):
            total += await run.operation(f"double {number}", double, number)
            await run.sleep(1)
        return total

    simulation, execution = doing(work)
    assert (execution.result(), len(runs)) == (69 * 70, 1)
    assert simulation.client().sql("select revision from _neurons where id = ?", [execution.id]) == [(141,)]


def test_a_long_history_is_replayed(doing):
    async def work(run: Run, _: None) -> int:
        for number in range(1500):
            await run.sleep(0)
            last = number
        await run.sleep("1d")
        return last

    assert doing(work)[1].result() == 1499


@pytest.mark.parametrize("count", [300, 2001])
def test_operations_run_side_by_side_up_to_the_limit(doing, count):
    async def work(run: Run, _: None) -> None:
        await asyncio.gather(*(run.operation(str(number), asyncio.sleep, 10) for number in range(count)))

    simulation, execution = doing(work)
    ended = execution.wait()
    assert (ended.failure and ended.failure.code) == ("limit" if count > 2000 else None)
    assert Counter(phases(execution).values()) == ({} if count > 2000 else {("completed", 1): count})
    assert simulation.now - ended.started_at < timedelta(seconds=20)


@pytest.mark.parametrize(
    "value",
    [
        {7: 20},
        (1, [b"\xff", {Decimal("1.10")}], {(1, 2): None}),
        {"at": datetime(2026, 3, 1, tzinfo=ZoneInfo("Europe/Berlin"))},
    ],
)
def test_a_response_with_no_annotation_comes_back_as_it_was(doing, value):
    async def work(run: Run, _: None) -> None:
        got = await run.operation("load", lambda: value)
        seen.append(got)
        await run.sleep("10m")

    seen = []
    doing(work)[1].wait()
    assert list(map(repr, seen)) == [repr(value)] * 2


def test_what_followers_have_seen_is_not_streamed_again_and_the_status_shows(doing):
    async def work(run: Run, _: None) -> None:
        run.stream("before"), run.set_status("begun")
        await run.wait_for_approval("Go on?")
        run.stream("after"), run.set_status("done")

    simulation, execution = doing(work, keep_loaded=0)
    assert execution.wait().status == "begun"
    execution.unblock()
    assert [chunk.value for chunk in execution.stream()] == ["before", "after"]
    assert simulation.client().sql("select status from executions") == [("done",)]


def test_the_clock_is_the_same_in_every_run(doing):
    async def work(run: Run, _: None) -> float:
        began = await run.now()
        for number in range(3):
            await run.operation(str(number), repr, await run.now())
            await run.sleep("1h")
        return round((await run.now() - began).total_seconds() / 60)

    assert doing(work)[1].result() == 180


def test_an_execution_with_a_placement_gets_its_own_actor(doing):
    async def work(run: Run, _: None) -> None:
        await run.wait_for_approval("Go on?")
        await run.operation("slow", asyncio.sleep, 1000)

    simulation, execution = doing(work, placement=Own(num_gpus=0))

    def actors():
        return [actor["actor"] for actor in simulation.client().status()["actors"]][1:]

    execution.wait()
    assert actors() == [execution.id]
    simulation.advance(hours=1)
    assert actors() == []
    execution.unblock()
    simulation.advance(900)
    assert (actors(), execution.result(), phases(execution)) == (
        [execution.id],
        None,
        {"slow": ("completed", 1)},
    )


@pytest.mark.long
def test_mypy_checks_an_operations_arguments(tmp_path):
    lines = [
        "from brain.modules.execution import Run",
        "async def pay(cents: int, note: str = '') -> str: return note",
        "async def work(run: Run) -> None:",
        "    (await run.operation('a', pay, 1, note='x')).upper()",
        "    (await run.operation('b', pay, 1, safe_to_repeat=True)).upper()",
        "    await run.operation('c', pay, 'one')",
        "    await run.operation('d', pay, 'one', safe_to_repeat=True)",
        "    await run.operation('e', pay, 1, nose='x')",
    ]
    (tmp_path / "paying.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(tmp_path / "paying.py")]
    told = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout
    assert set(re.findall(r"paying.py:(\d+): error", told)) == {"6", "7", "8"}, told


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


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda run: run.operation("a", asyncio.sleep(0)), "Pass the function and its arguments"),
        (lambda run: run.operation("", print), "key must have 1 to"),
        (lambda run: run.operation("a" * 129, print), "at most 128 characters"),
        (lambda run: run.operation("a", unstorable), "cannot be stored as JSON"),
        (lambda run: run.operation("a", SecretStr, "x"), "as asterisks"),
        (lambda run: run.receive(Answer), "receives=[Answer]"),
        (lambda run: run.options(tries=0), "tries must be 1 or more"),
        (lambda run: run.sleep(1e12), "from 0 to 1,000 years"),
        (lambda run: run.sleep(float("nan")), "from 0 to 1,000 years"),
        (lambda run: run.wait_for_approval("x" * 2001), "at most 2000 characters"),
        (lambda run: run.wait_for_approval("a\0"), "holds NUL"),
        (lambda run: run.wait_for("retry-scheduled", "x"), "and not 'retry-scheduled'"),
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
