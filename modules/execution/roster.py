"""Knows whose each long wait is, since nothing else would wake it when that member is removed."""

from __future__ import annotations

from brain import DurableMap, Neuron, Shared, Synapse, handles
from brain.contracts.workspace import MemberRemoved

ROSTER = "db.execution.roster/main"

_REVOKED_PER_TURN = 10_000


class Enlist(Synapse, alias="db.execution.enlist", least_role="system"):
    """The sender has begun a long wait for this member. With None, it has ended."""

    principal_id: str | None


class Sweep(Synapse, alias="db.execution.sweep", least_role="system"):
    principal_id: str


class Revoke(Synapse, alias="db.execution.revoke", least_role="system"):
    """The Execution's starter is no longer a member."""


class Roster(Neuron, alias="db.execution.roster", placement=Shared(), connectable=False):
    """The Executions that have had a long wait and are unfinished."""

    starters: DurableMap[str, str]
    removed: DurableMap[str, bool]  # For an Execution that enlists just after the removal.

    @handles(sends=[Revoke])
    def enlist(self, enlist: Enlist) -> None:
        execution = self.envelope.source
        if enlist.principal_id is None:
            self.starters.pop(execution, None)
        elif enlist.principal_id in self.removed:
            self.send(execution, Revoke())
        else:
            self.starters[execution] = enlist.principal_id

    @handles(broadcast="main")
    def hear(self, removal: MemberRemoved) -> None:
        self.removed[removal.member.principal_id] = True
        self.sweep(Sweep(principal_id=removal.member.principal_id))

    @handles(sends=[Revoke])
    def sweep(self, sweep: Sweep) -> None:
        self.act_for(None)
        theirs = [execution for execution, starter in self.starters.items() if starter == sweep.principal_id]
        for execution in theirs[:_REVOKED_PER_TURN]:
            del self.starters[execution]
            self.send(execution, Revoke())
        if len(theirs) > _REVOKED_PER_TURN:
            self.send(self.id, sweep, reset_hops=True)
