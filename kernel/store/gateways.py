"""What the gateways of one database tell each other. It saves work and errors; safety does not need it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam, delete, select, update

from brain.kernel.store.schema import counters, gateways
from brain.kernel.store.sql import Sql, Statement, constant, inserting, one_of, upserting

Role = Literal["standby", "leader", "leaving"]


class GatewayRow(NamedTuple):
    id: str
    role: Role
    release: str
    understood: str  # `Catalog.understood`, as JSON.
    kept: str  # The neurons whose work it is still finishing, as JSON.
    hosts: str  # Where a leader's neurons are, as JSON.
    beat: int  # It grows each second while there are peers.

    def has_type(self, neuron_type: str) -> bool:
        return neuron_type in _parsed(self.understood)

    def version_of(self, neuron_type: str, subject: str) -> int:
        """The latest that it takes, or 0."""
        return int(_parsed(self.understood).get(neuron_type, {}).get(subject, 0))


_parsed = lru_cache(8)(json.loads)

_CHANGING = ("role", "kept", "hosts", "beat")
_READ = Statement(select(gateways).order_by(gateways.c.id))
_READ_CHANGING = Statement(select(gateways.c.id, *(gateways.c[name] for name in _CHANGING)))
_ADD = inserting(gateways, if_new=True)
_CHANGE = Statement(
    update(gateways)
    .values({name: bindparam(f"new_{name}") for name in _CHANGING})
    .where(gateways.c.id == bindparam("own"))
)
_REMOVE = Statement(delete(gateways).where(one_of(gateways.c.id, "ids")))
_DEPOSE = Statement(
    delete(gateways).where(gateways.c.role == constant("leader"), gateways.c.id != bindparam("own"))
)
_PROBE = upserting(counters, lambda new: {"value": counters.c.value + new.value})


def read(sql: Sql, known: Mapping[str, GatewayRow]) -> list[GatewayRow]:
    """What never changes is large, and is read only if a gateway is not `known`."""
    changed: list[Any] = sql.rows(_READ_CHANGING) if known else []
    if changed and all(own in known for own, *_ in changed):
        return [known[own]._replace(**dict(zip(_CHANGING, rest, strict=True))) for own, *rest in changed]
    return [GatewayRow(*row) for row in sql.rows(_READ)]


def of_other_releases(rows: Iterable[GatewayRow], release: str) -> list[GatewayRow]:
    """Those that lead, or may come to."""
    return [row for row in rows if row.release != release and row.role != "leaving"]


def save(sql: Sql, row: GatewayRow, *, deposes: bool = False) -> None:
    if deposes:
        sql.run(_DEPOSE, own=row.id)
    if not sql.run(_CHANGE, own=row.id, **{f"new_{name}": getattr(row, name) for name in _CHANGING}):
        sql.run_many(_ADD, [row])


def remove(sql: Sql, ids: list[str]) -> None:
    sql.run(_REMOVE, ids=ids)


def probe(sql: Sql) -> None:
    """A write whose only use is to show that one can be committed."""
    sql.run_many(_PROBE, [("health checks", 1)])
