"""Protected references: AES-256-GCM, with keys that come from a file and never reach the database."""

from __future__ import annotations

import base64
import hashlib
import secrets
from collections.abc import Callable, Sequence
from datetime import datetime

from brain.contracts.core.entries import to_microseconds
from brain.contracts.core.errors import Refusal
from brain.contracts.core.protected import Protected
from brain.contracts.core.synapse import Actor
from brain.kernel.api import Vault
from brain.kernel.store.accounts import protected
from brain.kernel.store.accounts.protected import Sealed
from brain.kernel.store.sql import Sql
from brain.kernel.world import World

TEXT_BYTES_MAX = 8 * 2**20
MEMBER_BYTES_MAX = 256 * 2**20
_NONCE_BYTES = 12


class EncryptedVault(Vault):
    def __init__(self, world: World, keys: Sequence[str]) -> None:
        """The first key seals. The others still open what they sealed."""
        self._world = world
        self._keys = {id_of_key(key): hashlib.sha256(key.encode()).digest() for key in keys}

    async def protect(
        self, text: str, actor: Actor | None, *, expires_at: datetime | None = None
    ) -> Protected:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        if not isinstance(text, str):
            raise Refusal("invalid", f"Only text can be protected, not {type(text).__name__}.")
        if len(plain := text.encode(errors="surrogatepass")) > TEXT_BYTES_MAX:
            raise Refusal("limit", f"The text is {len(plain):,} bytes, and the limit is {TEXT_BYTES_MAX:,}.")
        now = self._world.clock.now_us()
        if expires_at and (expires_at.utcoffset() is None or to_microseconds(expires_at) <= now):
            raise Refusal("invalid", "expires_at must be in the future, and have a time zone.")
        reference = Protected(id=f"{self._world.random.getrandbits(128):032x}", expires_at=expires_at)
        until = to_microseconds(expires_at) if expires_at else None
        row = Sealed(reference.id, actor.principal_id if actor else None, "", until)
        (key_id, key), nonce = next(iter(self._keys.items())), secrets.token_bytes(_NONCE_BYTES)
        sealed = base64.b64encode(nonce + AESGCM(key).encrypt(nonce, plain, _bound_to(row))).decode()
        row = row._replace(text=f"{key_id}.{sealed}")

        def add(sql: Sql) -> None:
            # Counted afterwards, so that expired texts are gone. A refusal rolls it back.
            protected.add(sql, row, now)
            if actor and protected.bytes_held(sql, actor.principal_id) > MEMBER_BYTES_MAX:
                reason = f"A member's protected texts may take up {MEMBER_BYTES_MAX // 2**20} MiB."
                raise Refusal("limit", reason, fix="Forget some, or wait until some expire.")

        await self._world.database.write(add)
        return reference

    def reveal(self, reference: Protected, actor: Actor | None) -> str:
        return self._reveal(self._world.database.reader, reference, actor)

    async def reveal_off_loop(self, reference: Protected, actor: Actor | None) -> str:
        return await self._world.database.scan(lambda sql: self._reveal(sql, reference, actor))

    def _reveal(self, sql: Sql, reference: Protected, actor: Actor | None) -> str:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        row = protected.find(sql, reference.id)
        if row and actor and actor.principal_id != row.principal:
            row = None
        told = to_microseconds(reference.expires_at) if reference.expires_at else None
        if (until := row.expires_at if row else told) is not None and until <= self._world.clock.now_us():
            raise Refusal("expired", f"The protected text {reference.id} has expired.")
        if row is None:
            raise Refusal("not_found", f"You have no protected text {reference.id}.")
        key_id, _, encoded = row.text.partition(".")
        if key_id not in self._keys:
            reason = f"The protected text {row.id} was sealed with a key that this brain does not have."
            raise Refusal("unconfigured", reason, fix="Add that key as a line of the key file, and restart.")
        try:
            sealed = base64.b64decode(encoded)
            nonce, cipher = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
            plain = AESGCM(self._keys[key_id]).decrypt(nonce, cipher, _bound_to(row))
        except (InvalidTag, ValueError):
            raise Refusal("conflict", f"The protected text {row.id} was altered in the database.") from None
        return plain.decode(errors="surrogatepass")

    async def forget(self, reference: Protected, actor: Actor | None) -> None:
        await self._end(protected.remove, reference, actor)

    async def revoke(self, reference: Protected, actor: Actor | None) -> None:
        await self._end(protected.revoke, reference, actor)

    async def _end(self, end: Callable[[Sql, str], None], reference: Protected, actor: Actor | None) -> None:
        def work(sql: Sql) -> None:
            if protected.is_held(sql, reference.id, actor.principal_id if actor else None):
                end(sql, reference.id)

        await self._world.database.write(work)


def id_of_key(key: str) -> str:
    """Each sealed text starts with that of its key."""
    return hashlib.sha256(hashlib.sha256(key.encode()).digest()).hexdigest()[:8]


def _bound_to(row: Sealed) -> bytes:
    """Whoever can write the database cannot give a text another owner, id or expiry."""
    return f"{row.id} {row.principal} {row.expires_at}".encode()
