"""Waits are stored as times on the system's clock. When that is set, they are moved along with it."""

from __future__ import annotations

from sqlalchemy import bindparam, func, select, update

from brain.kernel.store.schema import counters, delayed, deliveries, entries
from brain.kernel.store.sql import Sql, Statement, constant

_LAST_SERIAL = Statement(select(func.max(delayed.c.serial)))
_LAST_TIME = Statement(select(entries.c.at).order_by(entries.c.position.desc()).limit(constant(1)))
_NOTE_STEP = Statement(
    update(counters)
    .values(value=bindparam("id"))
    .where(counters.c.name == "clock_step", counters.c.value != bindparam("id"))
)
_BEHIND = Statement(select(counters.c.value).where(counters.c.name == "clock_behind"))
_FALL_BEHIND = Statement(
    update(counters)
    .values(value=counters.c.value - bindparam("step"))
    .where(counters.c.name == "clock_behind")
)
_began_before = (delayed.c.serial <= bindparam("last")) | (delayed.c.at > bindparam("now"))
_MOVE_DELAYS = Statement(
    update(delayed)
    .values(ready_at=delayed.c.ready_at + bindparam("step"), at=delayed.c.at + bindparam("step"))
    .where(delayed.c.is_monotonic == constant(1), _began_before)
)
_MOVE_RETRIES = Statement(
    update(deliveries)
    .values(retry_at=deliveries.c.retry_at + bindparam("step"))
    .where(deliveries.c.retry_at > bindparam("now"))
)


def last_serial(sql: Sql) -> int:
    return sql.value(_LAST_SERIAL) or 0


def behind_us(sql: Sql) -> int:
    """How far the clock has been set back, and not forward again."""
    return sql.value(_BEHIND) or 0


def last_time(sql: Sql) -> int:
    """What the clock said at the last commit."""
    return sql.value(_LAST_TIME) or 0


def move(sql: Sql, step_id: int, step_us: int, now_us: int, last_serial: int) -> None:
    """Once for each `step_id`. Waits up to `last_serial` began before the step, like any dated after now."""
    if sql.run(_NOTE_STEP, id=step_id):
        sql.run(_FALL_BEHIND, step=step_us)
        sql.run(_MOVE_DELAYS, step=step_us, now=now_us, last=last_serial)
        move_retries(sql, min(step_us, 0), now_us)


def move_retries(sql: Sql, step_us: int, now_us: int) -> None:
    sql.run(_MOVE_RETRIES, step=step_us, now=now_us)
