"""The gateway's ports. Plain HTTP is on loopback whatever the settings say; only TLS goes further."""

from __future__ import annotations

import errno
import socket
import ssl
from contextlib import ExitStack

from brain._gateway.server.ports import Port
from brain._runtime.settings import DEFAULT_PORT, Https, Settings
from brain.contracts.core.errors import ModuleError, Unavailable


def listen(settings: Settings, stack: ExitStack) -> list[Port]:
    """Bind the ports. The plain one comes first."""
    ports = [Port(stack.enter_context(_bind_loopback(settings.port)))]
    if settings.https:
        tls = tls_context(settings.https)
        host, _, port = settings.https.listen.rpartition(":")
        try:
            bound = _bind(host.strip("[]"), int(port))
        except (OSError, OverflowError) as error:
            raise Unavailable(f"https.listen, {settings.https.listen}, cannot be used: {error}.") from None
        ports.append(Port(stack.enter_context(bound), tls))
    return ports


def _bind(host: str, port: int) -> socket.socket:
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    # asyncio sets this only if the protocol is named. Without it, a response's body waits for an ACK.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        bound.bind((host, port))
        bound.listen()
    except BaseException:
        bound.close()
        raise
    return bound


def _bind_loopback(port: int | None) -> socket.socket:
    """With no port given, the usual one if it is free, so that brains in two folders need no set-up."""
    try:
        return _bind("127.0.0.1", DEFAULT_PORT if port is None else port)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _bind_loopback(0)
        raise Unavailable(
            f"Port {port} cannot be used: {error.strerror}. Choose another, or --port 0."
        ) from None


def tls_context(https: Https) -> ssl.SSLContext:
    def refuse_passphrase() -> str:
        raise ModuleError(f"https.key, {https.key}, has a passphrase. Give a key without one.")

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    for name, file in (("certificate", https.certificate), ("key", https.key)):
        try:
            file.read_bytes()
        except OSError as error:
            raise ModuleError(f"https.{name}, {file}, cannot be read: {error.strerror}.") from None
    try:
        context.load_cert_chain(https.certificate, https.key, refuse_passphrase)
    except ssl.SSLError as error:
        is_mismatch = error.reason == "KEY_VALUES_MISMATCH"
        fault = "do not belong together" if is_mismatch else "must be a certificate and its key in PEM"
        raise ModuleError(
            f"https.certificate and https.key {fault}: {https.certificate}, {https.key}."
        ) from None
    return context
