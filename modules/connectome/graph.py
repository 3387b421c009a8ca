"""A connectome graph, checked and in canonical order, with the weights that its sidecar holds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from brain.modules.connectome import canonical
from brain.modules.connectome.canonical import (
    ALGORITHMS,
    SCHEMA_VERSION,
    array,
    invalid,
    members,
    normal_text,
    one_of,
    shown,
)

NODE_KINDS = ("server", "tool", "resource", "prompt", "process", "module")
LEVELS = ("mfa", "module", "boundary", "server")
EDGE_KINDS = ("invoke", "read", "message", "supervise")
PROVENANCES = ("declared", "observed")
SIGNS = ("unset", "allow", "deny", "hold", "ungoverned")
_SIGNS_OF_VERSION_1 = ("allow", "deny", "hold", "unknown")

Node = dict[str, Any]
Edge = dict[str, str]
EdgeKey = tuple[str, str, str, str]


def node_id(*components: str) -> str:
    return "/".join(each.replace("%", "%25").replace("/", "%2F") for each in components)


def key_of(edge: Mapping[str, str]) -> EdgeKey:
    return edge["from"], edge["to"], edge["kind"], edge["provenance"]


def name_of(edge: object) -> str:
    if isinstance(edge, dict) and "from" in edge and "to" in edge:
        return f"edge from {shown(edge['from'])} to {shown(edge['to'])}"
    return "edge"


@dataclass(frozen=True)
class Graph:
    """Make one with `Graph.of` or `Graph.load`."""

    nodes: list[Node]
    edges: list[Edge]
    weights: dict[EdgeKey, float] = field(default_factory=dict)

    @classmethod
    def of(cls, nodes: Iterable[Any], edges: Iterable[Any], signs: tuple[str, ...] = SIGNS) -> Graph:
        """Nodes and edges have the members of the format, in any order. An edge may also have a `weight`."""
        by_id: dict[str, Node] = {}
        as_given: dict[str, str] = {}
        for given in nodes:
            node = _checked_node(given)
            if by_id.setdefault(node["id"], node) is not node:
                raise invalid(f"Two nodes have the id {shown(node['id'])}, at least after NFC.")
            as_given[given["id"]] = node["id"]
        by_key: dict[EdgeKey, Edge] = {}
        weights = {}
        for given in edges:
            edge = _checked_edge(given, as_given, signs)
            if by_key.setdefault(key_of(edge), edge) is not edge:
                raise invalid(f"The {edge['provenance']} {edge['kind']} {name_of(edge)} is there twice.")
            if "weight" in given:
                weights[key_of(edge)] = _checked_weight(given)
        return cls(
            [by_id[each] for each in sorted(by_id)], [by_key[each] for each in sorted(by_key)], weights
        )

    @classmethod
    def load(cls, document: Any) -> Graph:
        """The document is parsed JSON of any schema version."""
        if isinstance(document, dict) and ("weights" in document or "classes" in document):
            raise invalid(f"It is a {'sidecar' if 'weights' in document else 'diff'}, not a graph.")
        canonical.algorithm_of(document)
        members(document, ("schema_version", "nodes", "edges"), "The graph", ("algorithm",))
        for edge in array(document["edges"], "edges"):
            if isinstance(edge, dict) and "weight" in edge:
                raise invalid(f"The {name_of(edge)} has a weight.", "Weights belong in the sidecar.")
        signs = _SIGNS_OF_VERSION_1 if document["schema_version"] == 1 else SIGNS
        return cls.of(array(document["nodes"], "nodes"), document["edges"], signs)

    def with_sidecar(self, document: Any) -> Graph:
        canonical.version_of(document)
        members(document, ("schema_version", "weights"), "The sidecar")
        known = {key_of(edge) for edge in self.edges}
        weights: dict[EdgeKey, float] = {}
        for row in array(document["weights"], "weights"):
            what = f"The weighted {name_of(row)}"
            members(row, ("from", "kind", "provenance", "to", "weight"), what)
            key = key_of({name: normal_text(row[name], what) for name in row if name != "weight"})
            if key not in known:
                raise invalid(f"{what} is not in the graph.", "Give the sidecar that was written with it.")
            if key in weights:
                raise invalid(f"{what} is there twice.")
            weights[key] = _checked_weight(row)
        return replace(self, weights=weights)

    def require_encodable(self) -> None:
        """Version 1 has the sign `unknown`, which no later one can express."""
        for edge in self.edges:
            if edge["sign"] not in SIGNS:
                one_of(edge["sign"], SIGNS, f"The sign of the {name_of(edge)}")

    def encode(self, algorithm: str = "sha256") -> bytes:
        self.require_encodable()
        document = {
            "schema_version": SCHEMA_VERSION,
            "algorithm": one_of(algorithm, ALGORITHMS, "The algorithm"),
            "nodes": self.nodes,
            "edges": self.edges,
        }
        return canonical.write(document).encode()

    def sidecar(self) -> bytes:
        rows = [
            {"from": start, "kind": kind, "provenance": provenance, "to": end, "weight": weight}
            for (start, end, kind, provenance), weight in sorted(self.weights.items())
        ]
        return canonical.write({"schema_version": SCHEMA_VERSION, "weights": rows}).encode()


def _checked_node(given: Any) -> Node:
    what = f"node {shown(given['id'])}" if isinstance(given, dict) and "id" in given else "node"
    members(given, ("id", "kind", "labels", "level"), f"The {what}")
    return {
        "id": normal_text(given["id"], f"The id of the {what}"),
        "kind": one_of(given["kind"], NODE_KINDS, f"The kind of the {what}"),
        "labels": canonical.normal_object(given["labels"], f"The labels of the {what}", "label"),
        "level": one_of(given["level"], LEVELS, f"The level of the {what}"),
    }


def _checked_edge(given: Any, ids: Mapping[str, str], signs: tuple[str, ...]) -> Edge:
    what = name_of(given)
    members(given, ("from", "kind", "provenance", "sign", "to"), f"The {what}", ("weight",))
    for end in (given["from"], given["to"]):
        if not isinstance(end, str) or end not in ids:
            raise invalid(f"The {what} names {shown(end)}, which is not the id of a node.")
    return {
        "from": ids[given["from"]],
        "kind": one_of(given["kind"], EDGE_KINDS, f"The kind of the {what}"),
        "provenance": one_of(given["provenance"], PROVENANCES, f"The provenance of the {what}"),
        "sign": one_of(given["sign"], signs, f"The sign of the {what}"),
        "to": ids[given["to"]],
    }


def _checked_weight(edge: dict[str, Any]) -> float:
    weight = edge["weight"]
    if type(weight) not in (int, float) or not 0 <= weight < math.inf:
        raise invalid(
            f"The weight of the {name_of(edge)} is {shown(weight)}.", "It must be a number from 0 up."
        )
    return weight  # type: ignore[no-any-return]
