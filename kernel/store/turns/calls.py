"""The calls that unsettled turns have awaited. A rerun gets their recorded answers, and repeats none."""

from __future__ import annotations

import json
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select, update

from brain.contracts.core.outcomes import Outcome
from brain.kernel.store.schema import calls
from brain.kernel.store.sql import Sql, Statement, inserting, one_of
from brain.kernel.store.turns.neurons import read_fenced, with_revision


class Answer(NamedTuple):
    """The outcome of a request, with the id of the synapse that tells it."""

    outcome: Outcome
    synapse_id: str
    has_effects: bool = True  # If not, its turn changed nothing, and it is safe to ask again.

    @classmethod
    def load(cls, stored: str) -> Answer:
        outcome, *rest = json.loads(stored)
        return cls(Outcome(*outcome), *rest)


class Call(NamedTuple):
    neuron: str
    turn: str
    place: int
    request: str  # As `Delivery.whole` gives it.
    request_id: str
    target: str
    outcome: str | None
    at: int
    follows_failure: int

    @property
    def is_repeatable(self) -> bool:
        return self.outcome is not None and not Answer.load(self.outcome).has_effects


_of_turn = calls.c.turn == bindparam("turn")
_in_range = calls.c.place.between(bindparam("first"), bindparam("last"))
PLACE_MAX = 2**31 - 1

ADD = inserting(calls)
ANSWER = Statement(
    update(calls)
    .values(outcome=bindparam("told"))
    .where(calls.c.request_id == bindparam("request"), calls.c.outcome.is_(None)),
    ("told", "request"),
)
FORGET = Statement(
    delete(calls).where(calls.c.neuron == bindparam("neuron"), _of_turn, _in_range),
    ("neuron", "turn", "first", "last"),
)
_OF_TURN = with_revision(calls, *calls.c, where=_of_turn)
_ANSWERS = Statement(
    select(calls.c.neuron, calls.c.request_id, calls.c.outcome).where(
        one_of(calls.c.neuron, "ids"), calls.c.outcome.is_not(None)
    )
)
_REQUESTS = Statement(select(calls.c.request_id, calls.c.request).where(one_of(calls.c.request_id, "ids")))
_OPEN = Statement(
    select(calls.c.request_id, calls.c.neuron, calls.c.target)
    .where(calls.c.outcome.is_(None))
    .order_by(calls.c.request_id)
)
_later = calls.alias("later")
_has_gone_on = select(_later.c.place).where(
    _later.c.neuron == calls.c.neuron,
    _later.c.turn == calls.c.turn,
    _later.c.place > calls.c.place,
    _later.c.follows_failure == 1,
)
_REOPEN = Statement(
    update(calls)
    .values(outcome=None)
    .where(calls.c.request_id == bindparam("request"), ~_has_gone_on.exists())
)


def read_calls(sql: Sql, neuron: str, turn: str) -> tuple[int, dict[int, Call]]:
    """The neuron's revision, and the turn's calls by their places."""
    revision, rows = read_fenced(sql, _OF_TURN, neuron, turn=turn)
    return revision, {call.place: call for call in map(Call._make, rows)}


def read_answers(sql: Sql, callers: list[str]) -> list[tuple[str, str, Answer]]:
    return [(neuron, request, Answer.load(told)) for neuron, request, told in sql.rows(_ANSWERS, ids=callers)]


def read_open_calls(sql: Sql) -> list[tuple[str, str, str]]:
    """Request id, caller and receiver, oldest first."""
    return sql.rows(_OPEN)


def read_requests(sql: Sql, request_ids: list[str]) -> dict[str, str]:
    """Each as `Delivery.whole` gives it."""
    return dict(sql.rows(_REQUESTS, ids=request_ids)) if request_ids else {}


def reopen(sql: Sql, request_id: str) -> None:
    """Have the caller wait for a new answer, unless it has made other calls because of the old one."""
    sql.run(_REOPEN, request=request_id)
