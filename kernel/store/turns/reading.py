"""What a read-only ask has to know before it is answered: whether its sender's earlier input is settled."""

from __future__ import annotations

from sqlalchemy import bindparam, literal_column, select, union_all

from brain.kernel.store.schema import MEMBERSHIP, counters, deliveries, marks, neurons
from brain.kernel.store.sql import Sql, Statement, constant, one_of

_REVISIONS = Statement(
    union_all(
        select(neurons.c.id, neurons.c.revision).where(one_of(neurons.c.id, "ids")),
        select(literal_column("''"), counters.c.value).where(counters.c.name == MEMBERSHIP),
    )
)
_waiting = (
    select(deliveries.c.serial)
    .where(deliveries.c.target.between(marks.c.target, marks.c.target))
    .order_by(deliveries.c.target, deliveries.c.serial)
    .limit(constant(1))
    .scalar_subquery()
)
_MARKS_OF_WAITING = Statement(
    select(marks.c.target, marks.c.number).where(
        marks.c.sender == bindparam("sender"), one_of(marks.c.target, "targets"), _waiting.is_not(None)
    )
)
_LAST_OF_PAIR = Statement(
    select(deliveries.c.serial, deliveries.c.id)
    .where(deliveries.c.target >= bindparam("target"), deliveries.c.target <= bindparam("target"))
    .where(deliveries.c.sender == bindparam("sender"))
    .order_by(deliveries.c.target.desc(), deliveries.c.serial.desc())
    .limit(constant(1))
)


def read_revisions(sql: Sql, ids: list[str]) -> tuple[int, dict[str, int]]:
    """The membership's, and those of the neurons that are stored."""
    revisions = dict(sql.rows(_REVISIONS, ids=ids))
    return revisions.pop(""), revisions


def marks_of_waiting(sql: Sql, sender: str, targets: list[str]) -> dict[str, int]:
    """The sender's marks, for those targets that it has sent to and that have anyone's input waiting."""
    return dict(sql.rows(_MARKS_OF_WAITING, sender=sender, targets=targets))


def last_waiting(sql: Sql, sender: str, target: str) -> tuple[int, str] | None:
    """Its serial and id. If there is none, this reads the target's whole backlog."""
    return next(iter(sql.rows(_LAST_OF_PAIR, sender=sender, target=target)), None)
