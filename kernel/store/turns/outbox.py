"""Deliveries that are due, delayed or dead."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from sqlalchemy import ARRAY, Text, bindparam, cast, delete, func, select, true, update

from brain.kernel.delivery import ALARM, ASK, CALL, SEND, STORED, Delivery, stored_values
from brain.kernel.store.schema import dead, delayed, deliveries, held, neurons
from brain.kernel.store.sql import Sql, Statement, constant, inserting, one_of
from brain.kernel.store.turns import calls
from brain.kernel.store.turns.calls import Answer

EVERYONE = ""  # In place of a sender: back pressure holds the whole neuron.

WOKEN_AT_ONCE = 1000
_PAGE_ROWS = 2000
_SHARE_ROWS_MIN = 16
_SEARCHED_FOR_READS = 1000
_PROMOTED_AT_ONCE = 2000
_BODY = STORED.index("body")


def _columns(table: Any) -> list[Any]:
    return [*(table.c[name] for name in STORED), table.c.serial]


ADD = inserting(deliveries, STORED)
ADD_DELAYED = inserting(delayed, STORED)
ADD_DEAD = inserting(dead, (*STORED, "traceback"))

_failing = deliveries.alias("failing")
_next_try = func.coalesce(_failing.c.retry_at, constant(0))
_is_failing = (_next_try > constant(0)) & (_next_try > bindparam("now"))


def _count(table: Any, *conditions: Any) -> Any:
    """1 if the table has such a row, or 0. Not EXISTS or IN, for which a database may read the whole table.

    Compare it with `!=`. PostgreSQL takes other tests to leave few rows, and then sorts a whole backlog.
    """
    found = select(constant(1)).select_from(table).where(*conditions).correlate_except(table)
    return func.coalesce(found.limit(constant(1)).scalar_subquery(), constant(0))


def _backlog(target: Any, *columns: Any) -> Any:
    """Oldest first, without what waits for a failed delivery's next try or under back pressure."""
    sender, is_its = deliveries.c.sender, held.c.neuron == deliveries.c.target
    return (
        select(*columns)
        # As a range, or PostgreSQL may walk all backlogs in the order of their serials.
        .where(deliveries.c.target.between(target, target))
        .where(
            _count(
                _failing,
                _failing.c.target == deliveries.c.target,
                _failing.c.sender == sender,
                _is_failing,
            )
            != constant(1)
        )
        .where(
            (_count(held, is_its) != constant(1))
            | (_count(held, is_its, held.c.sender == sender) != constant(0))
        )
        .order_by(deliveries.c.target, deliveries.c.serial)
        .correlate(target.table)
    )


def _oldest_of_each(dialect: str) -> Any:
    """A share of each backlog, so that a commit touches rows that lie together, and nobody starves."""

    def share(wanted: Any, *columns: Any) -> Any:
        return _backlog(wanted.c.value, *columns).limit(bindparam("share"))

    if dialect != "sqlite":
        # In one step. Given only the serials, PostgreSQL may look for their rows by reading the whole table.
        wanted = func.unnest(cast(bindparam("targets"), ARRAY(Text))).table_valued("value").render_derived()
        shares = share(wanted, *_columns(deliveries)).lateral("shares")
        return select(shares).join_from(wanted, shares, true()).order_by(shares.c.serial)
    wanted = func.json_each(bindparam("targets")).table_valued("value")
    found, page = deliveries.alias("found"), deliveries.alias("page")
    is_in_share = found.c.serial.in_(share(wanted, deliveries.c.serial))
    serials = select(found.c.serial).join_from(wanted, found, is_in_share)
    return select(*_columns(page)).where(page.c.serial.in_(serials)).order_by(page.c.serial)


_PAGE = Statement(_oldest_of_each)
_HOLDS = Statement(
    select(_failing.c.target, _failing.c.sender)
    .where(one_of(_failing.c.target, "targets"), _is_failing)
    .union_all(
        select(held.c.neuron, held.c.sender).where(
            one_of(held.c.neuron, "targets"), held.c.sender == EVERYONE
        )
    )
)
# Steps from one target to the next in the index, so that the cost does not grow with their backlogs.
_first = select(func.min(deliveries.c.target).label("target"))
_targets = _first.where(deliveries.c.target > bindparam("after")).cte("targets", recursive=True)
_targets = _targets.union_all(
    select(_first.where(deliveries.c.target > _targets.c.target).correlate(_targets).scalar_subquery()).where(
        _targets.c.target.is_not(None)
    )
)
# Not EXISTS, which PostgreSQL turns into a join with the whole table.
_oldest = _backlog(_targets.c.target, deliveries.c.serial).limit(constant(1)).scalar_subquery()
_TARGETS = Statement(
    select(_targets.c.target)
    .where(
        _oldest.is_not(None),
        (_count(neurons, neurons.c.id == _targets.c.target, neurons.c.halted.is_not(None)) != constant(1)),
    )
    .limit(bindparam("limit"))
)
_NEWEST = Statement(
    select(deliveries.c.serial, deliveries.c.target)
    .where(deliveries.c.serial > bindparam("after"))
    .order_by(deliveries.c.serial.desc())
    .limit(constant(WOKEN_AT_ONCE))
)
_RETRIES = Statement(
    select(deliveries.c.retry_at, deliveries.c.target)
    .where(deliveries.c.retry_at > bindparam("after"), deliveries.c.retry_at <= bindparam("now"))
    .order_by(deliveries.c.retry_at)
    .limit(constant(WOKEN_AT_ONCE))
)
_ANY = Statement(
    select(
        select(func.min(deliveries.c.serial)).scalar_subquery(),
        select(func.min(held.c.neuron)).scalar_subquery(),
    )
)
_NEXT_DUE = Statement(select(func.min(delayed.c.ready_at)))
_NEXT_RETRY = Statement(
    select(func.min(deliveries.c.retry_at)).where(deliveries.c.retry_at > bindparam("now"))
)
_DUE = Statement(
    select(delayed.c.serial)
    .where(delayed.c.ready_at <= bindparam("now"))
    .order_by(delayed.c.ready_at, delayed.c.serial)
    .limit(_PROMOTED_AT_ONCE)
)
# Not with that as a subquery, which PostgreSQL may join with the whole table.
_TAKE = Statement(delete(delayed).where(one_of(delayed.c.serial, "rows")).returning(*_columns(delayed)))
_RING = Statement(
    update(delayed)
    .values(ready_at=bindparam("now"))
    .where(delayed.c.target == bindparam("neuron"), delayed.c.sender == bindparam("alarm"))
    .where(delayed.c.kind == constant(ALARM)),
    ("now", "neuron", "alarm"),
)
_BRING_FORWARD = Statement(
    update(delayed).values(ready_at=bindparam("now")).where(delayed.c.ready_at == bindparam("then"))
)
_FIND = Statement(
    select(deliveries.c.serial)
    .where(
        deliveries.c.target >= bindparam("target"),
        deliveries.c.target <= bindparam("target"),
        deliveries.c.id == bindparam("id"),
    )
    .order_by(deliveries.c.target.desc(), deliveries.c.serial.desc())
    .limit(constant(1))
)
_WITHDRAW = Statement(
    delete(deliveries).where(deliveries.c.serial == bindparam("row")).returning(*_columns(deliveries))
)
_COUNTS = {
    name: Statement(select(func.count()).select_from(table))
    for name, table in (("pending", deliveries), ("delayed", delayed), ("dead_letters", dead))
}


def is_empty(sql: Sql) -> bool:
    """And nobody is held. That is far quicker to find than that some neurons have no input."""
    return tuple(sql.rows(_ANY)[0]) == (None, None)


def read_page(sql: Sql, targets: list[str], now_us: int, others: int = 0) -> tuple[list[Delivery], int]:
    """What these neurons can take now, oldest first. A neuron that got the number beside it may have more.

    `others` is how many more neurons have a share of a page in memory.
    """
    share = max(_PAGE_ROWS // (len(targets) + others), _SHARE_ROWS_MIN)
    rows, is_whole = sql.page(_PAGE, _BODY, targets=targets, now=now_us, share=share)
    return [Delivery(*row) for row in rows], share if is_whole else 0


def leading_reads(sql: Sql, target: str, now_us: int, is_read: Callable[[str, str], bool]) -> list[Delivery]:
    """The read-only requests among its oldest input that stand behind nothing else of their senders."""
    rows, _ = sql.page(_PAGE, _BODY, targets=[target], now=now_us, share=_SEARCHED_FOR_READS)
    reads, writers = [], set()
    for delivery in (Delivery(*row) for row in rows):
        is_request = delivery.kind in (ASK, CALL, SEND) and not delivery.crashes
        if delivery.sender not in writers and is_request and is_read(delivery.alias, delivery.body):
            reads.append(delivery)
        else:
            writers.add(delivery.sender)
    return reads


def read_holds(sql: Sql, targets: list[str], now_us: int) -> set[tuple[str, str]]:
    """Target and sender of each pair that waits: for a failed delivery's next try, or under back pressure."""
    return set(sql.rows(_HOLDS, targets=targets, now=now_us))


def deliverable_targets(sql: Sql, now_us: int, after: str, limit: int) -> list[str]:
    return [row[0] for row in sql.rows(_TARGETS, now=now_us, after=after, limit=limit)]


def newest(sql: Sql, after: int) -> list[tuple[int, str]]:
    """Serial and target of the last deliveries that were stored, the newest first."""
    return sql.rows(_NEWEST, after=after)


def due_retries(sql: Sql, after_us: int, now_us: int) -> list[tuple[int, str]]:
    """Time and target of the first tries that fell due between those times."""
    return sql.rows(_RETRIES, after=after_us, now=now_us)


def next_due(sql: Sql) -> int | None:
    return sql.value(_NEXT_DUE)  # type: ignore[no-any-return]


def next_retry(sql: Sql, now_us: int) -> int | None:
    return sql.value(_NEXT_RETRY, now=now_us)  # type: ignore[no-any-return]


def promote_due(sql: Sql, now_us: int) -> list[str]:
    """Put due alarms and delayed sends at the end of their pairs' order. Returns their targets."""
    taken = sql.rows(_TAKE, rows=[serial for (serial,) in sql.rows(_DUE, now=now_us)])
    due = sorted((Delivery(*row) for row in taken), key=lambda d: (d.ready_at, d.row))
    for delivery in due:
        delivery.ready_at = now_us
    sql.run_many(ADD, [stored_values(delivery) for delivery in due])
    return [delivery.target for delivery in due]


def ring(sql: Sql, alarms: list[tuple[str, str]], now_us: int) -> None:
    """Make alarms due, each given by its neuron and sender."""
    sql.run_many(_RING, [(now_us, *alarm) for alarm in sorted(alarms)])


def bring_forward(sql: Sql, then_us: int, now_us: int) -> None:
    sql.run(_BRING_FORWARD, then=then_us, now=now_us)


def find(sql: Sql, target: str, delivery_id: str) -> int | None:
    """Its serial. The search begins with the target's newest, since it is for what was only just stored."""
    return sql.value(_FIND, target=target, id=delivery_id)  # type: ignore[no-any-return]


def refuse_call(sql: Sql, request_id: str, target: str, serial: int, answer: Answer) -> None:
    """Answer an awaited call in its receiver's place, unless the receiver has settled it meanwhile."""
    for row in sql.rows(_WITHDRAW, row=serial):
        _, made = calls.read_calls(sql, target, request_id)
        has_effects = not all(call.is_repeatable for call in made.values())
        told = Answer(Delivery(*row).told(answer.outcome), answer.synapse_id, has_effects)
        sql.run_many(calls.FORGET, [(target, request_id, 0, calls.PLACE_MAX)])
        sql.run_many(calls.ANSWER, [(json.dumps(told), request_id)])


def count_deliveries(sql: Sql) -> dict[str, int]:
    return {name: sql.value(statement) for name, statement in _COUNTS.items()}
