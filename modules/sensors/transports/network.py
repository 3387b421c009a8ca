"""Addresses and sockets, for the transports that go over IP."""

from __future__ import annotations

import re
import socket
from typing import Any

from pydantic import field_validator

from brain import Unavailable
from brain.modules.sensors.transports.base import Transport

# The wire has no authentication, so listening any wider takes a named host.
LOOPBACK = "127.0.0.1"

_ADDRESS = re.compile(r"(?:(?P<host>[\w.-]+):|\[(?P<ipv6>[\w:.%]+)\]:)?(?P<port>\d{1,5})", re.ASCII)


class NetworkTransport(Transport):
    """Its URL is `scheme://[HOST:]PORT`."""

    @field_validator("url")
    @classmethod
    def _has_an_address(cls, url: str) -> str:
        cls._address_in(url)
        return url

    @classmethod
    def _address_in(cls, url: str) -> tuple[str, int]:
        address = url.partition("://")[2].removesuffix("/")
        if "@" in address:
            raise ValueError("A URL shows in logs, so it takes no credentials. Give username and password")
        return host_and_port(address)

    @property
    def address(self) -> tuple[str, int]:
        return self._address_in(self.url)

    def bound_socket(self, kind: socket.SocketKind) -> socket.socket:
        host, port = self.address
        bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, kind)
        try:
            if kind == socket.SOCK_STREAM:
                bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            bound.bind((host, port))
        except OSError as error:
            bound.close()
            fix = "Give it a free port on an address of this machine; port 0 picks one"
            raise OSError(f"{reason_of(error)}. {fix}") from None
        bound.setblocking(False)
        return bound

    def connected_datagram_socket(self) -> socket.socket:
        found = socket.getaddrinfo(*self.address, type=socket.SOCK_DGRAM)
        # A hub that is given a name listens on IPv4, and no datagram tells that IPv6 was the wrong guess.
        family, kind, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        connected = socket.socket(family, kind)
        try:
            connected.connect(address)
        except OSError:
            connected.close()
            raise
        return connected


def host_and_port(address: str) -> tuple[str, int]:
    found = _ADDRESS.fullmatch(address.strip())
    if not found or int(found["port"]) > 65535:
        raise ValueError(
            f"{address[:80]!r} is not [HOST:]PORT with a port from 0 to 65535. "
            "Write 8080, 192.168.1.5:8080 or [::1]:8080"
        )
    return found["host"] or found["ipv6"] or LOOPBACK, int(found["port"])


def address_text(address: tuple[Any, ...]) -> str:
    host, port = address[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def reason_of(error: Exception) -> str:
    reason = getattr(error, "strerror", None) or str(error)
    return reason.removesuffix(".") or ("timed out" if isinstance(error, TimeoutError) else repr(error))


def send_error(transport: Transport, error: Exception) -> Unavailable:
    return Unavailable(f"Cannot send to {transport.url}: {reason_of(error)}. The next send connects again.")
