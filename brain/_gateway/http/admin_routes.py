"""The routes that survey and tend a brain. Each docstring is that route's description in OpenAPI.

Those with the tag `console` serve its pages, and may change with them.
"""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import Field
from starlette.responses import Response

from brain._gateway.http.brain_routes import Subject
from brain._gateway.operations.survey import Survey
from brain._gateway.web.context import Here, Strict
from brain._gateway.web.problems import as_json
from brain.contracts.core.errors import Refusal
from brain.kernel.graph.transforms import build_transform

router = APIRouter()


async def _survey(visit: Here) -> Survey:
    return Survey(visit.edge.gateway, visit.caller)


_Survey = Annotated[Survey, Depends(_survey)]
_Search = Annotated[str, Query(max_length=256, description="Text to look for, in either case.")]


class Letter(Strict):
    delivery: str = Field(description="From /brain/dead-letters.")


class Redrive(Letter):
    force: bool = False


@router.get("/brain/status")
async def read_status(visit: Here) -> Response:
    """As `brain status`."""
    return as_json(await visit.verbs.status())


@router.get("/brain/types", tags=["console"])
async def count_neurons(survey: _Survey) -> Response:
    """Each neuron type, with how many of its neurons you may see."""
    return as_json({"types": await survey.types()})


@router.get("/brain/neurons", tags=["console"])
async def find_neurons(
    survey: _Survey, type: str | None = None, search: _Search = "", page: str | None = None
) -> Response:
    """Neurons in the order of their ids. For more, pass `next_page` as `page`."""
    return as_json(await survey.neurons(type, search, page))


@router.get("/brain/neuron", tags=["console"])
async def describe_neuron(survey: _Survey, subject: Annotated[Subject, Query()]) -> Response:
    """Its full id, turns and backlog, and what halts it."""
    return as_json(await survey.neuron(subject.id))


@router.get("/brain/connections", tags=["console"])
async def list_connections(visit: Here) -> Response:
    """The connections that you may see."""
    return as_json({"connections": visit.verbs._connections(visit.edge.gateway.hub.world.clock.now_us())})


@router.get("/brain/transforms", tags=["console"])
async def find_transforms(visit: Here, synapse_alias: str) -> Response:
    """The registered functions that take this synapse, and what each makes of it."""
    catalog = visit.edge.gateway.hub.world.catalog
    synapse, found = catalog.synapse_named(synapse_alias), []
    for name in sorted(catalog.transforms):
        with suppress(Refusal):
            produced = build_transform(name, synapse, catalog).produces
            found.append({"name": name, "produces": [each.__alias__ for each in produced]})
    return as_json({"transforms": found})


@router.get("/brain/traffic", tags=["console"])
async def read_traffic(survey: _Survey, seconds: Annotated[float, Query(gt=0, le=3600)] = 60) -> Response:
    """Recent deliveries between types. The answer's `seconds` are fewer if the brain was too busy."""
    return as_json(await survey.traffic(seconds))


@router.get("/brain/flows", tags=["console"])
async def find_flows(survey: _Survey, search: _Search = "", only_failed: bool = False) -> Response:
    """The latest flows. `search` goes by the aliases and neurons in them."""
    return as_json({"flows": await survey.flows(search, only_failed)})


@router.post("/brain/pause", status_code=204)
async def pause_neuron(visit: Here, subject: Subject) -> None:
    """It takes no turn until it is resumed, and its input waits."""
    await visit.verbs.change_neuron("pause", visit.new_id(), subject.id)


@router.post("/brain/resume", status_code=204)
async def resume_neuron(visit: Here, subject: Subject) -> None:
    await visit.verbs.change_neuron("resume", visit.new_id(), subject.id)


@router.post("/brain/dead-letters/redrive", status_code=204)
async def redrive_dead_letter(visit: Here, letter: Redrive) -> None:
    """Deliver it again. That takes `force` if a neuron was told of its failure."""
    await visit.verbs.handle_dead_letter("redrive", visit.new_id(), letter.delivery, letter.force)


@router.post("/brain/dead-letters/discard", status_code=204)
async def discard_dead_letter(visit: Here, letter: Letter) -> None:
    await visit.verbs.handle_dead_letter("discard", visit.new_id(), letter.delivery)
