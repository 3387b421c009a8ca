"""Executions and Operations from SQL. It sees every member's, so each query says whose it is for."""

from __future__ import annotations

from typing import Any, Literal

from brain import AsyncBrain
from brain.contracts.execution import EXECUTION, Operation
from brain.modules.execution.record import OperationRow

EXECUTIONS_PER_PAGE = 50

Showing = Literal["all", "needs-person", "under-way", "succeeded", "failed", "cancelled"]

_STANDING = """CASE
    WHEN blocker IS NOT NULL AND blocker NOT IN ('retry-scheduled', 'dependency-pending') THEN 'needs-person'
    WHEN state IN ('succeeded', 'failed', 'cancelled') THEN state
    ELSE 'under-way' END"""
_SEARCHED = "lower(name || ' ' || worker)"
_VISIBLE = f"""
    SELECT execution, name, scope, worker, state, blocker, blocker_text, reason, status, username, updated_at,
        {_STANDING} AS standing
    FROM executions
    WHERE (scope = 'workspace' OR substr(execution, {len(EXECUTION) + 2}, 32) = :member)
        AND (:search = '' OR replace({_SEARCHED}, lower(:search), '') <> {_SEARCHED})"""


async def list_executions(
    system: AsyncBrain, principal_id: str, show: Showing, search: str, page: int
) -> dict[str, Any]:
    given = {"member": principal_id, "search": search}
    counts = await system.sql(f"SELECT standing, count(*) FROM ({_VISIBLE}) AS own GROUP BY standing", given)
    rows = await system.sql(
        f"""SELECT * FROM ({_VISIBLE}) AS own WHERE :show IN ('all', standing)
        ORDER BY standing = 'needs-person' DESC, updated_at DESC, execution
        LIMIT {EXECUTIONS_PER_PAGE + 1} OFFSET {page * EXECUTIONS_PER_PAGE}""",
        given | {"show": show},
    )
    return {
        "executions": [dict(row) for row in rows[:EXECUTIONS_PER_PAGE]],
        "counts": {row[0]: row[1] for row in counts},
        "next_page": page + 1 if len(rows) > EXECUTIONS_PER_PAGE else None,
    }


async def read_operations(system: AsyncBrain, execution_id: str) -> list[Operation]:
    query = "SELECT CAST(value AS text) FROM items WHERE neuron = ? AND collection = 'operations'"
    found = [
        OperationRow.model_validate_json(row[0]).public() for row in await system.sql(query, [execution_id])
    ]
    return sorted(found, key=lambda operation: operation.updated_at, reverse=True)
