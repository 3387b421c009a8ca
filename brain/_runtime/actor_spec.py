"""The plain data from which an actor builds itself."""

from __future__ import annotations

import json
from typing import Any

import msgpack
from pydantic_core import to_json

from brain._runtime import shipping
from brain._runtime.garbage_collection import tune_garbage_collector
from brain._runtime.logs import show_logs
from brain._runtime.settings import Configuration, configure
from brain.kernel.catalog.loading import Source, load


def pack_actor_spec(
    sources: list[Source], configuration: Configuration, bundle: bytes | None, **more: Any
) -> bytes:
    plan = {
        "sources": sources,
        "settings": configuration.given | {"data": configuration.settings.data.absolute()},
        "database": configuration.settings.database_url,
    }
    packed: bytes = msgpack.packb([to_json(plan | more), bundle])
    return packed


def load_actor_spec(spec: bytes) -> tuple[dict[str, Any], Configuration]:
    packed_plan, bundle = msgpack.unpackb(spec)
    plan = json.loads(packed_plan)
    sources = [Source(*source) for source in plan["sources"]]
    if bundle:
        from brain.kernel.cluster.actors import node_folder

        sources = shipping.unpack(bundle, sources, node_folder())
    configuration = configure(load(sources), plan["settings"], isolated=True)
    show_logs(configuration.settings, sources)
    tune_garbage_collector()
    return plan, configuration
