"""The verbs that manage members and their tokens. What widens anyone's rights needs the scope `decide`."""

from __future__ import annotations

import secrets
from typing import Any, get_args

from brain._gateway.caller import Caller
from brain._gateway.gateway import Gateway
from brain.contracts.core.entries import time_text, to_datetime
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import SYNAPSE_ID, check_id, checked_name, choices
from brain.contracts.core.synapse import Role
from brain.contracts.workspace import Member, MemberAdded, MemberChange, MemberRemoved, RoleChanged
from brain.kernel.identity import Members, Principal, token_digest
from brain.kernel.store.accounts import credentials, members
from brain.kernel.store.accounts.credentials import Credential, Kind
from brain.kernel.store.sql import Sql
from brain.kernel.world import SECOND_US, World

DAY_US = 86400 * SECOND_US
LINK_DAYS = 7
MEMBERS_MAX = 1000
TOKENS_PER_MEMBER_MAX = 100
USERNAME_LENGTH_MAX = 64
_TOKEN_SECONDS_MAX = 100 * 365 * 86400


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


class AccountVerbs:
    """A `member` is a username or a principal's id. An `act_id` lets a resent request be known."""

    _world: World
    _caller: Caller
    _gateway: Gateway

    async def me(self) -> dict[str, Any]:
        caller = self._caller
        scopes = ["decide"] if caller.may_decide else []
        return {"principal_id": caller.id, "username": caller.username, "role": caller.role, "scopes": scopes}

    async def members(self) -> list[dict[str, Any]]:
        everyone = members.read_members(self._world.database.reader).by_id.values()
        return [_public(each).model_dump() for each in sorted(everyone, key=lambda m: m.username.casefold())]

    async def add_member(self, act_id: str, username: str, role: Role) -> dict[str, Any]:
        check_id(act_id)
        added = Principal(secrets.token_hex(16), _checked_username(username), _checked_role(role))

        def work(sql: Sql) -> dict[str, Any]:
            present = self._lock_to_manage(sql, role)
            member = _named(present, added.username)
            if not (member and credentials.revoke(sql, member.id, act_id)):
                if len(present.by_id) >= MEMBERS_MAX:
                    raise Refusal("limit", f"A workspace has at most {MEMBERS_MAX:,} members.")
                members.save_member(sql, member := added)
                self._announce(sql, MemberAdded, member)
            link = issue_link(sql, member.id, self._world.clock.now_us(), self._gateway.public_url, act_id)
            return _public(member).model_dump() | {"link": link}

        return await self._change_membership(work)

    async def change_role(self, member: str, role: Role) -> dict[str, Any]:
        def work(sql: Sql) -> dict[str, Any]:
            before = _find(self._lock_to_manage(sql, _checked_role(role)), member)
            self._require_right_over(before.role)
            after = before._replace(role=role)
            if after != before:
                members.save_member(sql, after)
                self._announce(sql, RoleChanged, after, previous_role=before.role)
                # An Admin may have seen the link, and must not get an Owner's account by it.
                if role == "owner":
                    credentials.revoke_kinds(sql, after.id, ["link"])
            return _public(after).model_dump()

        return await self._change_membership(work)

    async def remove_member(self, member: str) -> dict[str, Any]:
        def work(sql: Sql) -> dict[str, Any]:
            removed = _find(self._lock_to_manage(sql, "viewer"), member)
            self._require_right_over(removed.role)
            members.remove_member(sql, removed.id)
            self._announce(sql, MemberRemoved, removed)
            return _public(removed).model_dump()

        return await self._change_membership(work)

    async def password_link(self, member: str | None) -> dict[str, Any]:
        self._caller.require_decide(to="make a password link")

        def work(sql: Sql) -> dict[str, Any]:
            holder = self._holder(sql, member, "make a link that opens another member's account")
            link = issue_link(sql, holder.id, self._world.clock.now_us(), self._gateway.public_url)
            return _public(holder).model_dump() | {"link": link}

        return await self._world.database.write(work)

    async def tokens(self) -> list[dict[str, Any]]:
        sql, now = self._world.database.reader, self._world.clock.now_us()
        everyone = members.read_members(sql).by_id
        return [
            _described(token, everyone[token.principal])
            for token in credentials.list_tokens(sql)
            if token.principal in everyone
            and self._may_oversee(everyone[token.principal])
            and (token.expires_at is None or token.expires_at > now)
        ]

    async def create_token(
        self, act_id: str, name: str, scopes: list[str], lasts_seconds: float | None, member: str | None
    ) -> dict[str, Any]:
        self._caller.require_decide(to="create tokens")
        check_id(act_id)
        name = checked_name(name, "A token's name")
        if not isinstance(scopes, list) or any(scope != "decide" for scope in scopes):
            raise Refusal("invalid", "The one scope that a token can have is decide.")
        if lasts_seconds is not None and not 0 < lasts_seconds <= _TOKEN_SECONDS_MAX:
            raise Refusal("invalid", "A token lasts for more than 0 seconds and at most 100 years.")
        lasts_us = None if lasts_seconds is None else int(lasts_seconds * SECOND_US)

        def work(sql: Sql) -> dict[str, Any]:
            holder = self._holder(sql, member, "create a token for another member")
            now, own_id = self._world.clock.now_us(), token_digest(f"{holder.id} {act_id}")[:32]
            secret, token = issue(
                sql, "token", holder.id, now, lasts_us, own_id=own_id, name=name, may_decide=bool(scopes)
            )
            if (
                sum(each.principal == holder.id for each in credentials.list_tokens(sql))
                > TOKENS_PER_MEMBER_MAX
            ):
                reason = f"A member has at most {TOKENS_PER_MEMBER_MAX} tokens."
                raise Refusal("limit", reason, fix="Revoke one first.")
            return _described(token, holder) | {"token": secret}

        return await self._world.database.write(work)

    async def revoke_token(self, token_id: str) -> dict[str, Any]:
        check_id(token_id)
        found = next((token for token in await self.tokens() if token["id"] == token_id), None)
        if found is None:
            raise Refusal("not_found", f"You have no token {token_id}.", fix="See `brain tokens`.")
        if found["principal_id"] != self._caller.id:
            self._caller.require_decide(to="revoke another member's token")
        await self._world.database.write(lambda sql: credentials.revoke(sql, found["principal_id"], token_id))
        return found

    async def _change_membership(self, work: Any) -> dict[str, Any]:
        self._caller.require("admin", "owner", to="manage members")
        self._caller.require_decide(to="manage members")
        changed: dict[str, Any] = await self._world.database.write(work)
        self._gateway.hub.keeper.look_now()
        self._gateway.hub.on_news()
        return changed

    def _lock_to_manage(self, sql: Sql, role: Role) -> Members:
        """The caller's own role is read under the lock, since two Admins may be demoting each other."""
        present = members.lock_members(sql)
        if self._caller.id is not None:
            own = present.by_id.get(self._caller.id)
            if own is None or own.role != self._caller.role:
                raise Refusal("forbidden", "Your own membership has just changed.")
        self._require_right_over(role)
        return present

    def _require_right_over(self, role: Role) -> None:
        if role == "owner":
            self._caller.require("owner", to="grant the Owner role, or change or remove an Owner")

    def _holder(self, sql: Sql, member: str | None, action: str) -> Principal:
        """A credential opens all that is its holder's. Whoever has the data folder has that anyway."""
        holder = _find(members.read_members(sql), member or self._caller.id or "")
        if holder.id != self._caller.id:
            self._caller.require("owner", to=action)
            if not (self._caller.credential and _is_local(self._caller.credential)):
                fix = "Run the command on the brain's machine, where it uses that token."
                raise Refusal("forbidden", f"Only the data folder's token may {action}.", fix=fix)
        return holder

    def _may_oversee(self, holder: Principal) -> bool:
        role = self._caller.role
        return holder.id == self._caller.id or role == "owner" or (role == "admin" and holder.role != "owner")

    def _announce(self, sql: Sql, fact: type[MemberChange], member: Principal, **more: Any) -> None:
        at = to_datetime(self._world.clock.now_us())
        told = fact(member=_public(member), at=at, by=self._caller.id, **more)
        members.announce(sql, told, self._world.new_id())


def _is_local(credential: Credential) -> bool:
    """The id of the start's token is derived from it, which no caller can bring about for another."""
    return credential.id == token_digest(credential.digest)[:32]


def _public(member: Principal) -> Member:
    return Member(principal_id=member.id, username=member.username, role=member.role)


def _described(token: Credential, holder: Principal) -> dict[str, Any]:
    return {
        "id": token.id,
        "name": token.name,
        "principal_id": holder.id,
        "username": holder.username,
        "scopes": ["decide"] if token.may_decide else [],
        "created_at": time_text(token.at),
        "expires_at": token.expires_at and time_text(token.expires_at),
    }


def _named(present: Members, username: str) -> Principal | None:
    folded = members.folded_username(username)
    return next((m for m in present.by_id.values() if members.folded_username(m.username) == folded), None)


def _find(present: Members, member: str) -> Principal:
    member = checked_name(member, "A member's name or id")
    if found := present.by_id.get(member) or _named(present, member):
        return found
    fix = choices(member, [each.username for each in present.by_id.values()])
    raise Refusal("not_found", f"There is no member {member!r}.", fix=fix)


def _checked_role(role: Role) -> Role:
    if role not in get_args(Role):
        raise Refusal("invalid", f"There is no role {role!a:.40}.", fix=choices(str(role), get_args(Role)))
    return role


def _checked_username(username: str) -> str:
    username = checked_name(username, "A username")
    is_plain = username.isprintable() and username == username.strip() and "/" not in username
    if not is_plain or len(username) > USERNAME_LENGTH_MAX or SYNAPSE_ID.fullmatch(username):
        raise Refusal(
            "invalid",
            f"{username[:80]!a} cannot be a username.",
            fix=f"Use up to {USERNAME_LENGTH_MAX} visible characters, with no slash or outer space.",
        )
    return username
