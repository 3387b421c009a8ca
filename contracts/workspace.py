"""Members, and the facts that tell of changes to the membership."""

from __future__ import annotations

from pydantic import AwareDatetime, BaseModel, ConfigDict

from brain.contracts.core.synapse import Request, Role, Synapse

__all__ = [
    "MEMBERSHIP_NEURON",
    "Member",
    "MemberAdded",
    "MemberRemoved",
    "Membership",
    "ReadMembership",
    "RoleChanged",
]

MEMBERSHIP_NEURON = "db.workspace/main"


class Member(BaseModel):
    model_config = ConfigDict(frozen=True)

    principal_id: str
    username: str
    role: Role


class MemberChange(Synapse, least_role="system"):
    member: Member
    at: AwareDatetime
    by: str | None = None  # The id of the principal who made the change.


class MemberAdded(MemberChange, alias="db.workspace.member-added"):
    """Someone has joined the workspace."""


class RoleChanged(MemberChange, alias="db.workspace.role-changed"):
    """A member has another role."""

    previous_role: Role


class MemberRemoved(MemberChange, alias="db.workspace.member-removed"):
    """Someone has left the workspace, and nothing runs on their authority any more."""


class Membership(Synapse, alias="db.workspace.membership"):
    name: str
    members: tuple[Member, ...]


class ReadMembership(Request[Membership], alias="db.workspace.read-membership"):
    """List the workspace's members, the users, with their roles."""
