"""The plain data from which an actor builds itself."""

from __future__ import annotations

import json
import sys
from typing import Any

import msgpack
from pydantic_core import to_json

from brain._runtime import shipping
from brain._runtime.debugger import catch_breakpoints
from brain._runtime.garbage_collection import tune_garbage_collector
from brain._runtime.logs import show_logs
from brain._runtime.settings import Configuration, configure
from brain.kernel.catalog.loading import Source, load


def pack_actor_spec(configuration: Configuration, code: shipping.Code, **more: Any) -> bytes:
    plan = {
        "sources": code.sources,
        "release": code.release,
        "settings": configuration.given | {"data": configuration.settings.data.absolute()},
        "database": configuration.settings.database_url,
    }
    packed: bytes = msgpack.packb([to_json(plan | more), code.bundle, code.imported])
    return packed


def load_actor_spec(spec: bytes) -> tuple[dict[str, Any], Configuration]:
    packed_plan, bundle, imported = msgpack.unpackb(spec)
    plan = json.loads(packed_plan)
    sources = [Source(*source) for source in plan["sources"]]
    if bundle:
        from brain.kernel.cluster.actors import node_folder

        sources = shipping.unpack(bundle, sources, node_folder())
    shipping.import_as_before(imported)
    sys.dont_write_bytecode = True  # It could hide the later of two saves within a second.
    configuration = configure(load(sources), plan["settings"], isolated=True)
    show_logs(configuration.settings, sources)
    catch_breakpoints(plan["debugger"])
    tune_garbage_collector()
    return plan, configuration
