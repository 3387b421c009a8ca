"""Protected texts. They are sealed before they come here, with a key that the database never holds."""

from __future__ import annotations

from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from brain.kernel.store.schema import protected
from brain.kernel.store.sql import Sql, Statement, inserting

# What the smallest text counts as, so that a quota of bytes bounds the number of rows too.
SIZE_MIN = 4096
REVOKED = ""  # In place of a text. The row stays, so that no restore brings the text back.


class Sealed(NamedTuple):
    id: str
    principal: str | None
    text: str
    expires_at: int | None


_ADD = inserting(protected, if_new=True)
_FIND = Statement(
    select(*(protected.c[name] for name in Sealed._fields)).where(
        protected.c.id == bindparam("id"), protected.c.text != REVOKED
    )
)
_HOLDER = Statement(
    select(protected.c.principal).where(protected.c.id == bindparam("id"), protected.c.size > 0)
)
_HELD = Statement(select(func.sum(protected.c.size)).where(protected.c.principal == bindparam("principal")))
_REMOVE = Statement(delete(protected).where(protected.c.id == bindparam("id")))
_REVOKE = Statement(
    update(protected)
    .where(protected.c.id == bindparam("its_id"))
    .values(text=REVOKED, principal=None, size=0)
)
_DROP_EXPIRED = Statement(delete(protected).where(protected.c.expires_at <= bindparam("now")))


def add(sql: Sql, sealed: Sealed, now_us: int) -> None:
    sql.run(_DROP_EXPIRED, now=now_us)
    sql.run_many(_ADD, [(*sealed, max(len(sealed.text), SIZE_MIN))])


def bytes_held(sql: Sql, principal_id: str) -> int:
    return int(sql.value(_HELD, principal=principal_id) or 0)


def find(sql: Sql, reference_id: str) -> Sealed | None:
    return next((Sealed(*row) for row in sql.rows(_FIND, id=reference_id)), None)


def is_held(sql: Sql, reference_id: str, principal_id: str | None) -> bool:
    """Whether there is such a text, of that principal or with None of anyone. A revoked one has no size."""
    return any(principal_id in (None, holder) for (holder,) in sql.rows(_HOLDER, id=reference_id))


def remove(sql: Sql, reference_id: str) -> None:
    sql.run(_REMOVE, id=reference_id)


def revoke(sql: Sql, reference_id: str) -> None:
    sql.run(_REVOKE, its_id=reference_id)
