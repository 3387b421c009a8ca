"""On PostgreSQL the lead is a lease, timed by the server's clock, and hints travel by NOTIFY."""

from __future__ import annotations

import secrets
from collections.abc import AsyncIterator, Mapping
from typing import Any

import psycopg
from sqlalchemy import BigInteger, bindparam, case, func, literal_column, select, update

from brain.kernel.store.database import LeaseStatus
from brain.kernel.store.schema import lead
from brain.kernel.store.sql import Sql, Statement, outage

_LEASE_SECONDS = 4
_CHANNEL = "brain"

_now = literal_column("CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)", BigInteger)
_end = _now + _LEASE_SECONDS * 1000
# A lease that ends too far ahead dates from before the server's clock was set back.
_is_free = (lead.c.holder == bindparam("me")) | ~lead.c.until.between(_now, _end + _LEASE_SECONDS * 1000)
_CLAIM = Statement(
    update(lead)
    .values(
        holder=case((_is_free, bindparam("me")), else_=lead.c.holder),
        until=case((_is_free, _end), else_=lead.c.until),
        rival_until=case((_is_free, lead.c.rival_until), else_=_end),
    )
    .returning(lead.c.holder, lead.c.rival_until > _now)
)
_RESIGN = Statement(update(lead).values(until=0).where(lead.c.holder == bindparam("me")))
_TELL = Statement(select(func.pg_notify(_CHANNEL, bindparam("hint"))))


class PostgresLease:
    lapse_seconds = float(_LEASE_SECONDS)

    def __init__(self, sql: Sql, options: Mapping[str, Any]) -> None:
        self._sql = sql
        self._options = options
        self._me = secrets.token_hex(16)

    def claim(self) -> LeaseStatus:
        ((holder, has_peers),) = self._sql.rows(_CLAIM, me=self._me)
        return LeaseStatus(holder == self._me, has_peers)

    def resign(self) -> None:
        self._sql.run(_RESIGN, me=self._me)

    def tell(self, hint: str) -> None:
        self._sql.run(_TELL, hint=hint)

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
