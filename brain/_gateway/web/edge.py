"""What all HTTP requests to one gateway share."""

from __future__ import annotations

from brain._gateway.gateway import Gateway
from brain._gateway.http.metrics import Metrics
from brain._gateway.mcp.endpoint import McpDoor
from brain._gateway.operations.passwords import Passwords


class Edge:
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self.passwords = Passwords(gateway.hub.world)
        self.metrics = Metrics(gateway)
        self.mcp = McpDoor(gateway)
