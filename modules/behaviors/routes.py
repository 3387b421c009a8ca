"""The routes of the console's page. Changes go through POST /fire."""

import asyncio
from contextlib import suppress
from typing import Any

from fastapi import APIRouter

from brain import Refusal
from brain.contracts.behaviors import Review, Reviewed
from brain.http import Client
from brain.modules.behaviors.behavior import Behavior, check_name, no_such_behavior
from brain.modules.behaviors.runner import Runner
from brain.modules.behaviors.summaries import read_states, source_changes, summary_of
from brain.modules.execution import AsyncExecutionHandle

router = APIRouter(tags=["console"])

_RUN_FIELDS = {"execution_id", "state", "blocker", "result", "failure", "started_at"}


@router.get("/behaviors")
async def list_behaviors(brain: Client) -> dict[str, Any]:
    """Each Behavior, with its active revision and those that wait for a decision."""
    return {"behaviors": [summary_of(name, state) for name, state in (await read_states(brain)).items()]}


@router.get("/behaviors/{name}")
async def read_behavior(brain: Client, name: str) -> dict[str, Any]:
    """Its revisions and your runs of it, each the latest first."""
    check_name(name)
    state, own = await brain.get(Behavior, name).state(), await brain.get(Runner, name).state()
    if not state.revisions:
        raise no_such_behavior(name)
    runs = []
    for execution_id in reversed(own.recent):
        with suppress(Refusal):  # Its start is on its way, or it is no longer kept.
            snapshot = await AsyncExecutionHandle(brain, execution_id).snapshot()
            runs.append(snapshot.model_dump(include=_RUN_FIELDS) | {"revision": snapshot.goal["revision"]})
    return summary_of(name, state) | {
        "manifest": state.manifest,
        "revisions": list(reversed(state.revisions.values())),
        "can_roll_back": any(state.revisions[each].status == "approved" for each in state.earlier),
        "consents": own.consents,
        "runs": runs,
    }


@router.get("/behaviors/{name}/revisions/{revision}")
async def review_revision(brain: Client, name: str, revision: str) -> dict[str, Any]:
    """A revision's source and permissions, and how both differ from the active one's."""
    check_name(name)
    if not (await brain.get(Behavior, name).state()).revisions:
        raise no_such_behavior(name)
    reviewed = Reviewed.model_validate(
        await brain.get(Behavior, name).ask(Review.__alias__, {"revision": revision})
    )
    return reviewed.model_dump(exclude={"active_source"}) | {
        "lines": await asyncio.to_thread(source_changes, reviewed)
    }
