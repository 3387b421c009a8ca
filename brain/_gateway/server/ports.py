"""A port that the gateway serves."""

from __future__ import annotations

import socket
from ssl import SSLContext
from typing import NamedTuple


class Port(NamedTuple):
    socket: socket.socket
    tls: SSLContext | None = None

    @property
    def url(self) -> str:
        host, port, *_ = self.socket.getsockname()
        return f"{'https' if self.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
