"""Removes a member from a simulation, whichever modules it runs."""

from brain.contracts.workspace import Member, MemberRemoved
from brain.kernel.store.accounts import members
from brain.kernel.store.accounts.credentials import token_digest


def remove_member(simulation, username, *, is_announced=False):
    principal_id = token_digest(username)[:32]
    member = Member(principal_id=principal_id, username=username, role="builder")

    def remove(sql):
        members.remove_member(sql, principal_id)
        if is_announced:
            members.announce(sql, MemberRemoved(member=member, at=simulation.now), simulation._world.new_id())

    simulation._driver.run(simulation._database.write(remove))
