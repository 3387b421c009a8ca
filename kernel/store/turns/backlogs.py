"""Who has too much waiting, who sent it, and who is being held back for that."""

from __future__ import annotations

from sqlalchemy import bindparam, delete, func, select

from brain.kernel.store.schema import deliveries, held
from brain.kernel.store.sql import Sql, Statement, constant, inserting, one_of

Pair = tuple[str, str]

_lowest, _highest = (select(end(deliveries.c.serial)).scalar_subquery() for end in (func.min, func.max))
_SPAN = Statement(select(_highest - _lowest))
_BACKLOGS = Statement(
    select(deliveries.c.target, func.count())
    .group_by(deliveries.c.target)
    .having(func.count() > bindparam("over"))
)
_SENDERS = Statement(
    select(deliveries.c.sender, func.max(deliveries.c.serial))
    .where(deliveries.c.target == bindparam("target"), deliveries.c.serial > bindparam("after"))
    .where(one_of(deliveries.c.kind, "kinds"), deliveries.c.sender == deliveries.c.source)
    .group_by(deliveries.c.sender)
)
_LAST = Statement(
    select(deliveries.c.serial)
    .where(deliveries.c.target >= bindparam("target"), deliveries.c.target <= bindparam("target"))
    .order_by(deliveries.c.target.desc(), deliveries.c.serial.desc())
    .limit(constant(1))
)
_PRESENT = Statement(select(deliveries.c.serial).where(one_of(deliveries.c.serial, "rows")))
_HELD = Statement(select(held))
_HOLD = inserting(held, if_new=True)
_RELEASE = Statement(
    delete(held).where(held.c.neuron == bindparam("neuron"), held.c.sender == bindparam("sender")),
    ("neuron", "sender"),
)


def congested(sql: Sql, backlog_max: int) -> dict[str, int]:
    """The neurons with more than that waiting, and how much."""
    if (sql.value(_SPAN) or 0) < backlog_max:
        return {}
    return dict(sorted(sql.rows(_BACKLOGS, over=backlog_max)))


class Senders:
    """Which neurons have deliveries of some kinds waiting for others. It reads a backlog's rows only once."""

    def __init__(self, *kinds: str) -> None:
        self._kinds = list(kinds)
        self._read_up_to: dict[str, int] = {}
        self._last: dict[Pair, int] = {}  # A pair's deliveries are settled in order, so its last one tells.

    def of(self, sql: Sql, targets: list[str]) -> list[Pair]:
        """Each target with each of its senders."""
        read_up_to = {target: sql.value(_LAST, target=target) or 0 for target in targets}
        last = {pair: serial for pair, serial in self._last.items() if pair[0] in read_up_to}
        for target in targets:
            rows = sql.rows(_SENDERS, target=target, after=self._read_up_to.get(target, 0), kinds=self._kinds)
            last |= {(target, sender): serial for sender, serial in rows}
        there = present(sql, list(last.values()))
        self._last = {pair: serial for pair, serial in last.items() if serial in there}
        self._read_up_to = read_up_to
        return sorted(self._last)


def has_input(sql: Sql, target: str) -> bool:
    return sql.value(_LAST, target=target) is not None


def present(sql: Sql, serials: list[int]) -> set[int]:
    return {serial for (serial,) in sql.rows(_PRESENT, rows=serials)} if serials else set()


def read_held(sql: Sql) -> set[Pair]:
    return set(sql.rows(_HELD))


def change_held(sql: Sql, changes: list[tuple[Pair, bool]]) -> None:
    sql.run_many(_RELEASE, [pair for pair, is_held in changes if not is_held])
    sql.run_many(_HOLD, [pair for pair, is_held in changes if is_held])
