"""On PostgreSQL the lead is a lease, timed by the server's clock, and hints travel by NOTIFY."""

from __future__ import annotations

import secrets
from collections.abc import AsyncIterator, Mapping
from typing import Any

import psycopg
from sqlalchemy import BigInteger, bindparam, case, func, literal_column, select, true, update

from brain.kernel.store.database import LeaseStatus
from brain.kernel.store.engines.readers import Readers
from brain.kernel.store.schema import lead
from brain.kernel.store.sql import Statement, constant, outage

_LEASE_SECONDS = 4
_CHANNEL = "brain"

_now = literal_column("CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)", BigInteger)
_end = _now + _LEASE_SECONDS * 1000
# A lease that ends too far ahead dates from before the server's clock was set back.
_is_free = (lead.c.holder == bindparam("me")) | ~lead.c.until.between(_now, _end + _LEASE_SECONDS * 1000)
# Safety does not rest on the lease, so it waits for neither the disk nor a standby.
_unsynced = func.set_config(constant("synchronous_commit"), constant("off"), true())
_CLAIM = Statement(
    update(lead)
    .values(
        holder=case((_is_free, bindparam("me")), else_=lead.c.holder),
        until=case((_is_free, _end), else_=lead.c.until),
        rival_until=case((_is_free, lead.c.rival_until), else_=_end),
    )
    .returning(lead.c.holder, lead.c.rival_until > _now, _unsynced)
)
_RESIGN = Statement(update(lead).values(until=0).where(lead.c.holder == bindparam("me")).returning(_unsynced))
_TELL = Statement(select(func.pg_notify(_CHANNEL, bindparam("hint")), _unsynced))


class PostgresLease:
    lapse_seconds = float(_LEASE_SECONDS)

    def __init__(self, thread: Readers, options: Mapping[str, Any]) -> None:
        self._thread = thread
        self._options = options
        self._me = secrets.token_hex(16)

    async def claim(self) -> LeaseStatus:
        ((holder, has_peers, _),) = await self._thread.run(lambda sql: sql.rows(_CLAIM, me=self._me))
        return LeaseStatus(holder == self._me, has_peers)

    async def resign(self) -> None:
        await self._thread.run(lambda sql: sql.run(_RESIGN, me=self._me))

    async def tell(self, hint: str) -> None:
        await self._thread.run(lambda sql: sql.run(_TELL, hint=hint))

    async def listen(self) -> AsyncIterator[str]:
        try:
            async with await psycopg.AsyncConnection.connect(
                autocommit=True, **self._options
            ) as db_connection:
                # A pooler makes up the process id that it tells its clients, and would lose the LISTEN.
                if await (await db_connection.execute("SELECT pg_backend_pid()")).fetchone() != (
                    db_connection.info.backend_pid,
                ):
                    return
                await db_connection.execute(f"LISTEN {_CHANNEL}")
                yield ""
                async for notification in db_connection.notifies():
                    yield notification.payload
        except psycopg.Error as error:
            raise outage(error) from error
