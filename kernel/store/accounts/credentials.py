"""Tokens, cookies, one-time links and passwords. Only digests and hashes are stored."""

from __future__ import annotations

import hashlib
from typing import Literal, NamedTuple

from sqlalchemy import bindparam, delete, select, update

from brain.kernel.store.accounts.principals import Principal
from brain.kernel.store.schema import passwords, principals, sign_ins, tokens
from brain.kernel.store.sql import Sql, Statement, constant, inserting, one_of, upserting

Kind = Literal["token", "cookie", "link"]


class Credential(NamedTuple):
    digest: str
    principal: str
    at: int
    id: str
    kind: Kind
    name: str
    may_decide: int
    expires_at: int | None


_ADD = inserting(tokens)
_FIND = Statement(
    select(principals.c.username, principals.c.role, tokens)
    .join_from(tokens, principals, tokens.c.principal == principals.c.id)
    .where(tokens.c.digest == bindparam("digest"))
)
_TOKENS = Statement(select(tokens).where(tokens.c.kind == "token").order_by(tokens.c.at, tokens.c.id))
_by_id = tokens.c.id == bindparam("its_id")
_REVOKE = Statement(delete(tokens).where(_by_id, tokens.c.principal == bindparam("its_principal")))
_REVOKE_KINDS = Statement(
    delete(tokens).where(tokens.c.principal == bindparam("its_principal"), one_of(tokens.c.kind, "kinds"))
)
_PROLONG = Statement(update(tokens).where(_by_id).values(expires_at=bindparam("until")))
_DROP_EXPIRED = Statement(delete(tokens).where(tokens.c.expires_at <= bindparam("now")))
_PASSWORDS = Statement(select(passwords))
_SET_PASSWORD = upserting(passwords, lambda new: {"hash": new.hash})
_TRIES = Statement(select(sign_ins.c.tries, sign_ins.c.at).where(sign_ins.c.name == bindparam("name")))
_SET_TRIES = upserting(
    sign_ins,
    lambda new: {"tries": new.tries, "at": new.at},
    provided=lambda new: sign_ins.c.tries + constant(1) == new.tries,
)
_DROP_TRIES = Statement(
    delete(sign_ins).where((sign_ins.c.name == bindparam("name")) | (sign_ins.c.at < bindparam("before")))
)


def find(sql: Sql, digest: str) -> tuple[Principal, Credential] | None:
    """The credential and its holder, even if it has expired."""
    for username, role, *row in sql.rows(_FIND, digest=digest):
        credential = Credential(*row)
        return Principal(credential.principal, username, role), credential
    return None


def add(sql: Sql, credential: Credential) -> None:
    """Replaces the principal's credential of the same id, so that a resent request leaves one."""
    sql.run(_DROP_EXPIRED, now=credential.at)
    revoke(sql, credential.principal, credential.id)
    sql.run_many(_ADD, [credential])


def list_tokens(sql: Sql) -> list[Credential]:
    return [Credential(*row) for row in sql.rows(_TOKENS)]


def revoke(sql: Sql, principal_id: str, credential_id: str) -> bool:
    return sql.run(_REVOKE, its_principal=principal_id, its_id=credential_id) > 0


def revoke_kinds(sql: Sql, principal_id: str, kinds: list[Kind]) -> None:
    sql.run(_REVOKE_KINDS, its_principal=principal_id, kinds=kinds)


def prolong(sql: Sql, credential_id: str, until_us: int) -> None:
    sql.run(_PROLONG, its_id=credential_id, until=until_us)


def read_password_hashes(sql: Sql) -> dict[str, str]:
    return dict(sql.rows(_PASSWORDS))


def set_password_hash(sql: Sql, principal_id: str, hashed: str) -> None:
    sql.run_many(_SET_PASSWORD, [(principal_id, hashed)])


def read_tries(sql: Sql, name: str) -> tuple[int, int]:
    """How often this name has been tried since its last sign-in, and when last."""
    return next(iter(sql.rows(_TRIES, name=name)), (0, 0))


def count_try(sql: Sql, name: str, tries: int, now_us: int) -> bool:
    """False if another try took that number first."""
    return sql.run_many(_SET_TRIES, [(name, tries, now_us)]) > 0


def forget_tries(sql: Sql, name: str, before_us: int) -> None:
    """Those of this name, and all that are old."""
    sql.run(_DROP_TRIES, name=name, before=before_us)


def token_digest(token: str) -> str:
    """Tokens are random and long, so a fast hash protects them as well as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
