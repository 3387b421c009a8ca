"""Issuing tokens, cookies and one-time links."""

from __future__ import annotations

import secrets

from brain.kernel.clock import SECOND_US
from brain.kernel.store.accounts import credentials, members
from brain.kernel.store.accounts.credentials import Credential, Kind, token_digest
from brain.kernel.store.sql import Sql

DAY_US = 86400 * SECOND_US
LINK_DAYS = 7
COOKIE_LASTS_US = 14 * DAY_US


def issue(
    sql: Sql,
    kind: Kind,
    principal_id: str,
    now_us: int,
    lasts_us: int | None,
    *,
    own_id: str | None = None,
    name: str = "",
    may_decide: bool = True,
) -> tuple[str, Credential]:
    """The secret, which is known only now, and what is kept of it."""
    secret = ("brain_" if kind == "token" else "") + secrets.token_urlsafe(32)
    until = None if lasts_us is None else now_us + lasts_us
    own_id = own_id or secrets.token_hex(16)
    kept = Credential(token_digest(secret), principal_id, now_us, own_id, kind, name, int(may_decide), until)
    credentials.add(sql, kept)
    return secret, kept


def issue_link(sql: Sql, principal_id: str, now_us: int, url: str, own_id: str | None = None) -> str:
    """The code is in the fragment, which no browser sends, so that no proxy's log can hold it."""
    credentials.revoke_kinds(sql, principal_id, ["link"])
    code, _ = issue(sql, "link", principal_id, now_us, LINK_DAYS * DAY_US, own_id=own_id)
    return f"{url}/auth/password#{code}"


def an_owner_has_a_password(sql: Sql) -> bool:
    hashes = credentials.read_password_hashes(sql)
    return any(
        each.role == "owner" and each.id in hashes for each in members.read_members(sql).by_id.values()
    )
