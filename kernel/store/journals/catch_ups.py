"""How far each connection that starts at the earliest has come in the journals."""

from __future__ import annotations

from sqlalchemy import bindparam, select, update

from brain.kernel.store.journals.reads import EntryRow
from brain.kernel.store.schema import OUTGOING, catch_ups, entries
from brain.kernel.store.sql import Sql, Stale, Statement, constant, inserting, one_of, unindexed

DECLARED = "declared "  # Before a connection's id, it makes the key of one that a module declares.
_SCANNED_MAX = 5000
_EMITS_MAX = 1000

_READ = Statement(select(catch_ups).where(one_of(catch_ups.c.key, "keys")))
_BEGIN = inserting(catch_ups, if_new=True)
_MOVE = Statement(
    update(catch_ups)
    .where(catch_ups.c.key == bindparam("its_key"), catch_ups.c.position == bindparam("old"))
    .values(position=bindparam("new"))
)
_is_between = (entries.c.position > bindparam("after")) & (entries.c.position <= bindparam("until"))
_PAGE_END = Statement(
    select(entries.c.position).where(_is_between).order_by(entries.c.position).offset(_SCANNED_MAX).limit(1)
)
_EMITS = Statement(
    select(*(entries.c[name] for name in EntryRow._fields))
    .where(_is_between, entries.c.direction == constant(OUTGOING), entries.c.peer.is_(None))
    .where(entries.c.alias == bindparam("alias"))
    .where(unindexed(entries.c.neuron).between(bindparam("first"), bindparam("last")))
    .order_by(entries.c.position)
    .limit(constant(_EMITS_MAX))
)


def read_positions(sql: Sql, keys: list[str]) -> dict[str, int]:
    """Of those that are not yet live."""
    stored = dict(sql.rows(_READ, keys=keys)) if keys else {}
    return {key: position for key in keys if (position := stored.get(key, 0)) is not None}


def read_emits(sql: Sql, source: str, alias: str, after: int, until: int) -> tuple[list[EntryRow], int]:
    """Some of what a neuron, or `type/*`, has emitted between two positions, and where that ends."""
    until = sql.value(_PAGE_END, after=after, until=until) or until
    # "0" is the character after "/".
    first, last = (source[:-1], f"{source[:-2]}0") if source.partition("/")[2] == "*" else (source, source)
    rows, is_whole = sql.page(_EMITS, -1, after=after, until=until, alias=alias, first=first, last=last)
    return [EntryRow(*row) for row in rows], until if is_whole and len(rows) < _EMITS_MAX else rows[-1][0]


def move(sql: Sql, key: str, old: int, new: int | None) -> None:
    sql.run_many(_BEGIN, [(key, 0)])
    if not sql.run(_MOVE, its_key=key, old=old, new=new):
        raise Stale
