"""The frames of the two CNStra protocols. A server ignores those of the other."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from brain.ids import CAPABILITY_REQUESTED
from brain.modules.devtools.activity import Run, Signal, Step
from brain.modules.devtools.topology import Topology, collateral_name, neuron_name

Item = dict[str, Any]
# For each run, the deliveries that are not yet settled, as protocol 2 lists them.
Waiting = Mapping[str, Sequence[Item]]

PAYLOAD_BYTES_MAX = 4096
_FRAME_BYTES = 512 * 1024
_WAITING_LISTED_MAX = 100


def payload_of(body: Any) -> Any:
    size = len(json.dumps(body, separators=(",", ":")))
    return body if size <= PAYLOAD_BYTES_MAX else {"omitted_bytes": size}


def waiting_query(runs: Sequence[Run]) -> tuple[str, list[str]]:
    query = f"""
        SELECT correlation_id, source, target, alias, CASE WHEN alias = '{CAPABILITY_REQUESTED}' THEN body END
        FROM outbox WHERE correlation_id IN ({", ".join("?" * len(runs))})"""
    return query, [run.id for run in runs]


def waiting_of(rows: Sequence[Any], topology: Topology) -> Waiting:
    waiting = defaultdict(list)
    for run, source, target, alias, call in rows:
        named = json.loads(call)["method"] if call else topology.emitted_as(source, target, alias)
        collateral = collateral_name(source, named)
        topology.use(collateral, neuron_name(target))
        waiting[run].append({"neuronName": neuron_name(target), "dendriteCollateralName": collateral})
    return dict(waiting)


def stimulation(run: Run, waiting: Waiting, topology: Topology) -> Item:
    return {
        "type": "stimulation",
        "stimulationId": run.id,
        "appId": topology.app_id,
        "cnsId": topology.cns_id,
        "neuronId": topology.owner_id(run.entry.collateral),
        "collateralName": run.entry.collateral,
        "timestamp": run.started_at_ms,
        "payload": run.entry.payload,
        "queueLength": len(waiting.get(run.id, ())),
    }


def response(step: Step, topology: Topology) -> Item:
    neuron_id = topology.id_of(neuron_name(step.settled.neuron))
    fields = {
        "responseId": f"{neuron_id}:{step.settled.sequence}:{step.number}",
        "stimulationId": step.run.id,
        "appId": topology.app_id,
        "cnsId": topology.cns_id,
        "neuronId": neuron_id,
        "timestamp": step.settled.at_ms,
        "inputCollateralName": step.input.collateral,
        "hopIndex": step.input.depth,
        "inputPayload": step.input.payload,
        "duration": step.duration_ms,
    }
    if step.output:
        fields |= {"outputCollateralName": step.output.collateral, "outputPayload": step.output.payload}
    return fields | ({"error": error} if (error := _error(step)) else {})


def topology_item(protocol: int, topology: Topology, about: Item) -> Item:
    """`about` holds appName, version and timestamp."""
    entities = topology.entities()
    for dendrite in entities["dendrites"]:
        del dendrite["connectionIds"], dendrite["collateralId" if protocol == 1 else "name"]
    fields = {"appId": topology.app_id, "cnsId": topology.cns_id} | about | entities
    return _wrapped("init", {"type": "init"} | fields) if protocol == 1 else {"type": "topology"} | fields


def activity_items(
    protocol: int, runs: Sequence[Run], steps: Sequence[Step], waiting: Waiting, topology: Topology
) -> Iterator[Item]:
    for run in runs:
        if protocol == 2:
            yield from _run_items(run, waiting.get(run.id, ()), topology)
        elif not run.is_announced:
            yield _wrapped("stimulation", stimulation(run, waiting, topology))
        run.is_announced = True
    for step in steps:
        yield _wrapped("response", response(step, topology)) if protocol == 1 else _task_item(step)


def frames(items: Iterable[Item]) -> Iterator[str]:
    texts: list[str] = []
    size = 0
    for item in items:
        texts.append(json.dumps(item, separators=(",", ":")))
        if (size := size + len(texts[-1])) >= _FRAME_BYTES:
            yield _batch(texts)
            texts, size = [], 0
    if texts:
        yield _batch(texts)


def answer_to(frame: str | bytes, topology: Topology) -> str | None:
    """The link has no authentication, so no command is obeyed. Protocol 1 has a way to say so."""
    try:
        command = json.loads(frame)
    except (ValueError, RecursionError):
        return None
    match command:
        case {"type": "stimulate", "stimulationCommandId": str(command_id)} if command.get("appId") in (
            None,
            topology.app_id,
        ) and command.get("cnsId") in (None, topology.cns_id):
            rejection = {"type": "stimulate-rejected", "stimulationCommandId": command_id}
            return json.dumps(rejection | {"error": "read-only", "appId": topology.app_id})
    return None


def _batch(texts: list[str]) -> str:
    return f'{{"type":"batch","items":[{",".join(texts)}]}}'


def _wrapped(kind: str, payload: Item) -> Item:
    return {"type": kind, "payload": payload}


def _signal(signal: Signal) -> Item:
    return {"collateralName": signal.collateral, "payload": signal.payload}


def _error(step: Step) -> str | None:
    return None if step.settled.outcome == "handled" else step.settled.error or step.settled.outcome


def _run_items(run: Run, waiting: Sequence[Item], topology: Topology) -> Iterator[Item]:
    is_running = bool(waiting)
    status = "running" if is_running else "failed" if run.is_abandoned else "completed"
    cascade = {
        "stimulationId": run.id,
        "scopeName": topology.cns_id,
        "status": status,
        "entry": _signal(run.entry),
        "progress": {"tasks": list(waiting[:_WAITING_LISTED_MAX]), "context": {}},
    }
    attempt = {
        "stimulationAttemptId": f"{run.id}#1",
        "stimulationId": run.id,
        "attemptNumber": 1,
        "status": status,
        "startedAt": run.started_at_ms,
        "completedAt": None if is_running else run.latest_at_ms,
        "hopCount": run.steps,
        "hasError": run.has_error,
        "replayOf": None,
        "entry": [_signal(run.entry)],
    }
    yield {"type": "cns.stimulation", "data": cascade}
    yield {"type": "cns.stimulation.attempt", "data": attempt}


def _task_item(step: Step) -> Item:
    task = {
        "stimulationAttemptId": f"{step.run.id}#1",
        "index": step.index,
        "neuronName": neuron_name(step.settled.neuron),
        "dendriteCollateralName": step.input.collateral,
        "inputIndex": step.input.index,
        "output": step.output and _signal(step.output),
        "status": "failed" if _error(step) else "done",
        "error": _error(step),
        "startedAt": step.settled.at_ms - step.duration_ms,
        "duration": step.duration_ms,
    }
    return {"type": "cns.stimulation.task", "data": task}
