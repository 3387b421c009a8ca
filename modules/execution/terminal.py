"""Executions in a terminal, for the commands of every module that starts some."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from shlex import quote

from brain import Brain, Refusal
from brain.contracts.execution import Snapshot
from brain.modules.execution.handles import ExecutionHandle

_LOOK_SECONDS = 0.5


def attend(
    brain: Brain, execution_id: str, explain: Callable[[Snapshot], str | None] = lambda _: None
) -> Snapshot | None:
    """For a command: wait for an Execution's end, say what it waits for, and in a terminal ask for approvals.

    Returns None if it needs a decision that cannot be made here; the built-in commands then exit with 3.
    Raises `ExecutionFailed`. `explain` may give a text in place of a blocker's own.
    """
    execution: ExecutionHandle = ExecutionHandle(brain, execution_id)
    told = set()
    while not (snapshot := execution.wait()).is_finished:
        with suppress(Refusal):  # The start of what it waits for is still on its way.
            while snapshot.blocker and snapshot.blocker.dependency:
                snapshot = ExecutionHandle(brain, snapshot.blocker.dependency).snapshot()
        if (blocker := snapshot.blocker) and not (
            blocker.needs_nobody or blocker.dependency or blocker.id in told
        ):
            told.add(blocker.id)
            print(printable(explain(snapshot) or blocker.text), file=sys.stderr, flush=True)
            if blocker.kind == "approval-required" and sys.stdin.isatty():
                print("Approve? [y/N] ", end="", file=sys.stderr, flush=True)
                is_granted = sys.stdin.readline().strip().lower() in ("y", "yes")
                with suppress(Refusal):  # It was decided elsewhere meanwhile.
                    ExecutionHandle(brain, snapshot.execution_id).unblock(is_granted, blocker_id=blocker.id)
            elif blocker.kind != "user-action-pending":
                print(printable(advice(snapshot) or ""), file=sys.stderr)
                return None
        with suppress(TimeoutError):
            execution.result(_LOOK_SECONDS)
    execution.result()
    return snapshot


def advice(snapshot: Snapshot) -> str | None:
    blocker, name = snapshot.blocker, quote(name_of(snapshot))
    if snapshot.failure and snapshot.failure.code == "clean-up-failed":
        return f"To finish the clean-up: brain executions retry {name}"
    if blocker is None or blocker.needs_nobody:
        return None
    if blocker.dependency:
        return f"It waits for another: brain executions show {quote(blocker.dependency)}"
    if blocker.kind == "outcome-uncertain":
        how = f"{quote(snapshot.uncertain[0])} {{completed --response JSON | failed | permit-retry}}"
        return f"Find out what happened, then: brain executions resolve {name} {how}"
    return f"To go on: brain executions unblock {name} --blocker {blocker.id} [--deny]"


def name_of(snapshot: Snapshot) -> str:
    return snapshot.execution_id.partition("/")[2].partition(".")[2]


def printable(text: str) -> str:
    """Stricter than `safe`: of what a person decides on, no character may hide from them."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
