"""Looks up credentials and members. Those that are checked at the same time share one read.

Nothing is cached, so a revoked token fails on the next request, at every gateway.
"""

from __future__ import annotations

from brain._gateway.sharing.batches import BatchedRead
from brain.kernel.store.accounts import credentials
from brain.kernel.store.accounts.credentials import Credential
from brain.kernel.store.accounts.members import read_members_if_changed
from brain.kernel.store.accounts.principals import Members, Principal
from brain.kernel.store.sql import Sql
from brain.kernel.world import World

_Found = tuple[Principal, Credential] | None


class Access:
    def __init__(self, world: World) -> None:
        self._database = world.database
        self._lookups: BatchedRead[str, _Found] = BatchedRead(world.clock, self._read)
        self.members = Members(-1, {})  # As of the last lookup.

    async def find_credential(self, digest: str) -> _Found:
        """With its holder, even if it has expired."""
        return await self._lookups.get(digest)

    async def find_member(self, principal_id: str) -> Principal | None:
        await self._lookups.get("")
        return self.members.by_id.get(principal_id)

    async def _read(self, digests: list[str]) -> dict[str, _Found]:
        def read(sql: Sql) -> tuple[Members, dict[str, _Found]]:
            found = {digest: credentials.find(sql, digest) if digest else None for digest in digests}
            return read_members_if_changed(sql, self.members), found

        self.members, found = await self._database.read(read)
        return found
