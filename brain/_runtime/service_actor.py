"""What runs inside a service's Ray actor. It does without SQLAlchemy, and so starts sooner than a host."""

from __future__ import annotations

from brain._runtime.actor_spec import load_actor_spec
from brain._runtime.service_runner import ServiceRunner
from brain._runtime.tunnel import ActorEnd
from brain.kernel.catalog.catalog import Catalog

FACTORY = f"{__name__}:open_service"


class _RemoteServiceRunner(ServiceRunner):
    def __init__(self, catalog: Catalog, alias: str) -> None:
        tunnel = ActorEnd()
        self.fetch, self.bring = tunnel.fetch, tunnel.bring
        super().__init__(catalog, alias, tunnel.open_connection(None, alias))


async def open_service(spec: bytes) -> ServiceRunner:
    plan, configuration = load_actor_spec(spec)
    return _RemoteServiceRunner(configuration.catalog, plan["service"])
