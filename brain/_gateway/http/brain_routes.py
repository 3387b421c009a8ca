"""The routes that use and describe the brain. Each docstring is that route's description in OpenAPI."""

import asyncio
import json
import re
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Header, Query, Request
from pydantic import BaseModel, Field
from pydantic_core import from_json
from starlette.responses import Response

from brain._gateway.http.dependencies import Calling, Context, Strict
from brain._gateway.http.events import Events
from brain._gateway.operations import administer, describe, find, follow, read, search
from brain._gateway.operations import fire as firing_operations
from brain._gateway.operations.fire import WAIT_SECONDS, WAIT_SECONDS_MAX
from brain._gateway.web.journals import page_fields, read_trace
from brain._gateway.web.problems import as_json
from brain._protocol import fired as protocol
from brain.contracts.core.entries import Direction, microseconds_of, time_text
from brain.contracts.core.errors import Refusal, Unavailable
from brain.contracts.core.exact_json import read_json
from brain.contracts.core.ids import ALIAS, WORKSPACE_MARK, Scope
from brain.contracts.graph import GRAPH, Connected, Disconnected
from brain.kernel.store.journals.reads import PAGE_ENTRIES_MAX

router, open_router = APIRouter(), APIRouter()
# Its paths were once free for modules, so a module's route of the same path wins.
yielding_router = APIRouter()

_HEALTH_SECONDS = 3.0


class Fired(BaseModel):
    """`accepted` input is durable and has no reply. For a `pending` one, ask /requests/{request_id}."""

    status: Literal["completed", "accepted", "pending"]
    request_id: str  # Also the id of its trace.
    reply_alias: str | None = None
    reply: Any = None


_FIRED: dict[int | str, dict[str, Any]] = {
    200: {"model": Fired, "description": "The reply"},
    202: {"model": Fired, "description": "It is durable, and has no reply or none yet"},
}
_STREAMED: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"text/event-stream": {}}}},
}
_Cursor = Annotated[int, Field(ge=0, lt=2**62)]
_Wait = Annotated[float, Field(ge=0, le=WAIT_SECONDS_MAX, description="Seconds to wait for the reply.")]
_Key = Annotated[str | None, Header(description="A repeat with this key gets the first outcome.")]
_Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
_Aliases = list[Annotated[str, Field(pattern=f"^{ALIAS.pattern}$")]]


class Aim(Strict):
    target: str | None = Field(
        None, description="type/name, or the name alone if one type takes the contract."
    )
    scope: Scope = Field("private", description="workspace picks the shared neuron of a private type.")
    emit: bool = Field(False, description="Emit it, for connections to route, instead of naming a target.")
    wait: _Wait = WAIT_SECONDS


class Firing(Aim):
    alias: str = Field(description="A synapse's alias, or type:method for a capability.")
    payload: dict[str, Any] = Field({})


class Subject(Strict):
    neuron: str = Field(description="type/name")
    scope: Scope = "private"

    @property
    def id(self) -> str:
        return _scoped(self.neuron, self.scope)


class Journal(Subject):
    direction: Direction = "outgoing"


class StateQuery(Subject):
    at: _Time | None = Field(None, description="For its state at that time.")
    at_sequence: _Cursor | None = Field(None, description="For its state after that incoming entry.")


class JournalPage(Journal):
    alias: _Aliases = Field([])
    after_sequence: _Cursor = 0
    before_sequence: _Cursor | None = None
    since: _Time | None = None
    until: _Time | None = Field(None, description="Entries of that very time are left out.")
    contains: str | None = Field(
        None, max_length=256, description="Text in the body or error, in either case."
    )
    generation: _Cursor | None = Field(None, description="From the last page, so that a restore is noticed.")
    limit: int = Field(50, ge=1, le=PAGE_ENTRIES_MAX)
    with_payloads: bool = False


def _microseconds(time: str | None) -> int | None:
    # In a URL, the plus of an offset that was not escaped arrives as a space.
    return (
        None
        if time is None
        else microseconds_of(re.sub(r"(:\d\d(\.\d+)?) (?=\d\d:?\d\d$)", r"\1+", time), "A time")
    )


def _scoped(neuron: str, scope: Scope) -> str:
    return WORKSPACE_MARK + neuron if scope == "workspace" else neuron


async def _fire(caller: Calling, alias: str, payload: dict[str, Any], aim: Aim, key: str | None) -> Response:
    key = key and key.encode("latin-1").decode(errors="replace")
    fired = await firing_operations.fire_contract(
        caller, alias, payload, aim.target, aim.scope, aim.emit, key, aim.wait
    )
    told = fired.answer()
    return as_json(told, 200 if told["status"] == "completed" else 202)


# FastAPI describes this route, and `fire_endpoint.py` calls it.
@router.post("/fire", responses=_FIRED)
async def fire(caller: Calling, firing: Firing, idempotency_key: _Key = None) -> Response:
    """Send, ask, call or emit any contract that you may use."""
    return await _fire(caller, firing.alias, firing.payload, firing, idempotency_key)


@router.post("/fire/{alias}", responses=_FIRED)
async def fire_contract(
    caller: Calling,
    request: Request,
    alias: str,
    aim: Annotated[Aim, Query()],
    payload: Annotated[dict[str, Any] | None, Body()] = None,
    idempotency_key: _Key = None,
) -> Response:
    """The same, with the payload as the whole body."""
    # FastAPI has checked the body, and has rounded its numbers to floats.
    return await _fire(
        caller, alias, read_json(await request.body()) if payload else {}, aim, idempotency_key
    )


@router.get("/requests/{request_id}", responses=_FIRED)
async def read_outcome(caller: Calling, request_id: str, wait: Annotated[_Wait, Query()] = 0) -> Response:
    """The outcome of something that you fired."""
    return as_json(protocol.Fired(request_id, True, await follow.outcome(caller, request_id, wait)).answer())


@router.get("/brain/capabilities")
async def find_capabilities(
    caller: Calling, intent: str = "", limit: Annotated[int | None, Query(ge=1)] = None
) -> Response:
    """The contracts that you may use: the 8 that fit `intent` best, or without it all."""
    return as_json(
        {"capabilities": await search.find_capabilities(caller, intent, limit or (8 if intent else 10**6))}
    )


@router.get("/brain/manifest")
async def read_manifest(caller: Calling) -> Response:
    """Each module's neuron types and synapses."""
    return as_json({"modules": await describe.manifest(caller)})


@router.get("/brain/topology")
async def read_topology(caller: Calling, type: str | None = None, page: str | None = None) -> Response:
    """The neurons and connections that you may see. Past 1,000 neurons, pass `next_page` as `page`."""
    return as_json(await describe.topology(caller, type, page))


@router.get("/brain/state")
async def read_state(caller: Calling, query: Annotated[StateQuery, Query()]) -> Response:
    """A neuron's state as of its last commit, or as it was."""
    if query.at is None and query.at_sequence is None:
        stored = await read.stored_state(caller, query.id)
    elif query.at is None or query.at_sequence is None:
        stored = await read.past_state(caller, query.id, query.at_sequence, _microseconds(query.at))
    else:
        raise Refusal("invalid", "Give at or at_sequence, not both.")
    # It is JSON already, and may be too large to parse on the event loop.
    return Response(f'{{"state":{(stored and stored.text) or "null"}}}\n', media_type="application/json")


@yielding_router.get("/brain/find")
async def find_by_state(
    caller: Calling,
    type: str,
    where: Annotated[
        str, Query(description='Indexed fields and their values, as {"status": "held"}.')
    ] = "{}",
    limit: Annotated[int, Query(ge=1, le=find.FOUND_AT_ONCE)] = 100,
    page: str | None = None,
) -> Response:
    """The matching neurons that you may see, with their states: 100, or up to 1,000 with `limit`. `where`
    holds values of indexed fields, such as `{"status": "held"}`. Pass `next_page` as `page` until it is
    null."""
    matches, next_page = await find.find(caller, type, where, page, limit)
    found = ",".join(
        f'{{"neuron":{json.dumps(neuron)},"name":{json.dumps(name)},"state":{state.text}}}'
        for neuron, name, state in matches
    )
    return Response(
        f'{{"neurons":[{found}],"next_page":{json.dumps(next_page)}}}\n', media_type="application/json"
    )


@router.get("/brain/journal")
async def read_journal_page(caller: Calling, page: Annotated[JournalPage, Query()]) -> Response:
    """The entries after a cursor: 50, or up to 1,000 with `limit`. For the next page, pass
    `resume_sequence` as `after_sequence`, together with `generation`. With filters, a page may be short or
    empty before the end."""
    cursor = page.after_sequence, page.generation
    wanted = (
        page.alias,
        _microseconds(page.since),
        _microseconds(page.until),
        page.before_sequence,
        page.contains,
    )
    found = await read.journal(caller, page.id, page.direction, wanted, *cursor, page.limit, False)
    return as_json(page_fields(found, page.with_payloads))


@router.get("/brain/journal/events", **_STREAMED)
async def follow_journal(
    events: Events,
    neuron: str,
    scope: Scope = "private",
    direction: Direction = "outgoing",
    alias: Annotated[_Aliases | None, Query()] = None,
    with_payloads: bool = False,
) -> Response:
    """The entries after a cursor and then live ones, each as the event `entry`."""
    named = dict.fromkeys(alias or (), "entry")
    return events.of_journal(_scoped(neuron, scope), named, direction=direction, with_payloads=with_payloads)


@router.get("/graph/events", **_STREAMED)
async def follow_graph(events: Events) -> Response:
    """The event `graph-change` for each connection of yours or of the workspace that is made or ends."""
    return events.of_journal(
        GRAPH, dict.fromkeys((Connected.__alias__, Disconnected.__alias__), "graph-change")
    )


@router.get("/brain/stream/events", **_STREAMED)
async def follow_stream(events: Events, name: str) -> Response:
    """The event `item` for what is published under this name. Items are not stored, so this cannot resume."""
    return events.of_stream(name)


@router.get("/brain/tally")
async def read_tally(caller: Calling, journal: Annotated[Journal, Query()]) -> Response:
    """How many entries a journal has ever had, by alias."""
    return as_json(await read.tally(caller, journal.id, journal.direction))


@router.get("/brain/trace/{correlation_id}")
async def read_flow(caller: Calling, correlation_id: str, with_payloads: bool = False) -> Response:
    """Each synapse of a flow, causes first, with what became of its deliveries. It takes the id of a flow
    or of a request."""
    return as_json(await read_trace(caller, correlation_id, with_payloads))


@router.get("/brain/dead-letters")
async def read_dead_letters(
    caller: Calling, page: Annotated[_Cursor, Query()] = 0, with_payloads: bool = False
) -> Response:
    """The deliveries that were given up. Pass `next_page` as `page` until it is null."""
    letters, next_page = await administer.list_dead_letters(caller, page)
    for letter in letters:
        body, letter["at"] = letter.pop("body"), time_text(letter["at"])
        letter |= {"payload": from_json(body)} if with_payloads else {}
    return as_json({"dead_letters": letters, "next_page": next_page})


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def read_metrics(request: Request) -> Response:
    """For Prometheus."""
    text, media_type = await request.app.state.metrics.render(request.headers.get("accept", ""))
    return Response(text, media_type=media_type)


@open_router.get("/alive")
async def check_alive() -> Response:
    """The process answers."""
    return as_json({"status": "alive"})


@open_router.get("/health")
async def check_health(context: Context) -> Response:
    """It has started, can commit, and has the lease if it leads. Otherwise the status is 503."""
    gateway = context.gateway
    try:
        async with asyncio.timeout(_HEALTH_SECONDS):
            await gateway.check_database()
    except TimeoutError:
        raise Unavailable(f"The database did not answer within {_HEALTH_SECONDS:g} s.") from None
    role = gateway.facts["role"]
    if role in ("starting", "leaving"):
        raise Unavailable("The brain is starting or stopping.")
    return as_json({"status": "ready", "role": role})
