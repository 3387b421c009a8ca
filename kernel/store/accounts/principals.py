"""A member and the membership, as plain values."""

from __future__ import annotations

from typing import NamedTuple

from brain.contracts.core.synapse import Role


class Principal(NamedTuple):
    id: str
    username: str
    role: Role


class Members(NamedTuple):
    """The membership as of one revision. A commit fails if it has moved on."""

    revision: int
    by_id: dict[str, Principal]
