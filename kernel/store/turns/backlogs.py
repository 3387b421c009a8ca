"""Who has too much waiting, who sent it, and who is being held back for that."""

from __future__ import annotations

from sqlalchemy import bindparam, delete, func, select

from brain.kernel.delivery import FAILURE, REPLY, SEND
from brain.kernel.store.schema import deliveries, held
from brain.kernel.store.sql import Sql, Statement, inserting, one_of

Pair = tuple[str, str]

_lowest, _highest = (select(end(deliveries.c.serial)).scalar_subquery() for end in (func.min, func.max))
_SPAN = Statement(select(_highest - _lowest))
_BACKLOGS = Statement(
    select(deliveries.c.target).group_by(deliveries.c.target).having(func.count() > bindparam("over"))
)
_SENDERS = Statement(
    select(deliveries.c.target, deliveries.c.sender)
    .where(one_of(deliveries.c.target, "targets"), one_of(deliveries.c.kind, "kinds"))
    .where(deliveries.c.sender == deliveries.c.source)
    .distinct()
)
_HELD = Statement(select(held))
_HOLD = inserting(held, if_new=True)
_RELEASE_ALL = Statement(delete(held))


def congested(sql: Sql, backlog_max: int) -> list[str]:
    if (sql.value(_SPAN) or 0) < backlog_max:
        return []
    return sorted(row[0] for row in sql.rows(_BACKLOGS, over=backlog_max))


def waiting_sends(sql: Sql, targets: list[str]) -> list[Pair]:
    """Each target with each neuron that has a send or an emit waiting for it."""
    return sql.rows(_SENDERS, targets=targets, kinds=[SEND]) if targets else []


def waiting_outcomes(sql: Sql, targets: list[str]) -> list[Pair]:
    return sql.rows(_SENDERS, targets=targets, kinds=[REPLY, FAILURE]) if targets else []


def read_held(sql: Sql) -> set[Pair]:
    return set(sql.rows(_HELD))


def replace_held(sql: Sql, pairs: set[Pair]) -> None:
    sql.run(_RELEASE_ALL)
    sql.run_many(_HOLD, sorted(pairs))
