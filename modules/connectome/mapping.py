"""Converts a brain's links to the declared and observed graphs of the connectome format."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from brain.ids import type_of
from brain.modules.connectome.graph import Graph, node_id
from brain.modules.connectome.links import LinkKey, Links, Read
from brain.modules.connectome.wiring import CLIENT

# The kind of a node, and what names it.
End = tuple[str, ...]
Triple = tuple[End, End, str]

_SERVER = ("server",)


def declared(links: Links) -> Graph:
    wiring = links.wiring
    triples = {_triple(key) for key, link in links.by_key.items() if link.is_declared}
    triples |= {_read_triple(read) for read, link in links.reads.items() if link.is_declared}
    triples |= {
        (_SERVER, ("tool", f"{neuron_type}/{method}"), "invoke")
        for neuron_type, contract in wiring.contracts.items()
        for method in contract.capabilities
    }
    ends = {_SERVER, *map(_neuron, wiring.turns), *(end for triple in triples for end in triple[:2])}
    ends |= {("module", each) for each, contract in wiring.contracts.items() if contract.broadcasts}
    triples |= {(_SERVER, end, "supervise") for end in ends if end[0] == "process"}

    routes: dict[End, set[tuple[str, str, str]]] = defaultdict(set)
    for key, link in links.by_key.items():
        for route in link.routes:
            to = node_id(wiring.owner, *_neuron(key.target))
            routes[_neuron(key.source)].add((route.alias, to, route.transform or ""))
    labels: dict[End, dict[str, Any]] = {end: {} for end in ends}
    for end in ends:
        if end[0] == "process":
            labels[end] = {"type": type_of(end[1]), "handles": sorted(wiring.contract(end[1]).handles)}
        if end[0] == "process" or end in routes:
            labels[end]["routes"] = [
                {"alias": alias, "to": to, "transform": transform or None}
                for alias, to, transform in sorted(routes.get(end, ()))
            ]
    return _graph(wiring.owner, labels, dict.fromkeys(triples), "declared")


def observed(links: Links) -> Graph:
    weights = Counter[Triple]()
    for key, link in links.by_key.items():
        if link.is_observed:
            weights[_triple(key)] += link.weight
    for read, link in links.reads.items():
        if link.is_observed:
            weights[_read_triple(read)] += link.weight
    for neuron, inputs in links.inputs.items():
        # The answer to an awaited call is an input, but no turn.
        weights[_SERVER, _neuron(neuron), "supervise"] = min(inputs, links.wiring.turns.get(neuron, inputs))
    labels: dict[End, dict[str, Any]] = {end: {} for triple in weights for end in triple[:2]}
    return _graph(links.wiring.owner, labels, weights, "observed")


def _neuron(neuron: str) -> End:
    return _SERVER if neuron == CLIENT else ("process", neuron)


def _triple(key: LinkKey) -> Triple:
    if key.kind == "call":
        return _neuron(key.source), ("tool", f"{type_of(key.target)}/{key.method}"), "invoke"
    target = ("module", type_of(key.target)) if key.kind == "broadcast" else _neuron(key.target)
    return _neuron(key.source), target, "message"


def _read_triple(read: Read) -> Triple:
    # Both names may hold a slash, so the first is escaped. Channels that the format takes as equal are one.
    body = node_id(read.body.partition("/")[2])
    return _neuron(read.reader), ("resource", f"{body}/{unicodedata.normalize('NFC', read.channel)}"), "read"


def _graph(
    owner: str, labels: dict[End, dict[str, Any]], weights: Mapping[Triple, int | None], provenance: str
) -> Graph:
    ids = {end: node_id(owner, *end) for end in labels}
    nodes = (
        {"id": ids[end], "kind": end[0], "labels": its, "level": "module" if end[0] == "module" else "server"}
        for end, its in labels.items()
    )
    edges = (
        {"from": ids[start], "kind": kind, "provenance": provenance, "sign": "unset", "to": ids[end]}
        | ({} if weight is None else {"weight": weight})
        for (start, end, kind), weight in weights.items()
    )
    return Graph.of(nodes, edges)
