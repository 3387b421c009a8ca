"""The neuron that tells of the membership. The truth is in the store, which every commit checks."""

from __future__ import annotations

from brain.contracts.core.ids import type_of
from brain.contracts.workspace import (
    MEMBERSHIP_NEURON,
    Member,
    MemberAdded,
    MemberRemoved,
    Membership,
    ReadMembership,
    RoleChanged,
)
from brain.kernel.api import Neuron, Shared, handles
from brain.kernel.graph.neuron import GraphContext


class Workspace(
    Neuron, alias=type_of(MEMBERSHIP_NEURON), placement=Shared(), default="main", connectable=False
):
    """The members and their roles. It emits each change."""

    @handles(emits=[MemberAdded, RoleChanged, MemberRemoved])
    def tell(self, change: MemberAdded | RoleChanged | MemberRemoved) -> None:
        self.emit(change)

    @handles
    def read(self, request: ReadMembership) -> Membership:
        around = self.use(GraphContext)
        members = sorted(around.members.by_id.values(), key=lambda member: member.username.casefold())
        return Membership(
            name=around.catalog.owner,
            members=tuple(Member(principal_id=m.id, username=m.username, role=m.role) for m in members),
        )
