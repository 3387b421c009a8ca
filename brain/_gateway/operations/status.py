"""The answer to `brain status`."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

from brain._gateway.caller import Caller
from brain._gateway.operations.registry import operation
from brain.contracts.core.errors import Refusal
from brain.contracts.core.ids import type_of
from brain.kernel.clock import SECOND_US
from brain.kernel.store.journals import overview, reads
from brain.kernel.store.sql import Sql, StoreUnavailable
from brain.kernel.store.tables import trimming
from brain.kernel.store.turns import backlogs, outbox
from brain.kernel.store.turns.neurons import list_halted, list_neurons

NEURONS_LISTED_PER_TYPE = 1000
_RANKED = 5
_RECENT_ENTRIES = 5000


class _Stored(NamedTuple):
    """The part of the status that is read from the database."""

    counts: dict[str, int]
    trimmed_entries: dict[str, int]
    neurons: dict[str, list[tuple[str, int]]]
    deliveries: dict[str, int]
    held: list[str]
    halted: list[tuple[str, str, str | None]]
    used_bytes: int
    old_reader: str | None
    tables: dict[str, tuple[int, int]]
    backlogs: list[dict[str, Any]]
    handlers: list[dict[str, Any]]


@operation
async def status(caller: Caller) -> dict[str, Any]:
    gateway, hub, world = caller.gateway, caller.hub, caller.world
    stored = await gateway.scan(lambda sql: _read(sql, caller))
    counters = dict(gateway.counters)
    for module in world.catalog.modules.values():
        for name, query in module.counters.items():
            try:
                counters |= {f"{name}.{label}": value for label, value in await gateway.query(query) if value}
            except (Refusal, ValueError, StoreUnavailable) as error:
                counters[name] = f"failed: {error}"  # type: ignore[assignment]

    waiting, lack = hub.waiting_for_actors
    actors = {actor["actor"]: actor for actor in hub.describe_hosts()}
    types, neurons = [], []
    for alias in sorted({*world.catalog.types, *stored.counts}):
        placement = hub.placement_of(alias)
        types.append(
            {
                "type": alias,
                "neurons": stored.counts.get(alias, 0),
                "placement": placement,
                "packed": hub.is_packed(alias),
                "busy": hub.is_busy(alias),
                "retention": world.options.retention_of(alias).model_dump(),
                "trimmed_entries": stored.trimmed_entries.get(alias, 0),
            }
        )
        for neuron, turns in stored.neurons.get(alias, ()):
            actor = actors.get(hub.host_of(neuron), {})
            neurons.append(
                {"neuron": neuron, "turns": turns, "actor": actor.get("actor"), "pid": actor.get("pid")}
            )
    return gateway.facts | {
        "modules": [
            {"name": module.name, "version": module.version} for module in world.catalog.modules.values()
        ],
        "gateways": [
            {"role": row.role, "is_same_release": row.release == world.release} for row in hub.peers.others
        ],
        "actor_budget": hub.actor_budget,
        "actors": [actor for name, actor in actors.items() if "/" not in name or caller.may_see(name)],
        "waiting_for_actors": {"types": waiting, "lack": lack},
        "services": gateway.services.describe() if gateway.services else [],
        "types": types,
        "neurons": neurons,
        "deliveries": stored.deliveries,
        "longest_backlogs": stored.backlogs,
        "slowest_handlers": stored.handlers,
        "congested": [neuron for neuron in hub.congested if caller.may_see(neuron)],
        "held": stored.held,
        "halted": [
            {"neuron": neuron, "halted": halted, "reason": reason} for neuron, halted, reason in stored.halted
        ],
        "size": {
            "bytes": stored.used_bytes,
            "budget": world.options.database_size,
            "is_over": hub.is_over_size,
            "wal_bytes": world.database.wal_bytes(),
            "old_reader": stored.old_reader,
        },
        "tables": [
            {"table": name, "rows": rows, "bytes": size, **hub.describe_table(name, size)}
            for name, (rows, size) in stored.tables.items()
            if name in world.catalog.tables
        ],
        "counters": dict(sorted(counters.items())),
        "reports": gateway.reports,
    }


def _read(sql: Sql, caller: Caller) -> _Stored:
    database, may_see = caller.world.database, caller.may_see
    return _Stored(
        counts=overview.count_neurons(sql),
        trimmed_entries=overview.count_trimmed(sql),
        neurons={
            alias: [row for row in list_neurons(sql, alias, NEURONS_LISTED_PER_TYPE) if may_see(row[0])]
            for alias in caller.world.catalog.types
        },
        deliveries=outbox.count_deliveries(sql),
        held=sorted({neuron for neuron, _ in backlogs.read_held(sql) if may_see(neuron)}),
        halted=[row for row in list_halted(sql) if may_see(row[0])],
        used_bytes=database.used_bytes(sql),
        old_reader=database.old_reader(sql),
        tables=dict.fromkeys(caller.world.catalog.tables, (0, 0)) | trimming.weigh(sql),
        backlogs=_longest_backlogs(sql, caller),
        handlers=_slowest_handlers(sql, caller),
    )


def _longest_backlogs(sql: Sql, caller: Caller) -> list[dict[str, Any]]:
    now = caller.world.clock.now_us()
    return [
        {"neuron": neuron, "waiting": count, "oldest_seconds": max(0, now - since) / SECOND_US}
        for neuron, count, since in overview.longest_backlogs(sql, NEURONS_LISTED_PER_TYPE)
        if caller.may_see(neuron)
    ][:_RANKED]


def _slowest_handlers(sql: Sql, caller: Caller) -> list[dict[str, Any]]:
    runs: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for neuron, alias, duration in overview.read_durations(sql, reads.last_position(sql) - _RECENT_ENTRIES):
        if caller.may_see(neuron):
            runs[type_of(neuron), alias].append((duration, neuron))
    handlers: list[dict[str, Any]] = [
        {
            "type": neuron_type,
            "alias": alias,
            "turns": len(some),
            "mean_seconds": sum(duration for duration, _ in some) / len(some) / SECOND_US,
            "max_seconds": max(some)[0] / SECOND_US,
            "slowest_neuron": max(some)[1],
        }
        for (neuron_type, alias), some in sorted(runs.items())
    ]
    return sorted(handlers, key=lambda each: -each["mean_seconds"])[:_RANKED]
