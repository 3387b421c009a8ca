"""Principals, their roles, and whose neuron is whose."""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple

from brain.contracts.core.synapse import Role as Role

# Stands in place of a principal's id for the shared neuron of a private type.
WORKSPACE = "workspace"

_PREFIX = re.compile(rf"([0-9a-f]{{32}}|{WORKSPACE})\.(?=.)")


class Principal(NamedTuple):
    id: str
    username: str
    role: Role


class Members(NamedTuple):
    """The membership as of one revision. A commit fails if it has moved on."""

    revision: int
    by_id: dict[str, Principal]


def split_private(name: str) -> tuple[str | None, str]:
    """The prefix of a private type's name, if it has one, and the local name."""
    found = _PREFIX.match(name)
    return (found[1], name[found.end() :]) if found else (None, name)


def token_digest(token: str) -> str:
    """Tokens are random and long, so a fast hash protects them as well as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
