"""The routes that survey and administer a brain. Each docstring is that route's description in OpenAPI.

Those with the tag `console` serve its pages, and may change with them.
"""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from starlette.responses import Response

from brain._gateway.http.brain_routes import Subject
from brain._gateway.http.dependencies import Calling, Strict
from brain._gateway.operations import administer, describe, status, survey
from brain._gateway.web.problems import as_json
from brain.contracts.core.errors import Refusal
from brain.kernel.graph.transforms import build_transform

router = APIRouter()


_Search = Annotated[str, Query(max_length=256, description="Text to look for, in either case.")]


class Letter(Strict):
    delivery: str = Field(description="From /brain/dead-letters.")


class Redrive(Letter):
    force: bool = False


@router.get("/brain/status")
async def read_status(caller: Calling) -> Response:
    """As `brain status`."""
    return as_json(await status.status(caller))


@router.get("/brain/types", tags=["console"])
async def count_neurons(caller: Calling) -> Response:
    """Each neuron type, with how many of its neurons you may see."""
    return as_json({"types": await survey.count_types(caller)})


@router.get("/brain/neurons", tags=["console"])
async def find_neurons(
    caller: Calling, type: str | None = None, search: _Search = "", page: str | None = None
) -> Response:
    """Neurons in the order of their ids. For more, pass `next_page` as `page`."""
    return as_json(await survey.find_neurons(caller, type, search, page))


@router.get("/brain/neuron", tags=["console"])
async def describe_neuron(caller: Calling, subject: Annotated[Subject, Query()]) -> Response:
    """Its full id, turns and backlog, and what halts it."""
    return as_json(await survey.describe_neuron(caller, subject.id))


@router.get("/brain/connections", tags=["console"])
async def list_connections(caller: Calling) -> Response:
    """The connections that you may see."""
    return as_json({"connections": await describe.connections_of(caller)})


@router.get("/brain/transforms", tags=["console"])
async def find_transforms(caller: Calling, synapse_alias: str) -> Response:
    """The registered functions that take this synapse, and what each makes of it."""
    catalog = caller.world.catalog
    synapse, found = catalog.synapse_named(synapse_alias), []
    for name in sorted(catalog.transforms):
        with suppress(Refusal):
            produced = build_transform(name, synapse, catalog).produces
            found.append({"name": name, "produces": [each.__alias__ for each in produced]})
    return as_json({"transforms": found})


@router.get("/brain/traffic", tags=["console"])
async def read_traffic(caller: Calling, seconds: Annotated[float, Query(gt=0, le=3600)] = 60) -> Response:
    """Recent deliveries between types. The answer's `seconds` are fewer if the brain was too busy."""
    return as_json(await survey.count_traffic(caller, seconds))


@router.get("/brain/flows", tags=["console"])
async def find_flows(caller: Calling, search: _Search = "", only_failed: bool = False) -> Response:
    """The latest flows. `search` goes by the aliases and neurons in them."""
    return as_json({"flows": await survey.find_flows(caller, search, only_failed)})


@router.post("/brain/pause", status_code=204)
async def pause_neuron(caller: Calling, subject: Subject) -> None:
    """It takes no turn until it is resumed, and its input waits."""
    await administer.change_neuron(caller, "pause", caller.world.new_id(), subject.id)


@router.post("/brain/resume", status_code=204)
async def resume_neuron(caller: Calling, subject: Subject) -> None:
    await administer.change_neuron(caller, "resume", caller.world.new_id(), subject.id)


@router.post("/brain/dead-letters/redrive", status_code=204)
async def redrive_dead_letter(caller: Calling, letter: Redrive) -> None:
    """Deliver it again. That takes `force` if a neuron was told of its failure."""
    await administer.handle_dead_letter(
        caller, "redrive", caller.world.new_id(), letter.delivery, letter.force
    )


@router.post("/brain/dead-letters/discard", status_code=204)
async def discard_dead_letter(caller: Calling, letter: Letter) -> None:
    await administer.handle_dead_letter(caller, "discard", caller.world.new_id(), letter.delivery)
