"""Limits on HTTP connections, which uvicorn has no settings for."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

STATE_KEY = "brain.connection"
CONNECTIONS_MAX = 2000
HEAD_BYTES_MAX = 32 * 2**10

_HEAD_SECONDS = 10.0


class HttpConnection(asyncio.Protocol):
    """Wraps uvicorn's protocol. It ends a client that trickles a head, or the body of a refused request."""

    def __init__(
        self, inner: Callable[..., asyncio.Protocol], all_open: set[HttpConnection], **options: Any
    ) -> None:
        self._inner = inner(**options | {"app_state": {STATE_KEY: self}})
        self._all_open = all_open
        self._requests = 0
        self._deadline: asyncio.TimerHandle | None = None

    @contextmanager
    def serving(self, *, is_upgrade: bool) -> Iterator[None]:
        """For as long as a request is with the application. After an upgrade, this object hears no more."""
        self._clear_deadline()
        if is_upgrade:
            self._all_open.discard(self)
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        self._all_open.add(self)
        self._set_deadline()
        self._inner.connection_made(transport)

    def data_received(self, data: bytes) -> None:
        self._set_deadline()
        self._inner.data_received(data)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def connection_lost(self, error: Exception | None) -> None:
        self._clear_deadline()
        self._all_open.discard(self)
        self._inner.connection_lost(error)

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    def _set_deadline(self) -> None:
        if not (self._requests or self._deadline):
            self._deadline = asyncio.get_running_loop().call_later(_HEAD_SECONDS, self._give_up)

    def _clear_deadline(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None

    def _give_up(self) -> None:
        self._all_open.discard(self)
        self._transport.abort()
