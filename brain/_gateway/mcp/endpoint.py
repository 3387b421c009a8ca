"""Starts the MCP server at the first request for it, since its SDK is an extra and is slow to import."""

from __future__ import annotations

import asyncio
import importlib
from typing import Any

from starlette.types import Receive, Scope, Send

from brain._gateway.gateway import Gateway
from brain.contracts.core.errors import Refusal


class McpEndpoint:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._running: asyncio.Task[None] | None = None
        self._manager: asyncio.Future[Any] | None = None

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._manager is None:
            self._manager = asyncio.Future()
            self._running = asyncio.create_task(self._run(self._manager))
        manager = await asyncio.shield(self._manager)
        if isinstance(manager, ImportError):
            fix = 'pip install "durable-brain[mcp]", and restart the brain.'
            raise Refusal("unconfigured", f"MCP needs an extra: {manager}.", fix=fix)
        await manager.handle_request(scope, receive, send)

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    async def _run(self, started: asyncio.Future[Any]) -> None:
        def build() -> Any:
            return importlib.import_module("brain._gateway.mcp.server").build_manager(self._gateway)

        try:
            manager = await asyncio.to_thread(build)
        except ImportError as missing:
            started.set_result(missing)
            return
        except Exception as error:
            started.set_exception(error)
            return
        async with manager.run():
            started.set_result(manager)
            await asyncio.Event().wait()
