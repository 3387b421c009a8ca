"""What services report to the gateway, and calls to them."""

from __future__ import annotations

import asyncio
from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.operations.registry import operation


@operation
async def tell(caller: Caller, counts: dict[str, int], reports: dict[str, str], published: list[Any]) -> None:
    caller.require(to="speak for a service")
    caller.gateway.counters.update(counts)
    caller.gateway.reports |= reports
    for name, item in published:
        caller.hub.publish(name, item)


@operation
async def call_service(caller: Caller, service: str, method: str, packed_arguments: bytes) -> bytes:
    caller.require(to="call a service")
    while caller.gateway.services is None:  # The hosts start before the services do.
        await asyncio.sleep(0.05)
    return await caller.gateway.services.call(service, method, packed_arguments)
