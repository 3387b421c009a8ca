"""Which names a gateway answers to. This keeps web pages elsewhere from reaching it through a browser."""

from __future__ import annotations

from urllib.parse import urlsplit

from brain.contracts.core.errors import Refusal

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def check_host(host: str, own_address: str, public_url: str) -> None:
    """A page can point its own name at this machine, but then that name is in the header."""
    try:
        parts = urlsplit(f"//{host}")
        name = parts.hostname if parts.netloc == host and "@" not in host and parts.port != 0 else None
    except ValueError:
        name = None
    if name is None or name not in (*_LOOPBACK_NAMES, own_address, urlsplit(public_url).hostname):
        reason = f"This brain does not answer to the Host {host[:80]!a}."
        raise Refusal("forbidden", reason, fix="If that is its name, set public_url in brain.toml.")


def check_origin(origin: str, scheme: str, host: str, public_url: str) -> None:
    if origin.lower() not in (f"{scheme}://{host}".lower(), public_url):
        raise Refusal("forbidden", f"Pages from the Origin {origin[:80]!a} may not use this brain.")
