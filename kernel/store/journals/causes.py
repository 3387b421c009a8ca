"""The chain of causes of one synapse.

Synapse ids have no index. An id begins with its time, so its place is found by bisection.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from sqlalchemy import bindparam, select

from brain.contracts.core.ids import time_of
from brain.kernel.clock import SECOND_US
from brain.kernel.store.journals.reads import EntryRow, last_position
from brain.kernel.store.schema import INCOMING, entries
from brain.kernel.store.sql import Sql, Statement, constant, one_of

CAUSES_MAX = 1000
_FLOW_ENTRIES_MAX = 200_000

_from = entries.c.position >= bindparam("position")
_NEXT = Statement(select(entries.c.position, entries.c.at).where(_from).order_by(entries.c.position).limit(1))
_is_it = entries.c.synapse_id == bindparam("id")
_found = select(entries.c.correlation_id, entries.c.position).order_by(entries.c.position).limit(1)
_FIND = Statement(_found.where(_from, _is_it))
_FIND_FIRST_OF_FLOW = Statement(
    select(entries.c.correlation_id, entries.c.position).where(
        entries.c.correlation_id == bindparam("id"), _is_it
    )
)
_in_flow = select(
    entries.c.position,
    entries.c.synapse_id,
    entries.c.causation_id,
    entries.c.neuron,
    entries.c.direction,
    entries.c.peer,
).where(entries.c.correlation_id == bindparam("flow"))
_EARLIER = Statement(
    _in_flow.where(~_from).order_by(entries.c.position.desc()).limit(constant(_FLOW_ENTRIES_MAX))
)
_LATER = Statement(
    _in_flow.where(_from).order_by(entries.c.position).limit(constant(_FLOW_ENTRIES_MAX // 10))
)
_AT = Statement(
    select(*(entries.c[name] for name in EntryRow._fields)).where(one_of(entries.c.position, "positions"))
)


def read_causes(sql: Sql, synapse_id: str) -> list[EntryRow]:
    """The synapse, its cause, and so on: each as the neuron got it that made the one before, if it can be."""
    if not (found := _find(sql, synapse_id)):
        return []
    flow = {"flow": found[0][0], "position": found[0][1]}
    by_id = defaultdict(list)
    for row in sorted(sql.rows(_EARLIER, **flow) + sql.rows(_LATER, **flow)):
        by_id[row[1]].append(row)
    chain: list[int] = []
    maker = None
    while synapse_id in by_id and len(chain) < CAUSES_MAX:
        rows = by_id.pop(synapse_id)
        received = [row for row in rows if row[4] == INCOMING and maker in (None, row[3])]
        position, _, synapse_id, neuron, direction, peer = (received or rows)[0]
        maker = peer if direction == INCOMING else neuron
        chain.append(position)
    read = {row[0]: EntryRow(*row) for row in sql.rows(_AT, positions=chain)}
    return [read[position] for position in chain if position in read]


def _find(sql: Sql, synapse_id: str) -> list[Any]:
    """No index has these ids, since each turn would pay for it. But an id begins with its time."""
    if found := sql.rows(_FIND_FIRST_OF_FLOW, id=synapse_id):
        return sorted(found)
    low, high, made_at = 0, last_position(sql), time_of(synapse_id) - SECOND_US
    while low < high:
        middle = (low + high) // 2
        ((position, at),) = sql.rows(_NEXT, position=middle) or [(high, made_at)]
        low, high = (position + 1, high) if at < made_at else (low, middle)
    # The clock may have been set back.
    return sql.rows(_FIND, id=synapse_id, position=low) or sql.rows(_FIND, id=synapse_id, position=0)
