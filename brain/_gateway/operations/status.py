"""The answer to `brain status`."""

from __future__ import annotations

from typing import Any

from brain._gateway.caller import Caller
from brain._gateway.operations.registry import operation
from brain.contracts.core.errors import Refusal
from brain.kernel.store.turns import backlogs, outbox
from brain.kernel.store.turns.neurons import list_halted, list_neurons

NEURONS_LISTED_PER_TYPE = 1000


@operation
async def status(caller: Caller) -> dict[str, Any]:
    gateway, hub, world = caller.gateway, caller.hub, caller.world
    counts = dict(await gateway.query("SELECT type, count(*) FROM neurons GROUP BY type"))
    trimmed = "SELECT type, sum(entries) FROM _trimmed JOIN _neurons ON id = neuron GROUP BY type"
    trimmed_entries = dict(await gateway.query(trimmed))
    counters = dict(gateway.counters)
    for module in world.catalog.modules.values():
        for name, query in module.counters.items():
            try:
                counters |= {f"{name}.{label}": value for label, value in await gateway.query(query) if value}
            except (Refusal, ValueError) as error:
                counters[name] = f"failed: {error}"  # type: ignore[assignment]

    sql = world.database.reader
    actors = {actor["actor"]: actor for actor in hub.describe_hosts()}
    types, neurons = [], []
    for alias in sorted({*world.catalog.types, *counts}):
        placement = hub.placement_of(alias)
        types.append(
            {
                "type": alias,
                "neurons": counts.get(alias, 0),
                "placement": placement,
                "packed": hub.is_packed(alias),
                "retention": world.options.retention_of(alias).model_dump(),
                "trimmed_entries": int(trimmed_entries.get(alias, 0)),
            }
        )
        for neuron, turns in list_neurons(sql, alias, NEURONS_LISTED_PER_TYPE) if placement else ():
            if caller.may_see(neuron):
                actor = actors.get(hub.host_of(neuron), {})
                neurons.append(
                    {"neuron": neuron, "turns": turns, "actor": actor.get("actor"), "pid": actor.get("pid")}
                )
    return gateway.facts | {
        "modules": [
            {"name": module.name, "version": module.version} for module in world.catalog.modules.values()
        ],
        "actor_budget": hub.actor_budget,
        "actors": [actor for name, actor in actors.items() if "/" not in name or caller.may_see(name)],
        "services": gateway.services.describe() if gateway.services else [],
        "types": types,
        "neurons": neurons,
        "deliveries": outbox.count_deliveries(sql),
        "congested": [neuron for neuron in hub.congested if caller.may_see(neuron)],
        "held": sorted({neuron for neuron, _ in backlogs.read_held(sql) if caller.may_see(neuron)}),
        "halted": [
            {"neuron": neuron, "halted": halted, "reason": reason}
            for neuron, halted, reason in list_halted(sql)
            if caller.may_see(neuron)
        ],
        "size": {
            "bytes": world.database.used_bytes(sql),
            "budget": world.options.database_size,
            "is_over": hub.is_over_size,
        },
        "counters": dict(sorted(counters.items())),
        "reports": gateway.reports,
    }
