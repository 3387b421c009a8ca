"""The route that lists devices. They are shared, so every member sees them all."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query

from brain.contracts.sensors import Readings
from brain.http import System
from brain.modules.sensors.device.neuron import DeviceNeuron

DEVICES_PER_PAGE = 50

router = APIRouter()

_SEARCHED = "lower(name || ' ' || coalesce(state ->> 'node', ''))"
_MATCHING = f"""
    FROM neurons WHERE neuron > '{DeviceNeuron.__alias__}/' AND neuron < '{DeviceNeuron.__alias__}0'
        AND (:search = '' OR replace({_SEARCHED}, lower(:search), '') <> {_SEARCHED})"""
_LATEST = f"""
    SELECT CAST(body AS text) FROM outgoing
    WHERE outgoing.neuron = listed.neuron AND alias = '{Readings.__alias__}' ORDER BY sequence DESC LIMIT 1"""


@router.get("/sensors/devices", tags=["console"])
async def list_devices(
    system: System,
    search: Annotated[str, Query(max_length=256, pattern="^[^\0]*$", description="In an id or name.")] = "",
    page: Annotated[int, Query(ge=0, le=10**6)] = 0,
) -> dict[str, Any]:
    """The devices in the order of their ids, each with its counts of frames and its latest readings."""
    given = {"search": search}
    [(total,)] = await system.sql(f"SELECT count(*) {_MATCHING}", given)
    rows = await system.sql(
        f"""SELECT name, CAST(state AS text), ({_LATEST})
        FROM (
            SELECT neuron, name, state {_MATCHING}
            ORDER BY length(name), name LIMIT {DEVICES_PER_PAGE} OFFSET {page * DEVICES_PER_PAGE}
        ) AS listed
        ORDER BY length(name), name""",
        given,
    )
    return {
        "devices": [_described(name, json.loads(state or "{}"), latest) for name, state, latest in rows],
        "total": total,
        "next_page": page + 1 if (page + 1) * DEVICES_PER_PAGE < total else None,
    }


def _described(name: str, state: dict[str, Any], latest: str | None) -> dict[str, Any]:
    return {
        "device": name,
        "status": state.get("status"),
        "good_frames": state.get("good_frames", 0),
        "bad_frames": state.get("bad_frames", {}),
        "heard_ms": state.get("heard_ms") or None,
        "latest": latest and json.loads(latest),
    }
