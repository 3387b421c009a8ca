"""Runs `mcp_session` and `oauth` in threads, so that no import and no large answer stalls an actor."""

from __future__ import annotations

import asyncio
import pkgutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.util import find_spec
from typing import Any

from brain import Refusal, resource

_CALLS_AT_ONCE = 32
_ANSWERS_KEPT = 256


class Outage(Exception):
    """The server could not be reached or is busy, and has done nothing."""

    def __init__(self, reason: str, retry_seconds: float = 0.0) -> None:
        super().__init__(reason)
        self.retry_seconds = retry_seconds


class Rejected(Exception):
    """The authorization server has said no, to a sign-in or to a refresh."""


class NetworkThreads:
    def __init__(self) -> None:
        # Slow calls must not use up the threads that a turn waits for.
        self._threads = {
            part: ThreadPoolExecutor(_CALLS_AT_ONCE, f"brain-{part}") for part in ("mcp_session", "oauth")
        }
        self._answers: dict[str, Any] = {}

    async def run(self, function: str, *arguments: Any) -> Any:
        """`function` is an async one of this package, such as "mcp_session:call"."""

        def work() -> Any:
            return asyncio.run(pkgutil.resolve_name(f"{__package__}.{function}")(*arguments))

        return await asyncio.get_running_loop().run_in_executor(
            self._threads[function.partition(":")[0]], work
        )

    async def run_once(self, turn_id: str, function: str, *arguments: Any) -> Any:
        """A code or a refresh token works only once, and a turn may run again."""
        if turn_id not in self._answers:
            self._answers[turn_id] = await self.run(function, *arguments)
            if len(self._answers) > _ANSWERS_KEPT:
                del self._answers[next(iter(self._answers))]
        return self._answers[turn_id]

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)


@resource
def network_threads() -> Iterator[NetworkThreads]:
    if find_spec("mcp") is None:
        fix = "Install it: pip install 'durable-brain[integrations]'"
        raise Refusal("unconfigured", "Integrations need the MCP library.", fix=fix)
    with closing(NetworkThreads()) as opened:
        yield opened
