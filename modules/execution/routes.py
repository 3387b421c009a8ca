"""The routes that read Executions. Commands go through POST /fire."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from brain.contracts.execution import Operation, Snapshot
from brain.http import Client, Me, System
from brain.ids import Scope
from brain.modules.execution.handles import AsyncExecutionHandle
from brain.modules.execution.listing import Showing, list_executions, read_operations

router = APIRouter()


class Watched(BaseModel):
    snapshot: Snapshot
    resume_sequence: int


@router.get("/executions")
async def find_executions(
    system: System,
    me: Me,
    show: Showing = "all",
    search: Annotated[str, Query(max_length=256, pattern="^[^\0]*$")] = "",
    page: Annotated[int, Query(ge=0, le=10**6)] = 0,
) -> dict[str, Any]:
    """Your Executions and the shared ones: those that need a person, and then the latest."""
    return await list_executions(system, me.principal_id, show, search, page)


@router.get("/execution-operations", tags=["console"])
async def list_operations(
    brain: Client, system: System, name: str, scope: Scope = "private"
) -> list[Operation]:
    """An Execution's Operations, the latest first. Unlike db.execution.read-operations, it takes no turn."""
    # The member's own read settles whether they may see it.
    snapshot = await AsyncExecutionHandle(brain, name, scope=scope).snapshot()
    return await read_operations(system, snapshot.execution_id)


@router.get("/executions/{name:path}")
async def read_execution(brain: Client, name: str, scope: Scope = "private") -> Watched:
    """How an Execution stands, with the cursor from which to watch its outgoing journal."""
    execution: AsyncExecutionHandle = AsyncExecutionHandle(brain, name, scope=scope)
    # The cursor first, so that a change in between is seen twice and never missed.
    tally = await brain.get(execution.id).tally()
    return Watched(snapshot=await execution.snapshot(), resume_sequence=tally["last_sequence"])
