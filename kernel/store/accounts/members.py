"""Principals and their roles."""

from __future__ import annotations

import unicodedata

from sqlalchemy import bindparam, delete, select, update

from brain.contracts.core.entries import to_microseconds
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import WORKSPACE
from brain.contracts.workspace import MEMBERSHIP_NEURON, MemberChange
from brain.kernel.delivery import CLIENT, Delivery, from_system, stored_values
from brain.kernel.store.accounts import credentials
from brain.kernel.store.accounts.credentials import token_digest
from brain.kernel.store.accounts.principals import Members, Principal
from brain.kernel.store.schema import MEMBERSHIP, counters, passwords, principals, protected, tokens
from brain.kernel.store.sql import Sql, Statement, upserting
from brain.kernel.store.turns import outbox

_REVISION = Statement(select(counters.c.value).where(counters.c.name == MEMBERSHIP))
_RAISE = Statement(update(counters).where(counters.c.name == MEMBERSHIP).values(value=counters.c.value + 1))
_ALL = Statement(select(principals.c.id, principals.c.username, principals.c.role))
_SAVE = upserting(principals, lambda new: {"role": new.role})
_REMOVE = Statement(delete(principals).where(principals.c.id == bindparam("id")))
_REMOVE_BELONGINGS = [
    Statement(delete(table).where(table.c.principal == bindparam("id")))
    for table in (tokens, passwords, protected)
]


def read_members(sql: Sql) -> Members:
    # The revision first: if the rows change in between, the copy counts as stale, which is safe.
    revision = sql.value(_REVISION)
    return Members(revision, {row[0]: Principal(*row) for row in sql.rows(_ALL)})


def read_members_if_changed(sql: Sql, known: Members) -> Members:
    return known if sql.value(_REVISION) == known.revision else read_members(sql)


def authenticate(sql: Sql, digest: str) -> Principal | None:
    found = credentials.find(sql, digest)
    return found[0] if found else None


def lock_members(sql: Sql) -> Members:
    """The membership, which nobody else can change until this transaction ends."""
    _begin_change(sql)
    return read_members(sql)


def first_owner(sql: Sql, principal_id: str, username: str) -> Principal:
    """An Owner, who is created with this id and name if there is none. Of racing calls one creates."""
    _begin_change(sql)
    if owners := sorted(row for row in sql.rows(_ALL) if row[2] == "owner"):
        return Principal(*owners[0])
    owner = Principal(principal_id, username, "owner")
    save_member(sql, owner)
    return owner


def save_member(sql: Sql, member: Principal) -> None:
    """Add a principal, or change the role of one."""
    _begin_change(sql)
    folded = folded_username(member.username)
    if any(row[0] != member.id and folded_username(row[1]) == folded for row in sql.rows(_ALL)):
        raise Refusal("conflict", f"The username {member.username} is taken.")
    sql.run_many(_SAVE, [(member.id, member.username, folded, member.role)])
    _require_owner(sql)


def remove_member(sql: Sql, principal_id: str) -> None:
    _begin_change(sql)
    for statement in _REMOVE_BELONGINGS:
        sql.run(statement, id=principal_id)
    sql.run(_REMOVE, id=principal_id)
    _require_owner(sql)


def add_token(sql: Sql, principal_id: str, token: str, now_us: int) -> None:
    """A token with every right of its principal."""
    digest = token_digest(token)
    own_id = token_digest(digest)[:32]
    credentials.add(
        sql, credentials.Credential(digest, principal_id, now_us, own_id, "token", "local", 1, None)
    )


def announce(sql: Sql, change: MemberChange, own_id: str) -> None:
    """Hand the fact to the membership's neuron, in the transaction that makes it true."""
    sql.run_many(outbox.ADD, [stored_values(announcement(change, own_id))])


def announcement(change: MemberChange, own_id: str) -> Delivery:
    at, source = to_microseconds(change.at), f"{CLIENT}/{WORKSPACE}.members"
    return from_system(change, own_id, MEMBERSHIP_NEURON, "members", source, at)


def folded_username(username: str) -> str:
    return unicodedata.normalize("NFKC", username).casefold()


def _begin_change(sql: Sql) -> None:
    """Waits for the turns that are being committed, and makes all later ones check again."""
    sql.lock_rules(to_change=True)
    sql.run(_RAISE)


def _require_owner(sql: Sql) -> None:
    if not any(role == "owner" for _, _, role in sql.rows(_ALL)):
        raise Refusal("conflict", "That would leave the workspace with no Owner.")
