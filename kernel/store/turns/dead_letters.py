"""Deliveries that were given up, and who has been told so."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from brain.kernel.delivery import CALL, FAILURE, STORED, Delivery, stored_values
from brain.kernel.store.schema import dead, deliveries
from brain.kernel.store.sql import Sql, Statement, constant
from brain.kernel.store.turns import calls, outbox

# The neuron that may have made up for a row of `_dead`, so that redriving it would do the work twice.
# A caller has, once its turn has ended or has made another call. If the caller's own input was given up
# too, the question passes to that.
_TOLD = """(
    WITH RECURSIVE chain (id, source, kind, told_neuron) AS (
        SELECT _dead.id, _dead.source, _dead.kind, _dead.told_neuron
        UNION ALL
        SELECT cause.id, cause.source, cause.kind, cause.told_neuron
        FROM chain JOIN {0}_calls ON _calls.request_id = chain.id
        JOIN {0}_dead AS cause ON cause.id = _calls.turn AND cause.target = _calls.neuron
    )
    SELECT max(CASE WHEN kind = 'call' AND NOT EXISTS (
        SELECT 1 FROM {0}_calls AS made WHERE made.request_id = chain.id AND NOT EXISTS (
            SELECT 1 FROM {0}_calls AS later WHERE later.neuron = made.neuron AND later.turn = made.turn
                AND later.place > made.place AND later.follows_failure = 1
        )
    ) THEN source ELSE told_neuron END) FROM chain
)"""
TOLD = _TOLD.format("")


class _Told(ColumnElement[str]):
    inherit_cache = True


@compiles(_Told)
def _compile_told(_: _Told, compiler: SQLCompiler, **__: Any) -> str:
    schema = (compiler.schema_translate_map or {}).get(None)
    return _TOLD.format(f'"{schema}".' if schema else "")


_told = _Told().label("told_neuron")
_letters = select(
    *(_told if name == "told_neuron" else dead.c[name] for name in STORED), dead.c.serial, dead.c.traceback
)
_PAGE = Statement(_letters.where(dead.c.serial > bindparam("after")).order_by(dead.c.serial).limit(200))
_FIND = Statement(_letters.where(dead.c.id == bindparam("id")))
_REMOVE = Statement(delete(dead).where(dead.c.id == bindparam("id")))
_WITHDRAW_NOTICE = Statement(
    delete(deliveries).where(
        deliveries.c.target == bindparam("source"),
        deliveries.c.source == bindparam("target"),
        deliveries.c.kind == constant(FAILURE),
        deliveries.c.causation_id == bindparam("synapse_id"),
    )
)


def read_page(sql: Sql, after: int) -> list[Delivery]:
    return [_letter(*row) for row in sql.page(_PAGE, STORED.index("body"), after=after)[0]]


def find(sql: Sql, delivery_id: str) -> Delivery | None:
    return next((_letter(*row) for row in sql.rows(_FIND, id=delivery_id)), None)


def _letter(*row: Any) -> Delivery:
    letter = Delivery(*row[:-1])
    letter.traceback = row[-1]
    return letter


def discard(sql: Sql, letter: Delivery) -> None:
    sql.run(_REMOVE, id=letter.id)
    sql.run_many(calls.FORGET, [(letter.target, letter.id, 0, calls.PLACE_MAX)])


def redrive(sql: Sql, letter: Delivery) -> None:
    sql.run(_REMOVE, id=letter.id)
    if letter.kind == CALL:
        calls.reopen(sql, letter.id)
    elif not (letter.told_neuron or letter.from_script):
        # The notice is no longer true, and its receiver may have gained a handler for it meanwhile.
        sql.run(_WITHDRAW_NOTICE, source=letter.source, target=letter.target, synapse_id=letter.synapse_id)
    afresh = replace(letter, tries=0, crashes=0, last_error=None, retry_at=None, depth=1)
    sql.run_many(outbox.ADD, [stored_values(afresh)])
