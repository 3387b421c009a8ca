"""Passwords, as Argon2id hashes. Guessing is slowed by name, in SQL, so that all gateways count together."""

from __future__ import annotations

import asyncio
import math
import secrets
import unicodedata
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from argon2.profiles import RFC_9106_LOW_MEMORY

from brain._gateway.caller import Caller, authenticate
from brain._gateway.errors import TryLater
from brain._gateway.gateway import Gateway
from brain.contracts.core.errors import Refusal
from brain.kernel.access.tokens import COOKIE_LASTS_US, issue
from brain.kernel.clock import SECOND_US
from brain.kernel.store.accounts import credentials, members
from brain.kernel.store.accounts.credentials import token_digest
from brain.kernel.store.accounts.principals import Principal
from brain.kernel.store.sql import Sql

LENGTH_MIN, LENGTH_MAX = 8, 1024

_FREE_TRIES = 5
_PAUSE_SECONDS_MAX = 60
_TRIES_KEPT_US = 3600 * SECOND_US
_WAITING_MAX = 32
_WRONG = "The username or the password is wrong."


class Passwords:
    """Each method that succeeds returns the secret of a new cookie."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._world = gateway.world
        self._hasher = PasswordHasher.from_parameters(RFC_9106_LOW_MEMORY)
        self._decoy: str | None = None
        self._one_at_a_time = asyncio.Lock()  # A hash takes 64 MiB, and turns need the processors.
        self._waiting = 0

    async def sign_in(self, username: str, password: str) -> str:
        member, hashed = await self._verify(username, password)

        def work(sql: Sql) -> str:
            if credentials.read_password_hashes(sql).get(member.id) != hashed:  # It has just been changed.
                raise Refusal("unauthenticated", _WRONG)
            return self._issue_cookie(sql, member)

        return await self._world.database.write(work)

    async def change(self, caller: Caller, current: str, new: str) -> str:
        _check_length(new)
        member, _ = await self._verify(caller.username, current)
        hashed = await self._hash(new)
        return await self._world.database.write(lambda sql: self._replace(sql, member, hashed))

    async def choose(self, code: str, password: str) -> str:
        """Set a password with the code of a one-time link."""
        holder = await authenticate(self._gateway, code, "link")
        _check_length(password)
        hashed = await self._hash(password)

        def work(sql: Sql) -> str:
            link = holder.credential
            if link is None or not credentials.revoke(sql, link.principal, link.id):
                raise Refusal("conflict", "This link has just been used.")
            return self._replace(sql, members.read_members(sql).by_id[link.principal], hashed)

        return await self._world.database.write(work)

    def _replace(self, sql: Sql, member: Principal, hashed: str) -> str:
        credentials.set_password_hash(sql, member.id, hashed)
        credentials.revoke_kinds(sql, member.id, ["cookie", "link"])
        return self._issue_cookie(sql, member)

    def _issue_cookie(self, sql: Sql, member: Principal) -> str:
        credentials.forget_tries(sql, _tried_as(member.username), 0)
        return issue(sql, "cookie", member.id, self._world.clock.now_us(), COOKIE_LASTS_US)[0]

    async def _verify(self, username: str, password: str) -> tuple[Principal, str]:
        name, database = _tried_as(username), self._world.database
        await database.read(lambda sql: self._require_pause_over(sql, name))
        async with self._hashing():
            # Counted first, so that guesses sent together are counted too.
            await database.write(lambda sql: self._count_try(sql, name))
            everyone = (await database.read(members.read_members)).by_id.values()
            member = next((each for each in everyone if _tried_as(each.username) == name), None)
            hashed = member and (await database.read(credentials.read_password_hashes)).get(member.id)
            # An unknown name takes as long as a known one.
            self._decoy = self._decoy or await asyncio.to_thread(self._hasher.hash, secrets.token_hex())
            with suppress(VerificationError, InvalidHashError):
                await asyncio.to_thread(self._hasher.verify, hashed or self._decoy, _normal(password))
                if member and hashed:
                    return member, hashed
        raise Refusal("unauthenticated", _WRONG)

    async def _hash(self, password: str) -> str:
        async with self._hashing():
            return await asyncio.to_thread(self._hasher.hash, _normal(password))

    @asynccontextmanager
    async def _hashing(self) -> AsyncIterator[None]:
        if self._waiting >= _WAITING_MAX:
            raise _slow_down("Too many people are signing in at once.", 1)
        self._waiting += 1
        try:
            async with self._one_at_a_time:
                yield
        finally:
            self._waiting -= 1

    def _count_try(self, sql: Sql, name: str) -> None:
        now = self._world.clock.now_us()
        credentials.forget_tries(sql, "", now - _TRIES_KEPT_US)
        if not credentials.count_try(sql, name, self._require_pause_over(sql, name) + 1, now):
            raise _slow_down("This name is being tried elsewhere too.", 1)

    def _require_pause_over(self, sql: Sql, name: str) -> int:
        tries, at = credentials.read_tries(sql, name)
        pause = min(2 ** min(tries - _FREE_TRIES, 10), _PAUSE_SECONDS_MAX) if tries >= _FREE_TRIES else 0
        if pause and (left := pause - (self._world.clock.now_us() - at) / SECOND_US) > 0:
            raise _slow_down("There have been too many wrong passwords for this name.", math.ceil(left))
        return tries


def _slow_down(reason: str, seconds: int) -> Refusal:
    return TryLater(reason, f"Try again in {seconds} s.", seconds)


def _tried_as(username: str) -> str:
    """A digest, since people do type their password as their name."""
    return token_digest(members.folded_username(username.strip()))


def _normal(password: str) -> str:
    """Two keyboards may spell one letter differently."""
    return unicodedata.normalize("NFKC", password)


def _check_length(password: str) -> None:
    if not LENGTH_MIN <= len(password) <= LENGTH_MAX:
        raise Refusal("invalid", f"A password has {LENGTH_MIN} to {LENGTH_MAX:,} characters.")
