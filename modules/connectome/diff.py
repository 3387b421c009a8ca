"""Compares a declared graph with an observed one. Each edge falls into exactly one class."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from brain.modules.connectome import canonical
from brain.modules.connectome.canonical import (
    ALGORITHMS,
    SCHEMA_VERSION,
    array,
    by_code_unit,
    invalid,
    members,
    normal_text,
    one_of,
)
from brain.modules.connectome.graph import EDGE_KINDS, Graph, Node, name_of

CHANGED_SIGN = "changed_sign"
BOTH = "declared_and_observed"
UNUSED = "declared_never_observed"
UNDECLARED = "observed_but_undeclared"
CLASSES = (CHANGED_SIGN, BOTH, UNUSED, UNDECLARED)

# Each ratio names its numerator and its denominator among the counts of `coverage`.
RATIOS = {
    "completeness": ("observed_endpoint_declared", "observed_edges"),
    "endpoint coverage": ("declared_endpoint_covered", "declared_edges"),
    "declared edges observed": ("declared_and_observed", "declared_edges"),
    "observed edges declared": ("declared_and_observed", "observed_edges"),
}


@dataclass(frozen=True)
class Diff:
    """`nodes` and `one_sided` are for drawing it, and are no part of the record."""

    classes: dict[str, list[dict[str, str]]]
    coverage: dict[str, int]
    window: dict[str, Any]
    nodes: list[Node]
    one_sided: set[str]

    @classmethod
    def of(cls, declared: Graph, observed: Graph, window: object) -> Diff:
        said, seen = _signs(declared, "declared"), _signs(observed, "observed")
        checked_window = canonical.normal_object(window, "The window", "member")
        classes: dict[str, list[dict[str, str]]] = {name: [] for name in CLASSES}
        for triple in sorted(said.keys() | seen.keys(), key=lambda each: tuple(map(by_code_unit, each))):
            entry = {"from": triple[0], "kind": triple[2], "to": triple[1]}
            if triple not in seen or triple not in said:
                classes[UNUSED if triple in said else UNDECLARED].append(entry)
            elif said[triple] == seen[triple] or "unset" in (said[triple], seen[triple]):
                classes[BOTH].append(entry)
            else:
                entry |= {"declared_sign": said[triple], "observed_sign": seen[triple]}
                classes[CHANGED_SIGN].append(dict(sorted(entry.items())))
        declared_ids, observed_ids = ({node["id"] for node in each.nodes} for each in (declared, observed))
        in_both = [(said[triple] != "unset", seen[triple] != "unset") for triple in said.keys() & seen.keys()]
        coverage = {
            "declared_and_observed": len(in_both),
            "declared_edges": len(said),
            "declared_endpoint_covered": sum({start, end} <= observed_ids for start, end, _ in said),
            "declared_nodes": len(declared_ids),
            "declared_sign_only": in_both.count((True, False)),
            "nodes_in_both": len(declared_ids & observed_ids),
            "observed_edges": len(seen),
            "observed_endpoint_declared": sum({start, end} <= declared_ids for start, end, _ in seen),
            "observed_nodes": len(observed_ids),
            "observed_sign_only": in_both.count((False, True)),
        }
        nodes = declared.nodes + [node for node in observed.nodes if node["id"] not in declared_ids]
        return cls(classes, coverage, checked_window, nodes, declared_ids ^ observed_ids)

    @classmethod
    def load(cls, document: Any) -> Diff:
        """A stored diff does not say what kind each node is, so all are drawn alike."""
        canonical.algorithm_of(document)
        members(document, ("classes", "coverage", "schema_version", "window"), "The diff", ("algorithm",))
        record = canonical.normal_object(document, "The diff", "member")
        classes = members(record["classes"], CLASSES, "classes")
        ids = set()
        for name, entries in classes.items():
            signs = ("declared_sign", "observed_sign") if name == CHANGED_SIGN else ()
            for entry in array(entries, name):
                members(entry, ("from", "kind", "to", *signs), f"The {name_of(entry)}")
                one_of(entry["kind"], EDGE_KINDS, f"The kind of the {name_of(entry)}")
                ids |= {normal_text(entry[end], f"An end of the {name_of(entry)}") for end in ("from", "to")}
            entries.sort(key=lambda entry: [by_code_unit(entry[part]) for part in ("from", "to", "kind")])
        counts = members(record["coverage"], _COUNTS, "coverage")
        if not all(type(count) is int and count >= 0 for count in counts.values()):
            raise invalid("Each member of coverage must be an integer from 0 up.")
        nodes = [{"id": each, "kind": "process", "labels": {}, "level": "server"} for each in sorted(ids)]
        return cls(
            classes, counts, canonical.normal_object(record["window"], "The window", "member"), nodes, set()
        )

    @property
    def entries(self) -> list[tuple[str, dict[str, str]]]:
        return [(name, entry) for name in CLASSES for entry in self.classes[name]]

    @property
    def drift(self) -> list[tuple[str, dict[str, str]]]:
        return [(name, entry) for name, entry in self.entries if name in (CHANGED_SIGN, UNDECLARED)]

    def encode(self, algorithm: str = "sha256") -> bytes:
        record = {
            "algorithm": one_of(algorithm, ALGORITHMS, "The algorithm"),
            "classes": self.classes,
            "coverage": self.coverage,
            "schema_version": SCHEMA_VERSION,
            "window": self.window,
        }
        return canonical.write(record).encode()


def _signs(graph: Graph, provenance: str) -> dict[tuple[str, str, str], str]:
    graph.require_encodable()
    for edge in graph.edges:
        if edge["provenance"] != provenance:
            reason = f"The {provenance} graph holds the {edge['provenance']} {name_of(edge)}."
            raise invalid(reason, "Give the declared graph first, and each with only its own edges.")
    return {(edge["from"], edge["to"], edge["kind"]): edge["sign"] for edge in graph.edges}


_COUNTS = tuple(Diff.of(Graph([], []), Graph([], []), {}).coverage)
