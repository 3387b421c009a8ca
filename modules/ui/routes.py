"""The routes that read surfaces. Opening, publishing and clicking go through POST /fire."""

from typing import Any

from fastapi import APIRouter, Response

from brain import Refusal
from brain.http import Client, Events, Me
from brain.ids import Scope
from brain.modules.ui.button import Buttons
from brain.modules.ui.chart import Chart
from brain.modules.ui.diagram import Diagram
from brain.modules.ui.names import WORKSPACE, local_name, prefix_of
from brain.modules.ui.shell import Shell

router = APIRouter()

_LIVE: dict[str, Any] = {cls.__alias__: cls for cls in (Buttons, Chart, Diagram)}
_EVENTS = {f"ui.{name}": name for name in ("surface-opened", "surface-closed", "element-changed")}


@router.get("/surfaces")
async def list_shells(brain: Client, me: Me) -> dict[str, Any]:
    """Your shells and the workspace's."""
    shells = [f"{Shell.__alias__}/{prefix}.{Shell.__default__}" for prefix in (me.principal_id, WORKSPACE)]
    shells += await brain.neuron_ids(Shell)
    return {
        "shells": [
            {"surface": shell, "name": local_name(shell)}
            | {"scope": "workspace" if prefix_of(shell) == WORKSPACE else "private"}
            for shell in dict.fromkeys(shells)
        ]
    }


@router.get(
    "/surfaces/{name:path}/events",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def follow_shell(events: Events, name: str, scope: Scope = "private") -> Response:
    """The events `surface-opened`, `surface-closed` and `element-changed` of a shell."""
    return events.of_journal(Shell.at(name, scope=scope), _EVENTS, emits_only=True)


@router.get("/surfaces/{name:path}")
async def read_shell(brain: Client, me: Me, name: str, scope: Scope = "private") -> dict[str, Any]:
    """A shell's surfaces and all that they show, with the cursor from which to follow its events."""
    shell = brain.get(Shell, name, scope=scope)
    # The cursor is read first, so that a change in between is seen twice and never missed.
    cursor = (await shell.tally())["last_sequence"]
    state = await shell.state()
    is_whole = scope == "private" and name.startswith((f"{me.principal_id}.", f"{WORKSPACE}."))
    prefix = "" if is_whole else f"{WORKSPACE if scope == 'workspace' else me.principal_id}."
    return {
        "surface": f"{Shell.__alias__}/{prefix}{shell.id.partition('/')[2]}",
        "resume_sequence": cursor,
        "surfaces": state.model_dump(mode="json")["surfaces"],
        "elements": {element: await read_element(brain, element) for element in sorted(state.shown())},
    }


@router.get("/elements/{element:path}")
async def read_element(brain: Client, element: str, scope: Scope = "private") -> dict[str, Any]:
    """What a chart, a diagram or an offer of buttons shows now. `element` is its neuron's id."""
    neuron_type, _, name = element.partition("/")
    if neuron_type not in _LIVE:
        fix = f"Write it as type/name, with one of {', '.join(_LIVE)}."
        raise Refusal("not_found", f"There is no element {element[:80]!r}.", fix=fix)
    return dict((await brain.get(_LIVE[neuron_type], name, scope=scope).state()).view())
