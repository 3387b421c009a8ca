"""What runs inside a service's Ray actor. It does without SQLAlchemy, and so starts sooner than a host."""

from __future__ import annotations

from brain._runtime.actor_spec import follow_blueprint
from brain._runtime.service_runner import Serving
from brain._runtime.tunnel import Switchboard
from brain.kernel.catalog.catalog import Catalog

FACTORY = f"{__name__}:open_service"


class _RemoteServing(Serving):
    def __init__(self, catalog: Catalog, alias: str) -> None:
        switchboard = Switchboard()
        self.fetch, self.bring = switchboard.fetch, switchboard.bring
        super().__init__(catalog, alias, switchboard.open_line(None, alias))


async def open_service(blueprint: bytes) -> Serving:
    plan, configuration = follow_blueprint(blueprint)
    return _RemoteServing(configuration.catalog, plan["service"])
