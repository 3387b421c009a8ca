"""A restore turns back time. Hosts, readers and modules that have seen the lost future must find out."""

from __future__ import annotations

from collections.abc import Callable

from sqlalchemy import BigInteger, Connection, case, func, insert, literal, select, update

from brain.contracts.core.bodies import dump_synapse
from brain.contracts.core.entries import to_datetime
from brain.contracts.core.ids import WORKSPACE, type_of
from brain.contracts.core.synapse import Restored
from brain.kernel.delivery import CLIENT, SEND, STORED, Delivery, stored_values
from brain.kernel.store.maintenance.numbering import number_after
from brain.kernel.store.schema import (
    MEMBERSHIP,
    counters,
    dead,
    delayed,
    deliveries,
    entries,
    neurons,
    restores,
)
from brain.kernel.store.sql import Sql, Statement, inserting, one_of

_SOURCE = f"{CLIENT}/{WORKSPACE}.restore"

_TAKE_UNANNOUNCED = Statement(
    update(restores)
    .values(is_announced=1)
    .where(restores.c.is_announced == 0)
    .returning(restores.c.at, restores.c.backup_at)
)
_OF_TYPES = Statement(select(neurons.c.id).where(one_of(neurons.c.type, "types"), neurons.c.turns > 0))
_AWAITED = Statement(select(deliveries.c.target).union(select(delayed.c.target)))
_FIRST_SERIAL = Statement(select(func.min(deliveries.c.serial)))
_ADD_IN_FRONT = inserting(deliveries, (*STORED, "serial"))


def mark_restored(db_connection: Connection, now_us: int, backup_at_us: int) -> None:
    """What counts up jumps to the time in microseconds, which is past all that the lost future reached."""
    position = db_connection.scalar(select(func.max(entries.c.position))) or 0
    now_us = max(now_us, position + 1)
    db_connection.execute(
        insert(restores).values(at=now_us, backup_at=backup_at_us, position=position, is_announced=0)
    )
    # Every commit checks the first, so no host that is still running can write what it has in memory.
    db_connection.execute(update(counters).where(counters.c.name == MEMBERSHIP).values(value=now_us))
    db_connection.execute(update(neurons).values(revision=now_us))
    # What was waiting, or fell due in the lost future, may have been handled there.
    for waiting in (deliveries, dead):
        db_connection.execute(update(waiting).values(replay_us=max(0, now_us - backup_at_us)))
    due_at = case(
        (delayed.c.ready_at > backup_at_us, delayed.c.ready_at), else_=literal(backup_at_us, BigInteger)
    )
    db_connection.execute(
        update(delayed).where(delayed.c.ready_at <= now_us).values(replay_us=now_us - due_at)
    )
    for table in (entries, deliveries):
        number_after(db_connection, table, now_us)


def announce(sql: Sql, types: list[str], new_id: Callable[[], str]) -> None:
    """Put `Restored` at the head of the queue of each neuron of these types, once."""
    for at, backup_at in sorted(sql.rows(_TAKE_UNANNOUNCED), reverse=True):
        body = dump_synapse(Restored(backup_at=to_datetime(backup_at), restored_at=to_datetime(at)))
        serial, rows = min(sql.value(_FIRST_SERIAL) or 0, 0), []
        # One that has had no turn yet may have had its first in the lost future.
        awaited = {neuron for (neuron,) in sql.rows(_AWAITED) if type_of(neuron) in types}
        for neuron in sorted(awaited.union(neuron for (neuron,) in sql.rows(_OF_TYPES, types=types))):
            own_id, serial = new_id(), serial - 1
            told = Delivery(
                own_id, neuron, "restore", SEND, Restored.__alias__, 1, body,
                own_id, _SOURCE, 0, at, at, own_id,
            )  # fmt: skip
            rows.append((*stored_values(told), serial))
        sql.run_many(_ADD_IN_FRONT, rows)
