"""How the hub reaches hosts: Ray in production, and plain calls in a simulation."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from typing import Any, Protocol

# How long an actor that is to end may take over the work under way.
DRAIN_SECONDS = 10.0


class ActorLost(Exception):
    """The actor died or could not start. A call that was under way may have run.

    If its start raised, that is the `__cause__`.
    """


class ActorFailed(Exception):
    """The called method raised. The actor lives."""

    def __init__(self, summary: str, trace: str, raised: BaseException | None = None) -> None:
        super().__init__(summary)
        self.raised = raised
        self.trace = trace


class RemoteActor(Protocol):
    description: dict[str, Any]  # What `brain status` shows of it, such as its process id.

    async def call(self, method: str, *arguments: Any) -> Any: ...

    def kill(self) -> None: ...


class HostTransport(Protocol):
    place: Any  # Plain data by which other gateways find its hosts.

    def nodes(self) -> AsyncIterator[dict[str, int]]:
        """The CPUs of each node: now, and after each change. Raises `Unavailable` if the cluster is gone."""

    def spare_hosts(self, running: int) -> int:
        """For how many more hosts there is memory."""

    async def start_host(self, name: str, ray_options: Mapping[str, Any], node: str | None) -> RemoteActor:
        """Returns once the host answers. A cancelled start leaves no actor behind."""

    def reaches(self, place: Any) -> bool:
        """Whether it can call the hosts of the gateway with that place."""

    async def find_host(self, place: Any, name: str) -> RemoteActor: ...


def shared_host(number: int) -> str:
    return f"shared-{number}"
