"""What services report to the gateway, and calls to them."""

from __future__ import annotations

from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.operations.registry import operation
from brain.contracts.core.errors import Refusal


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
    if caller.gateway.services is None:
        raise Refusal("unconfigured", "Services run in the leading gateway, and this one does not lead.")
    return await caller.gateway.services.call(service, method, packed_arguments)
