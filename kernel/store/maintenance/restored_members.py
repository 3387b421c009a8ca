"""A restore must not let back in whoever has been shut out since the backup."""

from __future__ import annotations

from random import Random
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select

from brain.contracts.core.entries import to_datetime
from brain.contracts.core.ids import new_id
from brain.contracts.workspace import Member, MemberAdded, MemberChange, MemberRemoved, RoleChanged
from brain.kernel.delivery import STORED, stored_values
from brain.kernel.store.accounts.members import announcement
from brain.kernel.store.accounts.protected import REVOKED
from brain.kernel.store.schema import (
    counters,
    deliveries,
    neurons,
    passwords,
    principals,
    protected,
    restores,
    sign_ins,
    tokens,
)

_TABLES = (principals, tokens, passwords, sign_ins)
# The time of the backup that this database took its members from.
_FORKED_AT = "members_forked_at"


class Access:
    """The members and credentials of a database, read before it is replaced."""

    def __init__(self, db_connection: Connection) -> None:
        self._rows: dict[Any, list[Any]] = {
            table: list(db_connection.execute(select(table)).mappings()) for table in _TABLES
        }
        self._revoked: list[Any] = list(
            db_connection.execute(select(protected).where(protected.c.text == REVOKED)).mappings()
        )
        self._active_at = _last_active(db_connection)
        self._forked_at = _forked_at(db_connection)

    def put_back(self, db_connection: Connection, backup_at_us: int, now_us: int) -> bool:
        """False if the backup is of another brain, or knows of changes that this copy has never seen."""
        today = _members(self._rows[principals])
        then = _members(db_connection.execute(select(principals)).mappings())
        is_fork = self._forked_at not in (None, _forked_at(db_connection))
        active_at = _last_active(db_connection)
        is_behind = self._active_at < active_at or (is_fork and (self._forked_at or 0) < backup_at_us)
        if is_behind or today.keys().isdisjoint(then):
            _set_forked_at(db_connection, backup_at_us)
            return False
        _set_forked_at(db_connection, self._forked_at)
        # One that is older than the backup, and not in it, had been revoked by then.
        held = set(db_connection.scalars(select(tokens.c.digest)))
        self._rows[tokens] = [t for t in self._rows[tokens] if t["digest"] in held or t["at"] >= active_at]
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


def _last_active(db_connection: Connection) -> int:
    times = (select(func.max(column)) for column in (neurons.c.updated_at, restores.c.at))
    return max(db_connection.scalar(query) or 0 for query in times)


def _forked_at(db_connection: Connection) -> int | None:
    at: int | None = db_connection.scalar(select(counters.c.value).where(counters.c.name == _FORKED_AT))
    return at


def _set_forked_at(db_connection: Connection, at_us: int | None) -> None:
    db_connection.execute(delete(counters).where(counters.c.name == _FORKED_AT))
    if at_us is not None:
        db_connection.execute(insert(counters).values(name=_FORKED_AT, value=at_us))


def _members(rows: Any) -> dict[str, Member]:
    return {
        row["id"]: Member(principal_id=row["id"], username=row["username"], role=row["role"]) for row in rows
    }
