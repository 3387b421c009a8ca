"""The tools that every brain has, however many modules it runs. Models read the docstrings."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from brain._gateway.caller import Caller
from brain._gateway.operations import describe, follow, read, search
from brain._gateway.operations.fire import WAIT_SECONDS, WAIT_SECONDS_MAX, fire_contract
from brain._gateway.web.journals import page_fields
from brain._protocol.fired import Fired
from brain.contracts.core.entries import Direction
from brain.contracts.core.ids import Scope, address
from brain.kernel.store.journals.reads import PAGE_ENTRIES_MAX

_Wait = Annotated[float, Field(ge=0, le=WAIT_SECONDS_MAX)]


async def find_capabilities(caller: Caller, intent: str) -> Any:
    """Find up to 8 contracts that fit some plain words, with their signatures and JSON Schemas.

    A request or call has a reply, and a send has none. A fact can be routed with db.connect.
    """
    return {"capabilities": await search.find_capabilities(caller, intent, 8)}


async def fire(
    caller: Caller,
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
    options = target, scope, emit, idempotency_key, timeout_seconds
    return (await fire_contract(caller, contract, arguments or {}, *options)).answer()


async def read_outcome(caller: Caller, request_id: str, timeout_seconds: _Wait = WAIT_SECONDS) -> Any:
    """Wait for the outcome of something that was fired earlier."""
    return Fired(request_id, True, await follow.outcome(caller, request_id, timeout_seconds)).answer()


async def get_neurons(caller: Caller, type: str | None = None, page: str | None = None) -> Any:
    """List the neurons and connections that you may see, of one type or of all."""
    return await describe.topology(caller, type, page)


async def list_active_neurons(caller: Caller, type: str | None = None, page: str | None = None) -> Any:
    """List the neurons that have taken a turn within the setting idle_after, and so are loaded."""
    found = await describe.topology(caller, type, page)
    return {"neurons": [each for each in found["neurons"] if each["active"]], "next_page": found["next_page"]}


async def read_neuron_journal(
    caller: Caller,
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
    page = await read.journal(caller, neuron, direction, [], after_sequence, None, limit, False)
    return page_fields(page, with_payloads)


ALL: tuple[Callable[..., Any], ...] = (
    find_capabilities,
    fire,
    read_outcome,
    get_neurons,
    list_active_neurons,
    read_neuron_journal,
)
READ_ONLY = {each.__name__ for each in ALL} - {fire.__name__}
