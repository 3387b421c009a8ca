"""uvicorn on each port. A script's WebSocket goes to its edge at once, and all else through the guard."""

from __future__ import annotations

import asyncio
import importlib
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import uvicorn

from brain._gateway.gateway import Gateway
from brain._gateway.server.connections import HttpConnection
from brain._gateway.server.ports import Port
from brain._gateway.socket.endpoint import serve_script
from brain._protocol import frames
from brain.kernel.log import log

if TYPE_CHECKING:
    from starlette.types import Receive, Scope, Send

    from brain._gateway.server.guard import Guard

_LAST_ANSWERS_SECONDS = 0.15
_HANDOVER_SECONDS = 10

# The guard logs our own failures. What is left is clients' mistakes, and addresses that may hold secrets.
logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)


@asynccontextmanager
async def serving(
    gateway: Gateway, ports: Sequence[Port], console: Callable[..., Any]
) -> AsyncIterator[Callable[[], None]]:
    """`console` takes the modules, and gives its routers: one for members and one for anyone.

    Yields what closes the ports early, when another gateway can answer the requests that are still open.
    """
    application = _Application(gateway, console)
    servers = [_Server(_configure(application, port)) for port in ports]
    tasks = [
        asyncio.create_task(each.serve([port.socket])) for each, port in zip(servers, ports, strict=True)
    ]

    def close_early() -> None:
        for server in servers:
            server.config.timeout_graceful_shutdown = _HANDOVER_SECONDS
            server.stopping.set()

    try:
        yield close_early
    finally:
        for server in servers:
            server.stopping.set()
        await asyncio.gather(*tasks)
        await application.close()


class _Application:
    def __init__(self, gateway: Gateway, console: Callable[..., Any]) -> None:
        self._gateway = gateway
        self._console = console
        self._guard: asyncio.Task[Guard] | None = None
        self.connections: set[HttpConnection] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and scope["path"] == frames.PATH:
            return await serve_script(self._gateway, scope, receive, send)
        # FastAPI is slow to import, so that waits for the first request, and is done on a thread.
        self._guard = self._guard or asyncio.create_task(asyncio.to_thread(self._build_guard))
        guard = self._guard.result() if self._guard.done() else await asyncio.shield(self._guard)
        return await guard.serve(scope, receive, send, len(self.connections))

    async def close(self) -> None:
        if self._guard:
            await asyncio.wait([self._guard])
            if not self._guard.cancelled() and self._guard.exception() is None:
                await self._guard.result().close()

    def _build_guard(self) -> Guard:
        try:
            return importlib.import_module(f"{__package__}.guard").Guard(self._gateway, self._console)  # type: ignore[no-any-return]
        except Exception:
            log.exception("HTTP cannot be served.")
            raise


class _Server(uvicorn.Server):
    """It leaves signals to the brain, and does not wake while it is idle."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = asyncio.Event()

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()

    async def main_loop(self) -> None:
        await self.stopping.wait()


def _configure(application: _Application, port: Port) -> uvicorn.Config:
    tls = port.tls
    config = uvicorn.Config(
        application,
        interface="asgi3",
        http=partial(HttpConnection, application.connections),  # type: ignore[arg-type]
        ws="websockets-sansio",
        ws_max_size=frames.FRAME_BYTES_MAX,
        ws_per_message_deflate=False,
        ssl_context_factory=(lambda *_: tls) if tls else None,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=75,  # Longer than proxies usually keep theirs.
        timeout_graceful_shutdown=_LAST_ANSWERS_SECONDS,  # type: ignore[arg-type]
    )
    config.load()
    return config
