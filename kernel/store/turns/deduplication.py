"""Takes scripts' input in exactly once, however often it is offered.

A client object numbers its input. A mark holds the highest number taken in for each receiver, and
moves in the transaction that stores the input or settles it. Whatever is at or below it is a repeat.
"""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from sqlalchemy import bindparam, func, select, update

from brain.contracts.core.errors import Refusal
from brain.contracts.core.outcomes import Outcome
from brain.kernel.delivery import Delivery, stored_values
from brain.kernel.store.schema import marks, receipts
from brain.kernel.store.sql import Sql, Stale, Statement, inserting, one_of, upserting
from brain.kernel.store.turns import outbox

Pair = tuple[str, str]
# For keyed input: the id of the first request with that key and its outcome so far, or a refusal.
Receipt = tuple[str, Outcome | None] | Refusal

_MARKS = Statement(
    select(marks.c.target, marks.c.number).where(
        marks.c.sender == bindparam("sender"), one_of(marks.c.target, "targets")
    )
)
_MOVE_MARK = upserting(
    marks,
    lambda new: {"number": new.number, "previous": new.previous, "at": new.at},
    provided=lambda new: marks.c.number <= new.previous,
)
_this_receipt = [receipts.c[name] == bindparam(f"its_{name}") for name in ("target", "actor", "key")]
_RECEIPTS = Statement(
    select(receipts.c.key, receipts.c.digest, receipts.c.request_id, receipts.c.outcome).where(
        *_this_receipt[:2], one_of(receipts.c.key, "keys")
    )
)
_COUNT_KEYS = Statement(
    select(func.count()).where(
        receipts.c.target >= bindparam("first"),
        receipts.c.target <= bindparam("last"),
        _this_receipt[1],
        receipts.c.key >= bindparam("first_key"),
        receipts.c.key <= bindparam("last_key"),
    )
)
_ADD_RECEIPT = inserting(receipts, if_new=True)
COMPLETE_RECEIPT = Statement(
    update(receipts).values(outcome=bindparam("told")).where(*_this_receipt),
    ("told", "its_target", "its_actor", "its_key"),
)


class Marks:
    """The marks of some input, for the length of one transaction."""

    def __init__(self, sql: Sql, offered: Iterable[Delivery]) -> None:
        """Input that is not among `offered` is taken to be new, and `save` raises `Stale` if it is not."""
        self._sql = sql
        self._found: dict[Pair, int] = {}
        self._moved: dict[Pair, int] = {}
        self._below: dict[Pair, int] = {}  # The highest that each mark may be, for all of that to be new.
        sender_of = attrgetter("sender")
        for sender, group in groupby(sorted(offered, key=sender_of), sender_of):
            rows = sql.rows(_MARKS, sender=sender, targets=list({delivery.target for delivery in group}))
            self._found |= {(sender, target): number for target, number in rows}

    def take(self, delivery: Delivery) -> bool:
        """Move the mark past this delivery. Returns False if it is a repeat."""
        if not delivery.number:  # A read-only ask, which may overtake later input and does no harm twice.
            return True
        pair = delivery.sender, delivery.target
        if delivery.number <= (self._moved.get(pair) or self._found.get(pair, 0)):
            return False
        self._moved[pair] = delivery.number
        self._below.setdefault(pair, delivery.number - 1)
        return True

    def save(self, now_us: int) -> None:
        rows = [(*pair, number, self._below[pair], now_us) for pair, number in self._moved.items()]
        if self._sql.run_many(_MOVE_MARK, sorted(rows)) != len(rows):
            raise Stale


def take_in(sql: Sql, offered: Sequence[Delivery], now_us: int) -> dict[Delivery, Receipt]:
    """Store what is new. Returns a receipt for each delivery whose idempotency key was known."""
    known = _check_keys(sql, [delivery for delivery in offered if delivery.key is not None], now_us)
    taken = Marks(sql, offered)
    new = [delivery for delivery in offered if delivery not in known and taken.take(delivery)]
    taken.save(now_us)
    # A neuron's rows lie together, so the commit that settles them rewrites few pages.
    sql.run_many(outbox.ADD, [stored_values(d) for d in sorted(new, key=attrgetter("target"))])
    return known


def _check_keys(sql: Sql, keyed: list[Delivery], now_us: int) -> dict[Delivery, Receipt]:
    digests = {delivery: _digest(delivery) for delivery in keyed}
    rows = [
        (d.target, d.actor or "", d.key, digest, d.synapse_id, None, now_us) for d, digest in digests.items()
    ]
    if sql.run_many(_ADD_RECEIPT, rows) == len(rows):
        return {}
    known: dict[Delivery, Receipt] = {}
    firsts = _read_receipts(sql, keyed)
    for delivery in keyed:
        if delivery not in firsts:  # It has just expired.
            raise Stale
        digest, request_id, outcome = firsts[delivery]
        # A resend may come through a gateway whose code fills in other defaults.
        if digest != digests[delivery] and request_id != delivery.synapse_id:
            key, target = delivery.key, delivery.target
            reason = f"The idempotency key {key!r} was used for {target} with another body."
            known[delivery] = Refusal("conflict", reason, fix="Use a new key for a new request.")
        elif outcome or request_id != delivery.synapse_id:
            known[delivery] = request_id, Outcome(*json.loads(outcome)) if outcome else None
    return known


def find_used_keys(sql: Sql, keyed: list[Delivery]) -> dict[Delivery, bool]:
    """For each delivery whose key has been used, whether that was with the same body."""
    return {delivery: found[0] == _digest(delivery) for delivery, found in _read_receipts(sql, keyed).items()}


def count_keys(sql: Sql, targets: str, actor: str | None, prefix: str) -> int:
    """How many keys with this prefix the actor has used, for one neuron or for all of `type/`."""
    last = f"{targets}\U0010ffff" if targets.endswith("/") else targets
    keys = {"first_key": prefix, "last_key": f"{prefix}\U0010ffff"}
    return int(sql.value(_COUNT_KEYS, first=targets, last=last, its_actor=actor or "", **keys))


def _read_receipts(sql: Sql, keyed: list[Delivery]) -> dict[Delivery, list[Any]]:
    scopes: dict[tuple[str, str], list[Delivery]] = defaultdict(list)
    for delivery in keyed:
        scopes[delivery.target, delivery.actor or ""].append(delivery)
    found: dict[Delivery, list[Any]] = {}
    for (target, actor), some in scopes.items():
        rows = sql.rows(_RECEIPTS, its_target=target, its_actor=actor, keys=[d.key for d in some])
        by_key = {key: rest for key, *rest in rows}
        found |= {delivery: by_key[delivery.key] for delivery in some if delivery.key in by_key}
    return found


def _digest(delivery: Delivery) -> str:
    """Equal for equal bodies, whatever the order of their keys."""
    body = json.dumps(json.loads(delivery.body), sort_keys=True)
    return hashlib.sha256(f"{delivery.target} {delivery.alias} {body}".encode()).hexdigest()
