"""The tools that every brain has, however many modules it runs. Models read the docstrings."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from brain._client.results import fired
from brain._gateway.operations.fire import WAIT_SECONDS, WAIT_SECONDS_MAX
from brain._gateway.web.context import Visit
from brain._gateway.web.journals import read_journal
from brain.contracts.core.entries import Direction
from brain.contracts.core.ids import Scope, address
from brain.kernel.store.journals.reads import PAGE_ENTRIES_MAX

_Wait = Annotated[float, Field(ge=0, le=WAIT_SECONDS_MAX)]


async def find_capabilities(visit: Visit, intent: str) -> Any:
    """Find up to 8 contracts that fit some plain words, with their signatures and JSON Schemas.

    A request or call has a reply, and a send has none. A fact can be routed with db.connect.
    """
    return {"capabilities": await visit.verbs.find_capabilities(intent, 8)}


async def fire(
    visit: Visit,
    contract: Annotated[str, Field(description="An alias from find_capabilities.")],
    arguments: dict[str, Any] | None = None,
    target: Annotated[str | None, Field(description="type/name. A new name makes a new neuron.")] = None,
    scope: Annotated[
        Scope, Field(description="workspace picks the shared neuron of a private type.")
    ] = "private",
    emit: Annotated[bool, Field(description="Emit it for connections to route, with no target.")] = False,
    idempotency_key: Annotated[str | None, Field(description="A repeat with it does nothing more.")] = None,
    timeout_seconds: _Wait = WAIT_SECONDS,
) -> Any:
    """Send a contract to a neuron, or to its default target, and return the outcome."""
    stored = await visit.edge.gateway.firing.fire(
        visit.caller,
        contract,
        arguments or {},
        target,
        scope=scope,
        emit=emit,
        key=idempotency_key,
        wait_seconds=timeout_seconds,
    )
    return fired(*stored)


async def read_outcome(visit: Visit, request_id: str, timeout_seconds: _Wait = WAIT_SECONDS) -> Any:
    """Wait for the outcome of something that was fired earlier."""
    return fired(request_id, True, await visit.verbs.outcome(request_id, timeout_seconds))


async def get_neurons(visit: Visit, type: str | None = None, page: str | None = None) -> Any:
    """List the neurons and connections that you may see, of one type or of all."""
    return await visit.verbs.topology(type, page)


async def list_active_neurons(visit: Visit, type: str | None = None, page: str | None = None) -> Any:
    """List the neurons that have taken a turn of late, and so are loaded."""
    found = await visit.verbs.topology(type, page)
    return {"neurons": [each for each in found["neurons"] if each["active"]], "next_page": found["next_page"]}


async def read_neuron_journal(
    visit: Visit,
    type: str,
    name: str,
    direction: Direction = "outgoing",
    after_sequence: Annotated[int, Field(ge=0)] = 0,
    limit: Annotated[int, Field(ge=1, le=PAGE_ENTRIES_MAX)] = 50,
    scope: Scope = "private",
    with_payloads: bool = True,
) -> Any:
    """Read what a neuron sent (outgoing) or received (incoming). Go on from resume_sequence."""
    neuron = address(type, name, scope)
    return await read_journal(visit.verbs, neuron, direction, [], after_sequence, None, limit, with_payloads)


ALL: tuple[Callable[..., Any], ...] = (
    find_capabilities,
    fire,
    read_outcome,
    get_neurons,
    list_active_neurons,
    read_neuron_journal,
)
READ_ONLY = {each.__name__ for each in ALL} - {fire.__name__}
