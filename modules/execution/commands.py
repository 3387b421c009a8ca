"""`brain executions`."""

from __future__ import annotations

import argparse
import json
import sys
from contextlib import suppress
from datetime import UTC, datetime
from shlex import quote
from typing import Any, get_args

from brain import Brain, Refusal
from brain.commands import Commands, json_argument, print_json, print_table
from brain.contracts.execution import EXECUTION, BlockerKind, Operation, Resolution, Snapshot, State
from brain.modules.execution.handles import ExecutionHandle
from brain.modules.execution.terminal import advice, name_of, printable

_LISTED = ("name", "scope", "worker", "state", "blocker", "attempts", "username", "updated_at")
_SHOWN_CHARACTERS_MAX = 300
# Their names may be misspelt.
_ONLY_SIGNALLED = f"""
    SELECT neuron FROM neurons
    WHERE type = '{EXECUTION}' AND state ->> 'snapshot' IS NULL AND state ->> 'signals' <> '{{}}' LIMIT 20"""


def main(argv: list[str]) -> int:
    options = _parser().parse(argv)
    with Brain(options.data) as brain:
        if options.run == "list":
            _list(brain, options)
            return 0
        execution = _find(brain, options.execution)
        if options.run == "show":
            _show(execution.snapshot(), execution.operations(), options.json)
            return 0
        if options.run == "cancel":
            snapshot = execution.cancel(force=options.force)
        elif options.run == "retry":
            snapshot = execution.retry(force=options.force)
        elif options.run == "unblock":
            snapshot = execution.unblock(not options.deny, input=options.input, blocker_id=options.blocker)
        else:
            snapshot = execution.resolve(
                options.key,
                options.resolution,
                options.response,
                summary=options.summary,
                expected_revision=options.revision,
            )
    if options.json:
        print(json.dumps(snapshot.model_dump(mode="json")))
    else:
        _print(f"{name_of(snapshot)} is {_standing(snapshot)}")
    return 0


def _parser() -> Commands:
    parser = Commands("brain executions", "See and steer long or effectful work.")

    def command(name: str, summary: str) -> Any:
        (argument := parser.add(name, name, summary))("execution", help="its name, or its id")
        return argument

    argument = parser.add("list", "list", "list Executions, the latest first")
    states = [*get_args(State), *get_args(BlockerKind)]
    about = f"only in this state, or on this blocker: {', '.join(states)}"
    argument("--state", choices=states, metavar="STATE", help=about)
    argument("--worker", metavar="ALIAS", help="only this worker's")
    argument("--limit", type=_count, default=50, help="at most this many (default: 50)")
    command("show", "show one, with its Operations")
    command("cancel", "cancel one")("--force", action="store_true", help="let it take no step to clean up")
    argument = command("retry", "go on from a failure, repeating no completed Operation")
    argument("--force", action="store_true", help="even if it has undone its work, or a neuron was told")
    argument = command("unblock", "grant or deny what one waits for")
    argument("--deny", action="store_true", help="deny it")
    argument("--input", type=json_argument, metavar="JSON", help="what the worker gets with the decision")
    argument("--blocker", metavar="ID", help="which blocker, as `show` gives it")
    argument = command("resolve", "say what became of an uncertain Operation")
    argument("key", help="the Operation's key")
    argument("resolution", choices=get_args(Resolution))
    about = "with completed: what the operation would have returned"
    argument("--response", type=json_argument, metavar="JSON", help=about)
    argument("--summary", help="why, for the record")
    argument("--revision", type=int, help="only if the Execution is still at this revision")
    return parser


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text[:12]) < 10**9):
        raise argparse.ArgumentTypeError(f"{text!r} is not a count from 1 to 999,999,999")
    return int(text)


def _find(brain: Brain, name: str) -> ExecutionHandle:
    found = {}
    for scope in ("private", "workspace"):
        with suppress(Refusal):
            handle: ExecutionHandle = ExecutionHandle(brain, name, scope=scope)
            found[handle.snapshot().execution_id] = scope
    if len(found) > 1:
        reason = f"Both a private and a shared Execution are named {name}."
        raise Refusal("conflict", reason, fix=f"Give its id: {' or '.join(found)}")
    if not found:
        ExecutionHandle(brain, name).snapshot()  # Raises the reason.
    return ExecutionHandle(brain, next(iter(found)))  # One that has shown nothing, since the person has not.


def _list(brain: Brain, options: argparse.Namespace) -> None:
    filters = {"state": ":state IN (state, blocker)", "worker": "worker = :worker"}
    given = {name: getattr(options, name) for name in filters if getattr(options, name)}
    columns = "*" if options.json else ", ".join(_LISTED)
    rows = brain.sql(
        f"SELECT {columns} FROM executions WHERE {' AND '.join(['TRUE', *map(filters.__getitem__, given)])} "
        f"ORDER BY started_at DESC, execution LIMIT {options.limit + 1}",
        given,
    )
    rows, more = rows[: options.limit], rows[options.limit :]
    if options.json:
        print_json(*(dict(row) | {"cancel_requested": bool(row["cancel_requested"])} for row in rows))
    elif rows:
        print_table(_LISTED, rows)
    else:
        print("No such Executions." if given else "No Executions.")
    if more:
        print(f"There are more than these {options.limit}. Raise --limit to see them.", file=sys.stderr)
    for (execution,) in [] if given else brain.sql(_ONLY_SIGNALLED):
        print(printable(f"Signals wait for {execution}, which has not been started."), file=sys.stderr)


def _show(snapshot: Snapshot, operations: list[Operation], as_json: bool) -> None:
    operations.sort(key=lambda row: row.updated_at)
    if as_json:
        rows = [row.model_dump(mode="json") for row in operations]
        print(json.dumps({**snapshot.model_dump(mode="json"), "operations": rows}))
        return
    blocker, failure = snapshot.blocker, snapshot.failure
    facts = {
        "execution": snapshot.execution_id,
        "worker": snapshot.worker,
        "state": _standing(snapshot),
        "blocker": blocker and f"{blocker.id}  {blocker.text}",
        **{f"blocker {n}": f"{b.id}  {b.text}" for n, b in enumerate(snapshot.other_blockers, 2)},
        "status": snapshot.status,
        "due": blocker and blocker.due_at,
        "expires": blocker and blocker.expires_at,
        "revision": snapshot.revision,
        "attempts": snapshot.attempt_count,
        "started": f"{snapshot.started_at.astimezone(UTC):%FT%TZ} by {snapshot.username or 'the system'}",
        "deadline": snapshot.policy.deadline,
        "origin": snapshot.origin,
        "retry of": snapshot.retry_of,
        "goal": _brief(snapshot.goal),
        "result": _brief(snapshot.result) if snapshot.state == "succeeded" else None,
        "failure": failure and failure.reason,
    }
    for label, fact in facts.items():
        if fact is not None:
            _print(f"{label:<11}{f'{fact.astimezone(UTC):%FT%TZ}' if isinstance(fact, datetime) else fact}")
    if operations:
        print()
        rows_shown = [(row.key, row.phase, row.dispatches, _outcome(row)) for row in operations]
        print_table(("operation", "phase", "dispatches", "outcome"), rows_shown)
    if blocker and blocker.signals:
        print()
        _print(f"To signal it: brain send {quote(snapshot.execution_id)} {blocker.signals[0]} JSON")
    elif next_step := advice(snapshot):
        print()
        _print(next_step)


def _outcome(row: Operation) -> str:
    parts = [_brief(row.response) if row.phase == "completed" else row.failure.reason if row.failure else ""]
    if hint := row.hint:
        detail = hint.failure.reason if hint.failure else _brief(hint.response)
        parts.append(f"(its worker later reported {hint.phase}: {detail})")
    if row.resolution:
        parts.append(f"({row.resolved_by or 'the system'} resolved it: {row.resolution})")
    return " ".join(filter(None, parts))


def _standing(snapshot: Snapshot) -> str:
    why = snapshot.blocker.kind if snapshot.blocker else snapshot.failure and snapshot.failure.code
    to_be_cancelled = snapshot.cancel_requested and snapshot.state == "waiting"
    return (
        snapshot.state + (f" ({why})" if why else "") + (", and will be cancelled" if to_be_cancelled else "")
    )


def _brief(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return (
        text if len(text) <= _SHOWN_CHARACTERS_MAX else f"{text[:_SHOWN_CHARACTERS_MAX]}... (--json has all)"
    )


def _print(line: str) -> None:
    print(printable(line))
