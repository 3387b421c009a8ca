"""A restore must not let back in whoever has been shut out since the backup."""

from __future__ import annotations

from random import Random
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from brain.contracts.entries import to_datetime
from brain.contracts.ids import new_id
from brain.contracts.workspace import Member, MemberAdded, MemberChange, MemberRemoved, RoleChanged
from brain.kernel.delivery import STORED, stored_values
from brain.kernel.store.members import announcement
from brain.kernel.store.protected import REVOKED
from brain.kernel.store.schema import deliveries, passwords, principals, protected, sign_ins, tokens

_TABLES = (principals, tokens, passwords, sign_ins)


class Access:
    """The members and credentials of a database, read before it is replaced."""

    def __init__(self, db_connection: Connection) -> None:
        self._rows: dict[Any, list[Any]] = {
            table: list(db_connection.execute(select(table)).mappings()) for table in _TABLES
        }
        self._revoked: list[Any] = list(
            db_connection.execute(select(protected).where(protected.c.text == REVOKED)).mappings()
        )

    def put_back(self, db_connection: Connection, now_us: int) -> bool:
        """False if the backup is of another brain, whose private neurons these members could not reach."""
        today, then = (
            _members(self._rows[principals]),
            _members(db_connection.execute(select(principals)).mappings()),
        )
        if today.keys().isdisjoint(then):
            return False
        gone = [row["id"] for row in self._revoked]
        db_connection.execute(
            delete(protected).where(protected.c.principal.not_in(today) | protected.c.id.in_(gone))
        )
        for table in _TABLES:
            db_connection.execute(delete(table))
        for table, rows in (*self._rows.items(), (protected, self._revoked)):
            if rows:
                db_connection.execute(insert(table), rows)

        # The graph and the modules hold what belongs to members, and must hear of the changes again.
        at = to_datetime(now_us)
        changes: list[MemberChange] = [MemberRemoved(member=then[i], at=at) for i in then if i not in today]
        for member in today.values():
            if (before := then.get(member.principal_id)) is None:
                changes.append(MemberAdded(member=member, at=at))
            elif before.role != member.role:
                changes.append(RoleChanged(member=member, previous_role=before.role, at=at))
        for change in changes:
            told = stored_values(announcement(change, new_id(now_us, Random())))
            db_connection.execute(insert(deliveries).values(dict(zip(STORED, told, strict=True))))
        return True


def end_credentials(db_connection: Connection) -> None:
    """Every member's tokens, cookies, links and password."""
    for table in (tokens, passwords):
        db_connection.execute(delete(table))


def _members(rows: Any) -> dict[str, Member]:
    return {
        row["id"]: Member(principal_id=row["id"], username=row["username"], role=row["role"]) for row in rows
    }
